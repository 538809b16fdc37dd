"""Uncommitted work, read into the scratch repository. The index is never written."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from stat import S_IXUSR

from qa_gate.errors import InputError
from qa_gate.files import read_bytes
from qa_gate.git.objects import CONFLICT, SUBMODULE_MODE, UNREAD, Entry
from qa_gate.git.patches import PathChange
from qa_gate.git.paths import decode_path, encode_path
from qa_gate.git.repository import Repository
from qa_gate.source.kinds import MAX_SOURCE_BYTES, Kind, PathRules
from qa_gate.source.languages import language_of_script

_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_MAY_RAISE_FLAGS = (Kind.TEST, Kind.CONFIG, Kind.DEPENDENCIES, Kind.UNKNOWN)
_REPORT_MARK = b'<meta name="generator" content="qa-gate'
_REPORT_HEAD_BYTES = 2000


@dataclass(frozen=True)
class WorkTree:
    repository: Repository
    paths: list[str]
    """Those that differ from HEAD, new files included."""
    conflicts: frozenset[str] = frozenset()
    untracked: frozenset[str] = frozenset()

    @classmethod
    def read(cls, repository: Repository) -> "WorkTree":
        if not repository.is_checked_out:
            return cls(repository, [])
        options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty")
        lines = repository.git.text("status", *options).split("\0")[:-1]
        conflicts = frozenset(line[3:] for line in lines if line.startswith(_UNMERGED))
        untracked = frozenset(line[3:] for line in lines if line.startswith("??"))
        reports = {path for path in untracked if _is_report(repository.root / path)}
        paths = sorted({line[3:].removesuffix("/") for line in lines} - reports)
        return cls(repository, paths, conflicts, untracked)

    def holds_work(self, rules: PathRules) -> bool:
        """Code, or an edit of a test or of settings, which can raise a flag by itself."""
        return any(self._is_work(path, rules.kind(path)) for path in self.paths)

    def _is_work(self, path: str, kind: Kind) -> bool:
        if kind is Kind.CODE or (kind is Kind.UNKNOWN and self._is_script(path)):
            return True
        is_edited = path not in self.untracked and not path.startswith(".qa-gate/")
        return is_edited and kind in _MAY_RAISE_FLAGS

    def _is_script(self, path: str) -> bool:
        file = self.repository.root / path
        readable = file.is_file() and file.stat().st_size <= MAX_SOURCE_BYTES
        return readable and bool(language_of_script(file.read_bytes()))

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
            if path in self.conflicts:
                entries.append(Entry(path, CONFLICT, UNREAD))
            elif file.parent.resolve() != file.parent:  # its folder is now a link
                entries.append(Entry(path, "", ""))
            elif file.is_symlink():
                entries.append(Entry(path, "120000", UNREAD))
            elif (file / ".git").exists():
                entries.append(Entry(path, SUBMODULE_MODE, UNREAD))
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


@dataclass(frozen=True)
class Index(WorkTree):
    """What is staged. Under `git commit -a` that is another index, which the environment names."""

    staged: tuple[Entry, ...] = ()

    @classmethod
    def against(cls, repository: Repository, head: str) -> "Index":
        if not repository.has_work_tree:
            raise InputError("This is a bare repository, so nothing is staged. Drop --staged.")
        # The user's git cannot see the commit that stands in for an unborn HEAD.
        tree = repository.objects.run("rev-parse", f"{head}^{{tree}}").decode().strip()
        options = ("--cached", "--raw", "-z", "--no-renames", "--ita-invisible-in-index")
        fields = repository.git.text("diff-index", *options, tree, "--").split("\0")
        entries = tuple(map(_staged_entry, fields[0:-1:2], fields[1::2]))
        return cls(repository, [entry.path for entry in entries], staged=entries)

    def _entries(self) -> list[Entry]:
        return list(self.staged)


def _staged_entry(facts: str, path: str) -> Entry:
    _, mode, _, blob, status = facts.split(" ")
    if status == "U":
        return Entry(path, CONFLICT, UNREAD)
    return Entry(path, "", "") if status == "D" else Entry(path, mode, blob)


def _is_report(file: Path) -> bool:
    """A page of ours, or the empty file that a shell has just made to hold one."""
    if file.is_symlink() or not file.is_file():
        return False
    if file.suffix.lower() not in (".html", ".htm"):
        return not file.stat().st_size
    # PowerShell redirects in UTF-16.
    start = read_bytes(file, _REPORT_HEAD_BYTES).replace(b"\0", b"")
    return not start or _REPORT_MARK in start


def _quoted(path: str) -> bytes:
    escaped = re.sub(rb'["\\\0-\x1f]', lambda byte: b"\\%03o" % byte[0][0], encode_path(path))
    return b'"%b"' % escaped
