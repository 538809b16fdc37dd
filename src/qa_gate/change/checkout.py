"""What is checked out, where that is not the head. In CI the tests run on a merge commit."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from qa_gate.change.scope import Scope
from qa_gate.git.diffs import changed_paths, diffs_of_every_kind
from qa_gate.git.patches import Hunk, PathChange
from qa_gate.git.worktree import WorkTree


@dataclass(frozen=True)
class CheckedOutFile:
    path: str
    content: bytes
    hunks: list[Hunk]
    """From the head to this version."""

    def line_here(self, line: int) -> int | None:
        """Where a line of the head is in this version. None if it is not."""
        before = bisect_right(self.hunks, line, key=lambda hunk: hunk.old_start)
        if not before:
            return line
        hunk = self.hunks[before - 1]
        beyond = line - hunk.old_start - hunk.old_count
        return hunk.new_start + hunk.new_count + beyond if beyond >= 0 else None


class Checkout(NamedTuple):
    paths: set[str]
    """Every path, at the head or checked out."""
    files: dict[str, CheckedOutFile]
    """The wanted files that differ from the head's, by their paths at the head."""


def read_checkout(scope: Scope, wanted: Collection[str]) -> Checkout:
    changes = _changes_since_head(scope, wanted)
    added = [file for file in changes if not file.old_blob]
    own = [file for file in changes if file.path in wanted]
    may_be_renamed = any(not file.blob for file in own)
    objects = scope.repository.objects
    (diff,) = diffs_of_every_kind(objects, [own + added if may_be_renamed else own])
    edited = [each for each in diff.files if each.file.old_path in wanted and each.file.blob]
    contents = objects.read(each.file.blob for each in edited)
    deleted = {file.path for file in scope.paths if not file.blob}
    return Checkout(
        (set(scope.existing) - deleted) | {file.path for file in added},
        {f.old_path: CheckedOutFile(f.path, contents[f.blob], hunks) for f, _, hunks in edited},
    )


def _changes_since_head(scope: Scope, wanted: Collection[str]) -> list[PathChange]:
    repository, head = scope.repository, scope.range.head
    commit = repository.find("HEAD") if repository.has_work_tree else None
    if not commit or scope.range.work_tree:
        return []
    (committed,) = changed_paths(repository.objects, [[commit, head]])
    work_tree = WorkTree.read(repository)
    edited = [path for path in work_tree.paths if path in wanted]
    return replace(work_tree, paths=edited).on_top_of(committed, head) if edited else committed
