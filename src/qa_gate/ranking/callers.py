"""Add to the first rows of a change who calls each function from outside the diff."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import basename

from qa_gate.cache.keys import Stage
from qa_gate.change.account.records import Difference, Weight
from qa_gate.change.analysed import AnalysedChange
from qa_gate.ranking.result import RankedUnit, Ranking, place_of
from qa_gate.text import counted, quoted

_ROWS_SEARCHED = 3
"""Each may take a parse of many files."""


def with_callers(ranking: Ranking, change: AnalysedChange) -> Ranking:
    altered = {
        place_of(file.path, unit)
        for file in change.files
        for unit, own in zip(file.units, change.account.units_of(file), strict=True)
        if not (unit.deleted or unit.edit.is_new) and any(map(_alters, own.differences))
    }
    rows = [unit for unit in ranking.read_first if unit.name and unit.place in altered]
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


def _alters(difference: Difference) -> bool:
    """Whether it changes what was there. Who calls a function that only grows matters less."""
    return any(swap.weight >= Weight.USUAL for swap in difference.swaps)


def _clause(paths: Sequence[str]) -> str:
    """Only calls that syntax can resolve are counted."""
    more = f" and at least {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
    return f"is called outside the diff, in {quoted(basename(paths[0]))}{more}"


def _callers(units: Sequence[RankedUnit], change: AnalysedChange) -> Iterator[list[str]]:
    # Imported here, since a later push finds its answers in the cache.
    from qa_gate.change.head_tree import HeadTree
    from qa_gate.flags.left_behind.uses import Subject, Uses
    from qa_gate.source.definitions import definitions_at

    tree, files = HeadTree(change), {file.path: file for file in change.files}
    subjects: dict[RankedUnit, tuple[Subject, int]] = {}
    for unit in units:
        file = files[unit.path]
        for each in definitions_at(file.documents[1], unit.start_line):
            if each.statement and each.name.decode(errors="replace") == unit.name.split(".")[-1]:
                subjects[unit] = Subject(each, file.path, file.language), each.statement.line
    if subjects:
        tree.search({word for subject, _ in subjects.values() for word in subject.words})
    for unit in units:
        paths: list[str] = []
        if unit in subjects:
            subject, line = subjects[unit]
            if tree.holders(subject.definition.word).difference(files):
                tree.read(subject.paths(tree))
                paths = [path for path, _, use in Uses(subject, tree, line).all() if use.is_call]
        yield [p for p in dict.fromkeys(paths) if p not in files and not tree.kind(p).harmless]
