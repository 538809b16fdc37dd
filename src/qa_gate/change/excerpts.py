"""The part of a file's diff that a reader needs in order to judge one place."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.comparison import Comparison
from qa_gate.change.unit import Unit, lines_in

_WHOLE_FUNCTION = 60
"""In lines. Up to about a screen, a function is easier to read whole."""
_CONTEXT = 8


class Row(NamedTuple):
    """A line of a diff. On the side that lacks it, its number is that of the next line."""

    sign: Literal[" ", "+", "-"]
    old: int
    new: int
    text: str


@dataclass(frozen=True)
class Excerpt:
    old_path: str | None
    path: str | None
    """Each is None where the file does not exist."""
    rows: dict[int, Row]
    """By their places in the whole file's diff."""
    own: frozenset[int]
    """The places of those that it is about. The rest is context."""

    def blocks(self, context: int | None = None) -> list[list[Row]]:
        """Runs of rows, perhaps with less context."""
        places = list(self.rows)
        if context is not None:
            near = _around(self.own, context)
            places = [place for place in places if place in near]
        runs = groupby(enumerate(places), key=lambda pair: pair[1] - pair[0])
        return [[self.rows[place] for _, place in run] for _, run in runs]


def _around(places: Collection[int], reach: int) -> set[int]:
    return {place + step for place in places for step in range(-reach, reach + 1)}


def untouched_excerpt(path: str, content: bytes, line: int) -> Excerpt:
    """The code around one line of a file that the change leaves alone."""
    near = _around([line], _CONTEXT)
    texts = enumerate(content.removesuffix(b"\n").split(b"\n"), 1)
    rows = {
        at: Row(" ", at, at, text.decode(errors="replace").removesuffix("\r"))
        for at, text in texts
        if at in near
    }
    return Excerpt(path, path, rows, frozenset([line]))


class Excerpts:
    """Those of one file. In a whole tree, nothing is added or deleted."""

    def __init__(self, file: AnalysedFile) -> None:
        self._file, self._sides = file, Comparison(file)
        self.is_deleted = not file.file.blob

    def of_unit(self, unit: Unit) -> Excerpt:
        if self._file.edit:
            own = self._places(lines_in(unit.added_spans), lines_in(unit.deleted_spans))
            # Statements that only changed their block or their order are among these.
            own |= {
                at
                for at in self._places(lines_in(unit.changed_spans))
                if self._rows[at].sign == "+" and not unit.deleted
            }
            own = own or self._places(lines_in(unit.changed_spans))
        else:
            own = self._places(lines_in(unit.old_spans))
        if not unit.name or not own:
            return self._excerpt(own, self._from_code(_around(own, _CONTEXT)))
        ends = (unit.start_line, unit.end_line)
        places = own | (self._places((), ends) if unit.deleted else self._places(ends))
        span = range(min(places), max(places) + 1)
        if len(span) <= _WHOLE_FUNCTION or unit.deleted:
            return self._excerpt(own, span)
        shown = self._from_code(_around(own, _CONTEXT)) | {span.start}
        return self._excerpt(own, shown.intersection(span))

    def of_lines(self, at_head: Collection[int], at_base: Collection[int]) -> Excerpt:
        own = self._places(at_head, at_base)
        return self._excerpt(own, self._from_code(_around(own, _CONTEXT)) | own)

    def _excerpt(self, own: set[int], shown: Collection[int]) -> Excerpt:
        sides = self._file.file
        rows = {place: self._rows[place] for place in sorted(shown) if 0 <= place < len(self._rows)}
        paths = (sides.old_path if sides.old_blob else None, sides.path if sides.blob else None)
        return Excerpt(*paths, rows, frozenset(own))

    def _from_code(self, places: set[int]) -> set[int]:
        """Without context at the start of a run that is the end of a comment."""
        kept: set[int] = set()
        for place in sorted(places.intersection(range(len(self._rows)))):
            row = self._rows[place]
            if place - 1 in kept or row.sign != " " or self._sides.new.text([row.new]).strip():
                kept.add(place)
        return kept

    def _places(self, at_head: Iterable[int], at_base: Iterable[int] = ()) -> set[int]:
        old, new = self._numbered
        return {new[line] for line in at_head if line in new} | {
            old[line] for line in at_base if line in old
        }

    @cached_property
    def _numbered(self) -> tuple[dict[int, int], dict[int, int]]:
        rows = list(enumerate(self._rows))
        return (
            {row.old: place for place, row in rows if row.sign != "+"},
            {row.new: place for place, row in rows if row.sign != "-"},
        )

    @cached_property
    def _rows(self) -> list[Row]:
        return list(self._each_row())

    def _each_row(self) -> Iterator[Row]:
        sides = self._file.file
        head, old, new = _lines(self._sides.new.content), 1, 1
        for hunk in () if sides.blob == sides.old_blob else self._sides.hunks:
            for step, text in enumerate(head[new - 1 : hunk.new_start - 1]):
                yield Row(" ", old + step, new + step, text)
            old, new = hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count
            for line, text in enumerate(_lines(hunk.old_text), hunk.old_start):
                yield Row("-", line, hunk.new_start, text)
            for line, text in enumerate(_lines(hunk.new_text), hunk.new_start):
                yield Row("+", old, line, text)
        for step, text in enumerate(head[new - 1 :]):
            yield Row(" ", old + step, new + step, text)


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
