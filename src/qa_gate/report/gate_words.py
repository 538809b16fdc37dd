"""The verdict in words, for the comment and the terminal alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qa_gate.gate.coverage import Coverage
from qa_gate.gate.evidence import Evidence, Objection
from qa_gate.gate.verdict import Rule, Verdict
from qa_gate.report.inspection import summary_line
from qa_gate.report.text import counted

_NAMED = 5
_OBJECTIONS = {
    "author": "{names} opened this pull request and cannot be one of its reviewers. "
    "Take that name out of the record.",
    "did not review": "No review of this pull request comes from {names}. "
    "Ask for one, or write the reviewers' account names in the record.",
    "unnamed": "The record names no reviewers. List their account names under `reviewers`.",
    "unverifiable": "The reviewers cannot be checked without a token. Give the job one.",
}


@dataclass(frozen=True)
class GateWords:
    verdict: Verdict
    quote: Callable[[str], str]
    """Makes users' text safe where these words are going."""

    def headline(self) -> str:
        status = self.verdict.status
        return "" if status == "advisory" else f"Gate {status}."

    def waiver(self) -> str:
        waiver = self.verdict.waiver
        if not waiver or self.verdict.status != "waived":
            return ""
        who = self.quote(waiver.applied_by) if waiver.applied_by else "An unknown account"
        author = ", the author," if waiver.by_author else ""
        return f"{who}{author} applied the label {self.quote(waiver.label)}."

    def inspection(self) -> str:
        evidence = self.verdict.evidence
        if evidence is None:
            return ""
        sentences = [summary_line(evidence.estimate)]
        rules = {rule.name for rule in self.verdict.rules}
        if "remaining" not in rules:
            sentences.append(
                "No more review needed." if evidence.estimate.passed else "Review again."
            )
        if not evidence.estimate.inspection.independent:
            sentences.append("The reviewers saw each other's findings, so this is less certain.")
        if "coverage" not in rules and evidence.coverage.stale:
            sentences.append(f"Changed since then: {self._some(evidence.coverage.stale)}.")
        return " ".join(sentences)

    def title(self, rule: Rule) -> str:
        settings = self.verdict.settings
        if rule.name == "remaining":
            bound = ", by the upper bound" if settings.decide_on == "upper" else ""
            return f"Remaining defects (at most {settings.max_remaining:g}{bound})"
        return "Inspection record" if rule.name == "inspection" else "Coverage"

    def text(self, rule: Rule) -> str:
        """Why the rule is met, or what would meet it."""
        evidence = self.verdict.evidence
        if evidence is None or not self.verdict.has_code:
            return self._need() if rule.name == "inspection" else self._waiting(rule)
        if rule.name == "inspection":
            return self._inspected(evidence)
        if evidence.objections:
            return self._waiting(rule)
        if rule.name == "coverage":
            return self._coverage(evidence.coverage)
        return self._remaining(evidence, rule.met)

    def _waiting(self, rule: Rule) -> str:
        return "Not needed here." if rule.met else "Needs an inspection that counts."

    def _need(self) -> str:
        ranking, threshold = self.verdict.ranking, self.verdict.settings.inspect_above
        if not self.verdict.has_code:
            return "Not needed: no product code changed."
        if self.verdict.hidden:
            hidden = self._some(self.verdict.hidden)
            why = f"Code that can no longer be ranked needs an inspection: {hidden}."
        elif not threshold:
            why = "Every change needs an inspection."
        elif ranking.risk_percentile is None:
            why = "There is too little history to compare this change, so it needs an inspection."
        else:
            why = (
                f"This change is at risk percentile {int(ranking.risk_percentile)}, "
                f"and an inspection is needed from {threshold:g}."
            )
        if not self.verdict.needs_inspection:
            return why
        return (
            f"{why} Run `qa-gate inspection new`, fill in who found what, and commit the record; "
            f"or apply the label {self.quote(self.verdict.settings.waiver_label)}."
        )

    def _inspected(self, evidence: Evidence) -> str:
        if evidence.objections:
            return " ".join(map(self._objection, evidence.objections))
        unchecked = " Who reviewed is checked only on a GitHub or GitLab pull request."
        return f"See {self._some(evidence.records)}." + unchecked * (not evidence.reviewers_checked)

    def _objection(self, objection: Objection) -> str:
        return _OBJECTIONS[objection.kind].format(names=self._some(objection.names))

    def _coverage(self, coverage: Coverage) -> str:
        if coverage.complete:
            return "It matches what was reviewed, with the fixes that the record lists."
        sentences = []
        if coverage.uncovered:
            sentences.append(f"Not in the record: {self._some(coverage.uncovered)}.")
        if coverage.stale:
            sentences.append(f"Not known to match what was reviewed: {self._some(coverage.stale)}.")
        if coverage.lost_commits:
            sentences.append(
                f"The clone lacks {self._some(coverage.lost_commits)}; "
                "after a rebase, write the new hashes in the record."
            )
        sentences.append(
            "Name each fix in its defect's `fixed_in`, or review these files in another round."
        )
        return " ".join(sentences)

    def _remaining(self, evidence: Evidence, met: bool) -> str:
        number, remaining = evidence.deciding_number, evidence.estimate.remaining
        upper = self.verdict.settings.decide_on == "upper"
        kind = "upper bound" if upper else "estimate"
        if number is None:
            return (
                f"There is no {kind}, and a missing one never passes. Record more completed "
                "inspections, or set `inspection.headline` to `bayes`."
            )
        text = f"The {kind} is {counted(number, 'defect')}"
        if number != (remaining.high if upper else remaining.estimate):
            text += " once the reviewers' full overlap is set aside"
        return f"{text}." if met else f"{text}. Add an independent reviewer, or another round."

    def _some(self, names: Sequence[str]) -> str:
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        return ", ".join(map(self.quote, names[:_NAMED])) + more
