"""The place where a sweep departs from its own pattern."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Swap
from qa_gate.flags.hidden_edit.hidden import Hidden, Tokens, is_literal, is_uncalled_for, tokens
from qa_gate.text import contrast, counted, quoted

_FEWEST_PLACES = 4
_REGULAR = 0.6
"""The share of a sweep's places that must hold no edit of their own."""
_TURNS = (("!",), ("not",), ("-",), ("await",))
"""Tokens whose coming or going turns a statement's meaning."""


class _Pattern(NamedTuple):
    old: Tokens
    new: Tokens
    places: int
    spelt: str


def departures(account: Account) -> Iterator[Hidden]:
    patterns = _patterns(account)
    by_word = defaultdict(list)
    for pattern in sorted(patterns.values(), key=lambda pattern: -pattern.places):
        for word in {*pattern.old, *pattern.new}:
            by_word[word].append(pattern)
    for each in account.real:
        own = [swap for swap in account.own_swaps(each) if swap[:2] not in patterns and swap.weight]
        if each.verb != "edited" or len(own) != 1:
            continue
        # Where one thing becomes several others, each place gets what it needs.
        ways = {new for old, new in account.sweeps.places if old and old == own[0].old}
        if len(ways) > 1 + any((own[0].old, new) in patterns for new in ways):
            continue
        words = tokens(f"{own[0].old} {own[0].new}")
        near = [pattern for word in words for pattern in by_word.get(word, ())]
        shared = [patterns[swap.old, swap.new] for swap in each.swaps if swap[:2] in patterns]
        if hidden := _departure(each, own[0], near, shared):
            # A name that the change gives up everywhere must go here too.
            given_up = (name for name in own[0].fresh if name in hidden.old and name in words)
            swept = {word for pattern in near for word in pattern.old}
            fresh = (*(n for n in own[0].fresh if n in hidden.new), *set(given_up) - swept)
            is_odd = is_uncalled_for(own[0]._replace(fresh=fresh), account)
            if is_odd and not _is_made_up_for(hidden, account):
                yield hidden


def _is_made_up_for(hidden: Hidden, account: Account) -> bool:
    """Whether a new statement beside it has the token that it lacks, and may be its true heir."""
    place = hidden.difference
    return bool(hidden.old) and any(
        hidden.old[0] in tokens(each.swaps[0].new)
        for each in account.real
        if each.verb == "added" and each.path == place.path and abs(each.line - place.line) <= 2
    )


def _patterns(account: Account) -> dict[tuple[str, str], _Pattern]:
    """The swaps that stand in many places, most of which hold nothing else."""
    places = account.sweeps.places
    plain = {
        each
        for each in account.differences
        if each.verb != "import" and all(len(places.get(s[:2], ())) > 1 for s in each.swaps)
    }
    return {
        (old, new): _Pattern(tokens(old), tokens(new), len(own), next(iter(own.values())).spelt[1])
        for (old, new), own in places.items()
        if len(own) >= _FEWEST_PLACES and len(plain.intersection(own)) >= _REGULAR * len(own)
    }


def _departure(
    place: Difference, swap: Swap, near: Sequence[_Pattern], shared: Sequence[_Pattern]
) -> Hidden | None:
    """`near` have a word in common with the place's own swap, and it makes the `shared` too."""
    old, new = tokens(swap.old), tokens(swap.new)
    for pattern in near:
        if hidden := _astray(place, swap, pattern, old, new):
            return hidden
        rest = _less(old, pattern.old), _less(new, pattern.new)
        if rest[0] is not None and rest[1] is not None:
            return _also(place, rest[0], rest[1], pattern.places)
    if shared and not swap.is_forced:
        return _also(place, old, new, max(pattern.places for pattern in shared) - 1)
    return None


def _astray(
    place: Difference, swap: Swap, pattern: _Pattern, old: Tokens, new: Tokens
) -> Hidden | None:
    """It makes the sweep's edit with one token wrong."""
    # What is only added is often whatever each place has at hand.
    if not old or old != pattern.old or len(new) != len(pattern.new):
        return None
    differing = [(usual, own) for usual, own in zip(pattern.new, new, strict=True) if usual != own]
    if len(differing) != 1:
        return None
    own, usual = contrast(swap.spelt[1], pattern.spelt)
    others = counted(pattern.places, "other place")
    message = f"changes {quoted(swap.spelt[0])} to {own}, where {others} get {usual}"
    hidden = Hidden(place, message, differing[0][:1], differing[0][1:])
    # A name among literals, or a literal among names, goes with another type.
    is_like = len({is_literal(token) for token in differing[0]}) == 1
    return hidden if hidden.is_a_slip and is_like else None


def _less(run: Tokens, part: Tokens) -> Tokens | None:
    """Without a part at either of its ends."""
    if run[: len(part)] == part:
        rest = run[len(part) :]
    elif run[-len(part) :] == part:
        rest = run[: -len(part)]
    else:
        return None
    return tuple(token for token in rest if token != ",")


def _also(place: Difference, old: Tokens, new: Tokens, others: int) -> Hidden | None:
    same = f"gets the same edit as {counted(others, 'other place')}, but also"
    if Hidden(place, same, old, new).is_a_slip:
        return Hidden(place, f"{same} changes {quoted(old[0])} to {quoted(new[0])}", old, new)
    if old + new in _TURNS:
        return Hidden(place, f"{same} {'adds' if new else 'drops'} {quoted((old + new)[0])}")
    return None
