"""A changed file's two versions side by side, and where the lines of each are in the other."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property

from qa_gate.change.analysed_file import AnalysedFile, Contents
from qa_gate.git.diffs import diff_changes
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import Edit, backwards, old_line_of
from qa_gate.source.document import Document


class Comparison:
    def __init__(self, file: AnalysedFile) -> None:
        self.file, self.path, self.language = file, file.path, file.language

    @property
    def old(self) -> Document:
        return self.file.documents[0]

    @property
    def new(self) -> Document:
        return self.file.documents[1]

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
    def _backwards(self) -> list[Hunk]:
        return backwards(self.hunks)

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
        first = bisect_left(self.hunks, lines.start, key=lambda hunk: old_lines(hunk).stop)
        return self.hunks[first : bisect_right(self.hunks, lines.stop, key=lambda h: h.old_start)]

    def around(self, lines: range) -> range:
        """Where these lines of the base are at head, with what is written among or beside them."""
        written = [new_lines(hunk) for hunk in self.hunks_over(lines)]
        start = min([self.at_head(lines.start), *(each.start for each in written)])
        return range(start, max([self.at_head(lines.stop), *(each.stop for each in written)]))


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
    return Comparison(replace(file, file=sides[0], supply=own, edit=Edit(diff.files[0])))
