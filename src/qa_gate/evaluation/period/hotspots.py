"""The files and folders that needed the most fixes, and are expected to."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from qa_gate.evaluation.period.chance import against_share
from qa_gate.evaluation.period.days import Days
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, day_of
from qa_gate.ranking.result import PastFix, RankedFile

_PERIODS = 4
_LATEST_FIXES = 3
_FEWEST_FOR_A_TREND = 4
"""With fewer fixes, even all of them in one period is no surprise."""
_MOST_FILES, _MOST_FOLDERS = 30, 15
_TRENDS: dict[int, Literal["rising", "steady", "falling"]] = {
    1: "rising",
    0: "steady",
    -1: "falling",
}


@dataclass(frozen=True)
class Hotspot:
    path: str
    """A folder's ends in a slash, and stands for the files directly in it."""
    kind: Literal["file", "folder"]
    fixes: int
    """In the period."""
    fixes_in_a_year: int
    fixes_by_period: tuple[int, ...]
    """Oldest first, and ending with this period. Those before history began are left out."""
    trend: Literal["rising", "steady", "falling"] | None
    """None with too few fixes or periods to tell."""
    expected_defects: float
    """In the coming year, as `rank --all` has it."""
    complexity: int | None
    """The sum over its functions. None for code that has no such measure."""
    latest_fixes: tuple[PastFix, ...]


def hotspots_of(
    files: Sequence[RankedFile], days: Days, changes: Sequence[Change], history: History
) -> list[Hotspot]:
    """Files and then folders, by the last year's fixes plus the defects expected in the next."""
    began = day_of(min(each.time for each in changes))
    periods = [days.earlier(count) for count in reversed(range(_PERIODS))]
    periods = [each for each in periods if each.since >= began] or [days]
    year_began = changes[-1].time - HORIZON
    recent = (c for c in changes if c.time >= year_began or day_of(c.time) >= periods[0].since)
    fixes_of = _fixes_by_path(history, next(recent).position)

    def hotspot(path: str, own: Sequence[RankedFile]) -> Hotspot:
        times = [fix.time for fix in {fix for file in own for fix in fixes_of.get(file.path, ())}]
        counts = tuple(sum(map(period.holds, times)) for period in periods)
        has_trend = len(counts) > 1 and sum(counts) >= _FEWEST_FOR_A_TREND
        latest = dict.fromkeys(fix for file in own for fix in file.past_fixes)
        return Hotspot(
            path,
            "folder" if path.endswith("/") else "file",
            counts[-1],
            sum(time >= year_began for time in times),
            counts,
            _TRENDS[against_share(counts[-1], sum(counts), 1 / len(counts))] if has_trend else None,
            round(sum(file.expected_defects for file in own), 3),
            sum(file.effort for file in own if file.effort_from == "complexity") or None,
            tuple(sorted(latest, key=lambda fix: fix.date, reverse=True)[:_LATEST_FIXES]),
        )

    folders = defaultdict(list)
    for file in files:
        folders[f"{posixpath.dirname(file.path) or '.'}/"].append(file)
    return [
        *sorted((hotspot(file.path, [file]) for file in files), key=_hottest)[:_MOST_FILES],
        *sorted((hotspot(*folder) for folder in folders.items()), key=_hottest)[:_MOST_FOLDERS],
    ]


def _hottest(spot: Hotspot) -> tuple[float, str]:
    return -spot.fixes_in_a_year - spot.expected_defects, spot.path


def _fixes_by_path(history: History, first: int) -> dict[str, list[Change]]:
    """Those from a position on, under each file's latest name."""
    fixes, file_at = defaultdict(list), {}
    for version in history.versions(first, history.position):
        file_at[version.path] = version.file
        if version.fixed:
            fixes[version.file].append(history.change(version.position))
    return {path: fixes[file] for path, file in file_at.items()}
