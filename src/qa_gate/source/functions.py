"""A file's functions and their cyclomatic complexity."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from qa_gate.source.languages import Language


@dataclass(frozen=True)
class Function:
    name: str
    start_line: int
    """Of its first decorator, annotation or attribute."""
    end_line: int
    complexity: int
    """Without that of the functions inside it."""
    parameters: int


@dataclass(frozen=True)
class Outline:
    functions: tuple[Function, ...]
    """By first line; a function comes before those inside it."""
    problem: str | None = None
    """Why the file could not be parsed."""


def outline(content: bytes, language: Language) -> Outline:
    if not language.measured:
        return Outline(())
    # Imported here: a run that finds every outline in the cache needs no parser.
    if language.name == "Python":
        from qa_gate.source.radon_parser import python_functions

        if (functions := python_functions(content)) is not None:
            return _ordered(functions)
    from qa_gate.source.lizard_parser import UnparsableError, lizard_functions

    try:
        return _ordered(lizard_functions(content, language))
    except UnparsableError as error:
        return Outline((), str(error))


def _ordered(functions: list[Function]) -> Outline:
    return Outline(tuple(sorted(functions, key=lambda f: (f.start_line, -f.end_line))))


def owners(functions: Sequence[Function], line_count: int) -> list[int]:
    """For each line, counted from 1, the index of its innermost function, or -1."""
    owner = [-1] * (line_count + 1)
    longest_first = sorted(enumerate(functions), key=lambda f: f[1].start_line - f[1].end_line)
    for index, function in longest_first:
        start, end = function.start_line, min(function.end_line, line_count)
        owner[start : end + 1] = [index] * (end + 1 - start)
    return owner


_RUST_TEST = re.compile(
    rb"#(?P<whole_file>!)?\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:test|bench|rstest)\b)"
)
_RUST_MARKS = re.compile(rb"[][(){};,]")


def test_spans(stripped: bytes, language: Language) -> list[tuple[int, int]]:
    """First and last lines of the tests that Rust keeps inside product files."""
    spans: list[tuple[int, int]] = []
    position, line = 0, 1
    while language.name == "Rust" and (match := _RUST_TEST.search(stripped, position)):
        start = line + stripped.count(b"\n", position, match.start())
        whole_file = match["whole_file"]
        position = len(stripped.rstrip()) if whole_file else _item_end(stripped, match.start())
        line = start + stripped.count(b"\n", match.start(), position)
        spans.append((start, line))
    return spans


def _item_end(stripped: bytes, start: int) -> int:
    depth = 0
    for mark in _RUST_MARKS.finditer(stripped, start):
        depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        if depth < 0:
            return len(stripped[: mark.start()].rstrip())
        # A comma ends a field or a match arm, but may also stand among an item's generics.
        ends_field = mark[0] == b"," and not re.search(
            rb"\b(?:fn|impl|struct|enum|type)\b",
            stripped[start : start + 500][: mark.end() - start],
        )
        if depth == 0 and (mark[0] in b"};" or ends_field):
            return mark.end()
    return len(stripped.rstrip())


def parser_versions() -> str:
    """Those of Python, lizard and radon, found without importing them."""
    versions = ["python-{}.{}".format(*sys.version_info)]
    for package in ("lizard", "radon"):
        spec = find_spec(package)
        origin = Path(spec.origin if spec and spec.origin else ".")
        site = origin.parents[1] if origin.stem == "__init__" else origin.parent
        versions += sorted(path.stem for path in site.glob(f"{package}-*.dist-info"))
    return " ".join(versions)
