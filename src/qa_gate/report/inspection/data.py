"""An estimate as JSON."""

from dataclasses import asdict
from typing import Any

from qa_gate.inspection.estimators.estimate import Estimate
from qa_gate.inspection.estimators.padberg import PadbergEstimate


def estimate_data(estimate: Estimate) -> dict[str, Any]:
    inspection, padberg = estimate.inspection, estimate.padberg
    methods = {name: asdict(total) for name, total in estimate.methods.items()}
    methods["padberg"] |= padberg_data(padberg)
    methods["padberg"]["likelihood"] = [
        {"from": step.first, "to": step.last, **step.signature._asdict(), "support": step.support}
        for step in padberg.likelihood
    ]
    blind, settings = estimate.without_overlap, estimate.settings
    return {
        "schema": 1,
        "records": inspection.names,
        "reviewers": list(inspection.reviewers.values()),
        "counts": inspection.counts,
        "independent": inspection.independent,
        "found": inspection.found,
        "unfixed": inspection.unfixed,
        "true_total": inspection.true_total,
        "sample": inspection.sample and inspection.sample.model_dump(),
        "past_inspections": estimate.past,
        "remaining": asdict(estimate.remaining),
        "remaining_without_overlap": asdict(blind) if blind else None,
        "chance_of_any": round(estimate.bayes.chance_of_any, 4),
        "next_reviewer_finds": round(estimate.bayes.next_reviewer, 4),
        "max_remaining": settings.max_remaining,
        "decision": "pass" if estimate.passed else "review again",
        "more_reviewers": estimate.reviewers_needed(
            settings.max_remaining, settings.decide_on == "upper"
        ),
        "methods": methods,
    }


def padberg_data(padberg: PadbergEstimate) -> dict[str, Any]:
    return {
        "ranges": padberg.ranges,
        "points": {point: padberg.point(point) for point in ("lower", "median", "upper")},
        "confidence": padberg.confidence,
        "support": padberg.support,
        "past_inspections": padberg.past,
    }
