"""Questions about a node of a syntax tree that have one answer in every language."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from qa_gate.flags.reading.words import EXIT
from qa_gate.patterns import regex
from qa_gate.source.languages import Language
from qa_gate.source.lexer import strip_fragments

if TYPE_CHECKING:
    from tree_sitter import Node

IFS = frozenset(
    """if_statement if_expression elif_clause else_if_clause if elsif unless if_modifier
    unless_modifier guard_statement""".split()
)
HANDLERS = frozenset("except_clause catch_clause catch_block rescue".split())
BLOCKS = frozenset(
    """block statement_block compound_statement statement_list body_statement then else else_clause
    colon_block block_body function_body constructor_body statements do""".split()
)
FUNCTIONS = frozenset(
    """function_definition function_declaration function_item function_expression method
    method_declaration method_definition singleton_method constructor_declaration arrow_function
    func_literal lambda_expression closure_expression anonymous_function local_function_statement
    secondary_constructor anonymous_initializer accessor_declaration generator_function
    generator_function_declaration compact_constructor_declaration""".split()
)
ANNOTATIONS = frozenset(
    "decorator annotation marker_annotation attribute_item attribute_list".split()
)
BRACKETS = ("parenthesized", "condition_clause")
_EXIT_STATEMENT = regex(rb"\s*(?:\w+::)*" + EXIT.pattern)


def source(node: "Node") -> bytes:
    return node.text or b""


def code_of(node: "Node", language: Language) -> bytes:
    """Its text without comments, and with each string made one word."""
    return strip_fragments([source(node) + b"\n"], language)[0].strip()


def first_line(node: "Node") -> int:
    return node.start_point[0] + 1


def lines_of(node: "Node") -> range:
    row, column = node.end_point
    return range(first_line(node), max(first_line(node), row + bool(column)) + 1)


def ancestors(node: "Node") -> Iterator["Node"]:
    """The innermost first."""
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def scope_of(node: "Node") -> "Node":
    """The function that holds it or, outside any, the whole file."""
    outer = node
    for outer in ancestors(node):
        if outer.type in FUNCTIONS:
            break
    return outer


def name_of(definition: "Node") -> "Node | None":
    declarator = definition.child_by_field_name("declarator")
    if declarator:
        return declarator.child_by_field_name("declarator")
    return definition.child_by_field_name("name")


def parts(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if "comment" not in child.type]


def statements(node: "Node") -> list["Node"]:
    """Those of a block. Any other node is one statement."""
    if node.type not in BLOCKS:
        return [node]
    inner = parts(node)
    return statements(inner[0]) if len(inner) == 1 else inner


def operator_of(node: "Node") -> bytes:
    """Empty unless it is a binary operation."""
    is_binary = node.type.startswith(("binary", "boolean_op", "comparison"))
    signs = [child for child in node.children if not child.is_named] if is_binary else []
    return source(signs[0]).lower() if len(signs) == 1 and len(parts(node)) == 2 else b""


def operands(node: "Node", operators: Collection[bytes]) -> list["Node"]:
    """What a chain of these operators joins, whatever brackets it has."""
    found, pending = [], [node]
    while pending:
        each = pending.pop()
        if operator_of(each) in operators or each.type.startswith(BRACKETS):
            pending += reversed(parts(each))
        else:
            found.append(each)
    return found


def branches(node: "Node") -> list["Node"]:
    """What an `if` runs: first when its condition holds, then otherwise."""
    condition = node.child_by_field_name("condition")
    if node.type.endswith("_modifier"):
        return parts(node)[:1]
    return [part for part in parts(node) if condition and part.start_byte >= condition.end_byte]


def handling(handler: "Node") -> list["Node"]:
    """The statements that a `catch` runs."""
    body = [part for part in parts(handler) if part.type in BLOCKS]
    return statements(body[-1]) if body else []


def exits(statement: "Node") -> bool:
    """Whether it always leaves its block."""
    return not statement.type.endswith("_modifier") and bool(
        _EXIT_STATEMENT.match(source(statement))
    )
