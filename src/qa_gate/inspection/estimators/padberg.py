"""Padberg's empirical interval estimates (ICSE 2002), in exact integer arithmetic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Literal, NamedTuple

from qa_gate.config.inspection import PadbergSettings, Point
from qa_gate.inspection.estimators.classical import why_counts_mislead
from qa_gate.inspection.records.rounds import Inspection

Range = tuple[int, int | None]
"""Inclusive; None means no upper end."""


class Signature(NamedTuple):
    efficiency_class: int
    span: int


class Step(NamedTuple):
    """A range of totals that share a signature, and the past inspections that had it."""

    first: int
    last: int | None
    signature: Signature
    support: int


@dataclass(frozen=True)
class PadbergEstimate:
    likelihood: tuple[Step, ...]
    ranges: tuple[Range, ...]
    """The totals of greatest likelihood, also when the estimate is discarded."""
    support: int
    past: int
    confidence: Literal["high", "medium", "low"]
    reason: str | None
    """Why the estimate is discarded, if it is."""

    def signature_at(self, total: int) -> Signature | None:
        return next((s.signature for s in reversed(self.likelihood) if s.first <= total), None)

    def holds(self, total: int) -> bool:
        return any(first <= total <= (last or total) for first, last in self.ranges)

    def point(self, which: Point) -> int | None:
        """The paper's "median" is the midpoint of the outer bounds, and may lie in a gap."""
        if not self.ranges:
            return None
        lower, upper = self.ranges[0][0], self.ranges[-1][1]
        if which == "lower":
            return lower
        return upper if which == "upper" or upper is None else (lower + upper + 1) // 2


@cache
def _exact(share: float) -> tuple[int, int]:
    return Fraction(share).limit_denominator(10_000).as_integer_ratio()


def _class(count: int, total: int, width: float) -> int:
    """Classes are closed on the right, and zero is in the first."""
    numerator, denominator = _exact(width)
    return -(-count * denominator // (total * numerator)) if count else 1


def signature(
    counts: Sequence[int], found: int, total: int, settings: PadbergSettings
) -> Signature:
    """Section 2.3."""
    best = _class(max(counts), total, settings.reviewer_width)
    worst = _class(min(counts), total, settings.reviewer_width)
    return Signature(_class(found, total, settings.efficiency_width), best - worst + 1)


def measure(past: Iterable[Inspection], settings: PadbergSettings) -> Counter[Signature]:
    """Section 2.4, as counts. A change with no defect has no detection ratio, and is left out."""
    return Counter(
        signature(each.counts, each.found, each.true_total, settings)
        for each in past
        if each.true_total and not why_counts_mislead(each)
    )


def likelihood(
    counts: Sequence[int], found: int, seen: Counter[Signature], settings: PadbergSettings
) -> tuple[Step, ...]:
    """Section 2.6, for all totals from `found` up. Only totals at a class's edge are tried."""
    edges = {max(found, 1)}
    for count, width in (
        (found, settings.efficiency_width),
        (max(counts), settings.reviewer_width),
        (min(counts), settings.reviewer_width),
    ):
        numerator, denominator = _exact(width)
        classes = range(1, denominator // numerator + 1)
        edges.update(-(-count * denominator // (each * numerator)) for each in classes)
    steps: list[Step] = []
    for total in sorted(edge for edge in edges if edge >= max(found, 1)):
        here = signature(counts, found, total, settings)
        if steps and steps[-1].signature == here:
            continue
        if steps:
            steps[-1] = steps[-1]._replace(last=total - 1)
        steps.append(Step(total, None, here, seen[here]))
    return tuple(steps)


def padberg_estimate(
    inspection: Inspection, seen: Counter[Signature], settings: PadbergSettings
) -> PadbergEstimate:
    """Sections 2.7 to 2.9.

    The paper does not define its confidence levels. Support from two past inspections for medium
    and from three for high gives all of its verdicts.
    """
    steps = likelihood(inspection.counts, inspection.found, seen, settings)
    support, past = max(step.support for step in steps), seen.total()
    ranges: list[Range] = []
    for step in steps:
        if support and step.support == support:
            joined = ranges and ranges[-1][1] == step.first - 1
            ranges.append((ranges.pop()[0] if joined else step.first, step.last))
    reason = _reason_to_discard(inspection, support, past, settings)
    return PadbergEstimate(
        likelihood=steps,
        ranges=tuple(ranges),
        support=support,
        past=past,
        confidence="low" if reason else "high" if support >= 3 else "medium",
        reason=reason,
    )


def needed_support(past: int, settings: PadbergSettings) -> int:
    numerator, denominator = _exact(settings.min_share)
    return max(settings.min_support, -(-past * numerator // denominator))


def _reason_to_discard(
    inspection: Inspection, support: int, past: int, settings: PadbergSettings
) -> str | None:
    needed = needed_support(past, settings)
    if reason := why_counts_mislead(inspection):
        return reason
    if not past:
        return "it needs comparable past inspections with a `true_total`, and there are none"
    if not inspection.found:
        return "no defect was found, so every total is equally likely"
    if support < needed:
        return f"low confidence: support from {support} of {past} past inspections; {needed} needed"
    return None
