"""The sequence of changes as the graph alone gives it, and where its recent window begins.

Every 150th commit of a main line is a mark. What lies between two marks never changes, so it is
read once, and serves every branch that leads through them.
"""

import json
import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from qa_gate.git.commits import Commit, first_parent_line, read_commits
from qa_gate.git.mainline import Step, steps_to
from qa_gate.git.objects import Objects
from qa_gate.history.fixes.detection import Conventions
from qa_gate.history.fixes.messages import title_of
from qa_gate.history.store.records import HORIZON

TABLES = """CREATE TABLE IF NOT EXISTS marks (
    hash PRIMARY KEY, previous, position, time, latest, conventions, authors, steps);"""
_SPACING = 150
"""Each new mark can cost a new window, and a wide spacing makes that window longer."""
_WINDOW, _SHORTEST_WINDOW, _WINDOW_TIME = 800, 400, 3 * HORIZON
"""In changes up to the last mark. The model gains nothing from more, or from older ones."""
_FEWEST_MARKS_BEFORE = 3
"""With less history before it, a window saves no time."""
_TITLES_READ = 50
"""Of those before each mark. It is as many as the conventions remember."""


class Mark(NamedTuple):
    commit: str
    previous: str
    position: int
    time: int
    latest: int
    """The time of the youngest commit up to here."""
    conventions: bytes


class Entry(NamedTuple):
    """A step by the hashes of its commits."""

    position: int
    commit: str
    on_main_line: bool
    only_carries: bool
    merged: list[str]
    conventions: bytes


@dataclass(frozen=True)
class Line:
    """A main line from its first commit up to a mark."""

    database: sqlite3.Connection
    marks: Sequence[Mark]
    """The oldest first."""

    @property
    def end(self) -> Mark:
        return self.marks[-1]

    def authors(self) -> Counter[str]:
        """The changes of each, by signature."""
        total: Counter[str] = Counter()
        for text in self._column("authors"):
            total.update(json.loads(text))
        return total

    def unseen(self, commits: dict[str, Commit]) -> dict[str, Commit]:
        """Where dates are out of order, git lists some commits that it was told to leave out."""
        if not self.marks or all(commit.time > self.end.latest for commit in commits.values()):
            return commits
        seen = {word for text in self._column("steps") for word in text.split()}
        return {name: commit for name, commit in commits.items() if name not in seen}

    def commits(self, first: int, last: int) -> list[str]:
        """Those of the steps at these positions."""
        return [line.partition(" ")[0] for line in self._steps[first - 1 : last]]

    @cached_property
    def side_steps(self) -> list[Entry]:
        """Those of long-lived branches."""
        return [self.entry(at) for at, line in enumerate(self._steps, 1) if " side" in line]

    def entry(self, position: int) -> Entry:
        commit, *words = self._steps[position - 1].split()
        mark = self.marks[bisect_left(self.marks, position, key=lambda mark: mark.position)]
        merged = [word for word in words if word not in ("side", "carrier")]
        return Entry(
            position, commit, "side" not in words, "carrier" in words, merged, mark.conventions
        )

    @cached_property
    def _steps(self) -> list[str]:
        return [line for text in self._column("steps") for line in text.split("\n")]

    def _column(self, name: str) -> Iterator[str]:
        for mark in self.marks:
            query = f"SELECT {name} FROM marks WHERE hash = ?"
            yield self.database.execute(query, (mark.commit,)).fetchone()[0]


def line_before_window(database: sqlite3.Connection, objects: Objects, tip: str) -> Line | None:
    """It ends at the window's anchor. None if history is too short to need a window."""
    marks = _marks_to(tip, database, objects)
    for number in range(len(marks), _FEWEST_MARKS_BEFORE - 1, -1):
        anchor, last = marks[number - 1], marks[-1]
        is_long_ago = last.time - anchor.time >= _WINDOW_TIME
        if last.position - anchor.position >= (_SHORTEST_WINDOW if is_long_ago else _WINDOW):
            return Line(database, marks[:number])
    return None


def _marks_to(tip: str, database: sqlite3.Connection, objects: Objects) -> list[Mark]:
    query = "SELECT hash, previous, position, time, latest, conventions FROM marks"
    known = {row[0]: Mark(*row) for row in database.execute(query)}
    beyond, last = 0, ""
    for commit in first_parent_line(objects, tip, _SPACING):
        if commit in known:
            last = commit
            break
        beyond += 1
        if beyond == _SPACING and not known:
            break
    marks: list[Mark] = []
    while last:
        marks.append(known[last])
        last = known[last].previous
    marks.reverse()
    if beyond >= _SPACING:
        commits = read_commits(objects, tip, *(f"^{mark.commit}" for mark in marks[-1:]))
        steps = steps_to(tip, Line(database, marks).unseen(commits))
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany(
                "INSERT OR IGNORE INTO marks VALUES (?,?,?,?,?,?,?,?)", _rows(steps, marks)
            )
    return marks


def _rows(steps: Sequence[Step], marks: list[Mark]) -> Iterator[tuple[object, ...]]:
    """One for each new mark, which is also added to `marks`."""
    ends = [number for number, step in enumerate(steps, 1) if step.on_main_line][
        _SPACING - 1 :: _SPACING
    ]
    for start, end in pairwise([0, *ends]):
        own, before = steps[start:end], marks[-1] if marks else Mark("", "", 0, 0, 0, b"")
        conventions = Conventions.unpacked(before.conventions)
        for step in [step for step in own if not step.only_carries][-_TITLES_READ:]:
            conventions = conventions.after(title_of(step.commit.message, step.branch_messages))
        latest = max(commit.time for step in own for commit in (step.commit, *step.merged))
        commit, position = own[-1].commit, before.position + len(own)
        marks.append(
            Mark(
                commit.hash,
                before.commit,
                position,
                commit.time,
                max(latest, before.latest),
                conventions.packed(),
            )
        )
        authors = Counter(step.signature for step in own)
        yield *marks[-1], json.dumps(authors), "\n".join(map(_as_text, own))


def _as_text(step: Step) -> str:
    words = [step.commit.hash]
    if not step.on_main_line:
        words.append("side")
    if step.only_carries:
        words.append("carrier")
    return " ".join(words + [commit.hash for commit in step.merged])
