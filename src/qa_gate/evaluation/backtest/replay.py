"""Replay history: score each past change as `rank` would have, and see what later fixes found."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from qa_gate.cache.keys import Stage
from qa_gate.change.analyser import Analyser
from qa_gate.config.flags import FlagKind
from qa_gate.evaluation.backtest.baselines import OURS, simple_baselines
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change
from qa_gate.ranking.budget import Costs, is_small
from qa_gate.ranking.features import Floats
from qa_gate.ranking.fix_rates import fix_rate
from qa_gate.ranking.models.examples import Example, Examples, Labels
from qa_gate.ranking.models.labels import defects_by_change, is_reviewable
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.models.own_forests import forest_checkpoint, train_forest
from qa_gate.ranking.models.scoring import DefaultModel, default_model
from qa_gate.ranking.result import FixRate
from qa_gate.ranking.selection import choose

_TREES_JUDGED = _FEWEST_RELEASES = 3


class ScoredUnit(NamedTuple):
    """One row of the export."""

    commit: str
    path: str
    name: str
    start_line: int
    end_line: int
    effort: int
    density: float
    defects: float
    expected_defects: float
    lines: int
    priority: float


@dataclass(frozen=True)
class Trial:
    """A change, a release or a state of the whole tree, with every method's order for its units."""

    change: Change
    units: list[ScoredUnit]
    costs: Costs
    defects: Floats
    priorities: dict[str, Floats]
    densities: dict[str, Floats]
    """The same methods' scores where effort is the only cost, for the paper's measures."""
    told: list[int]
    """The units that `rank` would have said to read."""
    risk: float
    """The whole change's, as the gate's percentile sees it."""
    fix_rate: FixRate | None
    flags: Sequence[str] = ()
    """The kinds that it raises."""


def old_enough(history: History) -> list[Change]:
    """The changes that can be judged, with no later change in their past."""
    changes = history.changes()
    now, latest, judged = changes[-1].time, 0, []
    for change in changes:
        # A long-lived branch's changes come after those that the main line made meanwhile.
        in_order = change.on_main_line or change.time >= latest
        if in_order and now - change.time >= HORIZON:
            judged.append(change)
        if change.on_main_line:
            latest = change.time
    return judged


def yearly_trees(history: History) -> list[Change]:
    """Points of the main line to judge the tree at: a year apart, so that no fix counts twice."""
    chosen: list[Change] = []
    for change in reversed(old_enough(history)):
        if change.on_main_line and (not chosen or chosen[-1].time - change.time >= HORIZON):
            chosen.append(change)
    return chosen[::-1]


