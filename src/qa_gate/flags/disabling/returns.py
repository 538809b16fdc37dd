"""A new `return` in front of code that was there."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from qa_gate.change.comparison import Comparison
from qa_gate.change.unit import indentation
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.changed import added_lines_with, stays_among
from qa_gate.flags.reading.syntax import first_line, lines_of, parts, source
from qa_gate.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

_SIGN = regex(rb"(?:^|[{;])[ \t]*(?:return|raise|throw|continue|break|next)\b", re.MULTILINE)
_JUMP = regex(rb"(?:return|raise|throw|continue|break)\b|next\s*$")
_SEQUENCES = (syntax.BLOCKS | {"lambda_literal", "begin", "case_statement"}) - {"else_clause"}
# What can be reached in another way, or is there only to please a compiler.
_STILL_REACHED = regex(
    r".*(?:label|case|preproc|function_(?:decl|item)|local_function|_item$|class_decl|ERROR).*"
    r"|rescue|ensure|else|empty_statement|(?:type_alias|interface)_declaration|text_interpolation"
)
_FORMALITY = regex(rb"(?:break|yield)\b")


def early_returns(file: Comparison) -> Iterator[Flag]:
    lines = {line for line in added_lines_with(file, _SIGN) if _is_followed(file, line)}
    for node in file.new.nodes_over(lines):
        block = node.parent
        if first_line(node) not in lines or not block or block.type not in _SEQUENCES:
            continue
        if node.type.endswith("_modifier") or not _JUMP.match(source(node)) or block.has_error:
            continue
        rest = _cut_off(node, block)
        if rest and stays_among(file, (line for each in rest for line in lines_of(each))):
            yield Flag(
                "disables-code",
                file.path,
                first_line(node),
                "adds {}, so that the code from {} on cannot run",
                (excerpt(source(node)), excerpt(source(rest[0]).partition(b"\n")[0])),
                strength=Strength.STRONG,
            )


def _is_followed(file: Comparison, line: int) -> bool:
    """Whether more code stands at its depth. Most returns end their block, and need no parse."""
    lines = file.new.lines
    depth = indentation(lines[line])
    for following in range(line + 1, len(lines)):
        text = lines[following]
        if not text.strip() or indentation(text) > depth:
            continue
        # A bracket at its own depth closes what it returns.
        if indentation(text) < depth or text.lstrip()[:1] not in b")]}":
            return indentation(text) == depth
    return False


def _cut_off(jump: "Node", block: "Node") -> list["Node"]:
    later = (each for each in parts(block) if each.start_byte >= jump.end_byte)
    rest = list(takewhile(lambda each: not _STILL_REACHED.fullmatch(each.type), later))
    return [] if rest and _FORMALITY.match(source(rest[0])) else rest
