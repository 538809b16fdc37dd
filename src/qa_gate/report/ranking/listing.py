"""An excerpt as the rows of the page's diff."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from qa_gate.change.excerpts import Excerpt, Row
from qa_gate.report.formats.highlighting import highlighted
from qa_gate.text import counted
from qa_gate.workers import map_on_cores

_MOST_ROWS = 1000
_ROWS_A_SECOND = 15_000
_CLASSES = {"+": " class=add", "-": " class=del", " ": ""}


def listings(excerpts: Sequence[Excerpt]) -> list[Markup]:
    seconds = sum(min(_MOST_ROWS, len(each.rows)) for each in excerpts) / _ROWS_A_SECOND
    return list(map(Markup, map_on_cores(_listing, [(each,) for each in excerpts], seconds)))


def _listing(excerpt: Excerpt) -> str:
    blocks, room = [], _MOST_ROWS
    for rows in excerpt.blocks():
        if room > 0:
            blocks.append("".join(_rows(rows[:room], excerpt.path or excerpt.old_path or "")))
        room -= len(rows)
    if room < 0:
        blocks.append(f"<p class=note>{counted(-room, 'more line')}: see --format diff</p>")
    return "<hr>".join(blocks)


def _rows(rows: Sequence[Row], path: str) -> Iterator[str]:
    """Each side is highlighted apart, since only then is it code."""
    old = (
        [row.text for row in rows if row.sign != "+"]
        if any(row.sign == "-" for row in rows)
        else []
    )
    new = [row.text for row in rows if row.sign != "-"]
    before, after = iter(highlighted(old, path)), iter(highlighted(new, path))
    for row in rows:
        code = next(before, "") if row.sign != "+" else ""
        code = next(after) if row.sign != "-" else code
        # A defect that is noted at a deleted line is at the line of the head where that was.
        numbers = f"{row.old} data-head={row.new}" if row.sign == "-" else row.new
        yield f"<p{_CLASSES[row.sign]} data-line={numbers}>{code}</p>"
