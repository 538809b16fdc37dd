"""A change's fingerprints at each of its commits, and which of them stand for the same code."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, cached_property, partial
from itertools import takewhile

from qa_gate.change.same_code import same_code
from qa_gate.git.blobs import Blobs
from qa_gate.git.commits import commits_named, parents_of, rev_list
from qa_gate.git.fingerprints import Fingerprinted, fingerprinted
from qa_gate.git.repository import Repository

_COMMITS_SEARCHED = 50
"""Each costs a diff. An edit that is older is not known to be harmless."""

Version = Mapping[str, Fingerprinted]
"""The whole change at one time, by path."""
State = tuple[str, str] | None
"""A file's fingerprint and mode; None while the change does not touch it."""
Step = tuple[State, State]


def state_in(version: Version, path: str) -> State:
    return (version[path].fingerprint, version[path].file.mode) if path in version else None


class Branch:
    def __init__(
        self, repository: Repository, base: str, head: str, now: Version | None = None
    ) -> None:
        """`now` is the change as it is, if the caller has that, or it includes uncommitted work."""
        self.repository, self.base, self.head, self._now = repository, base, head, now
        self.fork = cache(self._find_fork)
        self.between = cache(partial(fingerprinted, repository))
        self._same_blobs: dict[tuple[str, str, str], bool] = {}

    def _find_fork(self, commit: str) -> str | None:
        return self.repository.find_merge_base(self.base, commit)

    def at(self, commit: str) -> Version:
        fork = self.fork(commit)
        return self.between(fork, commit) if fork else {}

    @property
    def now(self) -> Version:
        return self.at(self.head) if self._now is None else self._now

    @cached_property
    def commits(self) -> dict[str, str]:
        """Its latest ones with their first parents, oldest first."""
        options = ("--first-parent", "--reverse", f"-n{_COMMITS_SEARCHED}")
        revisions = [self.head, f"^{self.base}"]
        return self.with_parents(rev_list(self.repository.objects, revisions, *options))

    def last_commit_by(self, time: datetime) -> str | None:
        """By the commits' own dates, which say when they were made and not when pushed."""
        commits = commits_named(self.repository.objects, list(self.commits))
        made = takewhile(lambda each: commits[each].time <= time.timestamp(), self.commits)
        return next(reversed(list(made)), None)

    def with_parents(self, commits: Sequence[str]) -> dict[str, str]:
        """Each commit's first parent."""
        parents = parents_of(self.repository.objects, commits) if commits else {}
        return {commit: parents[commit][0] for commit in commits if parents[commit]}

    def holds_same_code(self, path: str, one: Version, other: Version) -> bool:
        """Whether a file was only rebased, moved, or edited in its comments, layout or mode."""
        before, after = state_in(one, path), state_in(other, path)
        if before == after:
            return True
        if path in one and (old := one[path].file).blob:
            new = other[path].file if path in other and other[path].file.blob else None
            arrived = [each.file.blob for name, each in other.items() if name not in one]
            candidates = [new.blob] if new else list(filter(None, arrived))
            blobs = Blobs(self.repository.objects, (old.blob, *candidates))
            if any(self._same(path, blobs, old.blob, each) for each in candidates):
                return True
            if new and old.old_blob == new.old_blob:
                return False
        return after in _reached({before}, self._harmless_steps(path, [one, other]))

    def commits_beyond(
        self, path: str, reviewed: set[State], known: Sequence[Version], fixes: Mapping[str, str]
    ) -> list[str] | None:
        """The commits that took a file away from its reviewed states, which `known` holds.

        None if `fixes` and harmless edits, in any order, lead to the file as it is now.
        """
        now = state_in(self.now, path)
        steps = [self._step(path, *step) for step in fixes.items()]
        if now in _reached(reviewed, steps):
            return None
        versions = [*known, *map(self.at, (*fixes.values(), *fixes))]
        reached = _reached(reviewed, steps + self._harmless_steps(path, versions))
        if now in reached:
            return None
        later: list[str] = []
        for commit, parent in self.commits.items():
            before, after = self._step(path, commit, parent)
            if after in reached:
                later = []
            elif before != after:
                later.append(commit)
        return later

    def _step(self, path: str, commit: str, parent: str) -> Step:
        return state_in(self.at(parent), path), state_in(self.at(commit), path)

    def _harmless_steps(self, path: str, known: Iterable[Version]) -> list[Step]:
        """Between states that differ only in comments or layout."""
        versions = (*known, *map(self.at, self.commits), self.now)
        files = {state_in(each, path): each[path].file for each in versions if path in each}
        blobs = Blobs(
            self.repository.objects, (blob for file in files.values() for blob in file.blobs)
        )
        # Each state is compared with one of each kind met so far.
        kinds: list[State] = []
        steps: list[Step] = []
        for state, file in files.items():
            like = [
                kind
                for kind in kinds
                if (files[kind].old_path, files[kind].mode) == (file.old_path, file.mode)
                and self._same(path, blobs, files[kind].old_blob, file.old_blob)
                and self._same(path, blobs, files[kind].blob, file.blob)
            ]
            in_place = (file.old_path, file.old_mode) == (path, file.mode)
            if in_place and self._same(path, blobs, file.old_blob, file.blob):
                like.append(None)
            steps += [step for kind in like for step in ((kind, state), (state, kind))]
            if not like:
                kinds.append(state)
        return steps

    def _same(self, path: str, blobs: Blobs, one: str, other: str) -> bool:
        if one == other:
            return True
        key = (path, one, other)
        if key not in self._same_blobs:
            old, new = blobs.read(one), blobs.read(other)
            self._same_blobs[key] = (
                old is not None and new is not None and same_code(path, old, new)
            )
        return self._same_blobs[key]


def _reached(states: set[State], steps: Sequence[Step]) -> set[State]:
    while more := {after for before, after in steps if before in states} - states:
        states = states | more
    return states
