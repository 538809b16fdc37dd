"""Features of what surrounds a unit: the rest of its file and change, and the author."""

import math

from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import (
    ChangedUnit,
    FileEdit,
    FileState,
    UnitState,
    letters_of,
)


def _share_of_names(of: ChangedUnit) -> float:
    """Each name that the change adds is shared out among the units that use it."""
    return math.fsum(1 / of.whole.mentions[name] for name in of.mentions)


GROUPS = (
    Group(
        "its share of the change",
        Feature("share_of_names", ChangedUnit, _share_of_names),
        Feature(
            "share_of_letters",
            ChangedUnit,
            lambda of: 100 * letters_of(of.unit) / max(1, of.whole.letters),
        ),
        Feature(
            "share_of_complexity",
            ChangedUnit,
            lambda of: 100 * of.unit.complexity / of.whole.complexity,
        ),
    ),
    Group(
        "the author's familiarity",
        Feature("experience", FileEdit, lambda of: of.record.experience, in_forests=True),
    ),
    Group("tests", Feature("tests_changed", FileEdit, lambda of: of.record.tests_changed)),
    Group(
        "the rest of the file and change",
        Feature("change_files", FileEdit, lambda of: of.record.files, in_forests=True),
        Feature("change_added", FileEdit, lambda of: of.record.added, in_forests=True),
        Feature("change_commits", FileEdit, lambda of: of.record.commits),
        Feature(
            "change_is_fix", ChangedUnit, lambda of: bool(of.record.fix_reason), in_forests=True
        ),
        Feature("file_lines", FileState, lambda of: of.lines, in_forests=True),
        Feature("file_added", FileEdit, lambda of: of.size.added, in_forests=True),
        Feature("file_deleted", FileEdit, lambda of: of.size.deleted),
        Feature("file_decisions", FileEdit, lambda of: of.size.decisions),
        Feature("file_units", UnitState, lambda of: len(of.file.units)),
    ),
)
