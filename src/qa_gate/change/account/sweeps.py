"""Find the edits that a change makes by rule: renames, and one swap in many places."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from qa_gate.change.account.records import Difference, Swap
from qa_gate.patterns import regex

_REPEATS = 4
"""In so many statements, the same tokens are swapped by rule."""
_WHOLE_REPEATS = 8
"""A fix often adds one statement in a few places, and each of those needs thought."""
_LOGIC = frozenset(
    "if else elif for while return break continue goto && || and or not ! == != <= >=".split()
)
_VALUE = regex(r"(?i)-? ?\d[\w.]*|true|false|[<>]")


class Sweep(NamedTuple):
    old: str
    new: str
    is_rename: bool
    places: tuple[Difference, ...]


class Sweeps:
    def __init__(self, differences: Sequence[Difference]) -> None:
        places: dict[tuple[str, str], dict[Difference, Swap]] = defaultdict(dict)
        for difference in differences:
            for swap in difference.swaps if difference.verb != "shifted" else ():
                if swap.old or swap.new:
                    places[swap.old, swap.new][difference] = swap
        self.places = places
        """Where each swap is made, whether by rule or not."""
        repeated = {
            swap for swap, own in places.items() if _is_rename(own) or _is_repeated(*swap, own)
        }
        self.by_swap: dict[tuple[str, str], Sweep] = {}
        for (old, new), own in places.items():
            # Among other edits, the same word comes or goes by chance.
            alone = [each for each in own if all(other[:2] in repeated for other in each.swaps)]
            is_rename = _is_rename(own) and 2 * len(alone) >= len(own)
            if is_rename or (
                _is_repeated(old, new, own) and len(alone) >= max(_REPEATS - 1, len(own) / 2)
            ):
                self.by_swap[old, new] = Sweep(old, new, is_rename, tuple(own))

    def covers(self, swap: Swap) -> bool:
        return (swap.old, swap.new) in self.by_swap

    def explains(self, difference: Difference) -> bool:
        return not difference.surprise and all(map(self.covers, difference.swaps))


def _is_rename(places: dict[Difference, Swap]) -> bool:
    return len(places) > 1 and any(
        own.renames and all(swap.renames or not swap.weight for swap in each.swaps)
        for each, own in places.items()
    )


def _is_repeated(old: str, new: str, places: dict[Difference, Swap]) -> bool:
    is_value = _VALUE.fullmatch(old) and _VALUE.fullmatch(new)
    if is_value or _LOGIC.intersection(f"{old} {new}".split()):
        return False
    # What moves as well is more than a swap, and may be paired by chance.
    verbs = Counter(each.verb for each in places if not each.is_moved_far)
    return verbs["edited"] >= _REPEATS or verbs["added"] + verbs["deleted"] >= _WHOLE_REPEATS
