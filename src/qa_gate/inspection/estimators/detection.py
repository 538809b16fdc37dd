"""How likely an inspection's findings are, for each kind of review on a grid.

Each defect has its own chance of being seen, drawn from a beta distribution. Its mean is the
review's *skill*; its *correlation* says how far the same defects are easy for everyone. Each
reviewer shifts that chance on the logit scale (a Rasch model), so the likelihood needs only how
many reviewers found each defect.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qa_gate.inspection.records.rounds import Inspection, Round

Array = NDArray[np.float64]

SKILLS = np.linspace(-3.6, 2.4, 31)
CORRELATIONS = np.linspace(-4.0, 1.0, 9)
"""Both are logits. A *cell* is one skill with one correlation."""

SECOND_LOOK = 0.5
"""What a reviewer's return in a later round is worth, beside a fresh pair of eyes."""
BOTS_ALIKE = 0.5
"""How far the correlation's logit lies above that of people, in a team of bots."""

_EASE = np.linspace(-9, 7, 65)
_CHANCE = 1 / (1 + np.exp(-_EASE))
_EVENNESS = {1.0: 0.05, 4.0: 0.25, 30.0: 0.7}
_TINY = 1e-300


def normalised(log_weights: Array, axis: int | None = None) -> Array:
    weights: Array = np.exp(log_weights - log_weights.max(axis=axis, keepdims=True))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


def log_normal(grid: Array, mean: float, deviation: float) -> Array:
    """The log of a normal density, up to a constant."""
    return -(((grid - mean) / deviation) ** 2) / 2


@lru_cache(maxsize=16)
def _ease_by_cell(alike: float) -> Array:
    mean = 1 / (1 + np.exp(-SKILLS))[:, None]
    alpha, beta = ((share * np.exp(-CORRELATIONS - alike)).ravel() for share in (mean, 1 - mean))
    log_density = -np.outer(np.logaddexp(0, -_EASE), alpha) - np.outer(np.logaddexp(0, _EASE), beta)
    return normalised(log_density, axis=0)


@dataclass(frozen=True)
class Detection:
    """Each array has one value for each cell."""

    log_overlap: Array
    """The likelihood of who found what, given that those defects were found, up to a constant."""
    missed: Array
    """The chance that a defect escapes every reviewer."""
    next_finds: Array
    """The chance that one more reviewer finds a defect that escaped."""


def detection(inspection: Inspection) -> Detection:
    """Bots miss the same defects more often than people do. One bot has no other to be like."""
    share_of_bots = max(0, inspection.bots - 1) / max(1, inspection.team_size - 1)
    return _detection(inspection.rounds, BOTS_ALIKE * share_of_bots)


@lru_cache(maxsize=1024)
def _detection(rounds: tuple[Round, ...], alike: float) -> Detection:
    """A later round can only find what the earlier ones missed."""
    by_cell = _ease_by_cell(alike)
    log_unseen = np.zeros_like(_EASE)
    log_findings = np.zeros(by_cell.shape[1])
    for each in rounds:
        fresh = 1 - (1 - SECOND_LOOK) * each.returning / each.reviewers
        if each.depths:
            own, log_missed = _shared_out(each, _EASE + math.log(fresh), log_unseen, by_cell)
        else:
            abilities = _abilities(each.counts) if each.independent else (0.0,) * each.reviewers
            logits = _EASE + np.array(abilities)[:, None] + math.log(fresh)
            log_missed = -np.log1p(np.exp(logits)).sum(axis=0)
            own = _log_findings(each, logits, log_unseen, log_missed, by_cell)
        log_findings += own
        if each.share_read < 1:
            log_missed = np.log1p(each.share_read * np.expm1(log_missed))
        log_unseen = log_unseen + log_missed
    unseen = np.exp(log_unseen)
    missed = unseen @ by_cell + _TINY
    log_overlap = log_findings - sum(each.found for each in rounds) * np.log1p(-missed)
    return Detection(log_overlap, missed, unseen * _CHANCE @ by_cell / missed)


def _shared_out(
    each: Round, logit: Array, log_unseen: Array, by_cell: Array
) -> tuple[Array, Array]:
    """The log likelihood of the findings, and the log chance of a miss, if each read only a part.

    Nobody missed a defect in a place that they did not read. Counts from different parts do not
    compare, so all are taken to be equally able.
    """
    log_one_misses, unseen = -np.log1p(np.exp(logit)), np.exp(log_unseen)

    def log_chance(by_ease: Array) -> Array:
        return np.asarray(np.log((unseen * by_ease) @ by_cell + _TINY))

    readers, shares = np.array(each.depths).T
    missed = shares @ np.exp(np.outer(readers, log_one_misses))
    log_findings = each.found * log_chance(1 - missed)
    for (read, found), defects in Counter(each.sightings if each.independent else ()).items():
        pattern = log_chance(np.exp(found * logit + read * log_one_misses))
        log_findings += defects * (pattern - log_chance(-np.expm1(read * log_one_misses)))
    return log_findings, np.log(missed + _TINY)


def _log_findings(
    each: Round, logits: Array, log_unseen: Array, log_missed: Array, by_cell: Array
) -> Array:
    if each.independent and each.frequencies:
        finders = np.arange(1, each.reviewers + 1)[:, None]
        patterns = normalised(finders * _EASE + log_unseen + log_missed, axis=1)
        return np.asarray(each.frequencies @ np.log(patterns @ by_cell + _TINY))
    unseen = np.exp(log_unseen)
    seen = (unseen * -np.expm1(log_missed)) @ by_cell + _TINY
    if not each.independent or not each.found:
        return np.asarray(each.found * np.log(seen))
    # A summary gives only the sum of all sightings, which is about normal.
    chances = 1 / (1 + np.exp(-logits))
    first = chances.sum(axis=0)
    second = first**2 + (chances * (1 - chances)).sum(axis=0)
    mean, square = (np.array([first, second]) * unseen) @ by_cell / seen
    variance = each.found * np.maximum(square - mean**2, 0) + 0.1
    distance = (sum(each.counts) - each.found * mean) ** 2 / variance
    return np.asarray(each.found * np.log(seen) - (distance + np.log(variance)) / 2)


@lru_cache(maxsize=4096)
def _abilities(counts: tuple[int, ...]) -> tuple[float, ...]:
    """Each reviewer's log share of the findings, drawn towards an equal share.

    How far depends on whether chance can explain the counts (a Dirichlet-multinomial mixture). So
    someone who approved without reading is not taken as proof that the defects are hard to see.
    """
    team, sightings = len(counts), sum(counts)
    evidence = {
        evenness: math.log(prior)
        + math.lgamma(team * evenness)
        - math.lgamma(team * evenness + sightings)
        + sum(math.lgamma(evenness + count) - math.lgamma(evenness) for count in counts)
        for evenness, prior in _EVENNESS.items()
    }
    best = max(evidence.values())
    weights = {evenness: math.exp(value - best) for evenness, value in evidence.items()}
    return tuple(
        math.log(
            sum(w * (count + even) / (sightings / team + even) for even, w in weights.items())
            / sum(weights.values())
        )
        for count in counts
    )
