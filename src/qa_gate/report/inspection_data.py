"""Estimates, validation and escapes as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from qa_gate.inspection.estimate import Estimate
from qa_gate.inspection.padberg import PadbergEstimate
from qa_gate.inspection.validation import Validation

if TYPE_CHECKING:
    from qa_gate.history.fixes import Fix
    from qa_gate.inspection.escapes import Proposal


def estimate_data(estimate: Estimate) -> dict[str, Any]:
    inspection, padberg = estimate.inspection, estimate.padberg
    methods = {name: asdict(total) for name, total in estimate.methods.items()}
    methods["padberg"] |= _padberg(padberg)
    methods["padberg"]["likelihood"] = [
        {"from": step.first, "to": step.last, **step.signature._asdict(), "support": step.support}
        for step in padberg.likelihood
    ]
    blind = estimate.without_overlap
    return {
        "schema": 1,
        "records": inspection.names,
        "reviewers": list(inspection.reviewers.values()),
        "counts": inspection.counts,
        "independent": inspection.independent,
        "found": inspection.found,
        "unfixed": inspection.unfixed,
        "true_total": inspection.true_total,
        "past_inspections": estimate.past,
        "remaining": asdict(estimate.remaining),
        "remaining_without_overlap": asdict(blind) if blind else None,
        "chance_of_any": round(estimate.bayes.chance_of_any, 4),
        "next_reviewer_finds": round(estimate.bayes.next_reviewer, 4),
        "max_remaining": estimate.settings.max_remaining,
        "decision": "pass" if estimate.passed else "review again",
        "methods": methods,
    }


def _padberg(padberg: PadbergEstimate) -> dict[str, Any]:
    return {
        "ranges": padberg.ranges,
        "points": {point: padberg.point(point) for point in ("lower", "median", "upper")},
        "confidence": padberg.confidence,
        "support": padberg.support,
        "past_inspections": padberg.past,
    }


def validation_data(validation: Validation) -> dict[str, Any]:
    runs = []
    for trial in validation.trials:
        methods = {name: asdict(total) for name, total in trial.methods.items()}
        signature = trial.padberg.signature_at(trial.truth)
        methods["padberg"] |= _padberg(trial.padberg)
        runs.append(
            {
                "record": trial.inspection.name,
                "domain": trial.inspection.domain,
                "found": trial.inspection.found,
                "true_total": trial.truth,
                "signature": signature._asdict() if signature else None,
                "methods": methods,
            }
        )
    better = validation.thresholds
    return {
        "schema": 1,
        "split_by": validation.settings.split_by,
        "overall": asdict(validation.overall),
        "domains": [{"domain": name, **asdict(each)} for name, each in validation.domains.items()],
        "splits": [asdict(test) for test in validation.splits],
        "thresholds": better.model_dump(include={"min_support", "min_share"}) if better else None,
        "runs": runs,
    }


def escapes_data(proposals: Sequence["Proposal"], written: bool) -> dict[str, Any]:
    return {
        "schema": 1,
        "written": written,
        "inspections": [
            {
                "record": proposal.inspection.name,
                "changes": proposal.changes,
                "escapes": [_fix(fix) for fix in proposal.escapes],
                "found_by_review": [_fix(fix) for fix in proposal.own],
                "matures": proposal.matures and proposal.matures.isoformat(),
                "true_total": proposal.inspection.true_total,
                "new_true_total": proposal.true_total,
            }
            for proposal in proposals
        ],
    }


def _fix(fix: "Fix") -> dict[str, Any]:
    return {"commit": fix.commit, "date": str(fix.date), "subject": fix.subject, "files": fix.files}
