"""Bring the cache up to a commit.

Threads keep git diffing the next batches of changes on every core, while this thread replays
them in order. No process is started for a single commit or file.
"""

import os
import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from qa_gate.history.diffs import Diff, PendingDiffs, changed_paths, start_diffs
from qa_gate.history.history import GrowingHistory, History
from qa_gate.history.mainline import Step, read_commits, steps_to
from qa_gate.history.objects import Objects
from qa_gate.history.progress import Progress
from qa_gate.history.replay import replay
from qa_gate.history.rules import MiningRules

_BATCH = 2500
_FIRST_BATCH = 100
_THREADS = min(4, os.cpu_count() or 1)
_SMALL_REWIND = 100


def mine(
    database: sqlite3.Connection, objects: Objects, rules: MiningRules, tip: str, progress: Progress
) -> History:
    """History up to and including `tip`. It is read in a transaction, which stays open."""
    while True:
        database.execute("BEGIN")
        if history := _mined(database, objects, rules, tip):
            return history
        database.execute("ROLLBACK")
        database.execute("BEGIN IMMEDIATE")
        # Another run may have done the work while we waited.
        if not _mined(database, objects, rules, tip):
            cached = _everything(database, objects, rules).position
            fork = _fork(_everything(database, objects, rules), objects, tip)
            history = _extend(database, objects, rules, fork, tip, progress)
            if cached - fork > max(_SMALL_REWIND, history.position - fork):
                # A look at an old branch must not cost the cache its main line: never commit.
                return history
        database.execute("COMMIT")


def _everything(database: sqlite3.Connection, objects: Objects, rules: MiningRules) -> History:
    (last,) = database.execute("SELECT coalesce(max(position), 0) FROM changes").fetchone()
    return History(database, objects, rules.key, last)


def _main_line_position(history: History, commit: str) -> int:
    change = history.change_of(commit)
    return change.position if change and change.on_main_line and change.commit == commit else 0


def _mined(
    database: sqlite3.Connection, objects: Objects, rules: MiningRules, tip: str
) -> History | None:
    everything = _everything(database, objects, rules)
    history = everything.at(_main_line_position(everything, tip))
    return history if history.position and not _found_since(history, objects) else None


def _found_since(history: History, objects: Objects) -> bool:
    """Whether the clone now has an object that it lacked when it was mined."""
    return bool(objects.sizes(history.missing()))


def _fork(cached: History, objects: Objects, tip: str) -> int:
    """The position of the last change that the cache and `tip` have on both their main lines."""
    if _found_since(cached, objects):
        return 0
    skip, count = 0, 64
    while cached.position:
        window = (f"--skip={skip}", f"--max-count={count}")
        commits = objects.run("rev-list", "--first-parent", *window, tip, "--").decode().split()
        for commit in commits:
            if position := _main_line_position(cached, commit):
                return position
        if len(commits) < count:
            break
        skip, count = skip + count, count * 16
    return 0


def _extend(
    database: sqlite3.Connection,
    objects: Objects,
    rules: MiningRules,
    fork: int,
    tip: str,
    progress: Progress,
) -> History:
    history = GrowingHistory(database, objects, rules.key, fork)
    if _everything(database, objects, rules).position > fork:
        history.rewind()
    known = [f"^{history.change(fork).commit}"] if fork else []
    unseen = read_commits(objects, rules.mailmap, tip, *known)
    if fork:
        # Where dates are out of order, git lists some commits that `known` does reach.
        unseen = {name: commit for name, commit in unseen.items() if not history.change_of(name)}
    steps = steps_to(tip, unseen)
    for done, (step, diff, side) in enumerate(_diffs(objects, rules, steps), 1):
        replay(step, diff, side, history, rules)
        if done % 100 == 0 or done == len(steps):
            progress("Reading history", done, len(steps))
    return history


def _diffs(
    objects: Objects, rules: MiningRules, steps: Sequence[Step]
) -> Iterator[tuple[Step, Diff, Diff | None]]:
    batches = _batches(steps)
    pool = ThreadPoolExecutor(_THREADS)
    running: deque[tuple[Sequence[Step], Future[PendingDiffs]]] = deque()
    try:
        while True:
            for batch in islice(batches, _THREADS + 1 - len(running)):
                running.append((batch, pool.submit(_start_batch, objects, rules, batch)))
            if not running:
                return
            batch, pending = running.popleft()
            diffs = iter(pending.result().parse())
            for step in batch:
                yield step, next(diffs), next(diffs) if _has_side(step) else None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    """Small at first, so that the replay starts at once."""
    start, size = 0, _FIRST_BATCH
    while start < len(steps):
        yield steps[start : start + size]
        start, size = start + size, min(2 * size, _BATCH)


def _has_side(step: Step) -> bool:
    return step.only_carries and len(step.commit.parents) == 2


def _start_batch(objects: Objects, rules: MiningRules, steps: Sequence[Step]) -> PendingDiffs:
    requests = []
    for step in steps:
        requests.append([step.commit.hash, *step.commit.parents[:1]])
        if _has_side(step):
            requests.append([step.commit.hash, *step.commit.parents])
    return start_diffs(objects, rules.paths, changed_paths(objects, requests))
