"""Tell what a diff really changed from what it only reformatted, commented on or moved."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from qa_gate.git.diffs import Diff, FileDiff
from qa_gate.git.objects import Objects
from qa_gate.git.patches import Hunk, PathChange
from qa_gate.history.fixes.entries import declared_types, notes_in
from qa_gate.history.fixes.titles import DeclaredType
from qa_gate.patterns import regex
from qa_gate.source.languages import Language
from qa_gate.source.lexing import WHITESPACE, count_decisions, strip_fragments

# git's own threshold for calling a block moved.
_MOVED_LETTERS = 20
_MOVE_CANDIDATES = 4
_LAST_COMMA = regex(rb",(?=[\]})]|$)")
_NAMES_VERSION = regex(rb"(?i)version|\d\.\d+\.\d")
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())

Lines = dict[int, bytes]
"""Lines of code by number, without comments or whitespace."""


@dataclass(slots=True)
class Edit:
    """What one change did to one file."""

    diff: FileDiff
    added: Lines = field(default_factory=dict)
    deleted: Lines = field(default_factory=dict)
    reformatted: dict[int, int] = field(default_factory=dict)
    """For a new line, the old line whose code it holds."""
    moved_in: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For a new line, the edit of this change and the old line that it came from."""
    moved_out: Lines = field(default_factory=dict)
    decisions: int = 0

    @property
    def changes_code(self) -> bool:
        return bool(self.added or self.deleted or self.moved_in or self.moved_out)


class Digest(NamedTuple):
    """What history needs of one change's diff."""

    edits: list[Edit]
    tests_changed: bool
    missing: dict[str, str]
    notes: list[PathChange]
    """The changelogs and fragments that are yet to be read."""
    entry: DeclaredType | None = None
    """What those that were read declare it to be."""


def digest_of(diff: Diff) -> Digest:
    edits, notes = _edits_from_hunks(diff.files), notes_in(diff)
    # Where only a version changes, the changelog tells of a release or an upgrade, not of a fix.
    if notes and _changes_only_versions(edits):
        notes = []
    return Digest(edits, diff.tests_changed, diff.missing, notes)


def _changes_only_versions(edits: Sequence[Edit]) -> bool:
    hunks = (hunk for edit in edits if edit.changes_code for hunk in edit.diff.hunks)
    lines = (line for hunk in hunks for line in (hunk.new_text or hunk.old_text).splitlines())
    return all(_NAMES_VERSION.search(line) for line in lines if line.strip())


def with_entries(objects: Objects, digests: Sequence[Digest]) -> list[Digest]:
    """Read the notes of many changes at once."""
    entries = declared_types(objects, [digest.notes for digest in digests])
    return [
        digest._replace(notes=[], entry=entry) if digest.notes else digest
        for digest, entry in zip(digests, entries, strict=True)
    ]


def _edits_from_hunks(diffs: Sequence[FileDiff]) -> list[Edit]:
    """Judge a change by its hunks alone, which is all that mining history can afford."""
    edits = []
    for diff in diffs:
        sides = [text for hunk in diff.hunks for text in (hunk.old_text, hunk.new_text)]
        code = strip_fragments(sides, diff.language)
        keys = [side.translate(None, WHITESPACE).split(b"\n") if side else [] for side in code]
        edit = compare_hunks(diff, keys[::2], keys[1::2])
        if diff.language.indentation_matters and len(diff.hunks) == 1:
            _count_shifted_statements(edit, keys[0], keys[1])
        if edit.added:
            edit.decisions = count_decisions(b"".join(code[1::2]), diff.language)
        edits.append(edit)
    find_moves(edits)
    for edit in edits:
        if kept := len(edit.reformatted) + len(edit.moved_in):
            edit.decisions = round(edit.decisions * len(edit.added) / (len(edit.added) + kept))
    return edits


def compare_hunks(
    diff: FileDiff, old_keys: Sequence[Sequence[bytes]], new_keys: Sequence[Sequence[bytes]]
) -> Edit:
    """The keys are each hunk's lines without comments or whitespace."""
    edit = Edit(diff)
    for hunk, old_side, new_side in zip(diff.hunks, old_keys, new_keys, strict=True):
        old = {line: key for line, key in enumerate(old_side, hunk.old_start) if key}
        new = {line: key for line, key in enumerate(new_side, hunk.new_start) if key}
        if old and new:
            _pair_reformatted(old, new, edit.reformatted, diff.language)
        edit.deleted.update(old)
        edit.added.update(new)
    return edit


