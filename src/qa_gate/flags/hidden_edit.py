"""The one place that differs, in code that looks the same."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Swap, Weight
from qa_gate.change.account.sweeps import Sweep
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength
from qa_gate.text import contrast, counted, quoted

_MOST_FLAGS = 3
"""Where more differs, the code does not look the same, and the rows tell of it."""
_FEWEST_LINES = 12
"""Nothing hides in a smaller diff."""
_MOST_TOKENS = 6
"""On both sides together. A larger edit catches the eye."""
_FEW_EDITS = 2
_REGULAR = 0.75
"""The share of a sweep's places that hold nothing else, and of a change that is mechanical."""
_FEWEST_PLACES = 4


class _Hidden(NamedTuple):
    difference: Difference
    message: str
    swaps: list[Swap]


def hidden_edits(changed: Changed) -> Iterator[Flag]:
    """The least conspicuous comes first, and is the strongest."""
    account = changed.change.account
    if account.lines < _FEWEST_LINES:
        return
    found: dict[tuple[str, int], _Hidden] = {}
    for each in (*_surprises(account), *_in_moves(account), *_in_sweeps(account), *_alone(account)):
        found.setdefault(each.difference[:2], each)
    in_order = sorted(found.values(), key=lambda each: _plainness(each, account))
    for place, (difference, message, _) in enumerate(in_order[:_MOST_FLAGS]):
        parts = message.split("`")
        strength = Strength.WEAK if place else Strength.CLEAR
        sentence, quotes = "{}".join(parts[::2]), tuple(parts[1::2])
        yield Flag(
            "hidden-edit", difference.path, difference.line, sentence, quotes, None, strength
        )


def _plainness(hidden: _Hidden, account: Account) -> tuple[object, ...]:
    """An edit that the change repeats is meant, and a long one is seen."""
    swaps = hidden.swaps
    is_one_for_one = [(len(s.old.split()), len(s.new.split())) for s in swaps] == [(1, 1)]
    repeats = min((len(account.sweeps.places.get(swap[:2], ())) for swap in swaps), default=1)
    weight = max((swap.weight for swap in swaps), default=Weight.HIGH)
    return repeats > 1, not is_one_for_one, weight < Weight.SUBTLE, sum(map(_tokens, swaps))


def _tokens(swap: Swap) -> int:
    return sum(1 if side[:1] in "\"'`" else len(side.split()) for side in swap[:2] if side)


def _unexplained(difference: Difference, account: Account) -> list[Swap]:
    """Its small edits that neither a sweep nor a move accounts for."""
    own = [swap for swap in account.own_swaps(difference) if not swap.is_forced]
    if difference.verb != "edited" or difference.is_routine or len(own) > _FEW_EDITS:
        return []
    return [swap for swap in own if swap.weight >= Weight.USUAL and _tokens(swap) <= _MOST_TOKENS]


def _is_once(swap: Swap, account: Account) -> bool:
    return len(account.sweeps.places.get(swap[:2], ())) == 1


def _told(swaps: list[Swap]) -> str:
    return " and ".join(list(dict.fromkeys(swap.message for swap in swaps))[:_FEW_EDITS])


def _surprises(account: Account) -> Iterator[_Hidden]:
    return (_Hidden(each, each.surprise, []) for each in account.real if each.surprise)


def _in_moves(account: Account) -> Iterator[_Hidden]:
    edits = Counter(each.sameness for each in account.real)
    for each in (each for each in account.real if each.disguise):
        swaps = [swap for swap in _unexplained(each, account) if _is_once(swap, account)]
        is_lost = each.verb == "deleted" and each.swaps[0].weight >= Weight.HIGH
        if is_lost and each.is_moved_far and edits[each.sameness] <= _FEW_EDITS:
            swaps = list(each.swaps)
        if swaps:
            yield _Hidden(each, f"{each.disguise}, but {_told(swaps)}", swaps)


def _in_sweeps(account: Account) -> Iterator[_Hidden]:
    regular = {
        swap: sweep for swap, sweep in account.sweeps.by_swap.items() if _is_regular(sweep, account)
    }
    by_old = {sweep.old: sweep for sweep in regular.values() if sweep.old and sweep.new}
    for each in account.real:
        swaps = [swap for swap in _unexplained(each, account) if _is_once(swap, account)]
        if len(swaps) != 1 or len(account.own_swaps(each)) != 1:
            continue
        (swap,) = swaps
        if sweep := next((regular[s[:2]] for s in each.swaps if s[:2] in regular), None):
            others = counted(len(sweep.places) - 1, "other place")
            yield _Hidden(each, f"gets the same edit as {others}, but also {_change(swap)}", swaps)
        elif (sweep := by_old.get(swap.old)) and swap.new:
            usual = f"{quoted(sweep.new)} in {counted(len(sweep.places), 'other place')}"
            yield _Hidden(each, f"{_change(swap)}, though it becomes {usual}", swaps)


def _is_regular(sweep: Sweep, account: Account) -> bool:
    pure = sum(map(account.sweeps.explains, sweep.places))
    return len(sweep.places) >= _FEWEST_PLACES and pure >= _REGULAR * len(sweep.places)


def _change(swap: Swap) -> str:
    old, new = contrast(*swap.spelt)
    if swap.old and swap.new:
        return f"changes {old} to {new}"
    return f"adds {new}" if swap.new else f"drops {old}"


def _alone(account: Account) -> Iterator[_Hidden]:
    """The only edit to behaviour in a change that is otherwise mechanical."""
    if len(account.real) != 1 or not account.is_all_read:
        return
    (each,) = account.real
    swaps = [s for s in account.own_swaps(each) if s.weight >= Weight.USUAL and not s.is_forced]
    is_buried = account.mechanical_lines >= max(_FEWEST_LINES, _REGULAR * account.lines)
    if swaps and is_buried and not each.is_routine:
        yield _Hidden(each, f"is the only edit that is not mechanical: {_told(swaps)}", swaps)
