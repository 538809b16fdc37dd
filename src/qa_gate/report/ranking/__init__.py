"""A ranking, and one file's place in it. A format's libraries load only when it is asked for."""

from qa_gate.ranking.result import Explanation, Ranking
from qa_gate.report.ranking import data, explanation, terminal
from qa_gate.text import json_text


def render_ranking(
    ranking: Ranking, form: str = "text", width: int = 80, color: bool = False
) -> str:
    """As `text`, `json`, `csv`, `markdown`, `html`, `diff` or `brief`."""
    if form == "brief":
        from qa_gate.report.ranking import brief

        return brief.render(ranking)
    if form == "markdown" and (ranking.release or ranking.team):
        from qa_gate.report.ranking import tasks

        return tasks.render(ranking)
    if form in ("text", "markdown") and not ranking.base:
        from qa_gate.report.ranking import tree

        return tree.as_text(ranking, width, color) if form == "text" else tree.as_markdown(ranking)
    if form == "markdown":
        from qa_gate.report.ranking import comment

        return comment.render(ranking)
    if form == "diff":
        from qa_gate.report.ranking import diff

        return diff.render(ranking, color)
    if form == "html" and not ranking.base:
        from qa_gate.report.ranking import tree_page

        return tree_page.render(ranking)
    if form == "html":
        from qa_gate.report.ranking import page

        return page.render(ranking)
    if form == "json":
        return json_text(data.as_json(ranking))
    return data.as_csv(ranking) if form == "csv" else terminal.render(ranking, width, color)


def render_explanation(explained: Explanation, form: str = "text", width: int = 80) -> str:
    if form == "json":
        return json_text(explanation.as_json(explained))
    return explanation.as_text(explained, width)
