"""One path of an analysed change, with its two versions, its units and its past."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from qa_gate.cache.databases import Cache
from qa_gate.change.parsing import ParsedFile
from qa_gate.change.unit import Spans, Unit
from qa_gate.git.blobs import Blobs
from qa_gate.git.diffs import Diff, diffs_of_every_kind
from qa_gate.git.objects import Objects
from qa_gate.git.patches import Hunk, PathChange
from qa_gate.history.edits import Edit
from qa_gate.history.store.history import History
from qa_gate.history.store.origins import Origins
from qa_gate.history.store.records import Change, EditSize, Past, Version
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind, PathRules
from qa_gate.source.languages import Language

_USUAL_LINE_BYTES = 40


class Contents:
    """What is read only on demand. Past changes share it, which spares calls of git."""

    def __init__(
        self, objects: Objects, diffs: Sequence[Diff], code: Iterable[PathChange] = ()
    ) -> None:
        self._objects, self._diffs = objects, diffs
        self._code = [*code, *(each.file for diff in diffs for each in diff.files)]
        self._hunks: dict[bool, dict[PathChange, list[Hunk]]] = {}
        self.sizes: dict[str, int] = {}
        self.vocabularies: dict[str, bytes] = {}
        """The distinct words of each blob that has been searched. Most are in the next tree too."""

    def _skipped(self, tests: bool) -> list[list[PathChange]]:
        """Flags read the tests of every change, and seldom the other skipped files."""
        return [
            [file for file, kind in diff.skipped if (kind is Kind.TEST) == tests]
            for diff in self._diffs
        ]

    @cached_property
    def blobs(self) -> Blobs:
        others = (file for tests in (True, False) for own in self._skipped(tests) for file in own)
        return Blobs(
            self._objects, (blob for file in (*self._code, *others) for blob in file.blobs)
        )

    def hunks(self, file: PathChange, kind: Kind) -> list[Hunk]:
        """Those of a text file that is not product code."""
        tests = kind is Kind.TEST
        if tests not in self._hunks:
            diffs = diffs_of_every_kind(self._objects, self._skipped(tests))
            self._hunks[tests] = {each.file: each.hunks for diff in diffs for each in diff.files}
        return self._hunks[tests].get(file, [])


class Sources(NamedTuple):
    """Where the files of one change get what is read only on demand."""

    history: History
    objects: Objects
    rules: PathRules
    contents: Contents
    base: str
    """The commit that the change is compared with, if any. For a whole tree, its own."""
    cache: Cache


class Held(NamedTuple):
    """What a file takes along to another process."""

    old: bytes | None
    new: bytes | None
    hunks: list[Hunk]


@dataclass(frozen=True)
class AnalysedFile:
    """A changed path of any kind or, in a whole tree, any path."""

    file: PathChange
    parsed: ParsedFile
    supply: Sources | Held
    language: Language
    version: Version | None = None
    """What history knows of it at the base. That is only product code."""
    edit: Edit | None = None
    """Its hunks, as mining would read them. None in a whole tree, and outside product code."""

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def kind(self) -> Kind:
        return self.parsed.kind

    @property
    def sources(self) -> Sources:
        assert isinstance(self.supply, Sources), "a detached file has neither history nor git"
        return self.supply

    def detached(self) -> Self:
        """A copy that a worker process can take, and whose documents are its own."""
        return replace(self, supply=Held(self.old, self.new, self.hunks), version=None)

    @property
    def history(self) -> History:
        """Up to the base."""
        return self.sources.history

    @property
    def old(self) -> bytes | None:
        """Its content at the base: empty for a new file, and None if it cannot be read."""
        if isinstance(self.supply, Held):
            return self.supply.old
        return self.sources.contents.blobs.read(self.file.old_blob) if self.file.old_blob else b""

    @property
    def new(self) -> bytes | None:
        if isinstance(self.supply, Held):
            return self.supply.new
        return self.sources.contents.blobs.read(self.file.blob) if self.file.blob else b""

    @cached_property
    def documents(self) -> tuple[Document, Document]:
        """Before and after."""
        is_test = self.kind is Kind.TEST
        old, new = (content or b"" for content in (self.old, self.new))
        return Document(old, self.language, None, is_test), Document(
            new, self.language, None, is_test
        )

    def free(self) -> None:
        """Nobody may use the statements of its documents afterwards."""
        for document in vars(self).pop("documents", ()):
            document.free()

    @property
    def hunks(self) -> list[Hunk]:
        if self.edit:
            return self.edit.diff.hunks
        if isinstance(self.supply, Held):
            return self.supply.hunks
        return self.sources.contents.hunks(self.file, self.kind)

    @property
    def units(self) -> list[Unit]:
        return self.parsed.units

    @cached_property
    def origins(self) -> Origins:
        """Those of its lines at the base."""
        return self.history.origins(self.version, self.file.old_blob)

    @cached_property
    def past(self) -> Past:
        return self.history.past_of(self.version)

    @cached_property
    def past_fixes(self) -> list[Change]:
        """Newest first."""
        return self.history.past_fixes(self.version.file) if self.version else []

    @cached_property
    def lines(self) -> int:
        """Its length after the change."""
        hunks = self.edit.diff.hunks if self.edit else ()
        return max(0, len(self.origins) - 1 + sum(h.new_count - h.old_count for h in hunks))

    @cached_property
    def edit_size(self) -> EditSize:
        edit = self.edit
        if edit and self.units:
            return EditSize(len(edit.added), len(edit.deleted), edit.decisions, len(self.hunks))
        # Where we cannot tell code from the rest, every line counts; and with no lines, one.
        added = sum(hunk.new_count for hunk in self.hunks)
        deleted = sum(hunk.old_count for hunk in self.hunks)
        if not self.hunks and self.file.blob != self.file.old_blob and self.kind is not Kind.BINARY:
            added = self.sources.contents.blobs.sizes.get(self.file.blob, 0) // _USUAL_LINE_BYTES
        return EditSize(added or not deleted, deleted, 0, len(self.hunks) or 1)

    def base_line(self, line: int) -> int:
        """The base's line at a line of head; for an added line, the next one that stays."""
        before = bisect_right(self.hunks, line, key=lambda hunk: hunk.new_start)
        if not before:
            return line
        hunk = self.hunks[before - 1]
        beyond = max(0, line - hunk.new_start - hunk.new_count)
        return hunk.old_start + hunk.old_count + beyond if self.file.old_blob else 0

    @cached_property
    def written(self) -> tuple[dict[int, bytes], dict[int, bytes]]:
        """The deleted and the added lines as they are written, by their numbers."""
        old: dict[int, bytes] = {}
        new: dict[int, bytes] = {}
        for hunk in self.hunks:
            old.update(enumerate(hunk.old_text.split(b"\n")[:-1], hunk.old_start))
            new.update(enumerate(hunk.new_text.split(b"\n")[:-1], hunk.new_start))
        return old, new

    def origins_in(self, spans: Spans) -> list[int]:
        return [origin for start, end in spans for origin in self.origins[start : end + 1]]

    def writers(self, spans: Spans) -> list[tuple[Change, int]]:
        """The changes that wrote these lines of the base, and how many each wrote."""
        return self.history.writers(self.origins_in(spans))

    def effort(self, unit: Unit, by_lines: bool) -> int:
        return unit.size if by_lines or not self.language.measured else unit.complexity
