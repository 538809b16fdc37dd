"""Name each file's diff by its content, so that the name survives a rebase or a squash."""

import hashlib
from typing import NamedTuple

from qa_gate.git.blobs import Blobs
from qa_gate.git.diffs import diffs_of_every_kind
from qa_gate.git.patches import Hunk, PathChange
from qa_gate.git.ranges import Range
from qa_gate.git.repository import Repository
from qa_gate.git.worktree import WorkTree


class Fingerprinted(NamedTuple):
    file: PathChange
    fingerprint: str
    """Records hold these, so the way of making them cannot change."""


def diff_fingerprints(repository: Repository, base: str, head: str | None) -> dict[str, str]:
    return {path: each.fingerprint for path, each in fingerprinted(repository, base, head).items()}


def fingerprinted(repository: Repository, base: str, head: str | None) -> dict[str, Fingerprinted]:
    """One for each changed path. Both are full hashes; without `head`, the work tree is used."""
    work_tree = None if head else WorkTree.read(repository)
    paths = Range(base, head or repository.resolve("HEAD"), "", work_tree).paths(repository)
    (diff,) = diffs_of_every_kind(repository.objects, [paths])
    contents = {file: file.blob.encode() for file, _ in diff.skipped}
    before = Blobs(
        repository.objects, (file.old_blob for file, _, _ in diff.files if file.old_blob)
    )
    for file, _, hunks in diff.files:
        lines = (before.read(file.old_blob) or b"").split(b"\n")
        contents[file] = b"".join(_placed(hunk, lines) for hunk in hunks)
    return {
        file.path: Fingerprinted(file, hashlib.sha256(contents[file]).hexdigest()[:16])
        for file in sorted(contents, key=lambda file: file.path)
    }


def _placed(hunk: Hunk, old_lines: list[bytes]) -> bytes:
    """An edit with the line on each side, which tells it from the same edit made elsewhere.

    More context would not survive a rebase. These two do, as git calls an edit of them a conflict.
    """
    start, end = hunk.old_start - 1, hunk.old_start - 1 + hunk.old_count
    above, below = b"".join(old_lines[start - 1 : start]), b"".join(old_lines[end : end + 1])
    return b"%b\0%b\0%b\0%b\0" % (above, hunk.old_text, hunk.new_text, below)
