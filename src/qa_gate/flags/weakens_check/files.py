"""The changed files that run checks or configure them, each read before and after."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.tables import Row, decoded, fits, pattern, table
from qa_gate.flags.weakens_check.expected import Surroundings
from qa_gate.flags.weakens_check.formats import Node, UnreadableError, read
from qa_gate.source.kinds import Kind

_LARGEST = 300_000
"""In bytes. A larger file is data, and not settings that someone wrote."""


class Version:
    """A file at the base or at head. It is empty if it does not exist, or no tool would read it."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.row = path, _row_of(path)
        self.text = decoded(content).replace("\r", "\n") if self.row else ""
        self.tree = read(self.text, self.row["format"]) if self.text.strip() else Node("", 1)


class ConfigFile:
    def __init__(self, file: AnalysedFile) -> None:
        self.file, self.path = file, file.path
        self.old = Version(file.file.old_path, file.old or b"")
        self.new = Version(file.path, file.new or b"")
        self.is_new, self.is_deleted = not file.file.old_blob, not file.file.blob

    def place_of(self, line: int) -> int:
        """Where a line of the base is or was at head. In a deleted file it keeps its number."""
        if self.is_deleted:
            return line
        place = line
        for hunk in self.file.hunks:
            beyond = line - hunk.old_start - hunk.old_count
            if line >= hunk.old_start:
                place = hunk.new_start + (hunk.new_count + beyond if beyond >= 0 else 0)
        return place

    def flag(self, row: Row, line: int, sentence: str, *quoted: str) -> Flag:
        """`row` may name its kind and its strength. `line` is at head."""
        quotes = tuple(excerpt(text.encode(errors="replace")) for text in quoted)
        kind, strength = row.get("kind", "weakens-check"), Strength[row.get("strength", "CLEAR")]
        last = (self.file.new or self.file.old or b"").rstrip().count(b"\n") + 1
        return Flag(kind, self.path, max(1, min(line, last)), sentence, quotes, None, strength)


class Configs:
    def __init__(self, change: AnalysedChange, candidates: list[AnalysedFile]) -> None:
        self.change, self.files = change, list(_readable(candidates))
        self.around = Surroundings(change)

    @cached_property
    def _left(self) -> set[str]:
        sides = (each.file for each in self.change.files if each.kind is not Kind.CONFIG)
        gone = (each.old_path for each in sides if not each.blob or each.path != each.old_path)
        return _with_folders(gone)

    @cached_property
    def _arrived(self) -> set[str]:
        configs = {
            file.path for file in self.files if file.new.row.get("role") or file.new.row.get("runs")
        }
        sides = (each.file for each in self.change.files if each.path not in configs)
        new = {each.path for each in sides if not each.old_blob or each.path != each.old_path}
        old = (each.file.old_path for each in self.change.files if each.file.old_blob)
        return _with_folders(iter(new)) - _with_folders(old)

    def loses(self, path: str) -> bool:
        """Whether the change deletes or renames this file, or something in this folder."""
        return posixpath.normpath(path) in self._left

    def deletes(self, path: str) -> bool:
        return posixpath.normpath(path) in self._deleted

    @cached_property
    def _deleted(self) -> set[str]:
        return {each.path for each in self.change.files if not each.file.blob}

    def brings(self, path: str) -> bool:
        """Whether this file is new, or all that the change touches in this folder."""
        return posixpath.normpath(path) in self._arrived

    def goes_with_its_folder(self, file: ConfigFile) -> bool:
        return file.is_deleted and self.loses(posixpath.dirname(file.path))


def _with_folders(paths: Iterator[str]) -> set[str]:
    split = (path.split("/") for path in paths)
    return {"/".join(names[:end]) for names in split for end in range(1, len(names) + 1)}


def _readable(files: list[AnalysedFile]) -> Iterator[ConfigFile]:
    """A file that is broken on either side is left out, or all that it holds would seem to go."""
    for file in files:
        row = _row_of(file.path) or _row_of(file.file.old_path)
        # Among tests, such a file is a fixture, unless it lies at their top or is CI's own.
        is_fixture = file.kind is Kind.TEST and not (row.get("role") and file.path.count("/") < 2)
        if not row or (is_fixture and not row.get("among_tests") and file.path[0] != "."):
            continue
        if all(side is not None and len(side) <= _LARGEST for side in (file.old, file.new)):
            try:
                yield ConfigFile(file)
            except UnreadableError:
                continue


def _row_of(path: str) -> Row:
    known = table("weakens_check/files")
    for row in known["file"]:
        if pattern(rf"(?:\A|/)(?:{row['path']})\Z").search(path):
            name = posixpath.basename(path)
            forms = (form for form, names in known["formats"].items() if fits(names, name))
            return {"format": next(forms, "none"), **row}
    return {}
