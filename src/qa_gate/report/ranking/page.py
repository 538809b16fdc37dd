"""A change or a release as one HTML page."""

from collections import Counter
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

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
    tasks, release = _tasks(ranking), ranking.release
    tabled = dict.fromkeys([*ranking.second_look, *(release.followed_by_fixes if release else ())])
    return html.render_page(
        "ranking.html.j2",
        ranking.repository,
        ranking=ranking,
        words=words,
        release_words=release_words,
        tasks=tasks,
        is_shared=bool(tasks and (release or ranking.team)),
        narrowable=[each for each in tabled if release_words.why_look_again(each, ranking)],
        tiles=map_of(ranking),
        lift=_lift(ranking) if ranking.expected_defects and not ranking.small else None,
    )


@dataclass(frozen=True)
class _Task:
    """A flag to check or a place to read, as a progress file has it."""

    item: Flag | RankedUnit
    key: str
    """Under which its tick is kept. It lasts for as long as the code stays the same."""
    code: Markup
    kind: Literal["flag", "place", "unlisted"]
    name: str
    line: int
    lines: int = 0
    expected_defects: float = 0


def _tasks(ranking: Ranking) -> list[_Task]:
    listed: list[Flag | RankedUnit] = [*ranking.open_flags, *ranking.listed]
    items = [*listed, *ranking.beyond_the_list]
    nothing, seen = Excerpt(None, None, {}, frozenset()), Counter[str]()
    excerpts = [
        ranking.excerpts.get(item if isinstance(item, Flag) else item.place, nothing)
        for item in items
    ]
    tasks: list[_Task] = []
    for item, excerpt, code in zip(items, excerpts, listings(excerpts), strict=True):
        lines = [(row.sign, row.text) for at, row in excerpt.rows.items() if at in excerpt.own]
        name = item.id if isinstance(item, Flag) else item.name
        digest = sha256(ascii((item.path, name, lines)).encode()).hexdigest()[:12]
        seen[digest] += 1
        key = f"{digest}-{seen[digest]}"
        if isinstance(item, Flag):
            tasks.append(_Task(item, key, code, "flag", f"flag {item.kind}", item.line))
        else:
            kind: Literal["place", "unlisted"] = "place" if len(tasks) < len(listed) else "unlisted"
            where = release_words.place_name(item), words.unit_line(item)
            tasks.append(_Task(item, key, code, kind, *where, item.lines, item.expected_defects))
    return tasks


def _lift(ranking: Ranking) -> list[tuple[float, float]]:
    """Points of the curve, no closer than a screen can show."""
    points = {
        round(lines * _POINTS): (lines, risk)
        for lines, risk in zip(*ranking.lift_curve(), strict=True)
    }
    return [(0, 0), *points.values()]
