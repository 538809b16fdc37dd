"""Paragraphs and tables, for the terminal or as Markdown."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from qa_gate.report.formats.markdown import code
from qa_gate.text import printable

_WIDTH = 80
_NARROWEST_COLUMN = 20


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Point:
    """A statement, with what bears on it listed below."""

    statement: str
    details: Sequence[str]


Block = str | Point | Table


def literal(text: str, markdown: bool) -> str:
    """Users' text, to put in a block. Blocks themselves are not escaped."""
    return code(text) if markdown else printable(text)


def lay_out(blocks: Iterable[Block], markdown: bool) -> str:
    return "\n\n".join(_block(block, markdown) for block in blocks) + "\n"


def _block(block: Block, markdown: bool) -> str:
    if isinstance(block, str):
        return block if markdown else wrapped(block)
    if isinstance(block, Point):
        details = [f"- {each}" for each in block.details]
        if markdown:
            return "\n".join([block.statement, *details])
        return "\n".join([wrapped(block.statement), *(wrapped(d, indent="  ") for d in details)])
    rows = [block.header, *block.rows]
    if markdown:
        rows.insert(1, ["---"] * len(block.header))
        return f"**{block.title}**\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)
    *widths, _ = (max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True))
    room = max(_WIDTH - len("| ") - sum(widths), _NARROWEST_COLUMN)
    lines = []
    for *cells, last in rows:
        start = "".join(map(set_cell_size, cells, widths))
        lines += (start + wrapped(last, room).replace("\n", "\n" + " " * sum(widths))).split("\n")
    # The bar keeps users' text from starting a line, where a CI runner would obey it.
    return "\n".join([wrapped(block.title), *(f"| {line}".rstrip() for line in lines)])


def wrapped(text: str, width: int = _WIDTH, indent: str = "") -> str:
    """Printable text as lines. A command stays whole, and no break puts `::` first on a line."""
    glued = re.sub(r"`[^`]{,60}`|\s+(?=::)", lambda match: match[0].replace(" ", "\0"), text)
    lines = textwrap.fill(
        glued, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")
