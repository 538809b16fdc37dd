"""The names in code, by which it is known again after an edit."""

from collections import Counter

from qa_gate.change.unit import names_in
from qa_gate.patterns import regex
from qa_gate.source.lexer import WHITESPACE

_KEYWORDS = frozenset(
    b"""if elif else elsif elseif unless then end do not and or in is as of self this return raise
    throw new let var val const mut fn func def function None null nil NULL nullptr undefined true
    false True False TRUE FALSE goto break continue next for while len length void int bool char
    static public private struct await async typeof instanceof isinstance Some Ok Err _
    with try except catch finally rescue ensure using defer import from class pass assert yield
    lambda switch case default match final override string super fun""".split()
)
_DISTINCT_LENGTH = 12
_LAYOUT = WHITESPACE + b"\n,;"
_FILLER = regex(rb"\W*(?:(?:else|end|try|do|begin|pass|fi|done|endif)\W*)?")
_CALL = regex(rb"([A-Za-z_]\w*)[!?]?\s*\(")
_EXISTS = regex(rb"assert\s+([\w.]+)(?:\s+is\s+not\s+None)?")
IMPORT = regex(
    rb"\s*(?:(?:pub\s+)?(?:import|from|use|using(?!.*[(=])|require\w*|package|\#\s*include)\b"
    rb'|(?:[\w.]+\s+)?"\w+"\s*$(?<![,;]))'
)
LOG = regex(
    rb"(?i)\$?(?:\w+(?:\.|->|::))*_?(?:log(?:ger|ging|f|_\w+)?|console|[ef]?print(?:f|ln|StackTrace)?|warn\w*|puts|error_log|debug|dbg|trace)\b"
)
BRANCH = regex(rb"\b(?:if|elif|elsif|elseif|unless|switch|match|case|when|while)\b|\s\?\s")
EXIT = regex(
    rb"\b(?:return|raise|throw|goto|break|continue|next(?![\w(.])|panic|bail|fail|unreachable"
    rb"|(?:sys\.|os\.|process\.)?_?[eE]xit|die\w*|abort\w*|halt|BUG|usage\w*|log\.Fatal\w*)\b"
)


def names(code: bytes) -> Counter[bytes]:
    """How often each name occurs outside strings, keywords included."""
    return names_in([code])


def subjects(code: bytes) -> set[bytes]:
    """The names that tell what code is about."""
    return names(code).keys() - _KEYWORDS


def calls(code: bytes) -> Counter[bytes]:
    return Counter(name for name in _CALL.findall(code) if name not in _KEYWORDS)


def says_something(key: bytes) -> bool:
    """Whether a line is more than brackets, or a word that only opens or closes a block."""
    return bool(key) and not _FILLER.fullmatch(key)


def only_narrows(assertion: bytes, code: bytes) -> bool:
    """Whether it says only that something exists which this code uses, to please a type checker."""
    bare = _EXISTS.fullmatch(assertion.strip())
    return bool(bare and bare[1] in code)


def is_distinct(code: bytes) -> bool:
    """Whether it is too long to turn up by chance, as `return err` does."""
    return len(squeezed(code)) >= _DISTINCT_LENGTH


def squeezed(code: bytes) -> bytes:
    """Without what formatters add and take away."""
    return code.translate(None, _LAYOUT)
