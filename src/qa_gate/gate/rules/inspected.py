"""A change that needs an inspection has one, by people who really reviewed it."""

from dataclasses import replace

from qa_gate.flags.accepting import line_to_accept
from qa_gate.gate.evidence import Evidence
from qa_gate.gate.rules.rule import Quote, Rule, some
from qa_gate.gate.rules.settled import REQUEST_STANDS

_OBJECTIONS = {
    "author": "{names} opened this pull request and cannot be one of its reviewers. "
    "Take that name out of the record.",
    "did not review": "No review of this pull request comes from {names}. "
    "Ask for one, or write the reviewers' account names in the record.",
    "unnamed": "The record names no reviewers. List their account names under `reviewers`.",
    "unverifiable": "The reviewers cannot be checked without a token. Give the job one.",
    "outdated": "What {names} reviewed is less than half of this change as it is now. "
    "Ask for an approval.",
    "requests changes": REQUEST_STANDS,
}
_WRITE_A_RECORD = "Run `qa-gate inspection new`, fill in who found what, and commit the record"
_ASK_FOR_A_REVIEW = "Have someone with a role in the repository review and approve the pull request"


class Inspected(Rule):
    name = "inspection"

    @property
    def title(self) -> str:
        evidence = self.case.evidence
        by_reviews = (
            evidence.reviewed if evidence else self.case.settings.inspection_from == "reviews"
        )
        return "Review" if by_reviews else "Inspection record"

    @property
    def is_on(self) -> bool:
        return not self.case.advisory

    def holds(self, evidence: Evidence) -> bool:
        return not (evidence.reviewed and evidence.reviewed.awaited)

    def explain(self, evidence: Evidence, quote: Quote) -> str:
        if evidence.reviewed and evidence.reviewed.awaited:
            names = some(evidence.reviewed.awaited, quote)
            return (
                f"Waiting for the review that was asked of {names}. "
                "If no run follows it, run this job again."
            )
        if evidence.reviewed:
            return f"Reviewed by {some(list(evidence.reviewed.reviews), quote)}."
        text = f"See {some(evidence.records, quote)}."
        if not evidence.reviewers_checked:
            text += " Who reviewed is checked only on a GitHub or GitLab pull request."
        return text

    def without_inspection(self, quote: Quote) -> str:
        case = self.case
        if case.harmless:
            return "Not needed: no product code changed."
        if case.evidence:
            return " ".join(
                _OBJECTIONS[objection.kind].format(names=some(objection.names, quote))
                for objection in case.evidence.objections
            )
        if not case.needs_inspection:
            return self._need(quote)
        step = _ASK_FOR_A_REVIEW if case.judges_reviews else _WRITE_A_RECORD
        label = quote(case.settings.waiver_label)
        return f"{self._need(quote)} {step}; or apply the label {label}.{self._acceptance(quote)}"

    def _acceptance(self, quote: Quote) -> str:
        """How a reviewer answers the flags, if nothing else asks for the inspection."""
        case, flags = self.case, self.case.exposure.flags
        if not flags or replace(case, exposure=replace(case.exposure, flags=())).needs_inspection:
            return ""
        lines = some([line_to_accept(flag.id) for flag in flags], quote)
        text = (
            " Or someone with a role, other than the author, accepts each flag in a review of "
            f"the pull request, on a line of its own and with their reason: {lines}."
        )
        if any(flag.accepted for flag in flags):
            text += " A trailer in a commit is the author's own word, and does not count here."
        return text

    def _need(self, quote: Quote) -> str:
        percentile, threshold = self.case.ranking.risk_percentile, self.case.settings.inspect_above
        exposure = self.case.exposure
        for what, paths in (
            ("Code that can no longer be ranked", exposure.hidden),
            ("A change to a critical path", exposure.critical),
            ("A change with such flags", sorted({flag.path for flag in exposure.flags})),
            ("Changed code that no coverage report measures", exposure.unmeasured),
        ):
            if paths:
                return f"{what} needs an inspection: {some(paths, quote)}."
        if self.case.settings.advisory:
            if reviewers := {flag.accepted_by or "" for flag in self.case.ranking.flags} - {""}:
                names = some(sorted(reviewers), quote)
                return f"Not needed: no flag that asks for one is left. Accepted by {names}."
            return "Not needed: no flag that asks for one was raised."
        if not threshold:
            return (
                f"Every change to the product needs an inspection: {some(exposure.product, quote)}."
            )
        if self.case.ranking.release:
            return "A release has no risk percentile, so it needs an inspection."
        if percentile is None:
            return "There is too little history to compare this change, so it needs an inspection."
        return (
            f"This change is at risk percentile {int(percentile)}, "
            f"and an inspection is needed from {threshold:g}."
        )
