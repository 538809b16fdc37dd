"""What a model is, and the default ones: for a change, and for a whole tree."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from qa_gate.change.analyser import Analyser
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON
from qa_gate.ranking.budget import Costs, balanced_cost
from qa_gate.ranking.features import Floats
from qa_gate.ranking.models.adaptation import ENOUGH_DEFECTS, Adaptation, adaptation
from qa_gate.ranking.models.network import Network, StartingModel, starting_model

_PERIODS = (HORIZON // 2, HORIZON)
"""The rate of fixes is the mean over both. Chosen on the training repositories."""
_PRIOR_DEFECTS = 3
_SUNK_RISK = 0.1
"""Low enough that a table by risk does not begin with such a unit."""
_SUNK_PRIORITY = 1e-4


class Scores(NamedTuple):
    expected: Floats
    density: Floats
    """Expected defects for the effort. For RF and AD, the paper's R and R_adj."""
    priority: Floats
    """What units are ordered by. The paper's models order by their density."""

    @classmethod
    def balanced(cls, expected: Floats, costs: Costs) -> Self:
        """In the order that reaches the most expected defects within both limits.

        Each change has its own mix of the two costs. So that priorities can still be compared
        between changes, the mix is scaled to match the usual cost where the risk lies.
        """
        cost = balanced_cost(expected, costs)
        scale = np.exp(np.average(np.log(costs.combined / cost), weights=expected))
        return cls(expected, expected / costs.effort, expected / (scale * cost))

    def sinking(self, units: Collection[int]) -> Self:
        """With these units after the others, in their own order, and with less of the risk."""
        sunk = np.isin(np.arange(len(self.expected)), list(units))
        risk, priority = np.where(sunk, _SUNK_RISK, 1), np.where(sunk, _SUNK_PRIORITY, 1)
        return type(self)(self.expected * risk, self.density * risk, self.priority * priority)

    def rounded(self) -> Self:
        """The last digits of a matrix product vary with the machine and with the rows beside it."""
        return type(self)(*(np.array([float(f"{x:.7g}") for x in each.tolist()]) for each in self))


class Model(Protocol):
    @property
    def network(self) -> Network:
        """Names the features, and their typical values."""

    @property
    def name(self) -> str: ...

    @property
    def adapted(self) -> bool:
        """Whether it learned from this repository."""

    def score(self, values: Floats, costs: Costs) -> Scores: ...


@dataclass(frozen=True)
class DefaultModel:
    start: StartingModel
    adaptation: Adaptation
    name = "default"

    @property
    def adapted(self) -> bool:
        return bool(self.adaptation.slopes)

    @property
    def network(self) -> Network:
        return self.start.units

    def score(self, values: Floats, costs: Costs) -> Scores:
        correction = self.adaptation.correction(self.start.edits, self.of_edits(values))
        return Scores.balanced(np.exp(self.network.log_expected(values) + correction), costs)

    def of_edits(self, values: Floats) -> Floats:
        """Of units' features, those that the model of whole edits takes."""
        return values[:, [self.network.features.index(name) for name in self.start.edits.features]]


class ReleaseModel(DefaultModel):
    @property
    def network(self) -> Network:
        return self.start.for_release


@dataclass(frozen=True)
class TreeModel:
    network: Network
    scale: float
    adapted: bool
    name = "default"

    @classmethod
    def fitted(
        cls, network: Network, values: Floats, history: History, sunk: Collection[int]
    ) -> "TreeModel":
        """Scaled towards what a year's fixes find in code that was there. `values` is all of it.

        What the `sunk` units will lose goes to the others, so that the total holds.
        """
        now = history.change(history.position).time
        defects = history.defects(since=now - HORIZON)
        too_young = now - history.change(1).time < min(_PERIODS)
        if too_young or len({defect.fix for defect in defects}) < ENOUGH_DEFECTS:
            return cls(network, 1, adapted=False)
        _, known, _, weights = np.array(defects, float).T
        born = np.array([history.change(defect.position).time for defect in defects])
        # A defect that lived for a month was in the tree on a twelfth of the year's days.
        in_tree = weights * np.clip((known - born) / HORIZON, 0, 1)
        yearly = np.mean([in_tree[known >= now - span].sum() * HORIZON / span for span in _PERIODS])
        expected = np.exp(network.log_expected(values))
        usual = expected.sum() - (1 - _SUNK_RISK) * expected[list(sunk)].sum()
        return cls(network, (yearly + _PRIOR_DEFECTS) / (usual + _PRIOR_DEFECTS), adapted=True)

    def score(self, values: Floats, costs: Costs) -> Scores:
        expected = self.scale * np.exp(self.network.log_expected(values))
        return Scores(expected, expected / costs.effort, expected / costs.combined)


def default_model(
    analyser: Analyser,
    values: Floats,
    whole_tree: bool,
    release: bool = False,
    sunk: Collection[int] = (),
) -> Model:
    """For the change that follows the analyser's history, or for the tree with these features."""
    start, history = starting_model(), analyser.history
    if whole_tree:
        return TreeModel.fitted(start.tree, values, history, sunk)
    kind = ReleaseModel if release else DefaultModel
    return kind(start, adaptation(history, start.edits, analyser.parser.cache))
