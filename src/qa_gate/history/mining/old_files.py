"""Mine what happened to single files before a window, each as if it were the only file."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.git.commits import commits_named
from qa_gate.git.diffs import changed_paths, diff_changes
from qa_gate.git.mainline import Step
from qa_gate.git.objects import Objects
from qa_gate.git.patches import PathChange
from qa_gate.history.fixes.detection import Conventions
from qa_gate.history.mining.edits import Digest, digest_of
from qa_gate.history.mining.following import Touches, follow
from qa_gate.history.mining.line import Entry, Line
from qa_gate.history.mining.miner import has_side, window_key
from qa_gate.history.mining.placing import may_be_fix
from qa_gate.history.mining.replay import replay
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.history import TABLES, History
from qa_gate.history.store.joined import OldFile
from qa_gate.history.store.records import Version, position_of, short_blob
from qa_gate.progress import Progress
from qa_gate.source.kinds import PathRules
from qa_gate.workers import CORES, map_on_cores

_SECONDS_A_DIFF = 0.001
_SMALLEST_BATCH, _LARGEST_BATCH = 100, 600


class _OneFile(GrowingHistory):
    """A history that skips from each step that touched its file to the next."""

    paths: Collection[str] = ()
    entry: Entry

    def conventions(self) -> bytes:
        return self.entry.conventions

    def experience(self, author: str) -> int:
        return 0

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
        key = window_key(self.rules, self.line)
        jobs = {Stage.MINING.key("old file", key, path, found): path for path in paths}
        data = zip(jobs.values(), self.cache.each(jobs, self._mine), strict=True)
        files = {path: OldFile.from_data(each) for path, each in data if each}
        if now_here := self.objects.sizes(blob for each in files.values() for blob in each.missing):
            return self.of(paths, sorted({*found, *now_here}))
        return files

    def _mine(self, paths: list[str]) -> Iterator[list[Any] | None]:
        touches = follow(paths, self.line, self.objects, self.rules.paths)
        entries = {at: self.line.entry(at) for own in touches.values() for at in own}
        names = [name for entry in entries.values() for name in (entry.commit, *entry.merged)]
        commits = commits_named(self.objects, self.rules.mailmap, names)
        steps = {
            at: Step(commits[each.commit], [commits[name] for name in each.merged], *each[2:4])
            for at, each in sorted(entries.items())
        }
        wholes = {
            at
            for at, step in steps.items()
            if may_be_fix(step, Conventions.unpacked(entries[at].conventions), self.rules)
        }
        with ExitStack() as stack:
            histories = {path: self._history(touches[path], stack) for path in paths}
            for done, (position, digests) in enumerate(self._digests(steps, wholes, touches), 1):
                for path, (digest, side) in digests.items():
                    history = histories[path]
                    history.position, history.entry = position - 1, entries[position]
                    replay(
                        steps[position],
                        digest,
                        side,
                        history,
                        self.rules,
                        touches[path][position].path,
                    )
                self.progress("Reading the past of the changed files", done, len(steps))
            blobs = {
                each.path: each.blob for each in self.objects.tree(self.line.end.commit, *paths)
            }
            files = [self._summary(path, blobs.get(path), histories[path]) for path in paths]
        return (file and file.as_data() for file in files)

    def _history(self, touches: Touches, stack: ExitStack) -> _OneFile:
        database = stack.enter_context(closing(sqlite3.connect(":memory:")))
        database.executescript(TABLES)
        history = _OneFile(database, self.objects, "", 0)
        history.paths = {file.path for file in touches.values()}
        return history

    def _digests(
        self, steps: Mapping[int, Step], wholes: Collection[int], touches: Mapping[str, Touches]
    ) -> Iterator[tuple[int, dict[str, tuple[Digest, Digest]]]]:
        requests = [
            _Request(
                [step.commit.hash, *step.commit.parents[: 1 + has_side(step)]],
                {path: own[position] for path, own in touches.items() if position in own},
                position in wholes,
            )
            for position, step in steps.items()
        ]
        size = max(_SMALLEST_BATCH, min(_LARGEST_BATCH, len(requests) // (4 * CORES)))
        jobs = [
            (self.objects, self.rules.paths, requests[at : at + size])
            for at in range(0, len(requests), size)
        ]
        results = map_on_cores(_digest_requests, jobs, len(requests) * _SECONDS_A_DIFF)
        return zip(steps, chain.from_iterable(results), strict=True)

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


class _Request(NamedTuple):
    commits: list[str]
    """A step's own, its first parent and, if it only carries, its second."""
    files: dict[str, PathChange]
    """What it did to each followed file."""
    whole: bool
    """Whether it may be a fix, which all of its diff decides."""


def _digest_requests(
    objects: Objects, rules: PathRules, requests: Sequence[_Request]
) -> list[dict[str, tuple[Digest, Digest]]]:
    carriers = [each for each in requests if len(each.commits) > 2]
    paths = sorted({file.path for each in carriers for file in each.files.values()})
    from_sides = iter(changed_paths(objects, [each.commits for each in carriers], paths))
    wholes = iter(changed_paths(objects, [each.commits[:2] for each in requests if each.whole]))
    listings: list[list[PathChange]] = []
    numbers = []
    for commits, files, whole in requests:
        shared, side = len(listings), next(from_sides) if len(commits) > 2 else []
        listings += [next(wholes) if whole else []]
        own = {}
        for path, file in files.items():
            own[path] = shared if whole else len(listings), len(listings) + 1
            listings += [
                [] if whole else _unpaired(file),
                [each for each in side if each.path == file.path],
            ]
        numbers.append(own)
    digests = list(map(digest_of, diff_changes(objects, rules, listings)))
    return [
        {path: (digests[at], digests[side]) for path, (at, side) in own.items()} for own in numbers
    ]


def _unpaired(file: PathChange) -> list[PathChange]:
    """A rename as git lists it before it is paired."""
    if file.path == file.old_path:
        return [file]
    gone = file._replace(path=file.old_path, mode="", blob="")
    return [gone, file._replace(old_path=file.path, old_mode="", old_blob="")]
