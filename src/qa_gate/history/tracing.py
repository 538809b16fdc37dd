"""Trace a fix to the lines that introduced its defect (SZZ: Śliwerski, Zimmermann and Zeller)."""

from collections import Counter
from collections.abc import Iterator

from qa_gate.history.describe import PlacedChange, PlacedEdit
from qa_gate.history.fix_detection import named_commits
from qa_gate.history.history import History
from qa_gate.history.records import origin_of, position_of

_NEIGHBOURHOOD = 3


def trace(fix: PlacedChange, history: History, references: bool) -> dict[int, float]:
    """Each origin's share of the defect. The shares sum to 1, unless nothing is to blame."""
    edits = [placed for placed in fix.edits if placed.changes_code]
    removed = [origin for placed in edits for origin in _removed(placed)]
    nearby = [origin for placed in edits for origin in _nearby(placed)]
    blamed: list[int] = []
    if references:
        for position in _named_changes(fix, history):
            blamed += _lines_of(position, removed, nearby, edits, history)
    if not blamed and (suspects := removed or nearby):
        newest = max(map(position_of, suspects))
        blamed = [origin for origin in suspects if position_of(origin) == newest]
    return {origin: count / len(blamed) for origin, count in Counter(blamed).items()}


def _removed(placed: PlacedEdit) -> Iterator[int]:
    for line in placed.edit.deleted or placed.edit.moved_out:
        if line < len(placed.old_origins) and placed.old_origins[line] > 0:
            yield placed.old_origins[line]


def _nearby(placed: PlacedEdit) -> Iterator[int]:
    """Missing code was missing from what was written around it."""
    for hunk in placed.edit.diff.hunks:
        if any(hunk.new_start + line in placed.edit.added for line in range(hunk.new_count)):
            first = max(1, hunk.old_start - _NEIGHBOURHOOD)
            around = placed.old_origins[first : hunk.old_start + hunk.old_count + _NEIGHBOURHOOD]
            yield from (origin for origin in around if origin > 0)


def _named_changes(fix: PlacedChange, history: History) -> list[int]:
    messages = (commit.message for commit in (fix.step.commit, *fix.step.merged))
    named = (history.change_of(name) for message in messages for name in named_commits(message))
    return sorted({change.position for change in named if change and change.role == "work"})


def _lines_of(
    position: int, removed: list[int], nearby: list[int], edits: list[PlacedEdit], history: History
) -> list[int]:
    """A named change's lines: those closest to the fix or, with none left, its whole edits."""
    in_fixed_files = (origin for placed in edits for origin in placed.old_origins if origin > 0)
    for origins in (removed, nearby, in_fixed_files):
        if lines := [origin for origin in origins if position_of(origin) == position]:
            return lines
    versions = [made for made in history.versions(position, position) if made.added + made.deleted]
    fixed_files = {placed.parent.file for placed in edits if placed.parent}
    same_files = [version for version in versions if version.file in fixed_files]
    return [origin_of(version.id) for version in same_files or versions]
