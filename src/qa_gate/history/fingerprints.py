"""Name each file's diff by its content, so that the name survives a rebase or a squash."""

import hashlib

from qa_gate.history.diffs import start_diffs
from qa_gate.history.ranges import Range
from qa_gate.history.repository import Repository
from qa_gate.history.worktree import WorkTree
from qa_gate.source.kinds import PathRules


def diff_fingerprints(repository: Repository, base: str, head: str | None) -> dict[str, str]:
    """One for each changed path. Both are full hashes; without `head`, the work tree is used."""
    work_tree = None if head else WorkTree.read(repository)
    paths = Range(base, head or repository.resolve("HEAD"), "", work_tree).paths(repository)
    (diff,) = start_diffs(repository.objects, PathRules(["*"], [], {}), [paths]).parse()
    contents = {file.path: file.blob.encode() for file, _ in diff.skipped}
    for file, _, hunks in diff.files:
        contents[file.path] = b"".join(b"%b\0%b\0" % (h.old_text, h.new_text) for h in hunks)
    return {path: hashlib.sha256(contents[path]).hexdigest()[:16] for path in sorted(contents)}
