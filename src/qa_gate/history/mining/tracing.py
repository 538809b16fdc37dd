"""Trace a fix to the lines that introduced its defect (SZZ: Śliwerski, Zimmermann and Zeller).

Every change that wrote a line which the fix removes, or a line close to one of its hunks, is a
suspect. The likeliest takes all the blame: a second guess is wrong far more often than right.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from qa_gate.git.patches import Hunk
from qa_gate.history.fixes.messages import named_commits
from qa_gate.history.mining.placing import PlacedChange, PlacedEdit
from qa_gate.history.store.history import History
from qa_gate.history.store.records import DAY, Change, origin_of, position_of, version_id
from qa_gate.patterns import regex
from qa_gate.text import stems

# Evidence, where the lines that one hunk removes count 1 together.
_MOVED = 0.5
_NEIGHBOUR = 0.1
_INCIDENTAL = 0.1
_REACH = 10
_AGE_POWER = 0.65
_WORD_POWER = 1.25

# Imports and lone brackets change along with a repair, and are seldom what was wrong.
_INCIDENTAL_LINE = regex(rb"(?:import|#include|from[\w.]+import)[^(=]*\(?$|\W*(?:else\W*)?$")
_EMPTY_WORDS = frozenset(
    """add added and are branch bug fix fixed fixes for from into major medium merge minor
    not pull request that the this use via was when with""".split()
)

Shares = dict[int, float]
"""A weight for each origin."""


@dataclass(slots=True)
class _Suspect:
    evidence: float = 0.0
    removed: Shares = field(default_factory=dict)
    nearest: Shares = field(default_factory=dict)
    """Its closest line on each side of a hunk. Those further off may be another function's."""

    @property
    def lines(self) -> Shares:
        return self.removed or self.nearest


def trace(fix: PlacedChange, history: History, references: bool) -> Shares:
    """Each origin's share of the defect. The shares sum to 1, unless nothing is to blame."""
    edits = [placed for placed in fix.edits if placed.changes_code]
    suspects = _suspects(edits)
    if references:
        named = [
            suspects[position].lines if position in suspects else _far(position, edits, history)
            for position in _named_changes(fix, history)
        ]
        if any(named):
            return _one_defect([lines for lines in named if lines])
        if history.anchor in suspects and not named and _names(fix):
            # What it blames is older than the window.
            return _one_defect([suspects[history.anchor].lines])

    if len(suspects) < 2:
        return _one_defect([suspect.lines for suspect in suspects.values()])

    def odds(position: int) -> float:
        return suspects[position].evidence * _plausibility(history.change(position), fix.change)

    return _one_defect([suspects[max(suspects, key=odds)].lines])


def _one_defect(blamed: list[Shares]) -> Shares:
    """Split a weight of 1 evenly over the changes, and each one's part over its lines."""
    shares = {}
    for lines in blamed:
        whole = len(blamed) * sum(lines.values())
        shares.update({origin: weight / whole for origin, weight in lines.items()})
    return shares


def _suspects(edits: list[PlacedEdit]) -> dict[int, _Suspect]:
    """By position. Each hunk has one vote, so a tidy-up beside the repair cannot drown it."""
    suspects: dict[int, _Suspect] = defaultdict(_Suspect)
    for placed in edits:
        origins = placed.old_origins
        for hunk in placed.edit.diff.hunks if len(origins) > 1 else ():
            removed, importance = _read_hunk(hunk, placed)
            if not importance:
                continue
            for line, weight in removed.items():
                if line < len(origins) and (origin := origins[line]) > 0:
                    suspect = suspects[position_of(origin)]
                    suspect.evidence += weight / len(removed)
                    suspect.removed[origin] = weight
            # Missing code was missing from what was written around it.
            for side in _sides(hunk, placed, removed):
                seen = set()
                for distance, origin in enumerate(side, 1):
                    suspect = suspects[position := position_of(origin)]
                    suspect.evidence += _NEIGHBOUR * importance / distance
                    if position not in seen:
                        seen.add(position)
                        suspect.nearest[origin] = importance / distance
    return suspects


def _read_hunk(hunk: Hunk, placed: PlacedEdit) -> tuple[dict[int, float], float]:
    """The weight of each line that it takes away, and that of its weightiest line on any side."""
    edit = placed.edit
    removed = {
        line: _weight(edit.deleted[line]) if line in edit.deleted else _MOVED
        for line in range(hunk.old_start, hunk.old_start + hunk.old_count)
        if line in edit.deleted or line in edit.moved_out
    }
    importance = max(removed.values(), default=0.0)
    for line in range(hunk.new_start, hunk.new_start + hunk.new_count):
        if importance == 1:
            break
        if line in edit.added:
            importance = max(importance, _weight(edit.added[line]))
        elif line in edit.moved_in:
            importance = max(importance, _MOVED)
    return removed, importance


def _weight(code: bytes) -> float:
    return _INCIDENTAL if _INCIDENTAL_LINE.match(code) else 1.0


def _sides(hunk: Hunk, placed: PlacedEdit, removed: dict[int, float]) -> Iterator[list[int]]:
    """The origins of the code above a hunk, of that which it only reindents, and of that below."""
    origins, start, end = placed.old_origins, hunk.old_start, hunk.old_start + hunk.old_count
    above = origins[max(1, start - _REACH) : start][::-1]
    inside = [
        origin for line, origin in enumerate(origins[start:end], start) if line not in removed
    ]
    for side in (above, inside[:_REACH], origins[end : end + _REACH]):
        yield [origin for origin in side if origin > 0]


def _plausibility(suspect: Change, fix: Change) -> float:
    """Code that has long stood is less often at fault; a change on the fix's topic, more often.

    The powers are those of a conditional logit, fitted on causes that developers named. Size,
    authorship and past fixes are left out, as the ranking would only learn them back.
    """
    days = max(0, fix.time - suspect.time) / DAY
    shared_words = len(_topic(suspect.title) & _topic(fix.title))
    return float((1 + shared_words) ** _WORD_POWER / (1 + days) ** _AGE_POWER)


@lru_cache(maxsize=1 << 15)
def _topic(title: str) -> set[str]:
    return stems(title, _EMPTY_WORDS)


def _names(fix: PlacedChange) -> list[str]:
    commits = (fix.step.commit, *fix.step.merged)
    return [name for commit in commits for name in named_commits(commit.message)]


def _named_changes(fix: PlacedChange, history: History) -> list[int]:
    named = map(history.change_of, _names(fix))
    return sorted({change.position for change in named if change and change.role == "work"})


def _far(position: int, edits: list[PlacedEdit], history: History) -> Shares:
    """A named change far from the fix: its lines in the fixed files or else its whole edits."""
    first, end = origin_of(version_id(position)), origin_of(version_id(position + 1))
    lines = [origin for placed in edits for origin in placed.old_origins if first <= origin < end]
    if lines:
        return dict.fromkeys(lines, 1.0)
    versions = [made for made in history.versions(position, position) if made.added + made.deleted]
    fixed_files = {placed.parent.file for placed in edits if placed.parent}
    same_files = [version for version in versions if version.file in fixed_files]
    return {origin_of(version.id): 1.0 for version in same_files or versions}
