"""Past changes as `rank` saw them, with the defects that later fixes traced to their units."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analyser import Analyser
from qa_gate.change.unit import Unit, lines_in
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, Defect
from qa_gate.ranking.budget import Costs, costs_of
from qa_gate.ranking.features import Floats, measured
from qa_gate.ranking.features.subjects import subjects_of

LARGEST_CHANGE = 100
"""In files. A larger change is an import or a release, and would swamp all the others."""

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


def is_reviewable(change: Change) -> bool:
    return change.role == "work" and 0 < change.files <= LARGEST_CHANGE and change.position > 1


def defects_by_change(history: History, first: int = 1) -> dict[int, list[Defect]]:
    """The defects revealed within the horizon, by the position of the change that brought them."""
    found = defaultdict(list)
    for defect in history.defects(first):
        position = defect.position
        if position >= first and defect.known - history.change(position).time <= HORIZON:
            found[position].append(defect)
    return dict(found)


@dataclass(frozen=True)
class Examples:
    """Features come from what was known before each change, and labels from all of history."""

    analyser: Analyser
    features: Sequence[str]
    by_lines: bool = False
    labels: Labels = defects_by_change

    def changes(self, records: Sequence[Change]) -> Iterator[Example]:
        """Those without a unit are left out."""
        history = self.analyser.history
        defects = self.labels(history, min((each.position for each in records), default=1))
        for change in self.analyser.past_changes(records):
            if change.units:
                position = change.record.position
                paths = {made.id: made.path for made in history.versions(position, position)}
                yield self._example(change, _labels(change, paths, defects.get(position, [])))

    def tree(self, record: Change) -> Example:
        """The whole tree after a change, judged by the fixes of the following year."""
        tree = self.analyser.at(record.position).tree()
        weights = self._revealed_after(record)
        labels = [
            sum(weights.pop(origin, 0.0) for origin in file.origins_in(unit.old_spans))
            for file, unit in tree.units
        ]
        return self._example(tree, labels)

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
                yield replace(self._example(release, labels), change=end)
            self.analyser.parser.progress("Replaying releases", done, len(bounds) - 1)

    def _revealed_after(self, record: Change, since: int = 1) -> dict[int, float]:
        """The defects of each origin from a position on, as the year after a change shows them."""
        weights: dict[int, float] = defaultdict(float)
        for defect in self.analyser.history.defects(record.position + 1):
            if defect.known - record.time <= HORIZON and defect.position >= since:
                weights[defect.origin] += defect.weight
        return weights

    def _values(self, change: AnalysedChange) -> Floats:
        history, record = self.analyser.history, change.record
        place = record.commit, record.position
        key = Stage.RANKING.key("features", history.key, place, self.features, self._lacking)
        packed = self.analyser.parser.cache.memoised(
            key, lambda: measured(subjects_of(change), self.features).tobytes().hex()
        )
        return np.frombuffer(bytes.fromhex(packed)).reshape(-1, len(self.features))

    @cached_property
    def _lacking(self) -> list[str]:
        return sorted(self.analyser.history.missing())

    def _example(self, change: AnalysedChange, labels: list[float]) -> Example:
        return Example(
            change.record,
            change.record.position - (not change.whole_tree),
            [(file.path, unit) for file, unit in change.units],
            self._values(change),
            costs_of(change.units, self.by_lines),
            np.array(labels, float),
        )


def _labels(change: AnalysedChange, paths: dict[int, str], defects: list[Defect]) -> list[float]:
    """`paths` gives the file of each version that the change made."""
    labels = [0.0] * len(change.units)
    for defect in defects:
        path, line = paths[defect.version], defect.line
        shares = {
            number: 1 if line else len(unit.edit.added) + len(unit.edit.deleted)
            for number, (file, unit) in enumerate(change.units)
            if file.path == path
            and (not line or any(start <= line <= end for start, end in unit.added_spans))
        }
        for number, share in shares.items():
            labels[number] += defect.weight * share / (sum(shares.values()) or 1)
    return labels
