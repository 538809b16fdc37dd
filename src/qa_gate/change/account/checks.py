"""Find a check that is written anew, and no longer lets the same values through."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_gate.change.account.quoting import quote
from qa_gate.source.statements import Phrase, Statement

_MIRRORED = {b"<": b">", b"<=": b">=", b">": b"<", b">=": b"<="}
_NEGATED = {b"!=": b"==", b"!==": b"===", b">=": b"<", b"<=": b">"}
_ALL, _ANY = (b"&&", b"and"), (b"||", b"or")
_NOT = (b"!", b"not")
_ABSENT = {
    *((b"is", *word, b"None") for word in ((), (b"not",))),
    (b"is not", b"None"),
    *((sign, b"undefined") for sign in (b"==", b"!=", b"===", b"!==")),
    *((sign, b"null") for sign in (b"==", b"!=", b"===", b"!==")),
}
"""Tests for nothing, where an empty value is false too."""

Tokens = tuple[bytes, ...]


class Surprise(NamedTuple):
    statement: Statement
    message: str


def rewritten_checks(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Surprise]:
    """`old` and `new` are what one function loses and gains."""
    yield from _bounds(old, new)
    before, after = ([c for each in side for c in each.find("condition")] for side in (old, new))
    yield from _opposites(before, after)
    yield from _emptiness(before, after)


def _bounds(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Surprise]:
    before, after = _comparisons(old), _comparisons(new)
    for operands in (each for each in after if each in before):
        if len(before[operands]) == 1 == len(after[operands]):
            ((was, lost),), ((now, gained),) = before[operands].items(), after[operands].items()
            if now == _MIRRORED[was]:
                when = "neither holds" if len(now) == 1 else "both hold"
                message = f"{_not_opposite(lost, gained)}: {when} when the two are equal"
                yield Surprise(gained.statement, message)


def _comparisons(statements: Sequence[Statement]) -> dict[object, dict[bytes, Phrase]]:
    """By their operands in a fixed order, and then by the operator that this order needs."""
    found: dict[object, dict[bytes, Phrase]] = {}
    for statement in statements:
        if _MIRRORED.keys().isdisjoint(statement.tokens):
            continue
        for phrase in (Phrase(statement, *span) for span in statement.content.phrases):
            if sides := phrase.split(_MIRRORED):
                left, sign, right = sides[0].tokens, sides[1], sides[2].tokens
                if left > right:
                    left, sign, right = right, _MIRRORED[sign], left
                found.setdefault((left, right), {})[sign] = phrase
    return found


def _opposites(before: Sequence[Phrase], after: Sequence[Phrase]) -> Iterator[Surprise]:
    """Each part is negated, and the word between them stays, against De Morgan's laws."""
    for joint in (_ALL, _ANY):
        old, new = (
            {frozenset(map(_signed, each.operands(joint))): each for each in side}
            for side in (before, after)
        )
        for parts, gained in new.items():
            opposite = frozenset((atom, not is_true) for atom, is_true in parts)
            if len(parts) > 1 and parts not in old and opposite in old and opposite not in new:
                message = (
                    f"{_not_opposite(old[opposite], gained)}: they agree if only one part holds"
                )
                if len(parts) == 2:
                    yield Surprise(gained.statement, message)


def _signed(part: Phrase) -> tuple[Tokens, bool]:
    if sides := part.split(_NEGATED):
        return (*sides[0].tokens, _NEGATED[sides[1]], *sides[2].tokens), False
    is_negated = (part.start + 1, part.stop) in part.statement.content.phrases
    return (
        (part.tokens[1:], False) if is_negated and part.tokens[0] in _NOT else (part.tokens, True)
    )


def _emptiness(before: Sequence[Phrase], after: Sequence[Phrase]) -> Iterator[Surprise]:
    old, new = (
        {part.tokens: part for each in side for part in each.operands((*_ALL, *_ANY))}
        for side in (before, after)
    )
    tested = {
        tokens[: -len(test)]: part
        for tokens, part in old.items()
        for test in _ABSENT
        if tokens[-len(test) :] == test and tokens not in new
    }
    for tokens, gained in new.items():
        if tokens not in old and (lost := tested.get(_signed(gained)[0])):
            message = f"now tests {quote(gained)}, not {quote(lost)}, so that 0 or an empty value"
            yield Surprise(gained.statement, f"{message} would count as none")


def _not_opposite(lost: Phrase, gained: Phrase) -> str:
    return f"now tests {quote(gained)}, which is not the opposite of the old {quote(lost)}"
