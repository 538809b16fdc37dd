"""A whole tree as one HTML page."""

from qa_gate.ranking.result import Ranking
from qa_gate.report.formats import html
from qa_gate.report.ranking import words
from qa_gate.report.ranking.folder_map import map_of
from qa_gate.report.ranking.listing import listings


def render(ranking: Ranking) -> str:
    places = [unit.place for unit in ranking.listed if unit.place in ranking.excerpts]
    code = listings([ranking.excerpts[place] for place in places])
    return html.render_page(
        "tree.html.j2",
        ranking=ranking,
        words=words,
        code=dict(zip(places, code, strict=True)),
        folder_map=map_of(ranking),
    )
