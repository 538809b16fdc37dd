"""Who found what in a pull request's reviews, so that a wrong count is seen at once."""

from typing import Any
from urllib.parse import quote

from qa_gate.inspection.reviews.conversation import Thread
from qa_gate.inspection.reviews.findings import ReviewFinding
from qa_gate.inspection.reviews.reading import Reviewed
from qa_gate.inspection.reviews.threads import Standing
from qa_gate.inspection.reviews.wording import title_of
from qa_gate.report.formats.markdown import code, link

_STATES = {"open": "**Open**", "fixed": "Fixed", "accepted": "Accepted"}


def findings_view(reviewed: Reviewed | None, rows: int) -> dict[str, Any]:
    """For the comment: Markdown that is safe to print. Open findings come first."""
    objections = [ReviewFinding((each,)) for each in reviewed.objections] if reviewed else []
    listed = [*objections, *reviewed.findings] if reviewed else []
    findings = sorted(listed, key=lambda finding: finding.standing.state != "open")
    left_out = reviewed.left_out if reviewed else ()
    return {
        "reviewers": list(map(code, reviewed.reviews if reviewed else ())),
        "finding_count": len(findings),
        "findings": [
            {
                "title": _title(finding.threads[0].thread),
                "place": _place(finding.threads[0].thread),
                "found_by": [link(code(t.finder), _address(t.thread)) for t in finding.threads],
                "state": ", ".join(
                    filter(None, (_STATES[finding.standing.state], _why(finding.standing)))
                ),
            }
            for finding in findings[:rows]
        ],
        "left_out_count": len(left_out),
        "left_out": [
            {"title": link(_title(each.thread), _address(each.thread)), "why": _why(each.standing)}
            for each in left_out[:rows]
        ],
    }


def findings_data(reviewed: Reviewed) -> dict[str, Any]:
    return {
        "rounds": [each.reviewers for each in reviewed.rounds],
        "findings": [
            finding.defect.model_dump(include={"title", "file", "line", "found_by"})
            | {"state": finding.standing.state, "why": finding.standing.text(str)}
            | {"urls": [each.thread.url for each in finding.threads]}
            for finding in reviewed.findings
        ],
        "objections": [
            {"by": each.finder, "title": title_of(each.thread.opening.body), "url": each.thread.url}
            for each in reviewed.objections
        ],
        "left_out": [
            {"url": each.thread.url, "why": each.standing.text(str)} for each in reviewed.left_out
        ],
    }


def _title(thread: Thread) -> str:
    return code(title_of(thread.opening.body))


def _place(thread: Thread) -> str:
    if not thread.path:
        return ""
    return code(f"{thread.path}:{thread.line}" if thread.line else thread.path)


def _why(standing: Standing) -> str:
    return standing.text(code)


def _address(thread: Thread) -> str:
    return quote(thread.url, safe=":/#?=&%")
