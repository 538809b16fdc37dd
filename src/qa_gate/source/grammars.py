"""Syntax trees, from tree-sitter. A language's grammar is loaded when a file first needs it."""

import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from qa_gate.source.functions import TOO_SLOW, UnparsableError, deadline_for
from qa_gate.source.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# For each language, its wheel's module and the function in it that gives the grammar.
_GRAMMARS = {
    "C": "c.language",
    "C++": "cpp.language",
    "C#": "c_sharp.language",
    "Go": "go.language",
    "Java": "java.language",
    "JavaScript": "javascript.language",
    "JSX": "typescript.language_tsx",
    "Kotlin": "kotlin.language",
    "PHP": "php.language_php",
    "Python": "python.language",
    "Ruby": "ruby.language",
    "Rust": "rust.language",
    "Scala": "scala.language",
    "Swift": "swift.language",
    "TypeScript": "typescript.language_typescript",
}
_BYTES_A_READ = 1024


def syntax_tree(content: bytes, language: Language) -> "Node | None":
    """The root, or None if there is no grammar or time ran out. It may hold error nodes."""
    with suppress(UnparsableError):
        if language.name in _GRAMMARS:
            return syntax_tree_in_time(content, language)
    return None


def syntax_tree_in_time(content: bytes, language: Language) -> "Node":
    """For a language that has a grammar. Errors, and runs of comments, can take quadratic time."""
    deadline, late = deadline_for(content), False

    def read(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or time.thread_time() > deadline
        return b"" if late else content[offset : offset + _BYTES_A_READ]

    parser = _parser(language.name)
    tree = parser.parse(read)
    if late:
        raise UnparsableError(TOO_SLOW)
    deadline = float("inf")  # nodes read their text in the same way
    return tree.root_node


@cache
def _parser(language: str) -> "Parser":
    import tree_sitter

    module, _, function = _GRAMMARS[language].partition(".")
    grammar = getattr(import_module(f"tree_sitter_{module}"), function)()
    return tree_sitter.Parser(tree_sitter.Language(grammar))
