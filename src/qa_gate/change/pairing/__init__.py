"""What became of each statement: kept, moved, edited, added or deleted, across files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Protocol

from qa_gate.change.pairing.matching import Matcher
from qa_gate.change.pairing.pair import Fate, Pair
from qa_gate.source.document import Document
from qa_gate.source.statements import Statement

__all__ = ["Fate", "FilePairing", "Pair", "Pairing"]


class Versions(Protocol):
    @property
    def documents(self) -> tuple[Document, Document]: ...


class Pairing:
    """Each file is paired when it is first asked about. What it leaves over may have gone to
    another file, so its whole group is paired once the fate of such a statement is asked for.
    """

    def __init__(self, files: Mapping[str, Versions], groups: Sequence[Sequence[str]] = ()) -> None:
        """`groups` are the paths that may exchange code. Without any, all may."""
        self._matcher, self._versions = Matcher(), files
        self._unmatched = {path: group for group in groups or [[*files]] for path in group}
        """Each path with its group, until that is matched across its files."""
        self._files: dict[str, FilePairing] = {}
        self._file_of: dict[Statement, FilePairing] = {}

    def part(self, paths: Iterable[str]) -> "Pairing":
        """The same pairing, with only these as its `files`."""
        part = copy(self)
        part._versions = {path: self._versions[path] for path in paths}
        return part

    def file(self, path: str) -> "FilePairing":
        if path not in self._files:
            old, new = self._versions[path].documents
            file = self._files[path] = FilePairing(self._matcher, path, old.root, new.root)
            self._file_of |= {file.old: file, file.new: file}
        return self._files[path]

    @property
    def files(self) -> list["FilePairing"]:
        return [self.file(path) for path in self._versions]

    def partner(self, statement: Statement) -> Statement | None:
        """What a statement of the base became, or what one of the head was."""
        own = self._file_of[statement.root]
        if partner := own.partner(statement):
            return partner
        files = [self.file(path) for path in self._unmatched.get(own.path, ())]
        for file in files:
            del self._unmatched[file.path]
        if len(files) > 1:
            gone = [each for file in files for each in file.gone]
            self._matcher.match_across(gone, [each for file in files for each in file.come])
        return self._matcher.partner(statement)

    def pair(self, statement: Statement) -> Pair:
        partner = self.partner(statement)
        is_old = statement.root is self._file_of[statement.root].old
        old, new = (statement, partner) if is_old else (partner, statement)
        return Pair(old, new, bool(old and new and self._matcher.has_moved(old, new)))

    def changes(self, path: str) -> Iterator[Pair]:
        """All that is not kept in one file. What a moved statement encloses is kept in it."""
        file = self.file(path)
        yield from file.edited
        yield from file.moved
        pairs = map(self.pair, (*file.gone, *file.come))
        yield from (pair for pair in pairs if pair.fate is not Fate.KEPT)


class FilePairing:
    """The pairing inside one file. Its lists are in the order of the text."""

    def __init__(self, matcher: Matcher, path: str, old: Statement, new: Statement) -> None:
        self._matcher, self.path, self.old, self.new = matcher, path, old, new
        matcher.match_file(old, new)
        self._differing = matcher.differing(old), matcher.differing(new)

    def partner(self, statement: Statement) -> Statement | None:
        """None also if its partner is in another file."""
        partner = self._matcher.partner(statement)
        return partner if partner and partner.root in (self.old, self.new) else None

    @cached_property
    def gone(self) -> list[Statement]:
        """The statements that the file no longer has."""
        return [each for each in self._differing[0] if not self.partner(each)]

    @cached_property
    def come(self) -> list[Statement]:
        """The statements that are new to the file."""
        return [each for each in self._differing[1] if not self.partner(each)]

    @cached_property
    def edited(self) -> list[Pair]:
        return [pair for pair in self.differing if pair.fate is Fate.EDITED]

    @cached_property
    def moved(self) -> list[Pair]:
        """Those that go to another place in the file as they are."""
        parents = (pair.new for pair in self.differing if pair.new)
        inside = (child for parent in (*parents, *self.come) for child in parent.children)
        pairs = (self._pair(new) for new in sorted(inside, key=lambda each: each.lines.start))
        return [pair for pair in pairs if pair.has_moved and pair.fate is Fate.MOVED]

    @cached_property
    def written(self) -> list[Pair]:
        """The head's statements that are new to the file or edited."""
        pairs = (*self.edited, *(Pair(None, each) for each in self.come))
        return sorted(pairs, key=lambda pair: pair.statement.lines.start)

    @cached_property
    def differing(self) -> list[Pair]:
        """The partners whose text differs, if only in layout or in what they enclose."""
        return [self._pair(new) for new in self._differing[1] if self.partner(new)]

    def _pair(self, new: Statement) -> Pair:
        old = self.partner(new)
        return Pair(old, new, bool(old and self._matcher.has_moved(old, new)))
