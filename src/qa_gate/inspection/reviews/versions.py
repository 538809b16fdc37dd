"""What a reviewer was shown, and what has changed since. Only content counts, never commits."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain, dropwhile

from qa_gate.git.commits import rev_list
from qa_gate.git.diffs import changed_paths, changes_to, diffs_of_every_kind
from qa_gate.git.ranges import Range
from qa_gate.inspection.branch import Branch, Version, state_in
from qa_gate.inspection.reviews.conversation import Review, Thread
from qa_gate.inspection.reviews.cover import Reading

_OWN_COMMITS_SEARCHED, _MERGED_COMMITS_SEARCHED = 50, 500
"""For a parent that was merged. One that is not found leaves its child to be reviewed again."""

_Lines = Mapping[str, Counter[bytes]]


class Versions:
    def __init__(self, branch: Branch, is_code: Callable[[str], bool]) -> None:
        """`is_code` tells the product's files from documents and tests."""
        self._branch, self._repository, self.head = branch, branch.repository, branch.head
        self.is_code = is_code
        self._own_start = cache(self._find_own_start)
        self._start = cache(self._find_start)
        self._lines = cache(self._read_lines)
        self._differs = cache(self._compare)

    def changed(self, thread: Thread, commit: str | None) -> bool:
        """Whether the code of a thread's file, or with no file any, is other at a commit."""
        if thread.commit == commit:
            return False
        before, after = self._own(thread.commit), self._own(commit)
        if before is None or after is None:
            return thread.outdated
        paths = [thread.path] if thread.path else filter(self.is_code, {*before, *after})
        return any(self._differs(path, thread.commit, commit) for path in paths)

    def changed_since(self, commit: str | None) -> list[str] | None:
        """The product's files whose code is now other. None if the clone lacks that commit."""
        if (before := self._own(commit)) is None:
            return None
        paths = filter(self.is_code, sorted({*before, *self._branch.now}))
        return [path for path in paths if self._differs(path, commit, self.head)]

    def was_restored(self, thread: Thread) -> bool:
        """Whether a thread's file changed after it, and is now as it was then."""
        if self.changed(thread, self.head):
            return False
        # After a rebase the thread's own commit is gone, so its place is found by content.
        return any(dropwhile(bool, (self.changed(thread, each) for each in self._branch.commits)))

    def is_as_it_was(self, thread: Thread) -> bool:
        """Whether neither a thread's file nor any code differs from what the thread was on."""
        return self.changed_since(thread.commit) == [] and not self.changed(thread, self.head)

    def shown(self, review: Review) -> Version | None:
        """The diff that its reviewer saw, less what has been merged since. None if unknown."""
        start = self._start(review.commit, review.old_base)
        return self._branch.between(start, review.commit) if start and review.commit else None

    def is_as_shown(self, review: Review, path: str) -> bool:
        """Whether a file is just as it was then, and its diff has no line that was not shown."""
        then, now = (self.shown(review) or {}).get(path), self._branch.now.get(path)
        if then is None:
            return False
        if now is None:
            entries = self._repository.objects.tree(self.head, path)
            return [(each.mode, each.blob) for each in entries] == [
                (then.file.mode, then.file.blob)
            ]
        old, new = then.file, now.file
        if (old.old_path, old.mode, old.blob) != (new.old_path, new.mode, new.blob):
            return False
        return self._lines_now().get(path, Counter()) <= self._lines_shown(review).get(
            path, Counter()
        )

    def share_read(self, readings: Sequence[Reading], paths: Collection[str]) -> float:
        """The share of the lines that now change in these files that one reviewer has read."""
        if not readings:
            return 0
        last = readings[-1]
        if last.review.commit == self.head and last.review.old_base is None and last.only is None:
            return 1
        by_file: dict[str, Counter[bytes]] = {}
        for reading in readings:
            shown = self._lines_shown(reading.review)
            by_file |= {path: shown[path] for path in shown if reading.covers(path)}
        seen = Counter(chain.from_iterable(lines.elements() for lines in by_file.values()))
        now = self._lines_now()
        wanted = Counter(chain.from_iterable(now[path].elements() for path in paths if path in now))
        if not wanted:
            return float(self.shown(last.review) is not None)
        return (wanted & seen).total() / wanted.total()

    def _compare(self, path: str, one: str | None, other: str | None) -> bool:
        before, after = self._own(one) or {}, self._own(other) or {}
        if self.is_code(path):
            return not self._branch.holds_same_code(path, before, after)
        return state_in(before, path) != state_in(after, path)

    def _own(self, commit: str | None) -> Version | None:
        start = self._own_start(commit)
        return self._branch.between(start, commit) if start and commit else None

    def _find_start(self, commit: str | None, old_base: tuple[str, ...] | None) -> str | None:
        start = self._own_start(commit)
        if start is None or commit is None or old_base is None:
            return start
        if old_base and (fork := self._repository.find_merge_base(commit, start, *old_base)):
            return fork
        # Whatever the base was, the last commit was the pull request's own.
        parents = self._repository.parents(commit)
        return parents[0] if len(parents) == 1 else None

    def _find_own_start(self, commit: str | None) -> str | None:
        """Where it forks or, if it was stacked on a parent that is now merged, where that ends."""
        fork, base = self._branch.fork(commit) if commit else None, self._branch.base
        if commit is None or fork is None or fork == base:
            return fork
        objects = self._repository.objects
        options = ("--topo-order", "--skip=1", f"-n{_OWN_COMMITS_SEARCHED}")
        earlier = rev_list(objects, [commit, f"^{fork}"], *options)
        merged, *own = changed_paths(objects, [[each, fork] for each in (base, *earlier)])
        merged_paths = {file.path for file in merged}
        for candidate, files in zip(earlier, own, strict=True):
            paths = {file.path for file in files}
            if paths and paths <= merged_paths and self._is_merged(fork, candidate):
                return candidate
        return fork

    def _is_merged(self, fork: str, commit: str) -> bool:
        """Whether the base has since been given each file, or each file's diff, up to a commit."""
        branch, objects = self._branch, self._repository.objects
        wanted = branch.between(fork, commit)
        options = ("--first-parent", f"-n{_MERGED_COMMITS_SEARCHED}")
        later = changes_to(objects, rev_list(objects, [branch.base, f"^{fork}"], *options), wanted)
        contents = {(file.path, file.blob) for files in later.values() for file in files}
        lacking = [path for path, each in wanted.items() if (path, each.file.blob) not in contents]
        squashes = [each for each, files in later.items() if {f.path for f in files} >= {*lacking}]
        spans = [(parent, each) for each, parent in branch.with_parents(squashes).items()]
        return not lacking or any(
            all(state_in(branch.between(*span), path) == state_in(wanted, path) for path in lacking)
            for span in (*spans, (fork, branch.base))
        )

    def _lines_now(self) -> _Lines:
        return self._lines(self._branch.fork(self.head), self.head)

    def _lines_shown(self, review: Review) -> _Lines:
        return self._lines(self._start(review.commit, review.old_base), review.commit)

    def _read_lines(self, start: str | None, commit: str | None) -> _Lines:
        """Each file's added and deleted lines. One that has no lines counts as one."""
        if not start or not commit:
            return {}
        paths = Range(start, commit, "", None).paths(self._repository)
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
