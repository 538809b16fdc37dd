"""A change or a release as one HTML page."""

from collections import Counter
from dataclasses import dataclass
from hashlib import sha256

from markupsafe import Markup

from qa_gate.change.excerpts import Excerpt
from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.report.formats import html
from qa_gate.report.ranking import release_words, words
from qa_gate.report.ranking.folder_map import map_of
from qa_gate.report.ranking.listing import listings

_POINTS = 200


def render(ranking: Ranking) -> str:
    return html.render_page(
        "ranking.html.j2",
        ranking.repository,
        ranking=ranking,
        small=ranking.small,
        words=words,
        release_words=release_words,
        tasks=_tasks(ranking),
        folder_map=map_of(ranking),
        lift=_lift(ranking) if ranking.expected_defects and not ranking.small else None,
    )


@dataclass(frozen=True)
class _Task:
    """A flag to check or a place to read."""

    item: Flag | RankedUnit
    key: str
    """Under which its tick is kept. It lasts for as long as the code stays the same."""
    code: Markup


def _tasks(ranking: Ranking) -> list[_Task]:
    """The flags come first."""
    items: list[Flag | RankedUnit] = [*ranking.open_flags, *ranking.listed]
    nothing, seen = Excerpt(None, None, {}, frozenset()), Counter[str]()
    excerpts = [
        ranking.excerpts.get(item if isinstance(item, Flag) else item.place, nothing)
        for item in items
    ]
    tasks = []
    for item, excerpt, code in zip(items, excerpts, listings(excerpts), strict=True):
        lines = [(row.sign, row.text) for at, row in excerpt.rows.items() if at in excerpt.own]
        name = item.message if isinstance(item, Flag) else item.name
        key = sha256(ascii((item.path, name, lines)).encode()).hexdigest()[:12]
        seen[key] += 1
        tasks.append(_Task(item, f"{key}-{seen[key]}", code))
    return tasks


def _lift(ranking: Ranking) -> list[tuple[float, float]]:
    """Points of the curve, no closer than a screen can show."""
    points = {
        round(lines * _POINTS): (lines, risk)
        for lines, risk in zip(*ranking.lift_curve(), strict=True)
    }
    return [(0, 0), *points.values()]
