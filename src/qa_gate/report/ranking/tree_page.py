"""A whole tree as one HTML page."""

from hashlib import sha256

from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.formats import html
from qa_gate.report.ranking import release_words, tree_words, words
from qa_gate.report.ranking.folder_map import map_of
from qa_gate.report.ranking.listing import listings
from qa_gate.text import fine_percent

_FIRST_FILES = 10
_FEWEST_PLACES = 3


def render(ranking: Ranking) -> str:
    excerpts, to_read = ranking.excerpts, {unit.place for unit in ranking.to_read}

    def places(file: RankedFile) -> list[RankedUnit]:
        first = file.riskiest
        units = sorted(file.units, key=lambda unit: (unit is not first, -unit.expected_defects))
        return units[:_FEWEST_PLACES] + [u for u in units[_FEWEST_PLACES:] if u.place in to_read]

    def key(unit: RankedUnit) -> str:
        """Under which its tick is kept. It lasts for as long as the code stays the same."""
        excerpt = excerpts[unit.place]
        lines = [row.text for at, row in excerpt.rows.items() if at in excerpt.own]
        return sha256(ascii((unit.path, unit.name, lines)).encode()).hexdigest()[:12]

    return html.render_page(
        "tree.html.j2",
        ranking.repository,
        ranking=ranking,
        first=ranking.riskiest_files[:_FIRST_FILES],
        places=places,
        to_read=to_read,
        key=key,
        code=dict(zip(excerpts, listings(list(excerpts.values())), strict=True)),
        tiles=map_of(ranking),
        words=words,
        tree_words=tree_words,
        share_of=release_words.share_of,
        percent=fine_percent,  # also for the map
    )
