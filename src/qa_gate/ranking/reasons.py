"""Say what there is to check in a unit, and what drove its score.

A group of features drives a score by as much as the score falls when the group is set to its
typical values.
"""

from itertools import islice

import numpy as np

from qa_gate.ranking.budget import Costs
from qa_gate.ranking.features import FEATURES, GROUPS, Floats
from qa_gate.ranking.features.code import what_changed
from qa_gate.ranking.features.lines import longest_line
from qa_gate.ranking.features.subjects import ReleasedUnit, UnitState
from qa_gate.ranking.models.scoring import Model

_MOST_REASONS = 4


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


def reasons_for(subject: UnitState) -> tuple[str, ...]:
    """What changed, then facts to check. Users' text in them stands between backticks."""
    if isinstance(subject, ReleasedUnit) and subject.mechanical:
        return what_changed(subject), "only moved, annotated, or changed like several other places"
    phrases = filter(None, (group.phrase(subject) for group in GROUPS if group.phrase))
    facts = list(islice(phrases, _MOST_REASONS - 1)) or filter(None, [longest_line(subject)])
    return (what_changed(subject), *facts)