def _pair_reformatted(old: Lines, new: Lines, pairs: dict[int, int], language: Language) -> None:
    """Move the lines of a hunk that hold the same code from `old` and `new` to `pairs`."""
    if not set(old.values()).isdisjoint(new.values()):
        places = defaultdict(list)
        for line, key in reversed(old.items()):
            places[key].append(line)
        for line, key in list(new.items()):
            if places.get(key):
                pairs[line] = places[key].pop()
                del new[line], old[pairs[line]]
    if old and new and _same_code(list(old.values()), list(new.values()), language):
        pairs.update(spread(list(new), list(old)))
        old.clear()
        new.clear()


def _same_code(old_lines: list[bytes], new_lines: list[bytes], language: Language) -> bool:
    """Whether only line breaks differ, and the last comma that formatters give a wrapped list."""
    old, new = b"".join(old_lines), b"".join(new_lines)
    if old.replace(b",", b"") != new.replace(b",", b""):
        return False
    # In most languages without semicolons, a line break after `return` ends the statement.
    if (b"return" in old_lines) != (b"return" in new_lines):
        return False
    # Where nothing was wrapped, a last comma can make a tuple.
    if language.comma_makes_tuple and len(old_lines) == len(new_lines):
        return old == new
    return _LAST_COMMA.sub(b"", old) == _LAST_COMMA.sub(b"", new)


def spread(new_lines: Sequence[int], old_lines: Sequence[int]) -> dict[int, int]:
    """Pair each new line with the old line at the same relative place."""
    return {
        line: old_lines[index * len(old_lines) // len(new_lines)]
        for index, line in enumerate(new_lines)
    }


def _count_shifted_statements(edit: Edit, old: list[bytes], new: list[bytes]) -> None:
    """A lone hunk that only indents whole statements moves them into or out of a block."""
    hunk = edit.diff.hunks[0]
    if edit.changes_code or old != new or not edit.reformatted:
        return
    if _indentation(hunk.old_text) != _indentation(hunk.new_text) and not any(
        key.endswith((b",", b"\\")) or key.count(b")") != key.count(b"(") for key in new
    ):
        edit.added = {line: new[line - hunk.new_start] for line in edit.reformatted}
        edit.deleted = {line: old[line - hunk.old_start] for line in edit.reformatted.values()}
        edit.reformatted = {}


def _indentation(text: bytes) -> int:
    text = text.expandtabs(4)
    return len(text) - len(text.lstrip(b" "))


def find_moves(edits: Sequence[Edit]) -> None:
    """Take blocks that left one place and reached another out of the added and deleted lines."""
    shared = {key for edit in edits for key in edit.deleted.values()}
    if len(shared) > 1:
        shared.intersection_update([key for edit in edits for key in edit.added.values()])
    if len(shared) < 2:
        return
    gone = [(number, *line) for number, edit in enumerate(edits) for line in edit.deleted.items()]
    keys: list[bytes | None] = [key for _, _, key in gone]
    starts = defaultdict(list)
    for index, key in enumerate(keys[:-1]):
        if key in shared:
            starts[key, keys[index + 1]].append(index)
    for edit in edits:
        lines, arrived = list(edit.added), list(edit.added.values())
        index = 0
        while index < len(lines) - 1:
            candidates = starts.get((arrived[index], arrived[index + 1]))
            length, start = _longest_block(arrived, index, keys, candidates or [])
            for offset in range(length):
                number, old_line, _ = gone[start + offset]
                edit.moved_in[lines[index + offset]] = (number, old_line)
                edits[number].moved_out[old_line] = edits[number].deleted.pop(old_line)
                del edit.added[lines[index + offset]]
                keys[start + offset] = None
            index += length or 1


def _longest_block(
    arrived: list[bytes], index: int, gone: list[bytes | None], candidates: list[int]
) -> tuple[int, int]:
    """The length and start of the longest run of `gone` that `arrived` repeats from `index`."""
    while candidates and gone[candidates[0]] is None:
        del candidates[0]
    best = (0, 0)
    for start in candidates[:_MOVE_CANDIDATES]:
        length, limit = 0, min(len(arrived) - index, len(gone) - start)
        while length < limit and arrived[index + length] == gone[start + length]:
            length += 1
        if length > best[0]:
            best = (length, start)
    if best[0] < 2:
        return 0, 0
    letters = b"".join(arrived[index : index + best[0]]).translate(None, _NOT_LETTERS)
    return best if len(letters) >= _MOVED_LETTERS else (0, 0)


def backwards(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Their places, as of a diff from the head to the base."""
    return [Hunk(*hunk[2:4], *hunk[0:2], b"", b"", b"") for hunk in hunks]


def old_line_of(line: int, hunks: Sequence[Hunk]) -> int:
    """Where a new line was before; for a changed line, where its hunk began."""
    before = bisect_right(hunks, line, key=lambda hunk: hunk.new_start)
    if not before:
        return line
    hunk = hunks[before - 1]
    beyond = line - hunk.new_start - hunk.new_count
    return hunk.old_start if beyond < 0 else hunk.old_start + hunk.old_count + beyond
