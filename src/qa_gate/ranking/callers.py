"""Add to the first rows of a change who calls each function from outside the diff."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.ranking.result import RankedUnit, Ranking, place_of
from qa_gate.text import counted, quoted

_ROWS_SEARCHED = 3
"""Each may take a parse of many files."""


def with_callers(ranking: Ranking, change: AnalysedChange) -> Ranking:
    old = {
        place_of(file.path, unit)
        for file, unit in change.units
        if unit.name and not (unit.deleted or unit.edit.is_new)
    }
    rows = [unit for unit in ranking.read_first if unit.place in old]
    if not (change.cache and rows):
        return ranking
    known = change.files[0].sources.base, sorted(file.path for file in change.files)
    jobs = {
        Stage.RANKING.key("callers", known, unit.path, unit.name): unit
        for unit in rows[:_ROWS_SEARCHED]
    }
    found = change.cache.each(jobs, lambda new: _callers(new, change))
    told = {
        unit: replace(unit, reasons=(*unit.reasons, _clause(paths)))
        for unit, paths in zip(jobs.values(), found, strict=True)
        if paths
    }
    files = (replace(f, units=tuple(told.get(u, u) for u in f.units)) for f in ranking.files)
    return replace(ranking, files=tuple(files))


def _clause(paths: Sequence[str]) -> str:
    """Only calls that syntax can resolve are counted."""
    more = f" and at least {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
    return f"is called outside the diff, in {quoted(paths[0], len(paths[0]))}{more}"


def _callers(units: Sequence[RankedUnit], change: AnalysedChange) -> Iterator[list[str]]:
    # Imported here, since a later push finds its answers in the cache.
    from qa_gate.flags.left_behind.callers import callers_of

    return callers_of([(unit.path, unit.name, unit.start_line) for unit in units], change)
