"""The names in code, by which it is known again after an edit."""

from collections import Counter
from collections.abc import Iterable, Sequence

from qa_gate.patterns import regex
from qa_gate.source.lexing import WHITESPACE

_KEYWORDS = frozenset(
    b"""if elif else elsif elseif unless then end do not and or in is as of self this return raise
    throw new let var val const mut fn func def function None null nil NULL nullptr undefined true
    false True False TRUE FALSE goto break continue next for while len length void int bool char
    static public private struct await async typeof instanceof isinstance Some Ok Err _
    with try except catch finally rescue ensure using defer import from class pass assert yield
    lambda switch case default match final override string super fun guard local $this""".split()
)
_DISTINCT_LENGTH = 12
_LAYOUT = WHITESPACE + b"\n,;"
_FILLER = regex(rb"\W*(?:(?:else|end|try|do|begin|pass|fi|done|endif)\W*)?")
_STRING = regex(rb'"[^"]*+"')
_WORD = regex(rb"\w+")
_NAME = regex(rb"[A-Za-z_]\w*")
_NAME_TOKEN = regex(rb"[$@#:]?[A-Za-z_\x80-\xff][\w\x80-\xff]*[!?]?")


def is_name(token: bytes) -> bool:
    return token not in _KEYWORDS and bool(_NAME_TOKEN.fullmatch(token))


def words_in(texts: Iterable[bytes]) -> list[bytes]:
    """Also numbers, and the words of strings."""
    return _WORD.findall(b" ".join(texts))


def without_strings(lines: Sequence[bytes]) -> bytes:
    return _STRING.sub(b'""', b"\n".join(lines))


def names_in(lines: Sequence[bytes]) -> Counter[bytes]:
    """How often each name occurs outside strings, keywords included."""
    return Counter(_NAME.findall(without_strings(lines)))


def subjects(code: bytes) -> set[bytes]:
    """The names that tell what code is about."""
    return names_in([code]).keys() - _KEYWORDS


def says_something(key: bytes) -> bool:
    """Whether a line is more than brackets, or a word that only opens or closes a block."""
    return bool(key) and not _FILLER.fullmatch(key)


def is_distinct(code: bytes) -> bool:
    """Whether it is too long to turn up by chance, as `return err` does."""
    return len(squeezed(code)) >= _DISTINCT_LENGTH


def squeezed(code: bytes) -> bytes:
    """Without what formatters add and take away."""
    return code.translate(None, _LAYOUT)
