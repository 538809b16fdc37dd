"""Read git objects through a scratch repository that borrows the user's.

No setting, attribute or hook of the user's applies there, nothing is fetched lazily, and we can
write trees of our own, so that git compares exactly the files that we want compared.
"""

import hashlib
import os
import shutil
import tempfile
import time
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qa_gate.git.command import Git, GitError
from qa_gate.git.paths import as_arguments, decode_path, encode_path

REGULAR_MODES = frozenset({"100644", "100755"})
SUBMODULE_MODE = "160000"

UNREAD = "unread"
"""Stands for the blob of a work-tree file that is too large to copy, or is no regular file."""

CONFLICT = "conflict"
"""Stands for the mode of a work-tree file that a merge or a rebase has left unmerged."""

_SCRATCH = "qa-gate-scratch-"
_ABANDONED_SECONDS = 7 * 86_400

Tree = Mapping[bytes, "str | Tree"]


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


class Objects:
    def __init__(self, borrowed: Path, hash_name: str, on_missing: Callable[[], None]) -> None:
        self._hash_name = hash_name
        self._on_missing = on_missing
        _remove_abandoned_folders()
        self.folder = Path(tempfile.mkdtemp(prefix=_SCRATCH))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self.uncommitted = self.folder / "uncommitted"
        """An object directory for the files of the work tree."""
        files = {
            "HEAD": b"ref: refs/heads/none\n",
            "refs/.keep": b"",
            "objects/info/alternates": os.fsencode(borrowed.as_posix()) + b"\n../uncommitted\n",
            "uncommitted/.keep": b"",
            "config": b"[core]\nbare = true\nrepositoryFormatVersion = 1\nattributesFile =\n"
            + b"[extensions]\nobjectFormat = %b\n" % hash_name.encode(),
        }
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        self._git = Git(self.folder, self._isolation())
        self._last_tree: dict[str, list[Entry]] = {}

    def __getstate__(self) -> dict[str, object]:
        """Each job for a worker carries this, so it must stay small."""
        return vars(self) | {"_last_tree": {}}

    def _isolation(self) -> dict[str, str]:
        environment = {
            "GIT_DIR": str(self.folder),
            "GIT_COMMON_DIR": str(self.folder),
            "GIT_INDEX_FILE": str(self.folder / "index"),
            "GIT_OBJECT_DIRECTORY": str(self.folder / "objects"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_DIFF_OPTS": "",
            "GIT_LITERAL_PATHSPECS": "1",
            "GIT_GRAFT_FILE": "",
            "GIT_FLUSH": "0",
        }
        environment |= {f"GIT_{kind}_PATHSPECS": "0" for kind in ("GLOB", "ICASE")}
        # glibc would return each file's memory to the kernel, which takes a tenth of a diff's time.
        return environment | {f"MALLOC_{name}_THRESHOLD_": str(2**25) for name in ("TRIM", "MMAP")}

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return self._git.run(*arguments, stdin=stdin)
        except GitError:
            self._on_missing()
            raise

    def tree(self, commit: str, *paths: str) -> list[Entry]:
        """A run asks for the whole tree of its base several times."""
        if paths:
            return self._listed(commit, *paths)
        entries = self._last_tree.get(commit) or self._listed(commit)
        self._last_tree = {commit: entries}
        return list(entries)

    def _listed(self, commit: str, *paths: str) -> list[Entry]:
        listing = decode_path(self.run("ls-tree", "-r", "-z", commit, *as_arguments(paths)))
        entries = []
        for line in listing.split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            mode, _, blob = facts.split(" ")
            entries.append(Entry(path, mode, blob))
        return entries

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """The size of each blob that the clone has."""
        wanted = [blob for blob in dict.fromkeys(blobs) if blob != UNREAD]
        if not wanted:
            return {}
        answers = self.run("cat-file", "--batch-check=%(objectsize)", stdin=_lines(wanted))
        sizes = zip(wanted, answers.splitlines(), strict=True)
        found = {blob: int(size) for blob, size in sizes if size.isdigit()}
        if len(found) < len(wanted):
            self._on_missing()
        return found

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """The content of each blob that the clone has."""
        wanted = list(dict.fromkeys(blobs))
        if not wanted:
            return {}
        stream = self.run("cat-file", "--batch=%(objectsize)", "--buffer", stdin=_lines(wanted))
        contents, offset = {}, 0
        for blob in wanted:
            start = stream.index(b"\n", offset) + 1
            size, offset = stream[offset : start - 1], start
            if size.isdigit():
                contents[blob] = stream[start : start + int(size)]
                offset += int(size) + 1
        if len(contents) < len(wanted):
            self._on_missing()
        return contents

    def read_files(self, entries: Iterable[Entry]) -> dict[str, bytes]:
        files = [entry for entry in entries if entry.mode in REGULAR_MODES]
        contents = self.read(file.blob for file in files)
        return {file.path: contents[file.blob] for file in files if file.blob in contents}

    def write_tree(self, blobs: Mapping[str, str]) -> str:
        """A tree that holds each blob at its path."""
        root: dict[bytes, str | Tree] = {}
        for path, blob in blobs.items():
            *folders, name = encode_path(path).split(b"/")
            tree = root
            for folder in folders:
                # git sorts a folder as if its name ended in a slash.
                tree = tree.setdefault(folder + b"/", {})  # type: ignore[assignment]
            tree[name] = blob
        return self._write_nested(root)

    def _write_nested(self, tree: Tree) -> str:
        body = b"".join(
            b"100644 %b\0%b" % (name, bytes.fromhex(child))
            if isinstance(child, str)
            else b"40000 %b\0%b" % (name[:-1], bytes.fromhex(self._write_nested(child)))
            for name, child in sorted(tree.items())
        )
        return self._write(b"tree", body)

    def empty_commit(self) -> str:
        """It stands in for HEAD before the first commit."""
        who = b"qa-gate <> 0 +0000"
        tree = self.write_tree({}).encode()
        return self._write(b"commit", b"tree %b\nauthor %b\ncommitter %b\n\n" % (tree, who, who))

    def _write(self, kind: bytes, body: bytes) -> str:
        content = b"%b %d\0%b" % (kind, len(body), body)
        name = hashlib.new(self._hash_name, content).hexdigest()
        path = self.folder / "objects" / name[:2] / name[2:]
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            # Another worker's git may be about to read the same tree.
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as draft:
                draft.write(zlib.compress(content, 0))
            Path(draft.name).replace(path)
        return name


def _remove_abandoned_folders() -> None:
    """A run that is killed cannot remove its own."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*"):
            if time.time() - folder.lstat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _lines(names: list[str]) -> bytes:
    return "\n".join(names).encode() + b"\n"
