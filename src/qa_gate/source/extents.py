"""Which lines each statement spans, and how many branches it spells out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.grammars import syntax_tree
from qa_gate.source.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = frozenset(
    """block statement_block compound_statement statements statement_list constructor_body
    lambda_literal indented_block switch_block_statement_group switch_case switch_default
    switch_section case_statement body_statement block_body then else do begin ensure""".split()
)
"""Each child of these is a statement that runs."""
_LISTS = frozenset(
    """module program source_file translation_unit compilation_unit declaration_list class_body
    field_declaration_list interface_body enum_body_declarations template_body match_block
    preproc_if preproc_ifdef preproc_else preproc_elif""".split()
)
"""Each child of these is a statement, or a declaration that may never be compiled to code."""
_LAMBDAS = frozenset(("arrow_function", "lambda_expression", "closure_expression"))
_ACTIONS = frozenset(
    """call call_expression method_invocation invocation_expression function_call_expression
    member_call_expression scoped_call_expression new_expression object_creation_expression
    assignment assignment_expression assignment_statement augmented_assignment operator_assignment
    augmented_assignment_expression compound_assignment_expr return return_statement
    return_expression raise_statement throw_statement throw_expression""".split()
)
_DECLARES = ("declaration", "definition", "_item")
_WITH_UNWINDING = ("C", "C++", "Objective-C")
"""A header of C++ is named like one of C."""
_DECISION = regex(rb"\b(?:if|for|while|catch|and|or)\b|&&|\|\||\?")
_SWITCH = regex(rb"\bswitch\b")


@dataclass(eq=False)
class Extent:
    """A stretch of one statement, up to the next statement that is nested in it.

    So the condition of an `if` is one, and so is that of each `elif`. Lines that only close a
    block, or only say `else`, are in none.
    """

    first: int
    last: int
    whole: range
    """The lines of the statement, with those nested in it."""
    opening: "Extent | None" = None
    """The first stretch of the same statement, if this is a later one."""
    acts: bool = False
    """Whether it calls, assigns, returns or throws. Any coverage tool would count it."""

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)


def statement_extents(
    content: bytes, language: Language, lines: Iterable[int]
) -> list[Extent] | None:
    """Those of the statements that reach any of these lines. None without a syntax tree."""
    if (root := syntax_tree(content, language)) is None:
        return None
    wanted, extents = set(lines), list[Extent]()
    _, pending = _cut(_Statement(root, is_local=False))
    while pending:
        if not wanted.isdisjoint(_lines_of((statement := pending.pop()).node)):
            own, nested = _cut(statement)
            extents += own
            pending += nested
    return extents


class _Statement(NamedTuple):
    node: "Node"
    is_local: bool
    """Whether it stands in a block, where even a declaration runs."""


def _cut(statement: _Statement) -> tuple[list[Extent], list[_Statement]]:
    """A statement's own stretches, and the statements between them."""
    runs = statement.is_local or not statement.node.type.endswith(_DECLARES)
    whole = _lines_of(statement.node)
    opening = Extent(whole.start, whole.start, whole)
    extents, nested = [opening], list[_Statement]()
    current: Extent | None = opening
    for node in _walk(statement.node):
        if isinstance(node, _Statement):
            nested.append(node)
            current = None
            continue
        lines, acts = _lines_of(node), _acts(node)
        if acts or not node.named_child_count or "string" in node.type:
            if current is None:
                # The line on which the nested statement ends may have been counted for that one.
                first = max(lines.start, _lines_of(nested[-1].node).stop)
                extents.append(current := Extent(first, first - 1, whole, opening))
            current.acts |= runs and acts
            current.last = max(current.last, lines.start if acts else lines[-1])
    if not nested:
        opening.last = whole[-1]
    return [each for each in extents if each.lines], nested


def _walk(statement: "Node") -> Iterator["Node | _Statement"]:
    """Its nodes in order, and the statements among them. Those are not entered."""
    pending: list[Node | _Statement] = [statement]
    while pending:
        if isinstance(node := pending.pop(), _Statement):
            yield node
            continue
        children = [each for each in reversed(node.named_children) if "comment" not in each.type]
        if node.type in _BLOCKS or node.type in _LISTS:
            pending += (_Statement(each, node.type in _BLOCKS) for each in children)
            continue
        yield node
        body = node.child_by_field_name("body") if node.type in _LAMBDAS else None
        pending += (
            _Statement(each, False) if _stands_alone(each, each == body) else each
            for each in children
        )


def _acts(node: "Node") -> bool:
    only_gives_a_type = node.child_by_field_name("type") and not node.child_by_field_name("right")
    return node.type in _ACTIONS and not (node.type == "assignment" and only_gives_a_type)


def _stands_alone(node: "Node", is_body_of_lambda: bool) -> bool:
    """Whether it is a statement outside a block, as after an `if` without braces."""
    return node.type not in _BLOCKS and (is_body_of_lambda or node.type.endswith("_statement"))


def _lines_of(node: "Node") -> range:
    (first, _), (last, column) = node.start_point, node.end_point
    ends_with_its_line = column == 0 and last > first
    return range(first + 1, last + (1 if ends_with_its_line else 2))


def written_branches(code: bytes, language: Language) -> int | None:
    """How many branches this code spells out, where the compiler adds more for exceptions.

    None where it adds none, or the number is not plain to see. The code has no comments.
    """
    if language.name not in _WITH_UNWINDING or _SWITCH.search(code):
        return None
    return 2 * len(_DECISION.findall(code))
