"""Which past changes a model learns from, and the defects that each of them brought."""

from collections import defaultdict

from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, Defect

LARGEST_CHANGE = 100
"""In files. A larger change is an import or a release, and would swamp all the others."""


def is_reviewable(change: Change) -> bool:
    return change.role == "work" and 0 < change.files <= LARGEST_CHANGE and change.position > 1


def defects_by_change(history: History, first: int = 1) -> dict[int, list[Defect]]:
    """The defects revealed within the horizon, by the position of the change that brought them."""
    found = defaultdict(list)
    for defect in history.defects(first):
        position = defect.position
        if position >= first and defect.known - history.change(position).time <= HORIZON:
            found[position].append(defect)
    return dict(found)
