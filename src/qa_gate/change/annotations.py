"""Tell when only type annotations change, which a checker reads and the program does not."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from qa_gate.change.comparison import Comparison, Side
from qa_gate.change.unit import Spans, Unit, lines_in
from qa_gate.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPESCRIPT = {
    "type_annotation", "type_arguments", "type_parameters", "interface_declaration",
    "type_alias_declaration",
}  # fmt: skip
_TYPES = {"Python": {"type", "type_parameter"}, "TypeScript": _TYPESCRIPT, "JSX": _TYPESCRIPT}
_NEUTRAL = {"comment", "import_statement", "import_from_statement", ":", "->", ","}
_FOR_THE_CHECKER = regex(rb"if [\w.]*TYPE_CHECKING:|\w+ = [\w.]*(?:TypeVar|ParamSpec)\(")
_ACTS_ON_TYPES = regex(rb"@[\w.]+\(|class \w+\([^)]*(?:Model|Settings|Base|Schema)")
"""As routes, commands and models do."""


def only_types_change(unit: Unit, comparison: Comparison) -> bool:
    edit = unit.edit
    if comparison.language.name not in _TYPES or unit.deleted or edit.is_new or edit.shifted:
        return False
    old = list(_tokens(comparison.old, unit.deleted_spans))
    new = list(_tokens(comparison.new, unit.added_spans))
    return None in (*old, *new) and [*filter(None, old)] == [*filter(None, new)]


def _tokens(side: Side, spans: Spans) -> Iterator[bytes | None]:
    """Those on these lines, with None for each type."""
    rows = [line - 1 for line in lines_in(spans)]
    pending = [(side.root, _TYPES[side.language.name])] if rows and side.root else []
    while pending:
        node, types = pending.pop()
        at = bisect_left(rows, node.start_point[0])
        if at == len(rows) or rows[at] > node.end_point[0] or node.type in _NEUTRAL:
            continue
        if node.type in types or _is_for_the_checker(node, side):
            yield None
        elif not node.child_count or node.type in ("string", "template_string"):
            yield node.text
        else:
            is_read = node.type.endswith("_definition") and _ACTS_ON_TYPES.match(
                side.content, node.start_byte
            )
            pending += [(child, set() if is_read else types) for child in reversed(node.children)]


def _is_for_the_checker(node: "Node", side: Side) -> bool:
    return (
        node.type in ("if_statement", "assignment")
        and not node.child_by_field_name("alternative")
        and bool(_FOR_THE_CHECKER.match(side.content, node.start_byte))
    )
