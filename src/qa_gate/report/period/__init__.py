"""A period's report as text, Markdown, JSON and a page."""

from qa_gate.evaluation.period.summary import Report
from qa_gate.report.formats.html import render_page
from qa_gate.report.period import tables
from qa_gate.report.period.findings import findings
from qa_gate.report.period.plain import render_plain
from qa_gate.text import json_text


def render_report(report: Report, form: str = "text") -> str:
    if form == "json":
        data = {name: value for name, value in vars(report).items() if name != "links"}
        return json_text({"schema": 1, "changes": report.period.changes} | data)
    if form == "html":
        # The page shows what is between backticks as code.
        found = findings(report, lambda text: "`{}`".format(text.replace("`", "'")))
        values = {"report": report, "findings": found, "tables": tables}
        return render_page("report.html.j2", report.repository, **values)
    return render_plain(report, markdown=form == "markdown")
