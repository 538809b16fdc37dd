"""Say what drove each unit's score.

A group of features drives a score by as much as the score falls when the group is set to its
typical values.
"""

import numpy as np

from qa_gate.ranking.budget import Costs
from qa_gate.ranking.features import FEATURES, GROUPS, Floats
from qa_gate.ranking.models.scoring import Model


def drivers_of(model: Model, values: Floats, costs: Costs) -> list[dict[str, float]]:
    """For each unit, the factor by which each group moved its expected defects."""
    values = values[:, : len(model.network.features)]
    # The addend keeps a forest's zeros out of the division.
    own = model.score(values, costs).expected + 1e-9
    factors = {}
    for group in GROUPS:
        members = [FEATURES[name] in group.features for name in model.network.features]
        if any(members):
            typical = (
                model.score(np.where(members, model.network.typical, values), costs).expected + 1e-9
            )
            factors[group.name] = np.round(own / typical, 2).tolist()
    return [dict(zip(factors, row, strict=True)) for row in zip(*factors.values(), strict=True)]
