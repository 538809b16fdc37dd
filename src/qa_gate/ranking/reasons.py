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

_WORTH_SAYING = 1.05
_MOST_REASONS = 3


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


def _counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def _what_changed(of: Evidence) -> str:
    if of.unit.deleted:
        return f"function deleted ({of.count('deleted', 'line')})"
    if "added" not in of.features:
        return f"{of.count('size', 'line')} with {_counted(of['complexity'] - 1, 'branch', 'branches')}"
    if not of["added"] and of["deleted"]:
        return f"{of.count('deleted', 'line')} deleted"
    if not of["added"]:
        return f"{of.count('shifted', 'line')} moved to another block"
    branches = f" with {of.count('decisions', 'branch', 'branches')}" if of["decisions"] else ""
    if of["new_function"]:
        return f"new function of {of.count('added', 'line')}{branches}"
    return f"{of.count('added', 'new line')}{branches}"


def _file_past(of: Evidence) -> str | None:
    if fixes := of.fixes_this_year:
        more = ", ..." if len(fixes) > 1 else ""
        return f"file fixed {_times(len(fixes))} in the past year ({fixes[0].commit[:7]}{more})"
    if of["past_fixes"]:
        return f"file fixed {_times(of['past_fixes'])} before"
    if of["new_file"]:
        return "new file"
    return f"file changed {_times(of['past_changes'])} before" if of["past_changes"] > 1 else None


def _unit_past(of: Evidence) -> str | None:
    if of["new_function"]:
        return None
    if of["unit_fixes"]:
        return f"{'holds' if of.unit.name else 'touches'} lines from {of.count('unit_fixes', 'past fix', 'past fixes')}"
    if of["unit_changes"] and of["unit_idle"] <= 90:
        days = of["unit_idle"]
        return f"last changed {_counted(days, 'day') + ' earlier' if days else 'the same day'}"
    return f"written over {of['unit_changes']} changes" if of["unit_changes"] > 2 else None


def _saying(feature: str, phrase: str) -> Callable[[Evidence], str | None]:
    return lambda of: phrase.format(of[feature]) if of[feature] else None


_SIZE = "size of the edit"
_GROUPS: dict[str, tuple[str, Callable[[Evidence], str | None]]] = {
    "the file's past": (
        "past_changes past_fixes recent_changes recent_fixes fix_rate file_age file_idle new_file",
        _file_past,
    ),
    "the function's past": (
        "unit_changes unit_fixes unit_authors unit_recent_changes unit_recent_fixes "
        "unit_recent_lines unit_idle unit_age replaced_age replaced_fixes",
        _unit_past,
    ),
    "the function's size": (
        "complexity size parameters",
        lambda of: (
            f"inside a function of {of['size']} lines"
            if of["added"] and of.unit.name and of["size"] > max(30, 2 * of["added"])
            else None
        ),
    ),
    "code removed": (
        "deleted deleted_decisions dropped_names",
        lambda of: (
            f"replaces {of.count('deleted', 'line')}" if of["added"] and of["deleted"] else None
        ),
    ),
    "nesting": (
        "indentation indent_levels",
        lambda of: (
            f"spans {of['indent_levels']} levels of nesting" if of["indent_levels"] > 2 else None
        ),
    ),
    "conditions": (
        "comparisons logic",
        lambda of: "changes conditions" if of["comparisons"] + of["logic"] else None,
    ),
    "arithmetic": (
        "arithmetic indexing",
        lambda of: "arithmetic or indexing" if of["arithmetic"] + of["indexing"] else None,
    ),
    "loops": ("loops", _saying("loops", "changes a loop")),
    "error handling": ("errors", _saying("errors", "error handling")),
    "null handling": ("nulls", _saying("nulls", "handles null or empty values")),
    "concurrency": ("concurrency", _saying("concurrency", "concurrency")),
    "resources": ("resources", _saying("resources", "manages memory or resources")),
    "text handling": ("text", _saying("text", "handles text or paths")),
    "the author's familiarity": ("experience unit_owned", lambda _: None),
    "tests": (
        "tests_changed",
        lambda of: None if of["tests_changed"] else "no test changed with it",
    ),
    "the rest of the change": (
        "change_files change_added change_deleted change_commits change_is_fix change_units "
        "file_lines file_added file_deleted file_decisions file_hunks file_units file_share",
        lambda _: None,
    ),
}


def scores_and_drivers(
    model: Model, values: Floats, efforts: Floats
) -> tuple[Scores, list[dict[str, float]]]:
    """The scores, and for each unit the factor by which each group moved its expected defects."""
    names = model.network.features
    groups = {group: set(members.split()) for group, (members, _) in _GROUPS.items()}
    groups[_SIZE] = set(names).difference(*groups.values())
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
    raised = [group for group in drivers if drivers[group] >= _WORTH_SAYING and group != _SIZE]
    phrases = (_GROUPS[group][1](evidence) for group in sorted(raised, key=lambda g: -drivers[g]))
    return (_what_changed(evidence), *filter(None, phrases))[:_MOST_REASONS]
