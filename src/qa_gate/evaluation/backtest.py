"""Replay history: score each past change as `rank` would have, and see what later fixes found."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from qa_gate.evaluation.baselines import OURS, simple_baselines
from qa_gate.history.cache import key_of
from qa_gate.history.history import History
from qa_gate.history.records import HORIZON, Change
from qa_gate.ranking.adaptation import adaptation
from qa_gate.ranking.examples import Example, examples, is_reviewable, tree_example
from qa_gate.ranking.features import Floats, as_matrix
from qa_gate.ranking.models import DefaultModel, Model, TreeModel, forest_checkpoint, train_forest
from qa_gate.ranking.network import Network, StartingModel
from qa_gate.ranking.parsing import Parser
from qa_gate.ranking.selection import rounded

_TREES_JUDGED = 3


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


@dataclass(frozen=True)
class Trial:
    """One change, or one state of the whole tree, with every method's scores for its units."""

    change: Change
    units: list[ScoredUnit]
    changed_lines: int
    scores: dict[str, Floats]

    @property
    def effort(self) -> Floats:
        return np.array([unit.effort for unit in self.units], float)

    @property
    def defects(self) -> Floats:
        return np.array([unit.defects for unit in self.units])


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
    history: History
    parser: Parser
    start: StartingModel
    by_lines: bool
    forests: bool

    def changes(self, count: int) -> list[Trial]:
        return self.trials(list(filter(is_reviewable, old_enough(self.history)))[-count:])

    def trials(self, changes: Sequence[Change]) -> list[Trial]:
        found = examples(changes, self.history, self.parser)
        return [
            trial
            for _, group in groupby(found, lambda e: forest_checkpoint(e.change.position - 1))
            for trial in self._trials(list(group), whole_tree=False)
        ]

    def trees(self) -> list[Trial]:
        chosen = yearly_trees(self.history)[-_TREES_JUDGED:]
        found = (tree_example(change, self.history, self.parser) for change in chosen)
        return [self._trials([tree], whole_tree=True)[0] for tree in found if tree.subjects]

    def _trials(self, group: Sequence[Example], whole_tree: bool) -> list[Trial]:
        """The examples share a checkpoint, and so their forests."""
        network = self.start.tree if whole_tree else self.start.units
        values = [as_matrix(example.features, network.features) for example in group]
        efforts = [np.array(example.efforts(self.by_lines), float) for example in group]
        pasts = [self.history.at(example.change.position - (not whole_tree)) for example in group]
        forests = self._forest_scores(pasts[0], network, values, efforts) if self.forests else {}
        trials = []
        for number, (example, past) in enumerate(zip(group, pasts, strict=True)):
            model: Model = (
                TreeModel.fitted(network, values[number], past)
                if whole_tree
                else DefaultModel(self.start, adaptation(past, self.start.edits, self.parser.cache))
            )
            scores = model.score(values[number], efforts[number])
            expected, density = (rounded(column.tolist()) for column in scores)
            others = simple_baselines(example, efforts[number])
            others |= {name: parts[number] for name, parts in forests.items()}
            trials.append(_trial(example, self.by_lines, density, expected, others))
        return trials

    def _forest_scores(
        self, past: History, network: Network, values: list[Floats], efforts: list[Floats]
    ) -> dict[str, list[Floats]]:
        all_values, all_efforts = np.concatenate(values), np.concatenate(efforts)

        def grow() -> bytes:
            self.parser.progress("Growing the paper's forests", 0, 1)
            whole_tree = network is self.start.tree
            forest = train_forest("rf", network, past, self.parser, self.by_lines, whole_tree)
            scores = forest.all_three(all_values, all_efforts) if forest else {}
            return json.dumps({name: column.tolist() for name, column in scores.items()}).encode()

        inputs = (all_values.tobytes(), all_efforts.tobytes(), network.features, self.by_lines)
        key = key_of("forests", past.key, past.change(past.position).commit, inputs)
        grown = json.loads(self.parser.cache.memoised(key, grow))
        ends = np.cumsum([len(part) for part in efforts])[:-1]
        # With no defect to learn from yet, a forest scores everything alike.
        return {
            name: np.split(np.array(grown.get(name, [0.0] * len(all_efforts))), ends)
            for name in ("rf", "ad", "dd")
        }


def _trial(
    example: Example,
    by_lines: bool,
    density: list[float],
    expected: list[float],
    others: dict[str, Floats],
) -> Trial:
    units = [(subject.path, unit) for subject in example.subjects for unit in subject.parsed.units]
    figures: Iterable[tuple[int, float, float, float]] = zip(
        example.efforts(by_lines), density, example.defects, expected, strict=True
    )
    scored = [
        ScoredUnit(example.change.commit, path, unit.name, unit.start_line, unit.end_line, *own)
        for (path, unit), own in zip(units, figures, strict=True)
    ]
    lines = sum(unit.changed_lines for _, unit in units)
    return Trial(example.change, scored, lines, {OURS: np.array(density), **others})
