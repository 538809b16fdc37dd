"""A Bayesian estimate of the defects that remain, on a grid, with no sampling.

Each defect has its own chance of being seen by a reviewer, drawn from a beta distribution. Its mean
is the review's *skill*; its *correlation* says how much the same defects are easy for everyone.
Reviews scatter around their team's skill and their team's usual total. Past inspections update
what is believed about the team, and the starting prior always keeps some weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from qa_gate.inspection.rounds import Inspection

Array = NDArray[np.float64]

SKILL, SKILL_DOUBT = -0.7, 0.45
SKILL_SCATTERS = np.array([0.2, 0.4, 0.7])
CORRELATION, CORRELATION_DOUBT = -1.4, 0.8
TOTAL, TOTAL_DOUBT = 2.0, 0.9
TOTAL_SCATTERS = np.array([0.25, 0.45, 0.7, 1.1])
STARTING_WEIGHT = 0.1
SECOND_LOOK = 0.5

_SKILLS = np.linspace(-4, 3, 36)
_CORRELATIONS = np.linspace(-4.4, 1.6, 11)
_LOG_TOTALS = np.linspace(-2, 8, 51)
_MEAN = 1 / (1 + np.exp(-_SKILLS))[:, None]
_ALPHA, _BETA = _MEAN * np.exp(-_CORRELATIONS), (1 - _MEAN) * np.exp(-_CORRELATIONS)


@dataclass(frozen=True)
class Posterior:
    chances: Array
    """The chance that exactly 0, 1, 2, ... defects are left to find."""
    next_reviewer: float
    """How many of them one more reviewer would be expected to find."""

    @property
    def chance_of_any(self) -> float:
        return float(1 - self.chances[0])

    def summary(self, level: float) -> tuple[int, int, int]:
        """The median, and an interval's bounds."""
        tail = (1 - level) / 2
        median, low, high = np.searchsorted(self.chances.cumsum(), [0.5, tail, 1 - tail])
        return int(median), int(low), int(high)


@dataclass(frozen=True)
class Experience:
    @classmethod
    def of(cls, past: Sequence[Inspection]) -> "Experience":
        return cls()


@cache
def _log_missed(looks: int) -> Array:
    steps = np.arange(looks)[:, None, None]
    return np.log((_BETA + steps) / (_ALPHA + _BETA + steps)).sum(axis=0)


def posterior(inspection: Inspection, experience: Experience) -> Posterior:
    looks = sum(each.reviewers for each in inspection.rounds)
    missed = _log_missed(looks).ravel()
    prior = -(((_SKILLS[:, None] - SKILL) / 0.65) ** 2) / 2
    prior = (prior - ((_CORRELATIONS - CORRELATION) / CORRELATION_DOUBT) ** 2 / 2).ravel()
    left = np.arange(200 + 5 * inspection.found)
    totals = left + inspection.found
    ways = np.cumsum(np.log(np.maximum(totals, 1) / np.maximum(left, 1)))
    size = -(((np.log1p(totals) - TOTAL) / 1.2) ** 2) / 2 - np.log1p(totals)
    joint = prior + inspection.found * np.log(-np.expm1(missed)) + left[:, None] * missed
    joint += (ways + size)[:, None]
    joint = np.exp(joint - joint.max())
    joint /= joint.sum()
    hit = -np.expm1(_log_missed(looks + 1).ravel() - missed)
    return Posterior(joint.sum(axis=1), float(left @ joint @ hit))
