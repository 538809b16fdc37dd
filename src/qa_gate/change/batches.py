"""Analyse many past changes on all cores, and keep only what a caller takes from each."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from qa_gate.cache.databases import Cache
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analyser import Analyser
from qa_gate.change.parsing import Parser
from qa_gate.git.objects import Objects
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.history import CAN_BE_SAVED, History
from qa_gate.history.store.records import Change
from qa_gate.progress import no_progress
from qa_gate.workers import CORES, is_worth_processes, map_on_cores

Result = TypeVar("Result")

_SECONDS_A_CHANGE = 0.01
_LARGEST_BATCH = 200
"""Inside a batch, a version of a file is parsed once for the two changes that meet in it."""


def map_past_changes(
    take: Callable[[AnalysedChange], Result], analyser: Analyser, records: Sequence[Change]
) -> Iterator[Result]:
    """`take` must be a function that a worker process can import."""
    size = max(1, min(_LARGEST_BATCH, -(-len(records) // (3 * CORES))))
    batches = [records[start : start + size] for start in range(0, len(records), size)]
    seconds = len(records) * _SECONDS_A_CHANGE
    if not (is_worth_processes(len(batches), seconds) and CAN_BE_SAVED):
        yield from map(take, analyser.past_changes(records))
        return
    history, objects = analyser.history, analyser.parser.objects
    copy = _Copy(
        objects.folder / f"{secrets.token_hex(8)}.sqlite", objects, analyser.rules, history.position
    )
    history.save(copy.path)
    results = map_on_cores(_take_each, [(take, copy, batch) for batch in batches], seconds)
    for done, result in enumerate(chain.from_iterable(results), 1):
        analyser.parser.progress("Replaying changes", done, len(records))
        yield result


class _Copy(NamedTuple):
    path: Path
    objects: Objects
    rules: MiningRules
    position: int


def _take_each(
    take: Callable[[AnalysedChange], Result], copy: _Copy, records: Sequence[Change]
) -> list[Result]:
    objects, rules = copy.objects, copy.rules
    with (
        closing(sqlite3.connect(f"{copy.path.as_uri()}?immutable=1", uri=True)) as database,
        closing(Cache(None)) as cache,
    ):
        history = History(database, objects, rules.key, copy.position)
        analyser = Analyser(history, rules, Parser(objects, cache, rules.paths, no_progress))
        return list(map(take, analyser.past_changes(records)))
