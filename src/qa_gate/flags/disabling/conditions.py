"""A condition that can now come out only one way."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from qa_gate.change.comparison import Comparison
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.changed import added_lines_with, stays_among
from qa_gate.flags.reading.syntax import first_line, lines_of, operator_of, parts, source
from qa_gate.flags.reading.words import squeezed
from qa_gate.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

_VALUE = rb"(?:(?i:true|false|null)|None|nil|\d)"
_SIGN = regex(
    rb"(?:\b(?:if|elif|elsif|elseif|unless|while|for|and|or)\b|&&|\|\|)[\s(!]*(?:not\s+)?%b\b"
    rb"|(?:^[ \t]*|(?:[(=,]|return)\s*)%b\s*(?:&&|\|\||and\b|or\b|\?|if\b)"
    rb"|^[ \t]*%b\s*$" % ((_VALUE,) * 3),
    re.MULTILINE,
)
_LITERALS = {b"true": True, b"false": False, b"none": False, b"null": False, b"nil": False}
_COMPARISONS: dict[bytes, Callable[[int, int], bool]] = {
    **dict.fromkeys((b"==", b"==="), operator.eq),
    **dict.fromkeys((b"!=", b"!=="), operator.ne),
    b"<": operator.lt,
    b">": operator.gt,
}
_DECIDING = {b"&&": False, b"and": False, b"||": True, b"or": True}
"""For each operator, the operand that settles its result."""
_LOOPS = frozenset("while_statement while_expression while for_statement".split())
_CHOICES = syntax.IFS | {
    "ternary_expression",
    "conditional_expression",
    "conditional",
    "preproc_if",
    "preproc_elif",
}
_DEEPEST = 50
"""Generated conditions can nest deeper than Python's stack."""


def constant_conditions(file: Comparison) -> Iterator[Flag]:
    lines = set(added_lines_with(file, _SIGN))
    done = 0
    for node in file.new.nodes_over(lines):
        condition = _condition(node)
        if not condition or condition.start_byte < done or lines.isdisjoint(lines_of(condition)):
            continue
        value = _value(condition, file.language.name == "Ruby")
        if value is None:
            continue
        done = condition.end_byte
        if (value and node.type in _LOOPS) or not _is_new_on_old_code(file, node, condition):
            continue
        yield Flag(
            "disables-code",
            file.path,
            first_line(condition),
            "makes a condition always " + str(value).lower() + ": {}",
            (excerpt(_shown(file, condition)),),
            strength=Strength.STRONG,
            base_lines=frozenset(file.deleted_by(file.hunk_at(first_line(condition)))),
        )


def _shown(file: Comparison, condition: "Node") -> bytes:
    """Its line, which tells more than a lone `false`, unless it needs several."""
    lines = lines_of(condition)
    return source(condition) if len(lines) > 1 else file.new.lines[lines[0]].strip(b"} \t")


def _condition(node: "Node") -> "Node | None":
    """What a choice or a loop tests. An `and` or an `or` is a test wherever it stands."""
    if node.type in _CHOICES or node.type in _LOOPS:
        # Python's ternary and Go's loop give their condition no name.
        unnamed = parts(node)[1:2] if node.type in _CHOICES else parts(node)[:-1]
        return node.child_by_field_name("condition") or next(iter(unnamed), None)
    if operator_of(node) in _DECIDING:
        # `x or True` and `x && 0` can be meant for their value, but this never looks at `x`.
        left = _LITERALS.get(source(parts(node)[0]).lower())
        return node if left is _DECIDING[operator_of(node)] else None
    return None


def _value(node: "Node", zero_is_true: bool, depth: int = 0) -> bool | None:
    """None unless it is the same on every run."""
    text, inner = source(node), parts(node)
    if text.isdigit():
        return zero_is_true or bool(text.strip(b"0"))
    if text.lower() in _LITERALS or depth > _DEEPEST:
        return _LITERALS.get(text.lower())
    if len(inner) == 1 and node.type.startswith((*syntax.BRACKETS, "unary", "not_", "prefix")):
        value = _value(inner[0], zero_is_true, depth + 1)
        if text.startswith((b"!", b"not")):
            return None if value is None else not value
        return value if text.startswith(b"(") else None
    sign = operator_of(node)
    if sign in _COMPARISONS and all(source(side).isdigit() for side in inner):
        return _COMPARISONS[sign](*(int(source(side)[:18]) for side in inner))
    if sign not in _DECIDING:
        return None
    values = {_value(side, zero_is_true, depth + 1) for side in inner}
    if _DECIDING[sign] in values:
        return _DECIDING[sign]
    return None if None in values else not _DECIDING[sign]


def _is_new_on_old_code(file: Comparison, node: "Node", condition: "Node") -> bool:
    """Whether it governs code that was there, or replaces a condition that could vary."""
    lost = file.deleted_by(file.hunk_at(first_line(condition)))
    replaced = b"\n".join(file.old.lines[line] for line in lost)
    if _SIGN.search(replaced) and squeezed(source(condition)) in squeezed(replaced):
        return False
    body = syntax.branches(node)[:1] if node.type in syntax.IFS else []
    leaves = any(syntax.exits(last) for branch in body for last in syntax.statements(branch)[-1:])
    return bool(replaced.strip() or leaves or stays_among(file, lines_of(node)))
