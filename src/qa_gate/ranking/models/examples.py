"""Past changes as `rank` saw them, with the defects that later fixes traced to their units."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analyser import Analyser
from qa_gate.change.batches import map_past_changes
from qa_gate.change.unit import Unit, lines_in
from qa_gate.config.flags import FlagKind
from qa_gate.flags.edits import FINDERS, edit_flags
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, Defect
from qa_gate.ranking.budget import Costs, costs_of
from qa_gate.ranking.features import Floats, measured
from qa_gate.ranking.features.subjects import subjects_of
from qa_gate.ranking.models.labels import defects_by_change

Labels = Callable[[History, int], Mapping[int, list[Defect]]]
"""Gives the defects of each change from a position on. A benchmark may count fewer than we do."""


@dataclass(frozen=True)
class Example:
    """Each array has a row for each unit."""

    change: Change
    known: int
    """The position up to which its ranking could learn."""
    units: list[tuple[str, Unit]]
    """Each with its file's path."""
    values: Floats
    costs: Costs
    defects: Floats
    trivial: Sequence[bool]
    sunk: Sequence[int]
    flags: Sequence[str] = ()
    """The kinds that it raises, of those that were looked for."""


@dataclass(frozen=True)
class Examples:
    """Features come from what was known before each change, and labels from all of history."""

    analyser: Analyser
    features: Sequence[str]
    by_lines: bool = False
    labels: Labels = defects_by_change
    flags: tuple[FlagKind, ...] = ()
    """The kinds to look for in changes."""

    def changes(self, records: Sequence[Change]) -> Iterator[Example]:
        """Those without a unit are left out."""
        history = self.analyser.history
        defects = self.labels(history, min((each.position for each in records), default=1))
        jobs = {self._key(record.commit, self.flags): record for record in records}
        take = partial(_measured, self.features, self.by_lines, self.flags)
        found = self.analyser.parser.cache.each(
            jobs, partial(map_past_changes, take, self.analyser)
        )
        for record, data in zip(jobs.values(), found, strict=True):
            if data:
                example, position = _example(record, record.position - 1, data), record.position
                paths = {made.id: made.path for made in history.versions(position, position)}
                yield replace(example, defects=_labels(example, paths, defects.get(position, [])))

    def tree(self, record: Change) -> Example:
        """The whole tree after a change, judged by the fixes of the following year."""
        tree = self.analyser.at(record.position).tree()
        weights = self._revealed_after(record)
        labels = [
            sum(weights.pop(origin, 0.0) for origin in file.origins_in(unit.old_spans))
            for file, unit in tree.units
        ]
        return self._labelled(tree, record, record.position, labels)

    def releases(self, bounds: Sequence[Change]) -> Iterator[Example]:
        """From each change to the next, judged by the next year's fixes of lines that it wrote.

        Those of a single change, or without a unit, are left out.
        """
        for done, (start, end) in enumerate(pairwise(bounds), 1):
            release = self.analyser.past_release(start, end)
            if (provenance := release.provenance) and len(provenance.changes) > 1 and release.units:
                weights = self._revealed_after(end, since=start.position + 1)
                written = (
                    provenance.origins(f.path, lines_in(u.added_spans)) for f, u in release.units
                )
                labels = [sum(weights.pop(origin, 0.0) for origin in own) for own in written]
                yield self._labelled(release, end, start.position, labels)
            self.analyser.parser.progress("Replaying releases", done, len(bounds) - 1)

    def _revealed_after(self, record: Change, since: int = 1) -> dict[int, float]:
        """The defects of each origin from a position on, as the year after a change shows them."""
        weights: dict[int, float] = defaultdict(float)
        for defect in self.analyser.history.defects(record.position + 1):
            if defect.known - record.time <= HORIZON and defect.position >= since:
                weights[defect.origin] += defect.weight
        return weights

    @cached_property
    def _lacking(self) -> list[str]:
        return sorted(self.analyser.history.missing())

    def _key(self, *subject: object) -> str:
        history = self.analyser.history
        return Stage.RANKING.key(
            "example", history.key, self._lacking, self.features, self.by_lines, subject
        )

    def _labelled(
        self, change: AnalysedChange, record: Change, known: int, labels: list[float]
    ) -> Example:
        take = partial(_measured, self.features, self.by_lines, (), change)
        data = self.analyser.parser.cache.memoised(self._key(record.commit, known), take)
        return replace(_example(record, known, data), defects=np.array(labels, float))


def _measured(
    features: Sequence[str], by_lines: bool, kinds: Collection[FlagKind], change: AnalysedChange
) -> list[Any]:
    """All that an example needs of a change, as data for the cache. Empty if it has no unit."""
    if not change.units and not change.whole_tree:
        return []
    flags = edit_flags(change, [kind for kind in FINDERS if kind not in kinds]) if kinds else []
    subjects = subjects_of(change)
    return [
        [[file.path, unit.as_data()] for file, unit in change.units],
        len(features),
        measured(subjects, features).tobytes().hex(),
        [cost.tolist() for cost in costs_of(change.units, by_lines)],
        [of.trivial for of in subjects],
        [number for number, of in enumerate(subjects) if of.sinks],
        sorted({flag.kind for flag in flags}),
    ]


def _example(record: Change, known: int, data: list[Any]) -> Example:
    units, columns, values, costs, trivial, sunk, flags = data
    return Example(
        record,
        known,
        [(path, Unit.from_data(unit)) for path, unit in units],
        np.frombuffer(bytes.fromhex(values)).reshape(-1, columns),
        Costs(*(np.array(cost, float) for cost in costs)),
        np.zeros(len(units)),
        trivial,
        sunk,
        flags,
    )


def _labels(example: Example, paths: dict[int, str], defects: list[Defect]) -> Floats:
    """`paths` gives the file of each version that the change made."""
    labels = np.zeros(len(example.units))
    for defect in defects:
        path, line = paths[defect.version], defect.line
        shares = {
            number: 1 if line else len(unit.edit.added) + len(unit.edit.deleted)
            for number, (own, unit) in enumerate(example.units)
            if own == path
            and (not line or any(start <= line <= end for start, end in unit.added_spans))
        }
        for number, share in shares.items():
            labels[number] += defect.weight * share / (sum(shares.values()) or 1)
    return labels
