"""Mine what happened to single files before a window, each as if it were the only file."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.git.commits import commits_named
from qa_gate.git.mainline import Step
from qa_gate.git.objects import Objects
from qa_gate.history.mining.replay import replay
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.history import TABLES, History
from qa_gate.history.store.records import HistoryKey, Version, position_of, short_blob
from qa_gate.history.window.following import Touches, follow
from qa_gate.history.window.joined import OldFile
from qa_gate.history.window.line import Entry, Line
from qa_gate.history.window.miner import window_key
from qa_gate.history.window.old_diffs import Request, answers_to
from qa_gate.progress import Progress

_LINES_IN_MEMORY = 200_000
"""Up to a hundred files are replayed side by side."""


class _OneFile(GrowingHistory):
    """A history that skips from each step that touched its file to the next."""

    entry: Entry

    def __init__(
        self, database: sqlite3.Connection, objects: Objects, paths: Collection[str]
    ) -> None:
        super().__init__(database, objects, HistoryKey("", ""), 0)
        self.paths = paths
        self._origins.most_lines = _LINES_IN_MEMORY

    def conventions(self) -> bytes:
        return self.entry.conventions

    def version(self, path: str, blob: str) -> Version | None:
        return super().version(path, blob) if path in self.paths else None


@dataclass(frozen=True)
class OldFiles:
    line: Line
    objects: Objects
    rules: MiningRules
    cache: Cache
    progress: Progress

    def of(self, paths: Sequence[str], found: Sequence[str] = ()) -> dict[str, OldFile]:
        """By their paths at the anchor. `found` are objects that the clone used to lack."""
        key = window_key(self.rules, self.line).mining
        jobs = {Stage.MINING.key("old file", key, path, found): path for path in paths}
        data = zip(jobs.values(), self.cache.each(jobs, self._mine), strict=True)
        files = {path: OldFile.from_data(each) for path, each in data if each}
        if now_here := self.objects.sizes(blob for each in files.values() for blob in each.missing):
            return self.of(paths, sorted({*found, *now_here}))
        return files

    def _mine(self, paths: list[str]) -> Iterator[list[Any] | None]:
        touches = follow(paths, self.line, self.objects, self.rules.paths)
        entries = list(map(self.line.entry, sorted(set().union(*touches.values()))))
        requests = [
            Request(
                step,
                each.conventions,
                {path: own[each.position] for path, own in touches.items() if each.position in own},
            )
            for each, step in zip(entries, self._steps(entries), strict=True)
        ]
        # Every hash starts so, which spares a second look at messages that were no fix's.
        no_fixes = replace(self.rules, forced_out=("",))
        answers = answers_to(requests, self.objects, self.rules)
        with ExitStack() as stack:
            histories = {path: self._history(touches[path], stack) for path in paths}
            for done, (entry, request, answer) in enumerate(
                zip(entries, requests, answers, strict=True), 1
            ):
                rules = self.rules if answer.may_be_fix else no_fixes
                for path, (digest, side) in answer.digests.items():
                    history = histories[path]
                    history.position, history.entry = entry.position - 1, entry
                    replay(request.step, digest, side, history, rules, request.files[path].path)
                if done % 100 == 0 or done == len(entries):
                    self.progress("Reading the past of the changed files", done, len(entries))
            blobs = {
                each.path: each.blob for each in self.objects.tree(self.line.end.commit, *paths)
            }
            files = [self._summary(path, blobs.get(path), histories[path]) for path in paths]
        return (file and file.as_data() for file in files)

    def _steps(self, entries: Sequence[Entry]) -> list[Step]:
        names = [name for entry in entries for name in (entry.commit, *entry.merged)]
        commits = commits_named(self.objects, names)
        return [
            Step(
                commits[each.commit],
                [commits[name] for name in each.merged],
                each.on_main_line,
                each.only_carries,
            )
            for each in entries
        ]

    def _history(self, touches: Touches, stack: ExitStack) -> _OneFile:
        database = stack.enter_context(closing(sqlite3.connect(":memory:")))
        database.executescript(TABLES)
        return _OneFile(database, self.objects, {file.path for file in touches.values()})

    @staticmethod
    def _summary(path: str, blob: str | None, history: History) -> OldFile | None:
        version = history.version(path, blob) if blob else None
        if not blob or not version:
            return None
        origins, fixes = history.origins(version, blob), history.past_fixes(version.file)
        removals = history.all_removals()
        positions = {*map(position_of, filter(None, origins)), *(each.fix for each in removals)}
        changes = sorted({*fixes, *map(history.change, positions)})
        version = version._replace(blob=short_blob(blob), past=history.past_of(version))
        return OldFile(
            version,
            origins.tolist(),
            changes,
            [fix.position for fix in fixes],
            removals,
            history.missing(),
        )
