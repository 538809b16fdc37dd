"""A pull request as it stood at each reviewed commit, by content, so that a rebase is no change."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import dropwhile

from qa_gate.git.commits import rev_list
from qa_gate.git.diffs import diffs_of_every_kind
from qa_gate.git.fingerprints import diff_fingerprints
from qa_gate.git.ranges import Range
from qa_gate.git.repository import Repository
from qa_gate.inspection.reviews.conversation import Thread

_COMMITS_SEARCHED = 20


class Versions:
    def __init__(self, repository: Repository, base: str, head: str) -> None:
        self._repository, self._base, self.head = repository, base, head
        self._fork = cache(self._find_fork)
        self._fingerprints = cache(self._read_fingerprints)
        self._lines = cache(self._read_lines)

    def changed(self, thread: Thread, commit: str | None) -> bool:
        """Whether a thread's file, or with no file any, differs at a commit from what it was on."""
        if thread.commit == commit:
            return False
        before, after = self._fingerprints(thread.commit), self._fingerprints(commit)
        if before is None or after is None:
            return thread.outdated
        return before.get(thread.path) != after.get(thread.path) if thread.path else before != after

    def was_restored(self, thread: Thread) -> bool:
        """Whether a thread's file changed after it, and is now as it was then."""
        if self.changed(thread, self.head):
            return False
        # After a rebase the thread's own commit is gone, so its place is found by content.
        since = dropwhile(bool, (self.changed(thread, commit) for commit in self._commits))
        return any(since)

    def is_as_it_was(self, thread: Thread) -> bool:
        """Whether no file at all differs from what a thread was on."""
        known = self._fingerprints(thread.commit) is not None
        return known and not self.changed(replace(thread, path=None), self.head)

    @cached_property
    def _commits(self) -> list[str]:
        options = ("--first-parent", "--reverse", f"-n{_COMMITS_SEARCHED}")
        return rev_list(self._repository.objects, [self.head, f"^{self._base}"], *options)

    def share_read(self, commit: str | None, paths: Collection[str]) -> float:
        """How many of the lines that now change in these files changed at that commit too."""
        if commit == self.head:
            return 1
        now = sum((self._lines(self.head).get(path, Counter()) for path in paths), Counter[bytes]())
        then = sum(self._lines(commit).values(), Counter[bytes]())
        return (now & then).total() / now.total() if now else float(bool(self._fork(commit)))

    def _find_fork(self, commit: str | None) -> str | None:
        return self._repository.find_merge_base(self._base, commit) if commit else None

    def _read_fingerprints(self, commit: str | None) -> Mapping[str, str] | None:
        fork = self._fork(commit)
        return diff_fingerprints(self._repository, fork, commit) if fork else None

    def _read_lines(self, commit: str | None) -> dict[str, Counter[bytes]]:
        """Each file's added and deleted lines. One that has no lines counts as one."""
        if not commit or not (fork := self._fork(commit)):
            return {}
        paths = Range(fork, commit, "", None).paths(self._repository)
        diff = diffs_of_every_kind(self._repository.objects, [paths])[0]
        lines = {file.path: Counter([file.blob.encode()]) for file, _ in diff.skipped}
        for file, _, hunks in diff.files:
            lines[file.path] = Counter(
                sign + line.strip()
                for hunk in hunks
                for sign, text in ((b"-", hunk.old_text), (b"+", hunk.new_text))
                for line in text.splitlines()
                if line.strip()
            )
        return lines
