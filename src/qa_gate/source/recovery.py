"""Get a file's functions from its grammar, even where the grammar cannot read all of it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from tree_sitter import Node

from qa_gate.source import braces
from qa_gate.source.functions import Function, UnparsableError, deadline_for
from qa_gate.source.grammars import syntax_tree_in_time
from qa_gate.source.languages import Language, language_named
from qa_gate.source.tree_parser import tree_functions


def grammar_functions(content: bytes, language: Language) -> list[Function]:
    """Lizard reads the stretches in which the grammar has lost its way."""
    attempts = []
    for text, grammar in _readings(content, language):
        root = syntax_tree_in_time(text, grammar)
        attempts.append((_lost_lines(root), root))
        if not root.has_error:
            break
    # Kotlin as it is written may be misread without an error, so having none is no merit.
    is_strict = language.name != "Kotlin"
    lost, root = min(attempts, key=lambda each: (len(each[0]), is_strict and each[1].has_error))
    functions = tree_functions(root, language, deadline_for(content))
    with suppress(UnparsableError):
        if lost:
            from qa_gate.source.lizard_parser import lizard_functions

            guesses = lizard_functions(content, language)
            return _completed(functions, [f for f in guesses if f.start_line in lost])
    return functions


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


def _readings(content: bytes, language: Language) -> Iterator[tuple[bytes, Language]]:
    """Texts with the same lines, each with the grammar to try on it, best first."""
    if language.name == "Kotlin":
        from qa_gate.source.kotlin import respelt

        yield respelt(content), language
    if language.name == "C#" and b"#el" in content:  # its grammar skips all but the first branch
        yield re.sub(rb"(?m)^[ \t]*#el.*", b"", content), language
    yield content, language
    if language.name == "JavaScript":  # Flow's types are nearly TypeScript's
        yield content, language_named("JSX")
    if language.name in ("C#", "Swift") and b"#if" in content:  # it may split any construct
        text = braces.one_branch(content.decode("latin-1")).encode("latin-1")
        yield re.sub(rb"(?m)^[ \t]*#(?:if|el|endif).*", b"", text), language


def _lost_lines(root: Node) -> set[int]:
    """Those of the errors that span several. An error on one line costs no function."""
    lost: set[int] = set()
    pending = [root]
    while pending:
        node = pending.pop()
        if not node.is_error:
            pending += [child for child in node.children if child.has_error]
        elif node.start_point[0] < node.end_point[0]:
            lost.update(range(node.start_point[0] + 1, node.end_point[0] + 2))
    return lost
