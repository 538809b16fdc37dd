"""Features from history: the past of a file, and of a unit's own lines."""

import re
from collections.abc import Callable

from qa_gate.change.unit import lines_in
from qa_gate.history.store.records import Change
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.lines import quoted
from qa_gate.ranking.features.subjects import ChangedUnit, FileEdit, FileState, UnitState
from qa_gate.text import counted

_YOUNG_DAYS = 90
_HALF_LIFE_DAYS = 180


def _file_age(of: FileState) -> float:
    return of.days_since(of.past.born) if of.past.changes else 0


def _file_idle(of: FileState) -> float:
    return of.days_since(of.past.last_changed) if of.past.changes else 0


def _recent_changes(of: FileState) -> float:
    return of.past.recent_changes * of.past.fading(of.record.time)


def _recent_fixes(of: FileState) -> float:
    return of.past.recent_fixes * of.past.fading(of.record.time)


def _unit_fixes(of: UnitState) -> int:
    return sum(bool(writer.fix_reason) for writer, _ in of.writers)


def _recent(weight: Callable[[Change, int], float]) -> Callable[[UnitState], float]:
    """A sum over a unit's writers, given with their lines, in which old ones count for less."""
    return lambda of: sum(
        0.5 ** (age / _HALF_LIFE_DAYS) * weight(*writer)
        for age, writer in zip(of.ages, of.writers, strict=True)
    )


def _replaced_age(of: ChangedUnit) -> float:
    return min((of.days_since(writer.time) for writer in of.replaced), default=0)


def cited_fix(of: UnitState) -> Change | None:
    """The latest fix that wrote the very lines which go or, in a whole tree, stand."""
    writers = of.writers
    if isinstance(of, ChangedUnit):
        # A fix is not in a brace.
        lines = zip(lines_in(of.unit.deleted_spans), of.unit.edit.deleted, strict=False)
        writers = of.file.writers([(at, at) for at, line in lines if re.search(rb"\w", line)])
    return max((writer for writer, _ in writers if writer.fix_reason), default=None)


def _say_unit_fixes(of: UnitState) -> str | None:
    if not (fix := cited_fix(of)):
        return None
    verb = "holds"
    if isinstance(of, ChangedUnit):
        verb = "rewrites" if of.unit.edit.added else "deletes"
    return f"{verb} lines of `{fix.commit[:7]}` {quoted(fix.title)}"


def _say_unit_changes(of: UnitState) -> str | None:
    """Of a change, its own lines say more."""
    if (
        isinstance(of, ChangedUnit)
        or not of.writers
        or (days := round(min(of.ages))) >= _YOUNG_DAYS
    ):
        return None
    return f"changed {counted(days, 'day') + ' earlier' if days else 'the same day'}"


def _lately(of: FileState) -> tuple[float, float]:
    ebbing = of.past.ebbing(of.record.position)
    return of.past.lately_changed * ebbing, of.past.lately_fixed * ebbing


# All that the model of edits takes of a file's past, since a window knows this of every file.
LATELY = Group(
    "the file's latest changes",
    None,
    Feature("lately_changed", FileEdit, lambda of: 3 * _lately(of)[0]),
    Feature("lately_fixed", FileEdit, lambda of: 10 * _lately(of)[1]),
    Feature(
        "late_fix_rate", FileEdit, lambda of: 10 * (_lately(of)[1] + 0.2) / (_lately(of)[0] + 1)
    ),
)
GROUPS = (
    Group(
        "the file's fixes",
        None,
        Feature("past_fixes", FileState, lambda of: of.past.fixes, in_forests=True),
        Feature("recent_fixes", FileState, _recent_fixes, in_forests=True),
        # The addends keep a short past or a short file from giving an extreme rate.
        Feature(
            "fix_rate", FileState, lambda of: 10 * (of.past.fixes + 0.5) / (of.past.changes + 2)
        ),
        Feature("fix_density", FileState, lambda of: 1000 * of.past.fixes / (of.lines + 50)),
    ),
    Group(
        "the file's changes",
        None,
        Feature("past_changes", FileState, lambda of: of.past.changes, in_forests=True),
        Feature("recent_changes", FileState, _recent_changes, in_forests=True),
        Feature("file_age", FileState, _file_age, in_forests=True),
        Feature("file_idle", FileState, _file_idle),
        Feature("new_file", FileEdit, lambda of: of.past.is_new),
    ),
    LATELY,
    Group(
        "the function's fixes",
        _say_unit_fixes,
        Feature("unit_fixes", UnitState, _unit_fixes, in_forests=True),
        Feature("unit_recent_fixes", UnitState, _recent(lambda by, _: bool(by.fix_reason))),
        Feature(
            "replaced_fixes", ChangedUnit, lambda of: sum(bool(c.fix_reason) for c in of.replaced)
        ),
    ),
    Group(
        "the function's changes",
        _say_unit_changes,
        Feature("unit_changes", UnitState, lambda of: len(of.writers), in_forests=True),
        Feature("unit_authors", UnitState, lambda of: len({of.person(c) for c, _ in of.writers})),
        Feature("unit_recent_changes", UnitState, _recent(lambda *_: 1)),
        Feature("unit_recent_lines", UnitState, _recent(lambda _, lines: lines)),
        Feature("unit_idle", UnitState, lambda of: min(of.ages, default=0), in_forests=True),
        Feature("unit_age", UnitState, lambda of: max(of.ages, default=0)),
        Feature("replaced_age", ChangedUnit, _replaced_age),
    ),
)
