"""Guess which fragments of a diff start inside a comment, without seeing the lines before them.

A wrong "comment" hides code, so each guess needs evidence that code could not give.
"""

import keyword
import re
from functools import cache

from qa_gate.source.languages import Language, syntax


def _prose(keywords: list[str], words: int) -> str:
    """Several plain words in a row, before any string or comment on their line."""
    word = rf"(?!(?:{'|'.join(keywords)})\b)[A-Za-z]++"
    unquoted = r"(?:[^\n\0\"'#/]|(?<=[a-z])'(?=[st] )){0,200}?"
    return rf"{unquoted}\b{word}(?: {word}){{{words - 1}}}\b"


_C_KEYWORDS = "const static struct enum union unsigned long int char void extern inline else"
# Globs and regular expressions hold */ too, but not with space around it.
_CLOSED_UNOPENED = r"(?:[^\0*/]++|/(?!\*)|\*(?!/))*+(?<=[\s*])\*/\s"
# One starred line that ends a statement is more likely a product, continued.
_PRODUCT = r"[ \t]*+\* (?! |\w+ \w)[^\n\0]*;\r?\n(?:\0|\Z)"
_ALL_STARRED = rf"(?!{_PRODUCT})(?:[ \t]*+\*++(?:[ \t\r][^\n\0]*+)?\n)++(?:\0|\Z)"
_UNSTARRED_PROSE = r"(?=[^\0;{}\\\"]*+(?:\0|\Z))(?![^\0]*?/[*/])" + _prose(_C_KEYWORDS.split(), 4)
_IN_BLOCK = rf"\0\n(?={_ALL_STARRED}|{_CLOSED_UNOPENED})".encode()
_IN_C_BLOCK = rf"\0\n(?={_ALL_STARRED}|{_CLOSED_UNOPENED}|{_UNSTARRED_PROSE})".encode()

_PYTHON_KEYWORDS = [*keyword.kwlist, "print", "exec", "match", "case", "type"]
_DOCSTRING_MARKUP = (
    r"[^\n\"'#`]*+`|[ \t]*+(?::\w++[^\n:]*+:|\.\. \w|>>> "
    r"|(?:(?:Args|Returns|Raises|Yields|Examples?)::?|---+)\r?$)"
)
_PYTHON_MARKUP = rf"(?m)^(?:{_DOCSTRING_MARKUP})".encode()
_PYTHON_PROSE = _prose(_PYTHON_KEYWORDS, 2).encode()
# Searching from a literal space finds the few lines that are worth the test above.
_TWO_WORDS = (
    rf" (?<=[A-Za-z] )(?=[A-Za-z])(?!(?:{'|'.join(_PYTHON_KEYWORDS)})\b)"
    + "".join(rf"(?<!\b{word} )" for word in _PYTHON_KEYWORDS)
    + r"[^\n]*"
).encode()


def reopen_comments(text: bytes, language: Language) -> bytes:
    """Put an opener before each fragment that starts in a comment. Each follows b"\\0\\n"."""
    if language.name == "Python":
        return b"\0\n".join(map(_reopen_docstring, text.split(b"\0\n")))
    if {syntax.STAR_BLOCK, syntax.NESTING_STAR_BLOCK}.isdisjoint(language.syntax.comments):
        return text
    return re.sub(_IN_C_BLOCK if language.syntax is syntax.C else _IN_BLOCK, b"\0\n/* ", text)


def _reopen_docstring(fragment: bytes) -> bytes:
    quotes = b"'''" if b"'''" in fragment and b'"""' not in fragment else b'"""'
    before, found, after = fragment.partition(quotes)
    inside = _is_python_prose(before) or (found and _closes(before, after, quotes))
    return quotes + b" " + fragment if inside else fragment


def _is_python_prose(text: bytes) -> bool:
    if not text:
        return False
    markup, prose, two_words = _python_patterns()
    starts = (text.rfind(b"\n", 0, found.start()) + 1 for found in two_words.finditer(text))
    return bool(markup.search(text)) or any(prose.match(text, start) for start in starts)


@cache
def _python_patterns() -> list[re.Pattern[bytes]]:
    return [re.compile(pattern) for pattern in (_PYTHON_MARKUP, _PYTHON_PROSE, _TWO_WORDS)]


def _closes(before: bytes, after: bytes, quotes: bytes) -> bool:
    """Whether a fragment's first triple quote ends a docstring."""
    if not after.startswith((b"\n", b"\r\n")):
        return False
    if before.strip():
        opens = rb"(?:[:=(\[,+%]|\breturn|\W[rbfu]{1,2}|#[^\n]*)\Z"
        return not re.search(opens, before.rstrip()[-200:])
    return not _is_python_prose(after.partition(quotes)[0])
