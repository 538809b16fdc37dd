"""Respell Kotlin, line for line, without what its grammar misreads.

The grammar takes `@OptIn(A::class) fun f() {}` for an expression, and reports no error. It also
fails on names that are keywords only in some places, such as `open`.
"""

import re

from qa_gate.patterns import regex
from qa_gate.source.languages import syntax

_TEXT = "|".join((*syntax.KOTLIN.comments, *syntax.KOTLIN.strings, r"`[^`\n]*+`"))
_ARGUMENTS = r"\([^()]*+\)"
for _ in range(3):
    _ARGUMENTS = rf"\((?:{_TEXT}|[^()]|{_ARGUMENTS})*+\)"
_ANNOTATION = rf"(?<!\w)@[\w.:]*+(?:<[\w.]++>|\[[^\]]*+\])?(?:{_ARGUMENTS})?"
_MODIFIER = (
    r"(?:public|private|protected|internal|open|final|abstract|sealed|override|lateinit|const"
    r"|data|inner|value|annotation|inline|suspend|operator|infix|tailrec|external|expect|actual"
    r"|vararg)\b"
)
_CONTEXT = rf"context{_ARGUMENTS}"
_GAP = rf"(?:\s++|{'|'.join(syntax.KOTLIN.comments)})*+"
_PREFIX = rf"(?:{_ANNOTATION}|{_CONTEXT}){_GAP}|(?:{_MODIFIER}|fun(?= interface\b)) ++"
_KEYWORD = r"(?:fun|va[lr]|constructor|class|object|interface|typealias|enum|companion)\b"
_NEEDLESS = (
    rf"{_ANNOTATION}|{_CONTEXT}(?= [(A-Z])|\$++(?=\")|(?<!va[lr] ){_MODIFIER}(?= [gs]et\b)"
    r"|,(?=\s*+[>)])"
)
_KEYWORD_AS_NAME = (
    rf"(?!suspend\b){_MODIFIER}(?! \w++ ?[:\n])|dynamic\b|where\b(?!\s++\w++ ?:)"
    r"|suspend(?= \{)|[gs]et(?= [^(/])|get(?=\([^)])|set(?=\((?!\w++[:)]))"
)
# `last` is a brace on the line of the last member, which the grammar wants ended by a semicolon.
_RESPELT = regex(
    rf"(?=[\w@/\"'`$,}}])(?:(?P<escape>'\\.')|{_TEXT}"
    rf"|(?:{_PREFIX}){{1,40}}+(?P<keyword>{_KEYWORD})|(?P<dropped>{_NEEDLESS})"
    rf"|(?<!fun )(?<!va[lr] )(?<!> )(?<!\.)(?P<name>{_KEYWORD_AS_NAME})"
    r"|(?P<last>(?<=[\w)}\"] )\})|\w++)".encode()
)
# Newer than the grammar: a guard in `when`, whose decision is kept, and a backing field.
_GUARD = regex(rb"(?m)^([ \t]*+!?i[sn] (?:(?!->)[^\n]){1,200}?) if\b")
_BACKING_FIELD = regex(rb"(\bval\s++\w++: [^\n=]{1,200}+\n[ \t]*+)field\b[^\n=]*+")
_SPELLINGS = {"escape": b"'c'", "dropped": b"", "name": b"name", "last": b";}"}
_PRIMARY_CONSTRUCTOR = regex(
    rf"(\bclass\s++\w++(?:<[^\n{{]{{1,200}}>)?){_GAP}constructor\s*+\(".encode()
)


def respelt(content: bytes) -> bytes:
    content = _RESPELT.sub(_respell, content)
    content = _BACKING_FIELD.sub(rb"\1", _GUARD.sub(rb"\1, name &&", content))
    # On a line of its own, it would be read as a secondary one.
    return _PRIMARY_CONSTRUCTOR.sub(lambda m: m[1] + b"(" + _breaks(m[0][len(m[1]) :]), content)


def _respell(match: re.Match[bytes]) -> bytes:
    if match.lastgroup is None:
        return match[0]
    # The keyword moves up to the line of the first annotation, where its declaration starts.
    return _SPELLINGS.get(match.lastgroup, match["keyword"]) + _breaks(match[0])


def _breaks(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")
