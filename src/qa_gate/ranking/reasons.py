"""Say what drove a unit's score.

A group of features drives a score by as much as the score falls when the group is set to its
typical values. Each group that raises the score has a phrase that states the facts behind it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gate.history.records import Change
from qa_gate.ranking.features import Features, Floats
from qa_gate.ranking.models import Model, Scores
from qa_gate.ranking.units import Unit

_WORTH_SAYING = 1.03
_MOST_REASONS = 3
_YOUNG_DAYS = 90


@dataclass(frozen=True)
class Evidence:
    unit: Unit
    features: Features
    fixes_this_year: Sequence[Change]
    """The file's, newest first."""

    def __getitem__(self, name: str) -> int:
        return round(self.features.get(name, 0))

    def count(self, name: str, noun: str, plural: str = "") -> str:
        return _counted(self[name], noun, plural)


_Phrase = Callable[[Evidence], str | None]


def _counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def _what_changed(of: Evidence) -> str:
    if of.unit.deleted:
        return f"function deleted ({of.count('deleted', 'line')})"
    if "added" not in of.features:
        return of.count("size", "line") + _with_branches(of["complexity"] - 1)
    if not of["added"] and of["deleted"]:
        return f"{of.count('deleted', 'line')} deleted"
    if not of["added"]:
        return f"{of.count('shifted', 'line')} moved to another block"
    if of["new_function"]:
        return f"new function of {of.count('added', 'line')}{_with_branches(of['decisions'])}"
    return of.count("added", "new line") + _with_branches(of["decisions"])


def _with_branches(number: int) -> str:
    return f" with {_counted(number, 'branch', 'branches')}" if number else ""


def _file_fixes(of: Evidence) -> str | None:
    if fixes := of.fixes_this_year:
        more = ", ..." if len(fixes) > 1 else ""
        return f"file fixed {_times(len(fixes))} in the past year ({fixes[0].commit[:7]}{more})"
    return f"file fixed {_times(of['past_fixes'])} before" if of["past_fixes"] else None


def _file_activity(of: Evidence) -> str | None:
    if of["new_file"]:
        return "new file"
    if of["file_age"] < _YOUNG_DAYS:
        return f"file is {of.count('file_age', 'day')} old"
    return "file changed often lately" if of["recent_changes"] >= 5 else None


def _unit_fixes(of: Evidence) -> str | None:
    if of["new_function"] or not of["unit_fixes"]:
        return None
    fixes = of.count("unit_fixes", "past fix", "past fixes")
    return f"{'holds' if of.unit.name else 'touches'} lines from {fixes}"


def _unit_activity(of: Evidence) -> str | None:
    if of["new_function"] or not of["unit_changes"]:
        return None
    if of["unit_idle"] < _YOUNG_DAYS:
        days = of["unit_idle"]
        return f"last changed {_counted(days, 'day') + ' earlier' if days else 'the same day'}"
    return f"written over {of['unit_changes']} changes" if of["unit_changes"] > 2 else None


def _long_function(of: Evidence) -> str | None:
    is_long = of["added"] and of.unit.name and of["size"] > max(30, 2 * of["added"])
    return f"inside a function of {of['size']} lines" if is_long else None


def _replaces(of: Evidence) -> str | None:
    return f"replaces {of.count('deleted', 'line')}" if of["added"] and of["deleted"] else None


def _untested(of: Evidence) -> str | None:
    return None if of["tests_changed"] else "no test changed with it"


def _from(least: int, feature: str, phrase: str) -> _Phrase:
    return lambda of: phrase.format(of[feature]) if of[feature] >= least else None


_CODE = "the amount and kind of new code"
# A group's features, and its phrase. Features of no group belong to _CODE.
_GROUPS: dict[str, tuple[str, _Phrase | None]] = {
    "the file's fixes": ("past_fixes recent_fixes fix_rate fix_density", _file_fixes),
    "the file's changes": (
        "past_changes recent_changes file_age file_idle new_file",
        _file_activity,
    ),
    "the function's fixes": ("unit_fixes unit_recent_fixes replaced_fixes", _unit_fixes),
    "the function's changes": (
        "unit_changes unit_authors unit_recent_changes unit_recent_lines unit_idle unit_age "
        "replaced_age",
        _unit_activity,
    ),
    "the function's size": ("complexity size parameters branch_density", _long_function),
    "being outside functions": ("outside", None),
    "code removed": ("deleted deleted_decisions dropped_names", _replaces),
    "scattered edits": ("places", _from(3, "places", "edited in {} places")),
    "nesting": ("nesting", _from(2, "nesting", "branches at {} depths")),
    "compound conditions": ("logic", _from(2, "logic", "{} logical operators")),
    "arithmetic": ("arithmetic", _from(2, "arithmetic", "{} arithmetic operators")),
    "loops": ("loops", _from(1, "loops", "a new or changed loop")),
    "error handling": ("errors", _from(1, "errors", "error handling")),
    "null handling": ("nulls", _from(2, "nulls", "handles null values")),
    "concurrency": ("concurrency", _from(1, "concurrency", "concurrent or async code")),
    "resources": ("resources", _from(2, "resources", "manages memory or resources")),
    "text handling": ("text", _from(2, "text", "handles text or paths")),
    "calls within the change": (
        "callers callees",
        _from(2, "callers", "named in {} other changed places"),
    ),
    "the title": (
        "name_in_title file_in_title",
        _from(1, "name_in_title", "its name echoes the title"),
    ),
    "the author's familiarity": ("experience unit_owned", None),
    "tests": ("tests_changed", _untested),
    "the rest of the file and change": (
        "change_files change_added change_deleted change_commits change_is_fix change_units "
        "file_lines file_added file_deleted file_decisions file_hunks file_units file_share "
        "file_functions",
        None,
    ),
}


def scores_and_drivers(
    model: Model, values: Floats, efforts: Floats
) -> tuple[Scores, list[dict[str, float]]]:
    """The scores, and for each unit the factor by which each group moved its expected defects."""
    names = model.network.features
    groups = {group: set(members.split()) for group, (members, _) in _GROUPS.items()}
    groups[_CODE] = set(names).difference(*groups.values())
    masks = {
        group: np.array([name in members for name in names]) for group, members in groups.items()
    }
    masks = {group: mask for group, mask in masks.items() if mask.any()}
    variants = [values, *(np.where(mask, model.network.typical, values) for mask in masks.values())]
    # One call, since a forest is grown anew for each.
    scores = model.score(np.concatenate(variants), np.tile(efforts, len(variants)))
    expected = scores.expected.reshape(len(variants), -1) + 1e-9
    factors = np.round(expected[0] / expected[1:], 2).T.tolist()
    own = Scores(scores.expected[: len(values)], scores.density[: len(values)])
    return own, [dict(zip(masks, row, strict=True)) for row in factors]


def reasons_for(evidence: Evidence, drivers: dict[str, float]) -> tuple[str, ...]:
    """What changed, then the strongest of the other drivers."""
    raised = [group for group in _GROUPS if drivers.get(group, 1) >= _WORTH_SAYING]
    speakers = (_GROUPS[group][1] for group in sorted(raised, key=lambda group: -drivers[group]))
    phrases = (speaker(evidence) for speaker in speakers if speaker)
    return (_what_changed(evidence), *filter(None, phrases))[:_MOST_REASONS]
