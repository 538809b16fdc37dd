"""The paper's forests as models of one repository, grown on its own past changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from qa_gate.change.analyser import Analyser
from qa_gate.history.store.records import HORIZON
from qa_gate.ranking.budget import Costs
from qa_gate.ranking.features import FEATURES, Floats
from qa_gate.ranking.models.adaptation import ENOUGH_DEFECTS, checkpoint
from qa_gate.ranking.models.examples import Examples
from qa_gate.ranking.models.labels import is_reviewable
from qa_gate.ranking.models.network import Network, starting_model
from qa_gate.ranking.models.scoring import Scores
from qa_gate.workers import CORES

_TRAINING_CHANGES = 500
_CHECKPOINT_SPACING = 1024


@dataclass(frozen=True)
class Forest:
    name: Literal["rf", "ad", "dd"]
    network: Network
    values: Floats
    defects: Floats
    efforts: Floats
    adapted = True

    @cached_property
    def _predict(self) -> Callable[[Floats], Floats]:
        from qa_gate.ranking.models.forests import grow_forest

        # By number, since a release's units have further features after these.
        seen = [at for at, name in enumerate(self.network.features) if FEATURES[name].in_forests]
        training = (self.values[:, seen], self.defects, self.efforts)
        predict = grow_forest("dd" if self.name == "dd" else "rf", *training, jobs=CORES)
        return lambda values: predict(values[:, seen])

    def score(self, values: Floats, costs: Costs) -> Scores:
        scores = self._predict(values)
        density = self._adjusted(scores, costs.effort) if self.name == "ad" else scores
        return Scores(scores * costs.effort if self.name == "dd" else scores, density, density)

    def all_three(self, values: Floats, costs: Costs) -> dict[str, Floats]:
        """What RF, AD and DD would order by. The first two share their trees."""
        risk = replace(self, name="rf").score(values, costs).density
        density = replace(self, name="dd").score(values, costs).density
        return {"rf": risk, "ad": self._adjusted(risk, costs.effort), "dd": density}

    def _adjusted(self, risk: Floats, efforts: Floats) -> Floats:
        """E_max is the training set's, so that a unit's score does not depend on its neighbours."""
        from qa_gate.ranking.models.forests import adjusted_risk

        return np.maximum(0, adjusted_risk(risk, efforts, self.efforts.max()))


def forest_checkpoint(position: int) -> int:
    return checkpoint(position, _CHECKPOINT_SPACING)


def train_forest(
    name: Literal["rf", "ad", "dd"], analyser: Analyser, by_lines: bool, whole_tree: bool
) -> Forest | None:
    """None with too few defects to learn from. The trees themselves are grown when scoring."""
    known = analyser.at(forest_checkpoint(analyser.history.position))
    changes = list(filter(is_reviewable, known.history.changes()))
    if not changes:
        return None
    judged = [change for change in changes if changes[-1].time - change.time >= HORIZON]
    if len(judged) < min(_TRAINING_CHANGES, len(changes)) // 2:
        judged = changes[: (len(changes) + 1) // 2] if whole_tree else changes
    network = starting_model().for_scope(whole_tree)
    teacher = Examples(known, network.features, by_lines)
    taught = (
        [teacher.tree(judged[-1])]
        if whole_tree
        else list(teacher.changes(judged[-_TRAINING_CHANGES:]))
    )
    if sum(example.defects.sum() for example in taught) < ENOUGH_DEFECTS:
        return None
    columns = zip(*((each.values, each.defects, each.costs.effort) for each in taught), strict=True)
    return Forest(name, network, *map(np.concatenate, columns))
