"""How often changes as risky as this one later needed a fix, in this repository.

It is a regression of "a fix was traced to it" on the log of a change's risk, with a complementary
log-log link, so that a change can count before it has had its whole year. The risk is that of the
diff alone, as for the percentile.
"""

from typing import NamedTuple

import numpy as np

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.history.store.history import History
from qa_gate.history.store.records import DAY
from qa_gate.ranking.features import Floats, measured
from qa_gate.ranking.models.adaptation import (
    WINDOW,
    ages_of,
    checkpoint,
    past_edits,
    share_revealed,
)
from qa_gate.ranking.models.labels import LARGEST_CHANGE, defects_by_change
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.result import FixRate

_YOUNGEST = 60 * DAY
"""By then a change has shown about two thirds of its first year's defects."""
_REFIT_SPACING = 50
# With fewer, the usual rate is uncertain by more than a quarter of itself.
_FEWEST_CHANGES, _FEWEST_FIXED = 100, 15
_STEPS = 15
_RIDGE = 0.1
_TAIL = 0.01
"""A change beyond this share of the past at either end is given the rate at that point."""


class _Curve(NamedTuple):
    level: float
    slope: float
    lowest: float
    highest: float
    usual: float


def fix_rate(edits: Floats, history: History, cache: Cache) -> FixRate | None:
    """`edits` are the features of the change's files, for the model of edits."""
    known = history.at(checkpoint(history.position, _REFIT_SPACING))
    if not known.position or not 0 < len(edits) <= LARGEST_CHANGE:
        return None
    key = Stage.RANKING.key("fix rates", known.key, known.change(known.position).commit)
    if not (fitted := cache.memoised(key, lambda: _fit(known))):
        return None
    curve = _Curve(*fitted)
    risk = np.log(np.exp(starting_model().edits.log_expected(edits)).sum())
    fixes = np.exp(curve.level + curve.slope * np.clip(risk, curve.lowest, curve.highest))
    return FixRate(round(float(-np.expm1(-fixes)), 3), round(curve.usual, 3))


def _fit(history: History) -> _Curve | None:
    edits, network = past_edits(history, WINDOW), starting_model().edits
    ages = ages_of(edits) if edits else np.zeros(0)
    edits, ages = (
        [each for each, age in zip(edits, ages, strict=True) if age >= _YOUNGEST],
        ages[ages >= _YOUNGEST],
    )
    positions = [edit.record.position for edit in edits]
    changes, first, owner = np.unique(positions, return_index=True, return_inverse=True)
    if len(changes) < _FEWEST_CHANGES:
        return None
    defects = defects_by_change(history, int(changes[0]))
    fixed = np.array([position in defects for position in changes.tolist()], float)
    if min(fixed.sum(), len(fixed) - fixed.sum()) < _FEWEST_FIXED:
        return None
    risks = np.log(
        np.bincount(owner, np.exp(network.log_expected(measured(edits, network.features))))
    )
    inputs, revealed = np.column_stack([np.ones(len(risks)), risks]), share_revealed(ages[first])
    fitted = np.array([0.0, 1.0])
    # Fisher scoring.
    for _ in range(_STEPS):
        due = revealed * np.exp(np.clip(inputs @ fitted, -20, 3))
        chance = -np.expm1(-due)
        curvature = (inputs.T * due**2 * (1 - chance) / chance) @ inputs + _RIDGE * np.eye(2)
        step = np.linalg.solve(
            curvature, inputs.T @ ((fixed - chance) * due / chance) - _RIDGE * fitted
        )
        fitted += step / max(1, np.abs(step).max())
    usual = -np.expm1(-np.exp(inputs @ fitted)).mean()
    ordered, tail = np.sort(risks), int(_TAIL * len(risks))
    return _Curve(*np.round((*fitted, ordered[tail], ordered[-1 - tail], usual), 5).tolist())
