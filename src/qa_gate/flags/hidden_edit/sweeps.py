"""The place where a sweep departs from its own pattern."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Swap, Weight
from qa_gate.flags.hidden_edit.hidden import Hidden, Tokens, is_uncalled_for, tokens
from qa_gate.text import contrast, counted, quoted

_FEWEST_PLACES = 4
_REGULAR = 0.6
"""The share of a sweep's places that must hold no edit of their own."""


class _Pattern(NamedTuple):
    old: Tokens
    new: Tokens
    places: int
    spelt: tuple[str, str]


def departures(account: Account) -> Iterator[Hidden]:
    places = account.sweeps.places
    patterns = {
        swap: _Pattern(*map(tokens, swap), len(own), next(iter(own.values())).spelt)  # type: ignore[call-arg,arg-type]
        for swap, own in places.items()
        if len(own) >= _FEWEST_PLACES - 1
        and _pure(own, account) >= max(_FEWEST_PLACES - 1, _REGULAR * len(own))
    }
    by_word = defaultdict(list)
    for pattern in sorted(patterns.values(), key=lambda pattern: -pattern.places):
        for word in {*pattern.old, *pattern.new}:
            by_word[word].append(pattern)
    for each in account.real if patterns else ():
        own = [
            swap
            for swap in each.swaps
            if swap[:2] not in patterns and not account.sweeps.covers(swap) and swap.weight
        ]
        if each.verb != "edited" or len(own) != 1:
            continue
        (swap,) = own
        if len(places.get(swap[:2], ())) != 1:
            continue
        old, new = tokens(swap.old), tokens(swap.new)
        near = dict.fromkeys(pattern for word in (*old, *new) for pattern in by_word.get(word, ()))
        found = (_astray(each, swap, pattern) or _beside(each, swap, pattern) for pattern in near)
        hidden = next(filter(None, found), None)
        shared = [patterns[other[:2]] for other in each.swaps if other[:2] in patterns]
        if not hidden and shared and swap.weight >= Weight.PLAIN and not swap.is_forced:
            hidden = _also(each, old, new, max(pattern.places for pattern in shared) - 1)
        fresh = tuple(name for name in swap.fresh if hidden and name in hidden.new)
        if hidden and is_uncalled_for(swap._replace(fresh=fresh), account):
            yield hidden


def _pure(places: dict[Difference, Swap], account: Account) -> int:
    repeats = account.sweeps.places
    return sum(
        all(len(repeats.get(swap[:2], ())) > 1 for swap in each.swaps)
        for each in places
        if each.verb != "import"
    )


def _astray(difference: Difference, swap: Swap, pattern: _Pattern) -> Hidden | None:
    """It makes the sweep's edit with one token wrong."""
    old, new = tokens(swap.old), tokens(swap.new)
    if old != pattern.old or len(new) != len(pattern.new) or (not old and len(new) < 2):
        return None
    differing = [(usual, own) for usual, own in zip(pattern.new, new, strict=True) if usual != own]
    if len(differing) != 1 or pattern.places < _FEWEST_PLACES:
        return None
    own, usual = contrast(swap.spelt[1], pattern.spelt[1])
    verb = f"changes {quoted(swap.spelt[0])} to" if old else "adds"
    message = f"{verb} {own}, where {counted(pattern.places, 'other place')} get {usual}"
    return Hidden(difference, message, differing[0][:1], differing[0][1:])


def _beside(difference: Difference, swap: Swap, pattern: _Pattern) -> Hidden | None:
    """It makes the sweep's edit, and another right next to it."""
    old, new = _less(tokens(swap.old), pattern.old), _less(tokens(swap.new), pattern.new)
    if old is None or new is None or pattern.places < _FEWEST_PLACES:
        return None
    return _also(difference, old, new, pattern.places)


def _less(run: Tokens, part: Tokens) -> Tokens | None:
    """Without a part at either of its ends."""
    if run[: len(part)] == part:
        rest = run[len(part) :]
    elif run[-len(part) :] == part:
        rest = run[: -len(part)]
    else:
        return None
    return tuple(token for token in rest if token != ",")


def _also(difference: Difference, old: Tokens, new: Tokens, others: int) -> Hidden | None:
    same = f"gets the same edit as {counted(others, 'other place')}, but also"
    if len(old) == 1 == len(new):
        return Hidden(
            difference, "{} changes {} to {}".format(same, *contrast(*old, *new)), old, new
        )
    if (*old, *new) in (("!",), ("not",), ("-",), ("await",)):
        return Hidden(difference, f"{same} {'adds' if new else 'drops'} {quoted((*old, *new)[0])}")
    return None
