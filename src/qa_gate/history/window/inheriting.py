"""Start a window of history: all that is older counts as one change, which wrote every old line."""

from collections.abc import Iterable
from functools import cached_property

from qa_gate.git.blobs import Blobs
from qa_gate.git.objects import REGULAR_MODES, Objects
from qa_gate.history.edits import Digest
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.records import HORIZON, Change, Past, Version, short_blob
from qa_gate.history.window.line import Line
from qa_gate.source.kinds import Kind, PathRules, content_kind
from qa_gate.source.languages import Language
from qa_gate.source.lexing import WHITESPACE, strip_comments

_AGE_OF_OLD_LINES = HORIZON
"""At the anchor. With it, as many fixes are traced into a window as when all history is mined."""


class Inheritance:
    def __init__(self, line: Line, objects: Objects, rules: PathRules) -> None:
        self.line, self._objects, self._rules = line, objects, rules

    def begin(self, history: GrowingHistory) -> None:
        anchor = self.line.end
        time = anchor.time - _AGE_OF_OLD_LINES
        stand_in = Change(
            position=anchor.position,
            commit=anchor.commit,
            on_main_line=True,
            role="sweep",
            time=time,
            author="",
            helpers="",
            title="",
            fix_reason=None,
            commits=0,
            files=0,
            added=0,
            deleted=0,
            tests_changed=False,
            conventions=anchor.conventions,
        )
        history.add_change(stand_in, [anchor.commit])
        history.add_earlier_authors(self.line.authors())

    def read_ahead(self, digests: Iterable[Digest], history: GrowingHistory) -> None:
        """Read, with one call of git, the old files that these changes are the first to edit."""
        edited = [
            edit.diff.file for digest in digests for edit in digest.edits if edit.diff.file.old_blob
        ]
        blobs = {
            path: self._tree.get(path) for path in history.unseen(file.old_path for file in edited)
        }
        self._blobs = Blobs(self._objects, filter(None, blobs.values()))
        self._pending = {path: blob for path, blob in blobs.items() if blob}
        self._next = history.next_inherited() if self._pending else 0

    def hand_down(self, digest: Digest, history: GrowingHistory) -> None:
        """Before a change is replayed: add the files that it edits, as they were at the anchor."""
        for file, language, _ in (edit.diff for edit in digest.edits):
            blob = self._pending.pop(file.old_path, None)
            self._pending.pop(file.path, None)
            content = self._blobs.read(blob) if blob and file.old_blob else None
            if blob and content is not None:
                self._add(file.old_path, blob, content, language, history)

    def _add(
        self, path: str, blob: str, content: bytes, language: Language, history: GrowingHistory
    ) -> None:
        identity, self._next = self._next, self._next + 1
        lines = strip_comments(content, language).translate(None, WHITESPACE).split(b"\n")
        lines = lines[:-1] if content.endswith(b"\n") or not content else lines
        is_code = self._rules.included(path) or content_kind(content) is Kind.CODE
        past = Past(born=self.line.end.time or 1)
        version = Version(
            identity,
            identity,
            path,
            short_blob(blob),
            is_code,
            0,
            len(lines),
            0,
            0,
            0,
            0,
            False,
            past,
        )
        history.add_inherited(version, bytes(map(bool, lines)))

    @cached_property
    def _tree(self) -> dict[str, str]:
        entries = self._objects.tree(self.line.end.commit)
        return {entry.path: entry.blob for entry in entries if entry.mode in REGULAR_MODES}
