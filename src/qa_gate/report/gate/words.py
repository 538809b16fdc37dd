"""The verdict in words, for the comment and the terminal alike."""

from dataclasses import dataclass

from qa_gate.gate.rules.few_remain import places_to_read
from qa_gate.gate.rules.rule import Quote, some
from qa_gate.gate.verdict import Verdict
from qa_gate.inspection.advice import what_would_be_enough
from qa_gate.inspection.estimators.estimate import Estimate
from qa_gate.report.inspection.estimate import ranges_text, summary_line


@dataclass(frozen=True)
class GateWords:
    verdict: Verdict
    quote: Quote

    def headline(self) -> str:
        status = self.verdict.status
        return "" if status == "advisory" else f"Gate {status}."

    def waiver(self) -> str:
        waiver = self.verdict.waiver
        if not waiver or self.verdict.status != "waived":
            return ""
        who = self.quote(waiver.applied_by) if waiver.applied_by else "An unknown account"
        author = ", the author," if waiver.by_author else ""
        text = f"{who}{author} applied the label {self.quote(waiver.label)}."
        if waiver.changed:
            text += f" Code has changed since the waiver: {some(waiver.changed, self.quote)}."
        return text

    def inspection(self) -> str:
        evidence = self.verdict.case.reported
        if evidence is None:
            return ""
        estimate, judged = evidence.estimate, self.verdict.evidence is not None
        sentences = [summary_line(estimate)]
        if estimate.settings.headline == "bayes" and not estimate.padberg.reason:
            sentences.append(
                f"Padberg's interval for the total: {ranges_text(estimate.padberg.ranges)}."
            )
        rules = {rule.name for rule in self.verdict.rules if judged}
        # Advice must not ask more of a change than the team's own rules do.
        if "remaining" not in rules and (judged or self.verdict.case.advisory):
            sentences.append(self._advice(estimate, quiet=bool(evidence.reviewed)))
        if not estimate.inspection.independent and not evidence.reviewed:
            sentences.append("The reviewers saw each other's findings, so this is less certain.")
        if "coverage" not in rules and evidence.freshness.stale:
            sentences.append(f"Changed since then: {some(evidence.freshness.stale, self.quote)}.")
        return " ".join(filter(None, sentences))

    def _advice(self, estimate: Estimate, quiet: bool) -> str:
        if estimate.passed:
            return "" if quiet else "No more review needed."
        settings, places = estimate.settings, places_to_read(self.verdict.ranking, self.quote)
        upper = settings.decide_on == "upper"
        return (
            f"Review again. {what_would_be_enough(estimate, settings.max_remaining, upper, places)}"
        )


def status_line(verdict: Verdict) -> str:
    """For a commit status. It holds no user's text."""
    if verdict.problems:
        return "The config or a record cannot be read"
    unmet = ", ".join(rule.title for rule in verdict.rules if not rule.met)
    if verdict.status == "advisory":
        return "Advisory: no rule is switched on"
    return f"Gate {verdict.status}. Not met: {unmet}" if unmet else f"Gate {verdict.status}"
