"""A file's functions and their cyclomatic complexity."""

from collections.abc import Sequence
from typing import NamedTuple


class Function(NamedTuple):
    name: str
    start_line: int
    """Of its first decorator, annotation or attribute."""
    end_line: int
    complexity: int
    """Without that of the functions inside it."""
    parameters: int


class Outline(NamedTuple):
    functions: tuple[Function, ...] = ()
    """By first line; a function comes before those inside it."""
    problem: str | None = None
    """Why the file could not be parsed."""


def owners(functions: Sequence[Function], line_count: int) -> list[int]:
    """For each line, counted from 1, the index of its innermost function, or -1."""
    owner = [-1] * (line_count + 1)
    longest_first = sorted(enumerate(functions), key=lambda f: f[1].start_line - f[1].end_line)
    for index, function in longest_first:
        start, end = function.start_line, min(function.end_line, line_count)
        owner[start : end + 1] = [index] * (end + 1 - start)
    return owner
