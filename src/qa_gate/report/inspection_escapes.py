"""Proposed escapes in words and tables."""

from collections.abc import Iterator, Sequence

from qa_gate.inspection.escapes import Proposal
from qa_gate.inspection.rounds import record_name
from qa_gate.report.layout import Block, Table, lay_out, literal
from qa_gate.report.text import counted


def render(proposals: Sequence[Proposal], written: bool, markdown: bool = False) -> str:
    return lay_out(_blocks(proposals, written, markdown), markdown)


def _blocks(proposals: Sequence[Proposal], written: bool, markdown: bool) -> Iterator[Block]:
    if not proposals:
        yield "There is no inspection in .qa-gate/inspections. Start one: `qa-gate inspection new`"
        return
    escapes = sum(len(each.escapes) for each in proposals)
    totals = sum(each.true_total is not None for each in proposals)
    yield (
        f"{'Recorded' if written else 'Found'} {counted(escapes, 'new escape')} and "
        f"{counted(totals, 'new total')} for {counted(len(proposals), 'inspection')}."
        + (" Run again with `--write` to record them." if escapes + totals and not written else "")
    )
    names = [literal(record_name(each.inspection.name), markdown) for each in proposals]
    for title, lists in (
        ("Escapes", [each.escapes for each in proposals]),
        ("Left out, as the review found them", [each.own for each in proposals]),
    ):
        rows = [
            [name, fix.commit[:12], str(fix.date), literal(fix.subject, markdown)]
            for name, fixes in zip(names, lists, strict=True)
            for fix in fixes
        ]
        if rows:
            yield Table(title, ["Record", "Fix", "Date", "Subject"], rows)
    states = [[name, _state(each)] for name, each in zip(names, proposals, strict=True)]
    if states := [row for row in states if row[1]]:
        yield Table("Totals", ["Record", "Total"], states)
    if escapes:
        yield (
            "If a fix repairs one of the review's own findings, name it in that defect's "
            "`fixed_in`. If it is no escape for another reason, list it under `not_escapes`."
        )


def _state(proposal: Proposal) -> str:
    recorded = proposal.inspection.true_total
    if proposal.true_total is not None:
        return f"{proposal.true_total}, " + (
            "now known" if recorded is None else f"up from {recorded}"
        )
    if recorded is not None:
        return ""
    if not proposal.changes:
        return "unknown: its change is not in this history; if merged, set `commit` to the merge"
    return f"unknown until history reaches {proposal.matures}"
