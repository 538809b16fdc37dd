"""Features from history: the past of a unit's own lines, of its file, and of files like it."""

from qa_gate.history.store.activity import Activity
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit, FileEdit, FileState, UnitState

_HALF_LIFE_DAYS = 180
_PRIOR_DEFECTS = 2
"""Keeps a folder with little past from getting an extreme rate."""
_USUAL_LINES_A_DEFECT = 500


def _file_age(of: FileState) -> float:
    return of.days_since(of.past.born) if of.past.changes else 0


def _recent_changes(of: FileState) -> float:
    return of.past.recent_changes * of.past.fading(of.record.time)


def _recent_fixes(of: FileState) -> float:
    return of.past.recent_fixes * of.past.fading(of.record.time)


def _lately_changed(of: FileState) -> float:
    return of.past.lately_changed * of.past.ebbing(of.record.position)


def _late_fix_rate(of: FileState) -> float:
    fixes = of.past.lately_fixed * of.past.ebbing(of.record.position)
    return 10 * (fixes + 0.2) / (_lately_changed(of) + 1)


def _unit_fixes(of: UnitState) -> int:
    return sum(bool(writer.fix_reason) for writer, _ in of.writers)


def _unit_recent_lines(of: UnitState) -> float:
    """Its lines, of which old ones count for less."""
    aged = zip(of.ages, of.writers, strict=True)
    return float(sum(0.5 ** (age / _HALF_LIFE_DAYS) * lines for age, (_, lines) in aged))


def _defect_rate(own: Activity, everywhere: Activity) -> float:
    """Defects for each added line, where 10 is the rate of the whole repository."""
    usual = (everywhere.defects + 1) / (everywhere.added + _USUAL_LINES_A_DEFECT)
    return 10 * (own.defects + _PRIOR_DEFECTS) / (own.added * usual + _PRIOR_DEFECTS)


def _folder_defect_rate(of: ChangedUnit) -> float:
    return _defect_rate(of.activity.in_folder_of(of.file.path), of.activity.everywhere)


def _type_defect_rate(of: ChangedUnit) -> float:
    return _defect_rate(of.activity.in_type_of(of.file.path), of.activity.everywhere)


GROUPS = (
    Group(
        "the file's fixes",
        Feature("past_fixes", FileState, lambda of: of.past.fixes, in_forests=True),
        Feature("recent_fixes", FileState, _recent_fixes, in_forests=True),
        # The addends keep a short past from giving an extreme rate.
        Feature(
            "fix_rate", FileState, lambda of: 10 * (of.past.fixes + 0.5) / (of.past.changes + 2)
        ),
    ),
    Group(
        "the file's changes",
        Feature("past_changes", FileState, lambda of: of.past.changes, in_forests=True),
        Feature("recent_changes", FileState, _recent_changes, in_forests=True),
        Feature("file_age", FileState, _file_age, in_forests=True),
    ),
    # All that the model of edits takes of a file's past, since a window knows this of every file.
    Group(
        "the file's latest changes",
        Feature("lately_changed", FileEdit, lambda of: 3 * _lately_changed(of)),
        Feature("late_fix_rate", FileEdit, _late_fix_rate),
    ),
    Group(
        "recent defects in files like it",
        Feature("folder_defect_rate", ChangedUnit, _folder_defect_rate),
        Feature("type_defect_rate", ChangedUnit, _type_defect_rate),
    ),
    Group("the function's fixes", Feature("unit_fixes", UnitState, _unit_fixes, in_forests=True)),
    Group(
        "the function's changes",
        Feature("unit_changes", UnitState, lambda of: len(of.writers), in_forests=True),
        Feature("unit_recent_lines", UnitState, _unit_recent_lines),
        Feature("unit_idle", UnitState, lambda of: min(of.ages, default=0), in_forests=True),
    ),
)
