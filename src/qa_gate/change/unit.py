"""A unit of review: one function, or a file's lines outside functions."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

Spans = Sequence[Sequence[int]]
"""Inclusive ranges of lines."""


class UnitEdit(NamedTuple):
    """What a change did to a unit."""

    added: Sequence[bytes] = ()
    deleted: Sequence[bytes] = ()
    """Lines of code, without comments and with each string made one word."""
    shifted: int = 0
    """Lines that stayed the same but went to another block, or changed their order."""
    is_new: bool = False
    """Whether it wrote the function, under a name that the file did not have."""


class Unit(NamedTuple):
    name: str
    """Empty outside functions."""
    start_line: int
    end_line: int
    complexity: int
    parameters: int
    size: int
    """A function's own lines of code; otherwise the changed ones."""
    old_spans: Spans
    """The code at the base that the change sits in; in a whole tree, the unit's own."""
    deleted: bool = False
    added_spans: Spans = ()
    changed_spans: Spans = ()
    """The added lines, and the lines at which code was deleted."""
    deleted_spans: Spans = ()
    """At the base."""
    declares: Sequence[str] = ()
    """Outside functions: the constants, classes, types or tables that its lines belong to."""
    only_imports: bool = False
    """Whether all of its lines are imports. Such a unit is not worth a row in a report."""
    after_imports: int = 0
    """Outside functions: the first of its lines at head that is no import."""
    edit: UnitEdit = UnitEdit()

    @property
    def changed_lines(self) -> int:
        """Added and deleted; in a whole tree, all of them."""
        return len(self.edit.added) + len(self.edit.deleted) + self.edit.shifted or self.size

    def as_data(self) -> list[Any]:
        """For the cache. Latin-1 carries any bytes through JSON."""
        lines = ([line.decode("latin-1") for line in side] for side in self.edit[:2])
        return [*self[:-1], [*lines, *self.edit[2:]]]

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        *fields, edit = data
        lines = ([line.encode("latin-1") for line in side] for side in edit[:2])
        return cls._make([*fields, UnitEdit._make([*lines, *edit[2:]])])


def spans_of(lines: Iterable[int]) -> list[list[int]]:
    """Rising line numbers, as ranges."""
    spans: list[list[int]] = []
    for line in lines:
        if spans and line - spans[-1][1] <= 1:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return spans


def indentation(line: bytes) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def lines_in(spans: Spans) -> Iterator[int]:
    return (line for start, end in spans for line in range(start, end + 1))
