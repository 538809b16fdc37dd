"""A condition that can now come out only one way."""

import operator
from collections.abc import Callable, Iterator

from qa_gate.change.pairing import Pair
from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.source.statements import Phrase, Statement

_LITERALS = {b"true": True, b"false": False, b"none": False, b"null": False, b"nil": False}
_COMPARISONS: dict[bytes, Callable[[int, int], bool]] = {
    **dict.fromkeys((b"==", b"==="), operator.eq),
    **dict.fromkeys((b"!=", b"!=="), operator.ne),
    b"<": operator.lt,
    b">": operator.gt,
}
_DECIDING = {b"&&": False, b"and": False, b"||": True, b"or": True}
"""For each operator, the operand that settles its result."""
_MOST_DIGITS = 18


def constant_conditions(file: PairedFile) -> Iterator[Flag]:
    zero = file.language.zero_is_true
    for pair in file.pairs.written:
        found = _constant(pair.statement, zero)
        if (
            not found
            or (pair.old and _constant(pair.old, zero))
            or not _governs_old_code(file, pair)
        ):
            continue
        condition, value = found
        # Its line tells more than a lone `false`, unless it needs several.
        is_long = b"\n" in condition.text
        shown = condition.text if is_long else file.new.lines[condition.line].strip(b"} \t")
        sentence = f"makes a condition always {str(value).lower()}: {{}}"
        lost = [pair.old.line] if pair.old else []
        yield file.flag(
            "disables-code", condition.line, sentence, shown, strength=Strength.STRONG, lost=lost
        )


def _constant(statement: Statement, zero: bool) -> tuple[Phrase, bool] | None:
    for condition in statement.find("condition"):
        value = _value(condition, zero)
        if value is not None and not (value and statement.has("loop")):
            return condition, value
    # `x or True` can be meant for its value, but `True or x` never looks at `x`.
    tokens = statement.tokens
    for at, sign in enumerate(tokens[1:]):
        if sign in _DECIDING and _LITERALS.get(tokens[at].lower()) is _DECIDING[sign]:
            stops = [stop for start, stop in statement.content.phrases if start == at < stop - 2]
            if stops and (sides := Phrase(statement, at, min(stops)).split([sign])):
                return Phrase(statement, at, sides[2].stop), _DECIDING[sign]
    return None


def _value(phrase: Phrase, zero: bool) -> bool | None:
    """None unless it is the same on every run. `zero` is what 0 counts as."""
    statement, start, stop = phrase
    tokens = phrase.tokens
    if len(tokens) == 1 and tokens[0].isdigit():
        return zero or bool(tokens[0].strip(b"0"))
    if len(tokens) <= 1:
        return _LITERALS.get(b"".join(tokens).lower())
    if len(tokens) == 3 and tokens[1] in _COMPARISONS and (tokens[0] + tokens[2]).isdigit():
        return _COMPARISONS[tokens[1]](int(tokens[0][:_MOST_DIGITS]), int(tokens[2][:_MOST_DIGITS]))
    if sides := phrase.split(_DECIDING):
        values, deciding = {_value(sides[0], zero), _value(sides[2], zero)}, _DECIDING[sides[1]]
        if deciding in values:
            return deciding
        return None if None in values else not deciding
    is_negated = tokens[0] in (b"!", b"not") and (start + 1, stop) in statement.content.phrases
    value = _value(Phrase(statement, start + 1, stop), zero) if is_negated else None
    return None if value is None else not value


def _governs_old_code(file: PairedFile, pair: Pair) -> bool:
    """Whether it replaces a condition that could vary, or holds or cuts off older code."""
    new = pair.statement
    if not file.pairs.partner(new.function):
        return False
    leaves = any(body[-1].is_a("exit") for body in new.branches[:1] if body and new.is_a("if"))
    return bool(pair.old or leaves or any(map(file.pairs.partner, new.walk())))
