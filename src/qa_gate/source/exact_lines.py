"""Code whose tokens we do not know. Any space in it may matter, as in `rm -rf "$DIR" /*`."""

import re
from collections.abc import Callable
from functools import cache

from qa_gate.patterns import regex
from qa_gate.source.languages import Language, syntax

# What may be text that spans lines. Taking code for text only keeps a comment from being excused.
_HERE_DOCUMENT = r"<<+[-~]? ?\\?['\"]?(?P<end>[A-Za-z_]\w*+)(?:[^\0]*?\n[ \t]*(?P=end)\b|[^\0]*+)"
_QUOTED = (r'"(?:[^"\\]++|\\[^\0])*+"', r"'[^']*+'", r"`[^`]*+`", r"\$\$[^\0]*?\$\$")
_KEPT_BREAK = b"\0"
_END_OF_LINE = regex(rb"[ \t\r]*(?:\n|\Z)")


def exact_lines(
    content: bytes, language: Language, is_prose: Callable[[bytes], bool]
) -> list[bytes]:
    """Its lines as they are, less blank ones and those that hold only prose."""
    if not language.syntax.comments:
        return [content]
    content = b"\n" + content

    def rewrite(token: re.Match[bytes]) -> bytes:
        start, end = token.span()
        if token["comment"] and is_prose(token[0]):
            before = content[content.rfind(b"\n", 0, start + 1) + 1 : start]
            if not before.strip() and _END_OF_LINE.match(content, end):
                return b"\n"
        return token[0].replace(b"\n", _KEPT_BREAK)

    lines = _tokens(language).sub(rewrite, content).split(b"\n")
    return [line for line in lines if line.strip()]


@cache
def _tokens(language: Language) -> re.Pattern[bytes]:
    lexis = language.syntax
    # In C's family `<<` shifts, and the lexer knows every string.
    unknown = () if lexis is syntax.C else (_HERE_DOCUMENT, *_QUOTED)
    # A line that another runs on into is part of it, whatever it looks like.
    kept = "|".join((r"\\\r?\n[ \t]*+[#\n]?", *lexis.strings, *unknown))
    comments = "|".join(lexis.comments)
    return re.compile("|".join((*lexis.directives, f"(?P<comment>{comments})", kept)).encode())
