"""Uncommitted work, read into the scratch repository. The index is never written."""

import re
from dataclasses import dataclass, replace
from stat import S_IXUSR

from qa_gate.history.git import decode_path, encode_path
from qa_gate.history.objects import UNREAD, Entry
from qa_gate.history.patches import PathChange
from qa_gate.history.repository import Repository
from qa_gate.source.kinds import MAX_SOURCE_BYTES


@dataclass(frozen=True)
class WorkTree:
    repository: Repository
    paths: list[str]
    """Those that differ from HEAD, new files included."""

    @classmethod
    def read(cls, repository: Repository) -> "WorkTree":
        if not repository.has_work_tree:
            return cls(repository, [])
        options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
        lines = repository.git.text("status", *options).split("\0")[:-1]
        return cls(repository, sorted({line[3:].removesuffix("/") for line in lines}))

    def present(self) -> list[str]:
        return [path for path in self.paths if (self.repository.root / path).is_file()]

    def on_top_of(self, committed: list[PathChange], base: str) -> list[PathChange]:
        """The change from the base to the work tree, given the change from the base to HEAD."""
        before = {entry.path: entry for entry in self.repository.objects.tree(base)}
        changes = {change.path: change for change in committed}
        for path, mode, blob in self._entries():
            _, old_mode, old_blob = before.get(path, ("", "", ""))
            changes[path] = PathChange(path, path, old_mode, mode, old_blob, blob)
            if (mode, blob) == (old_mode, old_blob):
                del changes[path]
        return [changes[path] for path in sorted(changes)]

    def _entries(self) -> list[Entry]:
        entries, readable = [], []
        for path in self.paths:
            file = self.repository.root / path
            if file.is_symlink():
                entries.append(Entry(path, "120000", UNREAD))
            elif (file / ".git").exists():
                entries.append(Entry(path, "160000", UNREAD))
            elif not file.is_file():
                entries.append(Entry(path, "", ""))
            elif file.stat().st_size > MAX_SOURCE_BYTES:
                entries.append(Entry(path, "100644", UNREAD))
            else:
                readable.append(path)
        # The user's own git does this, so that line endings are converted as in a commit.
        git = self.repository.git
        elsewhere = {"GIT_OBJECT_DIRECTORY": str(self.repository.objects.uncommitted)}
        blobs = replace(git, environment={**git.environment, **elsewhere}).run(
            *("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin-paths"),
            stdin=b"".join(_quoted(path) + b"\n" for path in readable),
        )
        hashed = zip(readable, decode_path(blobs).split(), strict=True)
        return entries + [Entry(path, self._mode(path), blob) for path, blob in hashed]

    def _mode(self, path: str) -> str:
        return "100755" if (self.repository.root / path).stat().st_mode & S_IXUSR else "100644"


def _quoted(path: str) -> bytes:
    escaped = re.sub(rb'["\\\0-\x1f]', lambda byte: b"\\%03o" % byte[0][0], encode_path(path))
    return b'"%b"' % escaped
