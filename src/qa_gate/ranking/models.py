"""The models that score units: the default, and the paper's forests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

import numpy as np

from qa_gate.history.history import History
from qa_gate.history.records import HORIZON
from qa_gate.history.workers import CORES
from qa_gate.ranking.adaptation import ENOUGH_DEFECTS, Adaptation, checkpoint
from qa_gate.ranking.examples import Example, examples, is_reviewable, tree_example
from qa_gate.ranking.features import Floats, as_matrix
from qa_gate.ranking.network import Network, StartingModel
from qa_gate.ranking.parsing import Parser

_FOREST_CHANGES = 500
_FOREST_SPACING = 1024
# Code metrics, the shape of the diff and the past. With all features, 500 trees take minutes.
_FOREST_FEATURES = """complexity size parameters outside added deleted decisions names nesting
    places new_function file_lines file_added change_files change_added change_is_fix experience
    past_changes past_fixes recent_changes recent_fixes file_age
    unit_changes unit_fixes unit_idle"""
_OLD_CODE_SHARE = 0.65
"""Of a year's fixes, those that mend code older than that year: the median in training."""
_PRIOR_DEFECTS = 3


class Scores(NamedTuple):
    expected: Floats
    density: Floats
    """What units are ordered by. For RF and AD, the paper's R and R_adj."""


class Model(Protocol):
    @property
    def network(self) -> Network:
        """Names the features, and their typical values."""

    @property
    def name(self) -> str: ...

    @property
    def adapted(self) -> bool:
        """Whether it learned from this repository."""

    def score(self, values: Floats, efforts: Floats) -> Scores: ...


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

    def score(self, values: Floats, efforts: Floats) -> Scores:
        edits = self.start.edits
        of_edit = values[:, [self.network.features.index(name) for name in edits.features]]
        correction = self.adaptation.correction(edits, of_edit)
        expected = np.exp(self.network.log_expected(values) + correction)
        return Scores(expected, expected / efforts)


@dataclass(frozen=True)
class TreeModel:
    network: Network
    scale: float
    adapted: bool
    name = "default"

    @classmethod
    def fitted(cls, network: Network, values: Floats, history: History) -> "TreeModel":
        """Scaled towards the number of fixes in the past year. `values` is the whole tree."""
        now = history.change(history.position).time
        fixes = history.count_fixes(since=now - HORIZON)
        usual = np.exp(network.log_expected(values)).sum()
        if fixes < ENOUGH_DEFECTS:
            return cls(network, 1, adapted=False)
        scale = (_OLD_CODE_SHARE * fixes + _PRIOR_DEFECTS) / (usual + _PRIOR_DEFECTS)
        return cls(network, scale, adapted=True)

    def score(self, values: Floats, efforts: Floats) -> Scores:
        expected = self.scale * np.exp(self.network.log_expected(values))
        return Scores(expected, expected / efforts)


@dataclass(frozen=True)
class Forest:
    name: Literal["rf", "ad", "dd"]
    network: Network
    values: Floats
    defects: Floats
    efforts: Floats
    adapted = True

    def score(self, values: Floats, efforts: Floats) -> Scores:
        from qa_gate.ranking.forests import forest_scores

        kind: Literal["rf", "dd"] = "dd" if self.name == "dd" else "rf"
        seen = np.isin(self.network.features, _FOREST_FEATURES.split())
        training = (self.values[:, seen], self.defects, self.efforts)
        scores = forest_scores(kind, *training, values[:, seen], efforts, jobs=CORES)
        if self.name == "dd":
            return Scores(scores * efforts, scores)
        return Scores(scores, self._adjusted(scores, efforts) if self.name == "ad" else scores)

    def all_three(self, values: Floats, efforts: Floats) -> dict[str, Floats]:
        """What RF, AD and DD would order by. The first two share their trees."""
        risk = replace(self, name="rf").score(values, efforts).density
        density = replace(self, name="dd").score(values, efforts).density
        return {"rf": risk, "ad": self._adjusted(risk, efforts), "dd": density}

    def _adjusted(self, risk: Floats, efforts: Floats) -> Floats:
        """E_max is the training set's, so that a unit's score does not depend on its neighbours."""
        from qa_gate.ranking.forests import adjusted_risk

        return np.maximum(0, adjusted_risk(risk, efforts, self.efforts.max()))


def forest_checkpoint(position: int) -> int:
    return checkpoint(position, _FOREST_SPACING)


def train_forest(
    name: Literal["rf", "ad", "dd"],
    network: Network,
    history: History,
    parser: Parser,
    by_lines: bool,
    whole_tree: bool = False,
) -> Forest | None:
    """None with too few defects to learn from. The trees themselves are grown when scoring."""
    known = history.at(forest_checkpoint(history.position))
    changes = [change for change in known.changes() if is_reviewable(change)]
    if not changes:
        return None
    judged = [change for change in changes if changes[-1].time - change.time >= HORIZON]
    if len(judged) < min(_FOREST_CHANGES, len(changes)) // 2:
        judged = changes[: (len(changes) + 1) // 2] if whole_tree else changes
    taught: Sequence[Example] = (
        [tree_example(judged[-1], known, parser)]
        if whole_tree
        else list(examples(judged[-_FOREST_CHANGES:], known, parser))
    )
    defects = np.array([label for example in taught for label in example.defects])
    if defects.sum() < ENOUGH_DEFECTS:
        return None
    values = as_matrix([row for example in taught for row in example.features], network.features)
    efforts = np.array([effort for example in taught for effort in example.efforts(by_lines)])
    return Forest(name, network, values, defects, efforts.astype(float))
