"""Python's functions, measured by radon."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from radon.visitors import ComplexityVisitor

from qa_gate.source.outline.functions import Function

_VERSIONS_HELD = 96
_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITIONS = frozenset((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
_BRANCHES = frozenset(
    (
        ast.If,
        ast.IfExp,
        ast.BoolOp,
        ast.For,
        ast.AsyncFor,
        ast.While,
        ast.comprehension,
        ast.Try,
        ast.Match,
    )
)
_PLAIN_FIELDS = frozenset(("ctx", "op", "ops", "attr", "arg", "type_comment", "conversion"))


class _Body(ComplexityVisitor):  # type: ignore[misc]
    """Radon's count for one body. What is defined inside is set aside, since radon loses some.

    Radon is shown only the nodes that branch, which is three times as fast as its own walk.
    """

    def __init__(self, body: list[ast.stmt]) -> None:
        super().__init__(no_assert=True)
        self.definitions: list[_Definition | ast.ClassDef] = []
        pending: list[Any] = body[::-1]
        while pending:
            node = pending.pop()
            kind: type = type(node)
            if kind is list:
                pending += reversed(node)
            elif kind in _DEFINITIONS:
                self.definitions.append(node)
            elif fields := _inner_fields(kind):
                if kind in _BRANCHES:
                    self.generic_visit(node)
                pending += [getattr(node, name) for name in fields]

    def visit(self, node: ast.AST) -> None:
        """We walk the tree ourselves."""


@cache
def _inner_fields(kind: type) -> tuple[str, ...]:
    """Those that can hold a branch or a definition, the last first."""
    if not issubclass(kind, ast.AST) or kind in (ast.Name, ast.Constant, ast.Assert):
        return ()
    return tuple(name for name in reversed(kind._fields) if name not in _PLAIN_FIELDS)


@lru_cache(maxsize=_VERSIONS_HELD)
def python_functions(content: bytes) -> list[Function] | None:
    """None if this interpreter cannot parse the file."""
    # Python ends a line at a lone CR, and git does not.
    content = re.sub(rb"\r(?!\n)", b" ", content)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
        return list(_functions(_Body(module.body), ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _functions(scope: _Body, prefix: str) -> Iterator[Function]:
    for node in scope.definitions:
        body = _Body(node.body)
        if not isinstance(node, ast.ClassDef):
            start = min(part.lineno for part in (node, *node.decorator_list))
            given = node.args
            parameters = len(given.posonlyargs + given.args + given.kwonlyargs)
            parameters += bool(given.vararg) + bool(given.kwarg)
            end = node.end_lineno or start
            yield Function(prefix + node.name, start, end, body.complexity, parameters)
        yield from _functions(body, f"{prefix}{node.name}.")