@dataclass(frozen=True)
class Replay:
    analyser: Analyser
    by_lines: bool = False
    forests: bool = False
    whole_tree: bool = False
    budget: float = 0.2
    labels: Labels = defects_by_change
    releases: bool = False
    flags: tuple[FlagKind, ...] = ()
    """The kinds to look for."""

    @property
    def _features(self) -> tuple[str, ...]:
        start = starting_model()
        return (start.for_release if self.releases else start.for_scope(self.whole_tree)).features

    def latest(self, count: int, points: Collection[str] = ()) -> list[Change]:
        """The changes to judge, those after which to judge the tree, or the bounds of releases.

        `points` are the commits that releases were made from.
        """
        history = self.analyser.history
        if self.releases:
            return release_bounds(history, points, count)
        if self.whole_tree:
            return yearly_trees(history)[-_TREES_JUDGED:]
        return list(filter(is_reviewable, old_enough(history)))[-count:]

    def trials(self, changes: Sequence[Change]) -> list[Trial]:
        examples = Examples(self.analyser, self._features, self.by_lines, self.labels, self.flags)
        if self.whole_tree:
            groups: Iterable[list[Example]] = (
                [tree] for tree in map(examples.tree, changes) if tree.units
            )
        else:
            found = examples.releases(changes) if self.releases else examples.changes(changes)
            by_forest = groupby(found, lambda each: forest_checkpoint(each.known))
            groups = (list(group) for _, group in by_forest)
        return [
            self._trial(example, forests)
            for group in groups
            for example, forests in zip(group, self._forest_scores(group), strict=True)
        ]

    def _before(self, example: Example) -> Analyser:
        return self.analyser.at(example.known)

    def _trial(self, example: Example, forests: dict[str, Floats]) -> Trial:
        then = self._before(example)
        model = default_model(then, example.values, self.whole_tree, self.releases, example.sunk)
        costs, commit = example.costs, example.change.commit
        plain = [unit for _, unit in example.units]
        sunk = example.sunk
        scores = model.score(example.values, costs).sinking(sunk).rounded()
        columns = (
            costs.effort.astype(int),
            scores.density,
            example.defects,
            scores.expected,
            costs.lines.astype(int),
            scores.priority,
        )
        figures = zip(*(column.tolist() for column in columns), strict=True)
        units = [
            ScoredUnit(commit, path, unit.name, unit.start_line, unit.end_line, *own)
            for (path, unit), own in zip(example.units, figures, strict=True)
        ]
        priorities, densities = (
            {OURS: ours} | simple_baselines(example, self._features, cost) | forests
            for ours, cost in ((scores.priority, costs.combined), (scores.density, costs.effort))
        )
        told = list(range(len(units)))
        if not is_small(costs.effort.sum(), costs.lines.sum()):
            selected, riskiest = choose(plain, example.trivial, scores, costs, self.budget, sunk)
            told = sorted({*selected, riskiest})
        risk, rate = scores.expected.sum(), None
        if isinstance(model, DefaultModel) and not self.releases:
            first_of_each_file = np.unique([path for path, _ in example.units], return_index=True)[
                1
            ]
            edits = model.of_edits(example.values[first_of_each_file])
            risk = model.adaptation.expected(model.start.edits, edits).sum()
            rate = fix_rate(edits, then.history, then.parser.cache)
        orders = priorities, densities, told
        return Trial(
            example.change, units, costs, example.defects, *orders, risk, rate, example.flags
        )

    def _forest_scores(self, group: Sequence[Example]) -> list[dict[str, Floats]]:
        """For each example. They share a checkpoint, and so their forests."""
        if not self.forests:
            return [{}] * len(group)
        values = np.concatenate([example.values for example in group])
        costs = Costs(*map(np.concatenate, zip(*(example.costs for example in group), strict=True)))
        then = self._before(group[0])

        def grow() -> dict[str, list[float]]:
            then.parser.progress("Growing the paper's forests", 0, 1)
            forest = train_forest("rf", then, self.by_lines, self.whole_tree)
            scores = forest.all_three(values, costs) if forest else {}
            return {name: column.tolist() for name, column in scores.items()}

        past, inputs = (
            then.history,
            (values.tobytes(), costs.effort.tobytes(), self.by_lines, self.whole_tree),
        )
        key = Stage.RANKING.key("forests", past.key, past.change(past.position).commit, inputs)
        grown = then.parser.cache.memoised(key, grow)
        # With no defect to learn from yet, a forest scores everything alike.
        names = ("rf", "ad", "dd")
        columns = np.array([grown.get(name, [0.0] * len(values)) for name in names])
        ends = np.cumsum([len(example.units) for example in group])[:-1]
        return [dict(zip(names, part, strict=True)) for part in np.split(columns, ends, axis=1)]


def release_bounds(history: History, points: Collection[str], changes: int) -> list[Change]:
    """Those of the last releases that are a year old: enough of them to hold so many changes."""
    found = [each for each in old_enough(history) if each.on_main_line and each.commit in points]
    within = sum(found[-1].position - each.position < changes for each in found)
    return found[-1 - max(within, _FEWEST_RELEASES) :]
