"""A file's functions and their complexity: from its language's query, from radon or from lizard.

Parsers are imported where they are used, since a run may find every outline in the cache.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from qa_gate.source.deadline import UnparsableError
from qa_gate.source.languages import Language
from qa_gate.source.outline.functions import Function, Outline

if TYPE_CHECKING:
    from qa_gate.source.tree import Tree


def outline_of(content: bytes, language: Language, parse: Callable[[], "Tree"]) -> Outline:
    try:
        functions = _functions(content, language, parse) if language.measured else []
    except UnparsableError as error:
        return Outline((), str(error))
    return Outline(tuple(sorted(functions, key=lambda f: (f.start_line, -f.end_line))))


def _functions(content: bytes, language: Language, parse: Callable[[], "Tree"]) -> list[Function]:
    if language.name == "Python":
        from qa_gate.source.outline.radon_parser import python_functions

        if (functions := python_functions(content)) is not None:
            return functions
    if not language.grammar or language.has_macros:
        return _by_lizard(content, language)
    from qa_gate.source.outline.query_parser import tree_functions

    tree = parse()
    functions = tree_functions(tree)
    with suppress(UnparsableError):
        if lost := tree.lost_lines():
            guesses = _by_lizard(content, language)
            return _completed(functions, [f for f in guesses if f.start_line in lost])
    return functions


def _by_lizard(content: bytes, language: Language) -> list[Function]:
    from qa_gate.source.outline.lizard_parser import lizard_functions

    return lizard_functions(content, language)


def _completed(functions: list[Function], guesses: list[Function]) -> list[Function]:
    """Inside an error, a grammar still reads single functions well, but loses their class."""
    owners = {guess.end_line: guess.name.rpartition(".")[0] for guess in guesses}
    taken = {line for f in functions for line in range(f.start_line, f.end_line + 1)}
    return [
        f._replace(name=f"{owners[f.end_line]}.{f.name}")
        if "." not in f.name and owners.get(f.end_line)
        else f
        for f in functions
    ] + [guess for guess in guesses if guess.start_line not in taken]
