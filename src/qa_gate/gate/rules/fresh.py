"""The inspection covers what the report says to read, and still matches it."""

import shlex

from qa_gate.gate.evidence import Evidence
from qa_gate.gate.freshness import Freshness
from qa_gate.gate.rules.rule import Quote, Rule, some
from qa_gate.inspection.records.rounds import record_name


class Fresh(Rule):
    name = "coverage"
    title = "Coverage"

    @property
    def is_on(self) -> bool:
        return self.case.settings.require_coverage

    def holds(self, evidence: Evidence) -> bool:
        return evidence.freshness.complete

    def explain(self, evidence: Evidence, quote: Quote) -> str:
        freshness = evidence.freshness
        if evidence.reviewed:
            return _of_reviews(freshness, quote)
        if freshness.complete:
            return "It matches what was reviewed, with the fixes that the record lists."
        sentences = []
        if freshness.uncovered:
            sentences.append(f"Not in the record: {some(freshness.uncovered, quote)}.")
        if freshness.stale:
            sentences.append(
                f"Not known to match what was reviewed: {some(freshness.stale, quote)}."
            )
        if freshness.lost_commits:
            sentences.append(
                f"The clone lacks {some(freshness.lost_commits, quote)}; "
                "after a rebase, write the new hashes in the record."
            )
        if fixes := " ".join(commit[:12] for commit in freshness.later_commits):
            sentences.append(
                f"If that is the fix of a finding, give its defect {quote(f'fixed_in: {fixes}')}."
            )
        command = (
            f"qa-gate inspection new --follows {shlex.quote(record_name(evidence.records[-1]))}"
        )
        sentences.append(
            f"{'Otherwise review' if fixes else 'Review'} these files, run {quote(command)}, "
            "fill in the new record and commit it."
        )
        return " ".join(sentences)


def _of_reviews(freshness: Freshness, quote: Quote) -> str:
    if freshness.complete:
        return "A reviewer has read each file as it is now."
    sentences = []
    if freshness.stale:
        sentences.append(f"Changed since the last review: {some(freshness.stale, quote)}.")
    if freshness.uncovered:
        sentences.append(f"No review covers {some(freshness.uncovered, quote)}.")
    return " ".join([*sentences, "A reviewer's approval covers that."])
