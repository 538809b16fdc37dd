"""Estimators that use one inspection alone: capture-recapture and the detection profile."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, linear_regression

from qa_gate.inspection.records.rounds import Inspection

NAMES = ("mt", "jackknife", "chao", "chapman", "dpm")


@dataclass(frozen=True)
class Total:
    """One method's estimate of all defects, found or not, or the reason why it has none."""

    total: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None


def why_counts_mislead(inspection: Inspection) -> str | None:
    """All methods but the Bayesian model take it that each reviewer read everything, alone."""
    if not inspection.independent:
        return "the reviewers saw each other's findings, so their overlap is no evidence"
    return "it needs everyone to read the same places" if inspection.is_shared_out else None


def classical_totals(inspection: Inspection, level: float) -> dict[str, Total]:
    counts, found, frequencies = inspection.counts, inspection.found, inspection.frequencies
    if reason := why_counts_mislead(inspection):
        return dict.fromkeys(NAMES, Total(reason=reason))
    if len(counts) < 2:
        return dict.fromkeys(NAMES, Total(reason="it needs at least two reviewers"))
    if not found:
        return dict.fromkeys(NAMES, Total(reason="no defect was found"))
    z = NormalDist().inv_cdf((1 + level) / 2)
    if frequencies is None and len(counts) == 2:
        frequencies = (2 * found - sum(counts), sum(counts) - found)
    totals = dict.fromkeys(NAMES, Total(reason="it needs to know who found which defect"))
    totals["mt"] = mt(counts, found, z)
    if frequencies is not None:
        totals["jackknife"] = jackknife(frequencies, z)
        totals["chao"] = chao(frequencies, z)
        totals["dpm"] = detection_profile(frequencies)
    if inspection.findings is not None:
        pair = set(list(inspection.reviewers)[:2])
        both = sum(pair <= finding.finders for finding in inspection.findings)
        totals["chapman"] = chapman(counts[0], counts[1], both, z)
    elif len(counts) == 2:
        totals["chapman"] = chapman(counts[0], counts[1], sum(counts) - found, z)
    return totals


def mt(counts: Sequence[int], found: int, z: float) -> Total:
    """Maximum likelihood for unequal reviewers and equal defects (Darroch 1958; Eick 1992).

    The total is a whole number, and the interval comes from the profile likelihood. With no
    overlap the likelihood rises for ever.
    """
    if sum(counts) == found:
        return Total(reason="no defect was found twice, so the likelihood has no maximum")

    def log_likelihood(total: int) -> float:
        shares = [part for count in counts for part in (count, total - count) if part]
        orders = math.lgamma(total + 1) - math.lgamma(total - found + 1)
        return orders + sum(part * math.log(part / total) for part in shares)

    # The likelihood has one peak, so doubling brackets it and bisection finds it.
    end = found + 1
    while log_likelihood(2 * end) > log_likelihood(end):
        end *= 2
    peak = found + bisect_left(
        range(found, 2 * end), True, key=lambda n: log_likelihood(n + 1) <= log_likelihood(n)
    )
    floor = log_likelihood(peak) - z * z / 2
    while log_likelihood(2 * end) >= floor:
        end *= 2
    low = found + bisect_left(range(found, peak), True, key=lambda n: log_likelihood(n) >= floor)
    above = bisect_left(range(peak, 2 * end), True, key=lambda n: log_likelihood(n) < floor)
    return Total(peak, low, peak + above - 1)


def jackknife(frequencies: Sequence[int], z: float) -> Total:
    """The first-order jackknife (Burnham and Overton 1978). With no lone finding it adds none."""
    share = (len(frequencies) - 1) / len(frequencies)
    unseen = share * frequencies[0]
    return _log_normal(sum(frequencies), unseen, unseen * (1 + share), z)


def chao(frequencies: Sequence[int], z: float) -> Total:
    """Chao2 (Chao 1987), in its bias-corrected form when no defect was found exactly twice."""
    share = (len(frequencies) - 1) / len(frequencies)
    found, once, twice = sum(frequencies), frequencies[0], frequencies[1]
    if twice:
        ratio = once / twice
        unseen = share * once * ratio / 2
        variance = twice * (share * ratio**2 / 2 + share**2 * (ratio**3 + ratio**4 / 4))
    else:
        unseen = share * once * (once - 1) / 2
        spread = once * (2 * once - 1) ** 2 - once**4 / (found + unseen)
        variance = unseen + share**2 * spread / 4
    return _log_normal(found, unseen, variance, z)


def chapman(first: int, second: int, both: int, z: float) -> Total:
    """Chapman's (1951) estimate from two reviewers. It is finite even with no overlap."""
    unseen = (first - both) * (second - both) / (both + 1)
    variance = unseen * (first + 1) * (second + 1) / ((both + 1) * (both + 2))
    return _log_normal(first + second - both, unseen, variance, z)


def detection_profile(frequencies: Sequence[int]) -> Total:
    """Where a line through the ranked log counts falls to 0.5 (Wohlin and Runeson 1998).

    It has no interval, and a level line never crosses.
    """
    finders = [size for size, count in enumerate(frequencies, 1) for _ in range(count)][::-1]
    if finders[0] == finders[-1]:
        return Total(reason="every defect was found equally often, so the curve never falls")
    slope, intercept = linear_regression(range(1, len(finders) + 1), list(map(math.log, finders)))
    return Total((math.log(0.5) - intercept) / slope)


def _log_normal(found: int, unseen: float, variance: float, z: float) -> Total:
    """Chao's (1987) interval. With nothing unseen it has no width, which would be a false claim."""
    if not unseen:
        return Total(found, reason="it sees no sign of a missed defect, and so has no interval")
    factor = math.exp(z * math.sqrt(math.log1p(variance / unseen**2)))
    return Total(found + unseen, found + unseen / factor, found + unseen * factor)
