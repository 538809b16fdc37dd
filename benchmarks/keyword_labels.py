"""A second set of labels, which owes nothing to how qa-gate detects a fix or picks its cause.

It is the plain SZZ of Śliwerski, Zimmermann and Zeller: a fix is a change whose title says so, and
each line of code that it deletes takes an equal share of the blame.
"""

import re
from collections import defaultdict

from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, Defect
from qa_gate.ranking.models.labels import is_reviewable

KEYWORD = re.compile(r"(?i)\b(?:fix(?:e[sd]|ing)?|bug(?:s|fix)?)\b")


def keyword_defects(history: History, first: int = 1) -> dict[int, list[Defect]]:
    """As `defects_by_change` gives ours."""
    found = defaultdict(list)
    for fix in history.changes(first):
        if is_reviewable(fix) and KEYWORD.search(fix.title):
            deleted = deleted_origins(history, fix)
            for origin in deleted:
                defect = Defect(fix.position, fix.time, origin, 1 / len(deleted))
                cause = history.change(defect.position)
                if cause.position >= first and fix.time - cause.time <= HORIZON:
                    found[cause.position].append(defect)
    return dict(found)


def deleted_origins(history: History, change: Change) -> list[int]:
    before, after = set[int](), set[int]()
    for version in history.versions(change.position, change.position):
        # A version that is stored whole has no parent.
        query = "SELECT coalesce(nullif(parent, 0), previous) FROM versions WHERE id = ?"
        (parent,) = history.database.execute(query, [version.id]).fetchone()
        if parent:
            before.update(history.origins_of(history.version_numbered(parent)))
        after.update(history.origins_of(version))
    return sorted(origin for origin in before - after if origin > 0)
