"""A verdict for other programs, and for the terminal."""

from dataclasses import asdict
from typing import Any

from qa_gate.gate.verdict import Verdict
from qa_gate.report import ranking_data, ranking_terminal
from qa_gate.report.gate_words import GateWords
from qa_gate.report.layout import wrapped
from qa_gate.report.text import printable


def as_json(verdict: Verdict) -> dict[str, Any]:
    words, evidence = GateWords(verdict, str), verdict.evidence
    return {
        "schema": 1,
        "verdict": verdict.status,
        "rules": [asdict(rule) | {"message": words.text(rule)} for rule in verdict.rules],
        "waiver": verdict.waiver and asdict(verdict.waiver),
        "problems": verdict.problems,
        "inspection": evidence
        and {
            "records": evidence.records,
            "found": evidence.estimate.inspection.found,
            "remaining": asdict(evidence.estimate.remaining),
            "coverage": asdict(evidence.coverage),
            "objections": [asdict(objection) for objection in evidence.objections],
            "reviewers_checked": evidence.reviewers_checked,
        },
        "ranking": ranking_data.as_json(verdict.ranking),
    }


def as_text(verdict: Verdict, width: int, color: bool) -> str:
    words = GateWords(verdict, printable)
    lines = []
    if verdict.evidence:
        lines.append(f"Inspection: {words.inspection()}")
    lines.append(f"{words.headline() or 'Advisory: no rule applies.'} {words.waiver()}".strip())
    for rule in verdict.rules:
        lines.append(
            f"  {'met' if rule.met else 'NOT MET'}: {words.title(rule)}. {words.text(rule)}"
        )
    lines = [wrapped(line, width, "    " * line.startswith(" ")) for line in lines]
    return "\n".join([ranking_terminal.render(verdict.ranking, width, color), *lines, ""])
