"""The ways to read a file that a grammar cannot read as it is. Each keeps the file's lines."""

import re
from collections.abc import Iterator

from qa_gate.patterns import regex
from qa_gate.source.languages import Language, language_named
from qa_gate.source.lexing.notebooks import code_cells

Reading = tuple[bytes, Language]

_SCRIPT_BLOCK = regex(
    rb"<!--.*?(?:-->|\Z)|<script\b((?:[^<>\"]|\"[^\"]*+\")*+)>(.*?)(?:</script|\Z)", re.DOTALL
)
_SIGNS_OF_CPP = (rb"\n(?:class|namespace|template)\b", rb"::(?<=\w::)\w", rb"virtual ")
"""Apart, since a search is far quicker for a pattern that starts with fixed text."""


def program_in(content: bytes, language: Language) -> Reading:
    """What a notebook or a component holds of a programming language."""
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


def readings(content: bytes, language: Language, for_outline: bool) -> Iterator[Reading]:
    """Texts with the grammar to try on each, best first. An outline needs less of the text."""
    from qa_gate.source.languages import kotlin
    from qa_gate.source.outline import braces

    if language.name == "Kotlin" and for_outline:
        yield kotlin.respelt(content), language
    if language.name == "C#" and b"#el" in content:  # its grammar skips all but the first branch
        yield re.sub(rb"(?m)^[ \t]*#el.*", b"", content), language
    yield content, language
    if language.name == "C" and any(re.search(sign, b"\n" + content) for sign in _SIGNS_OF_CPP):
        yield content, language_named("C++")  # their headers share a name
    if language.name == "JavaScript":  # Flow's types are nearly TypeScript's
        yield content, language_named("JSX")
    if language.name in ("C#", "Swift") and b"#if" in content:  # it may split any construct
        text = braces.one_branch(content.decode("latin-1")).encode("latin-1")
        yield re.sub(rb"(?m)^[ \t]*#(?:if|el|endif).*", b"", text), language
