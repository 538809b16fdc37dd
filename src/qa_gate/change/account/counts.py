"""How much of each kind of edit a unit has. The model reads these."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from qa_gate.change.account.records import Difference, Weight
from qa_gate.change.account.sweeps import Sweeps


class EditCounts(NamedTuple):
    """Of statements, apart from imports, hints and what a sweep explains."""

    added: int = 0
    deleted: int = 0
    edited: int = 0
    shifted: int = 0
    """Into another block or order."""
    repeated: int = 0
    """Those that a sweep or a rename explains."""
    disguised: int = 0
    """Those that differ among moved or re-indented code."""
    conditions: int = 0
    exits: int = 0
    callees: int = 0
    arguments: int = 0
    values: int = 0
    subtle: int = 0
    new_tokens: int = 0
    """In edited statements."""


def counts_of(differences: Sequence[Difference], sweeps: Sweeps) -> EditCounts:
    real = [each for each in differences if is_real(each, sweeps)]
    verbs = Counter[str]()
    for each in real:
        verbs[each.verb] += each.statements
    swaps = [swap for each in real if each.verb == "edited" for swap in each.swaps]
    aspects = Counter(swap.aspect for swap in swaps)
    return EditCounts(
        added=verbs["added"],
        deleted=verbs["deleted"],
        edited=verbs["edited"],
        shifted=verbs["shifted"],
        repeated=sum(map(sweeps.explains, differences)),
        disguised=sum(bool(each.disguise) for each in real),
        conditions=aspects["condition"],
        exits=aspects["exit"],
        callees=aspects["callee"],
        arguments=aspects["argument"],
        values=aspects["value"],
        subtle=sum(swap.weight == Weight.SUBTLE for swap in swaps),
        new_tokens=sum(len(swap.new.split()) for swap in swaps),
    )


def is_real(difference: Difference, sweeps: Sweeps) -> bool:
    """Whether it may change behaviour, and is not made by rule."""
    return difference.verb not in ("hint", "import", "scaffold") and not sweeps.explains(difference)
