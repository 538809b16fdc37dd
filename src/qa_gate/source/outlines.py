"""Choose the parser for a file, and get its functions."""

import re
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.functions import Function, UnparsableError
from qa_gate.source.languages import Language, language_named
from qa_gate.source.notebooks import code_cells
from qa_gate.source.shapes import SHAPES

_SCRIPT_BLOCK = regex(
    rb"<!--.*?(?:-->|\Z)|<script\b((?:[^<>\"]|\"[^\"]*+\")*+)>(.*?)(?:</script|\Z)", re.DOTALL
)


class Outline(NamedTuple):
    functions: tuple[Function, ...] = ()
    """By first line; a function comes before those inside it."""
    problem: str | None = None
    """Why the file could not be parsed."""


def outline(content: bytes, language: Language) -> Outline:
    if not language.measured:
        return Outline(())
    try:
        functions = _functions(*_program(content, language))
    except UnparsableError as error:
        return Outline((), str(error))
    return Outline(tuple(sorted(functions, key=lambda f: (f.start_line, -f.end_line))))


def _program(content: bytes, language: Language) -> tuple[bytes, Language]:
    """What a notebook or a component holds of a programming language, on the same lines."""
    if language.name == "Notebook":
        return code_cells(content), language_named("Python")
    if language.name not in ("Vue", "Svelte"):
        return content, language
    scripts, position, dialect = bytearray(), 0, "TypeScript"
    for block in _SCRIPT_BLOCK.finditer(content):
        if block[2]:
            scripts += b"\n" * content.count(b"\n", position, block.start(2)) + block[2] + b";"
            position = block.end(2)
            dialect = "JSX" if re.search(rb"lang=.?[jt]sx", block[1]) else dialect
    return bytes(scripts), language_named(dialect)


def _functions(content: bytes, language: Language) -> list[Function]:
    # Imported here: a run that finds every outline in the cache needs no parser.
    if language.name == "Python":
        from qa_gate.source.radon_parser import python_functions

        if (functions := python_functions(content)) is not None:
            return functions
    if language.name in SHAPES:
        from qa_gate.source.recovery import grammar_functions

        return grammar_functions(content, language)
    from qa_gate.source.lizard_parser import lizard_functions

    return lizard_functions(content, language)
