"""Python's functions, measured by radon."""

import ast
import re
import warnings
from collections.abc import Iterator

from radon.visitors import ComplexityVisitor

from qa_gate.source.functions import Function

_Definition = ast.FunctionDef | ast.AsyncFunctionDef


class _Body(ComplexityVisitor):  # type: ignore[misc]
    """Radon's count for one body. What is defined inside is set aside, since radon loses some."""

    def __init__(self, body: list[ast.stmt]) -> None:
        super().__init__(no_assert=True)
        self.definitions: list[_Definition | ast.ClassDef] = []
        for statement in body:
            self.visit(statement)

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, _Definition | ast.ClassDef):
            self.definitions.append(node)
        elif not isinstance(node, ast.Name | ast.Constant | ast.expr_context | ast.Assert):
            self.generic_visit(node)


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
