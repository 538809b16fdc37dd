"""A verdict for other programs, and for the terminal."""

from typing import Any

from qa_gate.gate.verdict import Verdict
from qa_gate.report.formats.layout import wrapped
from qa_gate.report.gate.findings import findings_data
from qa_gate.report.gate.words import GateWords
from qa_gate.report.ranking import data as ranking_data
from qa_gate.report.ranking import terminal as ranking_terminal
from qa_gate.text import printable


def as_json(verdict: Verdict) -> dict[str, Any]:
    evidence, waiver = verdict.case.reported, verdict.waiver
    return {
        "schema": 1,
        "verdict": verdict.status,
        "rules": [
            {"name": rule.name, "met": rule.met, "message": rule.text()} for rule in verdict.rules
        ],
        "waiver": waiver
        and {
            "label": waiver.label,
            "applied_by": waiver.applied_by,
            "by_author": waiver.by_author,
            "changed": waiver.changed,
        },
        "problems": verdict.problems,
        "inspection": evidence
        and {
            "records": evidence.records,
            "found": evidence.estimate.inspection.found,
            "remaining": evidence.estimate.remaining,
            "coverage": evidence.freshness,
            "objections": evidence.objections,
            "reviewers_checked": evidence.reviewers_checked,
            "source": "reviews" if evidence.reviewed else "records",
            "judged": verdict.evidence is not None,
            "reviewers": list(evidence.estimate.inspection.reviewers.values()),
            "open": len(evidence.open),
            "reviews": evidence.reviewed and findings_data(evidence.reviewed),
        },
        "ranking": ranking_data.as_json(verdict.ranking),
    }


def as_text(verdict: Verdict, width: int, color: bool) -> str:
    words = GateWords(verdict, printable)
    lines = []
    if verdict.case.reported:
        lines.append(f"Inspection: {words.inspection()}")
    lines.append(f"{words.headline() or 'Advisory: no rule applies.'} {words.waiver()}".strip())
    for rule in verdict.rules:
        lines.append(f"  {'met' if rule.met else 'NOT MET'}: {rule.title}. {rule.text(printable)}")
    lines = [wrapped(line, width, "    " if line.startswith(" ") else "") for line in lines]
    return "\n".join([ranking_terminal.render(verdict.ranking, width, color), *lines, ""])
