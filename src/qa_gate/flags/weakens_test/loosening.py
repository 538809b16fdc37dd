"""How one assertion lets more pass than the one whose place it takes."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum

from qa_gate.flags.tokens import NOTHING, Tokens, is_literal, is_string, number, surplus, words
from qa_gate.flags.weakens_test import matchers
from qa_gate.flags.weakens_test.claims import Claim
from qa_gate.flags.weakens_test.matchers import Demand
from qa_gate.flags.weakens_test.tests import Assertion
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_USUAL_WIDTH = 1e-6
"""About the tolerance that frameworks use when they are given none."""
_SETTLES_LATER = regex(rb"rejects|resolves|eventually|.* async")
_MAKES_A_VALUE = regex(
    rb"of|from|vec|\w+Of|asList|to_\w+|into|dict|list|set|pytest|approx|byte|map|int\d*|float\d*"
)
_WRITTEN_OUT, _MAY_CALL, _CALLS = range(3)
"""A name with a capital may be that of a type, or of the function under test."""
_OPPOSITES = ({"absent", "exists"}, {"equal", "differs"}, {"same", "differs"}, {"above", "below"})
_NEGATED_IN_PLACE = ("true", "part", "raises", "close", "type")
_TAKES_A_PART = regex(rb"sub ?str(?:ing)?|slice")
_EMPTY = frozenset((b"", b"0", b'""', b'b""', b"[]", b"{}", b"true", b"false", *NOTHING))


class Loosening(Enum):
    """Each value is how a flag says it."""

    CANNOT_FAIL = "leaves an assertion in {} unable to fail"
    NOT_AWAITED = "no longer waits for an assertion in {}"
    TOLERANCE = "widens a tolerance in {}"
    ERROR = "accepts more errors in {}"
    MATCHER = "loosens an assertion in {}"
    PARTS = "checks less in {}"
    EXPECTATION = "changes what {} expects, and no product code"


def loosening(old: Assertion, new: Assertion) -> Loosening | None:
    before, after = old.claim, new.claim
    if not new.can_fail:
        return Loosening.CANNOT_FAIL
    if _is_left_pending(old, new):
        return Loosening.NOT_AWAITED
    if _is_wider(old, new):
        return Loosening.TOLERANCE
    if _takes_more_errors(before, after):
        return Loosening.ERROR
    if _demands_less(old, new) or _gains_a_way_out(old, new):
        return Loosening.MATCHER
    if _drops_a_part(before, after):
        return Loosening.PARTS
    return Loosening.EXPECTATION if _expects_otherwise(old, new) else None


def tolerance_grows(old: Statement, new: Statement) -> bool:
    """Whether a variable that is named as a tolerance gets a larger number."""
    targets = new.find("target")
    if not targets or old.tokens[:-1] != new.tokens[:-1] or not old.tokens:
        return False
    name, before, after = words(targets[0].text), number(old.tokens[-1]), number(new.tokens[-1])
    is_larger = before is not None and after is not None and after > before
    return is_larger and name != b"offset" and bool(matchers.TOLERANCE.fullmatch(name))


def _is_left_pending(old: Assertion, new: Assertion) -> bool:
    waits = any(token in (b"await", b"return") for token in surplus(old.tokens, new.tokens))
    is_bare = not new.statement.has("target", "statement") and b"await" not in new.tokens
    return waits and is_bare and _any(_SETTLES_LATER, new.tokens)


def _is_wider(old: Assertion, new: Assertion) -> bool:
    before, after = old.claim, new.claim
    if after.kind == "close" and before.kind == "close":
        return _width(new) > _width(old) and _width(new) > _USUAL_WIDTH / 1000
    if after.kind == "close":
        return before.demand is Demand.EQUAL
    if before.kind != after.kind or before.kind not in ("above", "below"):
        return False
    changed = [pair for pair in zip(old.operands, new.operands, strict=False) if pair[0] != pair[1]]
    if len(changed) != 1 or len(old.operands) != len(new.operands):
        return False
    limits = [number(b"".join(side)) for side in changed[0]]
    if limits[0] is None or limits[1] is None or limits[0] == limits[1]:
        return False
    is_upper = (before.kind == "below") == (changed[0][0] != old.operands[0])
    return before.name == after.name and (limits[1] > limits[0]) == is_upper


def _width(assertion: Assertion) -> float:
    """The sum of its tolerances."""
    tokens, claim = assertion.tokens, assertion.claim
    widths = []
    for at, name in enumerate(tokens[:-2]):
        if (value := number(tokens[at + 2])) is not None and not is_literal(name):
            if matchers.DIGITS.fullmatch(words(name)):
                widths.append(10 ** -min(value, 99))
            elif matchers.TOLERANCE.fullmatch(words(name)) and name != claim.name:
                widths.append(value)
    counts_digits = matchers.COUNTS_DIGITS.fullmatch(words(claim.name))
    last = assertion.operands[-1] if len(assertion.operands) > 2 else ()
    if b"within" in words(claim.name) or words(claim.name) == b"plus or minus":
        last = tokens[tokens.index(claim.name) :][2:3]
    if not widths and last and (value := number(last[-1])) is not None:
        widths.append(10 ** -min(value, 99) if counts_digits and last[-1].isdigit() else value)
    return sum(widths) or (0.01 if words(claim.name) == b"to be close to" else _USUAL_WIDTH)


def _takes_more_errors(before: Claim, after: Claim) -> bool:
    if before.kind != after.kind or before.kind not in ("raises", "type"):
        return False
    old, new = ((*claim.tokens, claim.name) for claim in (before, after))
    lost, gained = surplus(old, new), surplus(new, old)
    gained = [token for token in gained if token[:1].isupper() or token == after.name]
    if b"new" in after.tokens or any(
        name in text for name in gained for text in lost if is_string(text)
    ):
        return False
    if _any(matchers.ANY_ERROR, gained):
        return not _any(matchers.ANY_ERROR, lost) or _is_the_widest(gained)
    types = (words(token) for token in gained if token != after.name)
    names_errors = any(each.endswith((b"error", b"exception")) for each in types)
    was_named = any(token[:1].isupper() for token in before.tokens)
    return names_errors and was_named and not lost and len(before.operands) == len(after.operands)


def _is_the_widest(names: Iterable[bytes]) -> bool:
    return any(words(name) in (b"exception", b"throwable", b"base exception") for name in names)


def _demands_less(old: Assertion, new: Assertion) -> bool:
    before, after = old.claim, new.claim
    if not before.demand or not after.demand:
        return False
    if before.kind == "same" and after.kind == "equal":
        swapped = surplus(old.tokens, new.tokens), surplus(new.tokens, old.tokens)
        return swapped == ([before.name], [after.name]) and b"equal" in words(after.name)
    if after.demand >= before.demand or _is_only_different(before, after):
        return False
    if before.kind == "above" and before.operands[-1:] == ((b"0",),) and after.kind == "exists":
        return not _any(matchers.MEASURE, before.tokens) or b"null" in words(after.name)
    if before.demand is Demand.TRUE:
        # `assertTrue(x)` and `toBeTruthy()` are one claim in two frameworks, unlike `toBe(true)`.
        return bool(before.name) or after.name.lower().find(b"truthy") < 0
    if after.demand > Demand.TYPE:
        return not _any(_TAKES_A_PART, surplus(old.tokens, new.tokens))
    # `assert not x` is the usual way to say `len(x) == 0`, and a predicate may say all the rest.
    if after.kind == "true" and _expects_nothing(before):
        return False
    lost = surplus(_values(old), _values(new))
    return bool(lost) or (after.kind != "true" and before.kind != "absent")


def _is_only_different(before: Claim, after: Claim) -> bool:
    """Whether the lesser matcher says the same, the opposite, or something of another thing."""
    if after.kind == "type":
        return before.kind == "differs" or b"type" in before.tokens
    if after.kind != "exists":
        return False
    if before.kind == "true":
        return bool(surplus(after.tokens, before.tokens))
    return before.kind == "absent" or (before.kind == "differs" and _expects_nothing(before))


def _expects_nothing(claim: Claim) -> bool:
    values = (b"".join(each).lower().removeprefix(b"boolean.") for each in claim.operands)
    return claim.kind == "absent" or not _EMPTY.isdisjoint(values)


def _values(assertion: Assertion) -> Tokens:
    return tuple(token for operand in assertion.operands for token in operand)


def _gains_a_way_out(old: Assertion, new: Assertion) -> bool:
    before, after = old.claim, new.claim
    gained = [token for token in surplus(new.tokens, old.tokens) if not is_string(token)]
    lost = surplus(old.tokens, new.tokens)
    if after.ways > before.ways and not surplus(before.tokens, after.tokens):
        return True
    if _any(matchers.WILDCARD, gained) and not _any(matchers.WILDCARD, old.tokens):
        values = [token for token in gained if not _any(matchers.WILDCARD, [token])]
        # A wildcard for a new argument or field checks what was checked before.
        grows = new.tokens.count(b",") > old.tokens.count(b",") and b"verify" not in new.tokens[:1]
        return not grows and before.ways == 1 and not any(map(is_string, values))
    measures = surplus((*after.tokens, after.name), (*before.tokens, before.name))
    if _any(matchers.MEASURE, measures) and not _any(
        matchers.MEASURE, (*old.tokens, *_values(old))
    ):
        dropped = surplus(_values(old), _values(new))
        return any(map(is_literal, dropped)) and not _expects_nothing(before)
    is_blurred = _any(matchers.BLURRING, gained) and after.demand is Demand.EQUAL
    return is_blurred and not lost and all(_any(matchers.BLURRING, [t]) for t in gained)


def _drops_a_part(before: Claim, after: Claim) -> bool:
    lost, gained = surplus(before.tokens, after.tokens), surplus(after.tokens, before.tokens)
    if gained or not lost or (after.demand or 0) > (before.demand or Demand.EQUAL):
        return False
    # After its error, `assertRaises` takes only the call to make.
    has_fewer = len(after.operands) < len(before.operands) and before.name != b"assertRaises"
    own, others = (set(words(claim.name).split()) for claim in (after, before))
    is_open = before.kind in ("raises", "part") and after.kind == before.kind and not own > others
    is_vaguer = bool(own) and own < others and not _expects_nothing(before)
    return after.parts < before.parts or (has_fewer and (is_open or is_vaguer))


def _expects_otherwise(old: Assertion, new: Assertion) -> bool:
    """Whether it asks about the same thing, and wants another answer."""
    before, after = old.claim, new.claim
    if old.operands == new.operands:
        return _is_turned_round(before, after)
    if before.kind == "close" and _width(old) != _width(new):
        return False
    if before.kind != after.kind and "absent" not in (before.kind, after.kind):
        return False
    lost = [each for each in old.operands if each not in new.operands]
    gained = [each for each in new.operands if each not in old.operands]
    kept = [each for each in old.operands if each in new.operands]
    changing = max(map(_activity, (*lost, *gained))) if lost or gained else _CALLS
    if changing >= max(map(_activity, kept), default=_CALLS):
        return False
    was, now = ([t for each in side for t in each] for side in (lost, gained))
    if (
        (text := b"".join(_spelling(was)))
        and text == b"".join(_spelling(now))
        and all(map(is_string, filter(words, (*was, *now))))
    ):
        return False  # the same text, split or quoted in another way
    if before.kind == "raises":
        is_respelt = all(name in b" ".join(was) for name in now if name[:1].isupper())
        is_respelt = is_respelt and not any(map(is_string, now))
        return bool(lost and gained) and not (is_respelt or _any(matchers.ANY_ERROR, was))
    spelling = [sorted(_spelling(side)) for side in (was, now)]
    is_literal_now = all(spelling) or before.kind != after.kind
    return spelling[0] != spelling[1] and is_literal_now and not _only_grows(before, was, now)


def _is_turned_round(before: Claim, after: Claim) -> bool:
    if before.kind == after.kind:
        return before.is_negated != after.is_negated and before.kind in _NEGATED_IN_PLACE
    return {before.kind, after.kind} in _OPPOSITES


def _only_grows(claim: Claim, was: list[bytes], now: list[bytes]) -> bool:
    return claim.kind == "part" and claim.name != b"in" and not surplus(was, now)


def _spelling(tokens: list[bytes]) -> Iterator[bytes]:
    """Its literals and constants, without the ways in which one value can be written."""
    for token in tokens:
        if (value := number(token)) is not None:
            yield b"%r" % value
        elif is_string(token):
            yield token.lstrip(b"bfruR@$").translate(None, b"\"'`\\")
        elif is_literal(token) or token.isupper() or token == b"-":
            yield token.lower()


def _activity(operand: Tokens) -> int:
    """Of the operands of an assertion, the least active is the one that is expected."""
    activity = _WRITTEN_OUT
    for at, token in enumerate(operand):
        following = operand[at + 1 : at + 2]
        is_key = following in ((b":",), (b"=",), (b"=>",)) or token.startswith(b":")
        if is_key or not is_name(token) or _MAKES_A_VALUE.fullmatch(token):
            continue
        if not token[:1].isupper():
            return _CALLS
        if following == (b"(",) and operand[at - 1] != b"new":
            activity = _MAY_CALL
    return activity


def _any(pattern: re.Pattern[bytes], tokens: Iterable[bytes]) -> bool:
    return any(pattern.fullmatch(words(token)) for token in tokens if not is_string(token))
