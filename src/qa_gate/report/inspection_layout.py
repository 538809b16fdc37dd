"""Paragraphs and tables, for the terminal or as Markdown."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from qa_gate.report.markdown import code
from qa_gate.report.text import printable

_WIDTH = 100


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = str | Table


def literal(text: str, markdown: bool) -> str:
    """Users' text, to put in a block. Blocks themselves are not escaped."""
    return code(text) if markdown else printable(text)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def lay_out(blocks: Iterable[Block], markdown: bool) -> str:
    return "\n\n".join(_block(block, markdown) for block in blocks) + "\n"


def _block(block: Block, markdown: bool) -> str:
    if isinstance(block, str):
        return block if markdown else _wrapped(block)
    rows = [block.header, *block.rows]
    if markdown:
        rows.insert(1, ["---"] * len(block.header))
        return f"**{block.title}**\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        for row in rows
    ]
    # The bar keeps users' text from starting a line, where a CI runner would obey it.
    return "\n".join([block.title, *(f"| {line}".rstrip() for line in lines)])


def _wrapped(text: str) -> str:
    lines = textwrap.fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)
    return re.sub(r"\n(?=\s*::)", " ", lines)
