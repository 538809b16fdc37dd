"""Bring the cache up to a commit.

Workers diff and digest batches of changes on every core, while this process replays them in order.
No process is started for a single commit or file.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qa_gate.git.commits import Commit, first_parent_line, read_commits
from qa_gate.git.diffs import changed_paths, diff_changes
from qa_gate.git.mainline import Step, steps_to
from qa_gate.git.objects import Objects
from qa_gate.history.edits import Digest, digest_of, with_entries
from qa_gate.history.mining.replay import replay
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.history import History
from qa_gate.progress import Progress
from qa_gate.source.kinds import PathRules
from qa_gate.workers import map_on_cores

_SMALLEST_BATCH, _LARGEST_BATCH = 100, 3000
_SECONDS_A_CHANGE = 0.001
_SMALL_REWIND = 100


class Digested(NamedTuple):
    step: Step
    digest: Digest
    side: Digest | None
    """A carrier's diff from its second parent."""


@dataclass(frozen=True)
class Miner:
    database: sqlite3.Connection
    objects: Objects
    rules: MiningRules
    progress: Progress

    def mine(self, tip: str) -> History:
        """History up to and including `tip`. It is read in a transaction, which stays open."""
        while True:
            self.database.execute("BEGIN")
            if history := self._mined(tip):
                return history
            self.database.execute("ROLLBACK")
            self.database.execute("BEGIN IMMEDIATE")
            # Another run may have done the work while we waited.
            if not self._mined(tip):
                cached = self._everything()
                fork = self._fork(cached, tip)
                history = self._extend(cached, fork, tip)
                if cached.position - fork > max(_SMALL_REWIND, history.position - fork):
                    # A look at an old branch must not cost the cache its main line: never commit.
                    return history
            self.database.execute("COMMIT")

    def _everything(self) -> History:
        (last,) = self.database.execute("SELECT coalesce(max(position), 0) FROM changes").fetchone()
        return self._history_to(last)

    def _history_to(self, position: int) -> History:
        return History(self.database, self.objects, self.rules.key, position)

    def _mined(self, tip: str) -> History | None:
        everything = self._everything()
        history = everything.at(everything.main_line_position(tip))
        return history if history.position and not self._found_since(history) else None

    def _found_since(self, history: History) -> bool:
        """Whether the clone now has an object that it lacked when it was mined."""
        return bool(self.objects.sizes(history.missing()))

    def _fork(self, cached: History, tip: str) -> int:
        """The position of the last change that is on the main lines of both the cache and `tip`."""
        if not cached.position or self._found_since(cached):
            return 0
        commits = first_parent_line(self.objects, tip)
        return next(filter(None, (cached.main_line_position(commit) for commit in commits)), 0)

    def _extend(self, cached: History, fork: int, tip: str) -> History:
        history = GrowingHistory(self.database, self.objects, cached.key, fork, cached.anchor)
        if cached.position > fork:
            history.rewind()
        if not fork:
            self._begin(history)
        steps, done = self._steps(history, tip), 0
        for batch in self._digests(steps):
            for step, digest, side in self._prepared(batch, history):
                replay(step, digest, side, history, self.rules)
            done += len(batch)
            self.progress("Reading history", done, len(steps))
        history.write()
        return self._everything()

    def _begin(self, history: GrowingHistory) -> None:
        """Add what precedes the first change. Nothing does, unless history is a window."""

    def _prepared(self, batch: Sequence[Digested], history: GrowingHistory) -> Iterable[Digested]:
        """Each change, once history holds the files that it edits."""
        return batch

    def _steps(self, history: History, tip: str) -> list[Step]:
        known = [f"^{history.change(history.position).commit}"] if history.position else []
        unseen = read_commits(self.objects, tip, *known)
        if known and any(len(commit.parents) > 1 for commit in unseen.values()):
            unseen = self._unmined(unseen, history)
        return steps_to(tip, unseen)

    def _unmined(self, commits: dict[str, Commit], history: History) -> dict[str, Commit]:
        """Where dates are out of order, git lists some merged commits that history has already."""
        return {name: commit for name, commit in commits.items() if not history.change_of(name)}

    def _digests(self, steps: Sequence[Step]) -> Iterator[list[Digested]]:
        batches = list(_batches(steps))
        jobs = [(self.objects, self.rules.paths, _comparisons(batch)) for batch in batches]
        results = map_on_cores(digest_commits, jobs, len(steps) * _SECONDS_A_CHANGE)
        for batch, digests in zip(batches, map(iter, results), strict=True):
            yield [
                Digested(step, next(digests), next(digests) if has_side(step) else None)
                for step in batch
            ]


def _batches(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    """Large ones cost git less. Small ones at both ends keep every core busy."""
    start = 0
    while start < len(steps):
        size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, start // 2, (len(steps) - start) // 4))
        yield steps[start : start + size]
        start += size


def has_side(step: Step) -> bool:
    return step.only_carries and len(step.commit.parents) == 2


def _comparisons(steps: Sequence[Step]) -> list[list[str]]:
    """Each commit with its first parent and, if it only carries, with both."""
    return [
        [step.commit.hash, *step.commit.parents[:parents]]
        for step in steps
        for parents in ((1, 2) if has_side(step) else (1,))
    ]


def digest_commits(objects: Objects, paths: PathRules, commits: list[list[str]]) -> list[Digest]:
    diffs = diff_changes(objects, paths, changed_paths(objects, commits))
    return with_entries(objects, list(map(digest_of, diffs)))
