"""Give each flag the id that a trailer accepts it by.

An id is a digest of the flagged edit: its file, its function and its text. It holds no line number
and no commit, so it survives a rebase and edits elsewhere. It holds no kind either, since a removed
guard is an undone fix only where there is history to show that.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.comparison import Comparison, new_lines, old_lines
from qa_gate.flags.flag import ID_LENGTH, Flag
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind
from qa_gate.source.lexing.words import squeezed

_ALIKE = 0.5
"""A new line that shares less with an old one is other code, and no new form of it."""
_MOST_COMPARED, _BYTES_COMPARED = 40, 200
"""A hunk's lines are compared in pairs, which must stay quick for a rewritten file."""


def identified(flags: Sequence[Flag], change: AnalysedChange) -> list[Flag]:
    """In the same order. A flag that has an id keeps it."""
    new = sorted((flag for flag in flags if not flag.id), key=lambda flag: flag.line)
    paths = {flag.path for flag in new}
    files = {file.path: Comparison(file) for file in change.files if file.path in paths}
    outside = _lines_outside(change, paths - files.keys())
    ids, taken = {}, Counter(flag.id for flag in flags)
    for flag in new:
        file = files.get(flag.path)
        if file and flag.kind != "left-behind":
            edit = _edit_of(flag, file)
        else:
            # Its line is no edit, and is the same whether or not the change touches its file.
            lines = file.new.lines if file else outside.get(flag.path, [])
            edit = [flag.path, flag.quoted, _text(lines, [flag.line])]
        first = _digest(edit)
        ids[flag] = _digest([edit, taken[first]]) if taken[first] else first
        taken[first] += 1
    return [flag if flag.id else replace(flag, id=ids[flag]) for flag in flags]


def _digest(edit: object) -> str:
    return hashlib.sha256(ascii(edit).encode()).hexdigest()[:ID_LENGTH]


def _edit_of(flag: Flag, file: Comparison) -> list[object]:
    sides = file.file.file
    if flag.kind == "critical":
        hunks = [(squeezed(hunk.old_text), squeezed(hunk.new_text)) for hunk in file.hunks]
        return [sides.old_path, sides.path, sides.mode, hunks or sides.blob]
    if flag.lines:
        return [sides.old_path, _function(file, flag), _text(file.new.lines, flag.lines)]
    # A past fix is cited after the code.
    quoted = flag.quoted[:1] if flag.commit else flag.quoted
    return [
        sides.old_path,
        _function(file, flag),
        _twins_before(file, flag),
        [squeezed(each.encode(errors="replace")) for each in quoted],
        squeezed(flag.mark),
        _text(file.old.lines, sorted(flag.base_lines)),
        _text(file.new.lines, list(_written(file, flag))),
    ]


def _text(lines: Sequence[bytes], numbers: Sequence[int]) -> bytes:
    return squeezed(b"".join(lines[number] for number in numbers if number < len(lines)))


def _function(file: Comparison, flag: Flag) -> str:
    """Its name at the base if the flag tells of lines there, since the change may rename it."""
    if file.file.kind not in (Kind.CODE, Kind.TEST):
        return ""
    side, line = _place(file, flag)
    owner = _owner(side, line)
    return side.functions[owner].name if owner >= 0 else ""


def _twins_before(file: Comparison, flag: Flag) -> int:
    """Counted at the base, so that one edit never takes over the id of its twin."""
    if not flag.base_lines:
        return 0
    side, line = _place(file, flag)
    is_code = file.file.kind in (Kind.CODE, Kind.TEST)
    owner = _owner(side, line) if is_code else -1
    start = side.functions[owner].start_line if owner >= 0 else 1
    own = _text(side.lines, [line])
    return sum(squeezed(earlier) == own for earlier in side.lines[start:line])


def _place(file: Comparison, flag: Flag) -> tuple[Document, int]:
    return (file.old, min(flag.base_lines)) if flag.base_lines else (file.new, flag.line)


def _owner(side: Document, line: int) -> int:
    return side.owners[line] if line < len(side.owners) else -1


def _written(file: Comparison, flag: Flag) -> Iterator[int]:
    """The lines of the head that are part of the flagged edit, and not just next to it."""
    if not flag.base_lines:
        if any(flag.line in new_lines(hunk) for hunk in file.hunks):
            yield flag.line
        return
    for hunk in file.hunks_over(range(min(flag.base_lines), max(flag.base_lines) + 1)):
        before = old_lines(hunk)[:_MOST_COMPARED]
        for line in new_lines(hunk)[:_MOST_COMPARED] if before else ():
            likeness, source = max((_likeness(file, old, line), old) for old in before)
            if likeness >= _ALIKE and source in flag.base_lines:
                yield line


def _likeness(file: Comparison, old: int, new: int) -> float:
    before, after = _text(file.old.lines, [old]), _text(file.new.lines, [new])
    return SequenceMatcher(None, before[:_BYTES_COMPARED], after[:_BYTES_COMPARED]).ratio()


def _lines_outside(change: AnalysedChange, paths: set[str]) -> dict[str, list[bytes]]:
    """Of files that the change leaves alone, counted from 1."""
    if not paths:
        return {}
    objects = change.files[0].sources.objects
    contents = objects.read_files(objects.tree(change.record.commit, *paths))
    return {path: [b"", *content.split(b"\n")] for path, content in contents.items()}
