"""A changed file's two versions side by side, as lines and as syntax. All is read on demand."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from qa_gate.change.analysed import AnalysedFile, Contents
from qa_gate.git.diffs import FileDiff, diff_changes
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import Edit, compare_hunks, old_line_of
from qa_gate.source.grammars import syntax_tree
from qa_gate.source.languages import Language
from qa_gate.source.lexer import WHITESPACE, strip_comments
from qa_gate.source.rust_tests import test_spans

if TYPE_CHECKING:
    from tree_sitter import Node


class Side:
    """One version of a file. Lines count from 1."""

    def __init__(self, content: bytes, language: Language) -> None:
        self.content, self.language = content, language

    @cached_property
    def lines(self) -> list[bytes]:
        return [b"", *self.content.split(b"\n")]

    @property
    def length(self) -> int:
        """In lines."""
        return len(self.lines) - 1 - (not self.lines[-1])

    @cached_property
    def stripped(self) -> bytes:
        """Without comments, and with each string made one word."""
        return strip_comments(self.content, self.language)

    @cached_property
    def code(self) -> list[bytes]:
        return [b"", *self.stripped.split(b"\n")]

    @cached_property
    def keys(self) -> list[bytes]:
        """Lines of code without whitespace."""
        return [b"", *self.stripped.translate(None, WHITESPACE).split(b"\n")]

    @cached_property
    def inline_tests(self) -> set[int]:
        """The lines of the tests that a product file holds."""
        if self.language.name != "Rust" or b"test" not in self.content:
            return set()
        spans = test_spans(self.stripped, self.language)
        return {line for first, last in spans for line in range(first, last + 1)}

    @cached_property
    def root(self) -> "Node | None":
        return syntax_tree(self.content, self.language)

    def text(self, lines: Iterable[int]) -> bytes:
        """The code of these lines."""
        return b"\n".join(self.code[line] for line in lines if line < len(self.code))

    def nodes_over(self, lines: Iterable[int]) -> Iterator["Node"]:
        """The nodes that hold any of these lines, each before those inside it."""
        rows = sorted(line - 1 for line in lines)
        pending = [self.root] if rows and self.root else []
        while pending:
            node = pending.pop()
            at = bisect_left(rows, node.start_point[0])
            if at < len(rows) and rows[at] <= node.end_point[0]:
                yield node
                pending += reversed(node.named_children)


class Comparison:
    def __init__(self, file: AnalysedFile) -> None:
        self.file, self.path, self.language = file, file.path, file.language

    @cached_property
    def old(self) -> Side:
        return Side(self.file.old or b"", self.language)

    @cached_property
    def new(self) -> Side:
        return Side(self.file.new or b"", self.language)

    @cached_property
    def hunks(self) -> list[Hunk]:
        file = self.file
        if file.edit or len(file.file.blobs) == 2:
            return file.hunks
        if file.old is None or file.new is None:
            return []
        old, new = self.old, self.new
        return [Hunk(1, old.length, 1, new.length, b"", old.content, new.content)]

    @cached_property
    def edit(self) -> Edit:
        """The lines of code that were added and deleted, and not only laid out anew or moved."""
        if self.file.edit:
            return self.file.edit
        return compare_hunks(
            FileDiff(self.file.file, self.language, self.hunks),
            [self.old.keys[lines.start : lines.stop] for lines in map(old_lines, self.hunks)],
            [self.new.keys[lines.start : lines.stop] for lines in map(new_lines, self.hunks)],
        )

    @cached_property
    def _backwards(self) -> list[Hunk]:
        return [Hunk(*hunk[2:4], *hunk[0:2], b"", b"", b"") for hunk in self.hunks]

    def at_base(self, line: int) -> int:
        """Where a line of the head was. For a changed line, where its hunk starts."""
        return old_line_of(line, self.hunks)

    def at_head(self, line: int) -> int:
        """Where a line of the base is. For a changed line, where its hunk starts."""
        return old_line_of(line, self._backwards)

    def place_of(self, line: int) -> int:
        """The line to point at for one of the base: it exists at head, unless the file is gone."""
        if not self.file.file.blob:
            return line
        return max(1, min(self.at_head(line), self.new.length))

    def hunks_over(self, lines: range) -> list[Hunk]:
        """Those that change these lines of the base, or add lines among or beside them."""
        return [
            hunk
            for hunk in self.hunks
            if hunk.old_start <= lines.stop and lines.start <= hunk.old_start + hunk.old_count
        ]

    def hunk_at(self, line: int) -> list[Hunk]:
        """The one that wrote a line of the head, if any did."""
        return [hunk for hunk in self.hunks if line in new_lines(hunk)]

    def added_by(self, hunks: Iterable[Hunk]) -> list[int]:
        edit = self.edit
        lines = (line for hunk in hunks for line in new_lines(hunk))
        return [line for line in lines if line in edit.added or line in edit.moved_in]

    def deleted_by(self, hunks: Iterable[Hunk]) -> list[int]:
        return [line for hunk in hunks for line in old_lines(hunk) if line in self.edit.deleted]


def old_lines(hunk: Hunk) -> range:
    return range(hunk.old_start, hunk.old_start + hunk.old_count)


def new_lines(hunk: Hunk) -> range:
    return range(hunk.new_start, hunk.new_start + hunk.new_count)


def since_then(file: AnalysedFile, head: str) -> Comparison | None:
    """A past change's file beside its form at a later commit, if it is still code there."""
    sources, then = file.sources, file.file
    sides = [
        then._replace(old_path=path, old_mode=then.mode, old_blob=then.blob, mode=mode, blob=blob)
        for path, mode, blob in sources.objects.tree(head, file.path)
        if path == file.path and then.blob
    ]
    (diff,) = diff_changes(sources.objects, sources.rules, [sides])
    if not diff.files:
        return None
    own = sources._replace(contents=Contents(sources.objects, [diff]))
    return Comparison(replace(file, file=sides[0], sources=own, edit=Edit(diff.files[0])))
