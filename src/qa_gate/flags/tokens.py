"""Read a statement's tokens: their brackets, their words and their values."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

Tokens = tuple[bytes, ...]

OR, AND, NOT = (b"||", b"or"), (b"&&", b"and"), (b"!", b"not")
NOTHING = frozenset(b"null nil none undefined nullptr".split())
_OPENERS, _CLOSERS = (b"(", b"[", b"{", b"#["), (b")", b"]", b"}")
_WORD = regex(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRING = regex(rb"[\w@$#]{0,4}[\"'`]|/.+/\w*$|%\w?[\[({]")
_NUMBER = regex(rb"(\d[\d_]*\.?\d*(?:[eE]-?\d+)?|\.\d+)_?(?:[fFdDmMlL]|[fiu]\d+)?")
_WORDS_KEPT = 4096
_DEEPEST = 20
"""In lists inside lists. What is deeper is data that no rule reads."""


@lru_cache(_WORDS_KEPT)
def words(token: bytes) -> bytes:
    """`skip_verify`, `SkipVerify` and `SKIP-VERIFY` all give `skip verify`."""
    return b" ".join(_WORD.findall(token)).lower()


def is_string(token: bytes) -> bool:
    return bool(_STRING.match(token))


def number(token: bytes) -> float | None:
    found = _NUMBER.fullmatch(token)
    return float(found[1].replace(b"_", b"")) if found else None


def is_literal(token: bytes) -> bool:
    is_keyword = token.lower() in NOTHING or token.lower() in (b"true", b"false")
    return is_keyword or is_string(token) or token[:1].isdigit()


def flat(statement: Statement, lambdas: bool = False, depth: int = 0) -> Tokens:
    """Its tokens with the entries of its lists in their places, and if asked its short lambdas."""
    tokens = [[token.strip()] for token in statement.tokens] + [[]]
    for start, stop in statement.content.roles.get("list", ()):
        if statement.tokens[start] not in _OPENERS:  # as in `array(1, 2)`
            tokens[start][-1], tokens[stop - 1][-1] = b"[", b"]"
    for phrase in statement.find("tuple"):
        if phrase.text.startswith(b"(") and phrase.tokens[:1] != (b"(",) and phrase.tokens:
            tokens[phrase.start].insert(0, b"(")
            tokens[phrase.stop - 1].append(b")")
    inner: dict[int, list[bytes]] = {}
    for child in statement.children if depth < _DEEPEST else ():
        if child.has("item") or (lambdas and child.has("statement")):
            run = inner.setdefault(child.slot, [])
            run += (b",",) if run else ()
            run += flat(child, lambdas, depth + 1)
    return tuple(token for at, own in enumerate(tokens) for token in (*inner.get(at, ()), *own))


def outermost(tokens: Tokens) -> Iterator[int]:
    """The places of those that are in no brackets. An opening bracket is one."""
    depth = 0
    for at, token in enumerate(tokens):
        if not depth and token not in _CLOSERS:
            yield at
        depth = max(0, depth + (token in _OPENERS) - (token in _CLOSERS))


def split(tokens: Tokens, separators: Collection[bytes] = (b",",)) -> list[Tokens]:
    cuts = [-1, *(at for at in outermost(tokens) if tokens[at] in separators), len(tokens)]
    parts = (tokens[start + 1 : stop] for start, stop in pairwise(cuts))
    return [part for part in parts if part]


def closing(tokens: Tokens, opener: int) -> int:
    """The place of the bracket that closes the one at `opener`."""
    depth = 0
    for at in range(opener, len(tokens)):
        depth += (tokens[at] in _OPENERS) - (tokens[at] in _CLOSERS)
        if not depth:
            return at
    return len(tokens)


def unbracketed(tokens: Tokens) -> Tokens:
    while tokens[:1] == (b"(",) and closing(tokens, 0) == len(tokens) - 1:
        tokens = tokens[1:-1]
    return tokens


def surplus(tokens: Sequence[bytes], others: Sequence[bytes]) -> list[bytes]:
    """The names and values that it has more often than the others do."""
    extra = Counter(tokens) - Counter(others)
    return [token for token in extra.elements() if words(token) or is_string(token)]
