"""Estimate the defects that remain after an inspection, and decide: pass, or review again."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from qa_gate.config.inspection import InspectionSettings, Split
from qa_gate.inspection.estimators.bayes import Experience, Posterior, latest, posterior
from qa_gate.inspection.estimators.classical import Total, classical_totals
from qa_gate.inspection.estimators.padberg import (
    PadbergEstimate,
    Signature,
    measure,
    padberg_estimate,
)
from qa_gate.inspection.estimators.suppositions import (
    with_more_findings,
    with_more_reviewers,
    without_overlap,
)
from qa_gate.inspection.estimators.totals import OF_A_DOCUMENT, measure_for
from qa_gate.inspection.records.rounds import Inspection

MOST_MORE_REVIEWERS = 5
"""Asking for more than this is no advice."""


@dataclass(frozen=True)
class Remaining:
    """The defects not yet found, by the headline method."""

    method: str
    estimate: int | None
    """None when the headline is Padberg's and it is discarded."""
    low: int | None
    high: int | None
    """None also when Padberg's interval has no upper end."""
    level: float | None
    """None for Padberg's interval, which has no nominal level."""


@dataclass(frozen=True)
class Estimate:
    inspection: Inspection
    settings: InspectionSettings
    past: int
    """How many past inspections were comparable and complete."""
    experience: Experience
    signatures: Counter[Signature]
    """What the Bayesian model and Padberg's method learned from them."""

    def _of(self, supposed: Inspection) -> "Estimate":
        return Estimate(supposed, self.settings, self.past, self.experience, self.signatures)

    @cached_property
    def bayes(self) -> Posterior:
        return posterior(self.inspection, self.experience)

    @cached_property
    def padberg(self) -> PadbergEstimate:
        return padberg_estimate(self.inspection, self.signatures, self.settings.padberg)

    @cached_property
    def methods(self) -> Mapping[str, Total]:
        return all_totals(self.inspection, self.bayes, self.padberg, self.settings)

    @cached_property
    def remaining(self) -> Remaining:
        if self.settings.headline == "bayes":
            return self._by_bayes
        total = self.methods["padberg"]
        point, low, high = (
            None if each is None else round(each) - self.inspection.found
            for each in (total.total, total.low, total.high)
        )
        return Remaining("padberg", point, low, high, None)

    @property
    def _by_bayes(self) -> Remaining:
        return Remaining("bayes", *self.bayes.summary(self.settings.level), self.settings.level)

    @cached_property
    def without_overlap(self) -> Remaining | None:
        """When no finding is unique to one reviewer: what remains if that overlap is set aside."""
        if not _overlaps_fully(self.inspection):
            return None
        return self._of(without_overlap(self.inspection))._by_bayes

    @property
    def rests_on_overlap(self) -> bool:
        """Overlap is full, and there is no history, kind of change or further round to go by."""
        inspection = self.inspection
        known = measure_for(inspection) is not OF_A_DOCUMENT
        other_evidence = self.past or known or len(inspection.rounds) > 1
        return self.without_overlap is not None and not other_evidence

    def own_number(self, upper: bool) -> int | None:
        """What remains by the findings as they are; None if there is no such number.

        Full overlap is as often a sign of easy defects or shared notes as of a thorough review, so
        the review must also pass without it; and by its upper bound, if it has no other evidence.
        """
        upper = upper or self.rests_on_overlap
        views = filter(None, (self.remaining, self.without_overlap))
        numbers = [view.high if upper else view.estimate for view in views]
        return None if None in numbers else max(number or 0 for number in numbers)

    @cached_property
    def _with_more_findings(self) -> list["Estimate"]:
        # Padberg's method needs no such guard: it discards a review that found nothing.
        supposed = with_more_findings(self.inspection) if self.settings.headline == "bayes" else ()
        return list(map(self._of, supposed))

    def deciding_number(self, upper: bool) -> int | None:
        """What a limit is held against; None never passes. Fewer findings never make it lower."""
        numbers = [each.own_number(upper) for each in (self, *self._with_more_findings)]
        return None if None in numbers else max(number or 0 for number in numbers)

    def passes(self, limit: float, upper: bool) -> bool:
        number = self.deciding_number(upper)
        return number is not None and number <= limit

    @property
    def passed(self) -> bool:
        return self.passes(self.settings.max_remaining, self.settings.decide_on == "upper")

    def reviewers_needed(self, limit: float, upper: bool) -> int | None:
        """How many more would make it pass, if they found nothing new.

        None if `MOST_MORE_REVIEWERS` would not, or if the headline method cannot tell.
        """
        if self.passes(limit, upper):
            return 0
        numbers = range(1, MOST_MORE_REVIEWERS + 1) if self.settings.headline == "bayes" else ()
        for number in numbers:
            supposed = with_more_reviewers(self.inspection, number)
            if all(self._of(each).passes(limit, upper) for each in supposed):
                return number
        return None


def estimate(
    inspection: Inspection, others: Iterable[Inspection], settings: InspectionSettings
) -> Estimate:
    """Learn from those of `others` that are complete and comparable.

    The inspection's own total and escapes are never used, even if it is among `others`.
    """
    past = [
        other
        for other in others
        if other.true_total is not None
        and comparable(inspection, other, settings.split_by)
        and set(other.names).isdisjoint(inspection.names)
    ]
    experience, signatures = Experience.of(latest(past)), measure(past, settings.padberg)
    return Estimate(inspection, settings, len(past), experience, signatures)


def comparable(inspection: Inspection, other: Inspection, split_by: Sequence[Split]) -> bool:
    """An inspection that names no domain or technique learns from all of them."""
    return all(getattr(inspection, key) in (None, getattr(other, key)) for key in split_by)


def all_totals(
    inspection: Inspection, bayes: Posterior, padberg: PadbergEstimate, settings: InspectionSettings
) -> dict[str, Total]:
    point = padberg.point(settings.padberg.point)
    if padberg.reason:
        empirical = Total(reason=padberg.reason)
    else:
        reason = "the interval has no upper end" if point is None else None
        empirical = Total(point, padberg.point("lower"), padberg.point("upper"), reason)
    median, low, high = (inspection.found + count for count in bayes.summary(settings.level))
    return {
        "bayes": Total(median, low, high),
        "padberg": empirical,
        **classical_totals(inspection, settings.level),
    }


def _overlaps_fully(inspection: Inspection) -> bool:
    """True if there are findings, and none is unique to one reviewer."""
    if not inspection.found or not inspection.independent:
        return False
    if inspection.frequencies is not None:
        return inspection.frequencies[0] == 0
    return sum(inspection.counts) > (inspection.found - 1) * inspection.team_size + 1
