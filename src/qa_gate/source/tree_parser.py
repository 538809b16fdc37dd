"""Functions from a syntax tree. Their complexity is lizard's count, taken on the tree's tokens."""

import math
import time
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from qa_gate.source import signatures
from qa_gate.source.functions import TOO_SLOW, Function, UnparsableError
from qa_gate.source.languages import Language
from qa_gate.source.shapes import DECISION_TOKENS, SHAPES


@dataclass
class _Found:
    name: str
    start_line: int
    end_line: int
    parameters: int = 0
    decisions: int = 0


class _Scope(NamedTuple):
    owner: str
    """What the names of the functions in it start with."""
    function: _Found


def tree_functions(root: Node, language: Language, deadline: float = math.inf) -> list[Function]:
    roles, found = _roles(language), []
    # No recursion, since a long chain of calls is as deep as it is long.
    pending = [(root, _Scope("", _Found("", 0, 0)))]
    while pending:
        parent, scope = pending.pop()
        for node in parent.children:
            kind, inner = node.type, scope
            if kind == "operator_identifier":  # Scala's `&&` is a method like any other
                kind = (node.text or b"").decode(errors="replace")
            if kind in roles and (role := roles[kind].get(parent.type, roles[kind].get(""))):
                if isinstance(role, int):
                    # Ruby calls a whole `if` by the name of its keyword, which counts too.
                    is_twin = node.child_count and node.children[0].type == kind
                    scope.function.decisions += 0 if is_twin else role
                elif node.is_named:
                    if time.thread_time() > deadline:  # finding a parent takes longer with depth
                        raise UnparsableError(TOO_SLOW)
                    inner = _enter(node, role, scope, language)
                    if inner.function is not scope.function:
                        found.append(inner.function)
            # Radon's count leaves assertions out.
            if node.child_count and (kind != "assert_statement" or language.name != "Python"):
                pending.append((node, inner))
    return [
        Function(f.name, f.start_line, f.end_line, 1 + max(0, f.decisions), f.parameters)
        for f in found
    ]


@cache
def _roles(language: Language) -> dict[str, dict[str, str | int]]:
    """For a kind of node and its parent's, or "" for any: what it is, or the decisions it adds."""
    shapes = SHAPES[language.name]
    roles: dict[str, dict[str, str | int]] = {}
    listed: list[tuple[str, str | int]] = [
        (DECISION_TOKENS[language.name], 1),
        (shapes.decisions, 1),
        (shapes.not_decisions, 0),
        (shapes.first_arm_free, -1),
        (shapes.functions, "function"),
        (shapes.types, "type"),
        (shapes.closures, "closure"),
    ]
    for nodes, role in listed:
        for node in nodes.split():
            parent, _, kind = node.rpartition(">")
            roles.setdefault(kind, {})[parent] = role
    return roles


def _enter(node: Node, role: str, scope: _Scope, language: Language) -> _Scope:
    """The scope inside a declaration or a closure."""
    if role == "type":
        name = signatures.declared_name(node)
        if language.name == "Python" or node.type in ("enum_constant", "enum_entry"):
            name = _joined(scope.owner, name)
        return scope._replace(owner=name or scope.owner)
    if not signatures.has_body(node):
        return scope
    binding = signatures.binding_of(node) if role == "closure" else None
    lines = signatures.first_line(binding or node), signatures.last_line(node)
    if role == "closure" and _is_inline(lines, binding, scope.function):
        return scope
    own = signatures.closure_name(node) if role == "closure" else signatures.declared_name(node)
    name = _joined(scope.owner, own)
    # A chain of callbacks would make a name that nobody can read.
    unnamed = own.startswith("<") and role == "closure" and scope.function.name
    function = _Found(name, *lines, signatures.parameter_count(node))
    return _Scope(scope.owner if unnamed else name, function)


def _is_inline(lines: tuple[int, int], binding: Node | None, around: _Found) -> bool:
    """A line such as `if (rows.some(row => row.bad)) {` belongs to the function around it."""
    if lines == (around.start_line, around.end_line):
        return True
    if lines[0] < lines[1]:
        return False
    if binding is None or binding.type == "jsx_attribute":
        return True
    is_entry = binding.type in ("pair", "keyed_element", "array_element_initializer")
    return is_entry and (binding.parent or binding).start_point[0] + 1 == lines[0]


def _joined(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
