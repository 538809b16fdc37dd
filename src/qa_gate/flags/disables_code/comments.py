"""Code that is now a comment."""

from collections.abc import Iterator

from qa_gate.change.comparison import new_lines, old_lines
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.statements import is_log
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import says_something, squeezed, subjects
from qa_gate.text import counted

_MARKS = regex(rb"^\s*(?://+|/\*+|\#+|\*(?=\s)|--|\"{3}|'{3})|(?:\*/|\"{3}|'{3})\s*$")
_REMARK = regex(rb"\s(?://|\#|/\*|--)\s.*")


def commented_out(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    silenced = dict(sorted((*_marked(file), *_enclosed(file))))
    for lines in _runs(file, list(silenced)):
        code = [line for line in lines if _did_something(file, line)]
        if code and not _is_replaced(file, lines, changed):
            sentence = "comments out {}"
            if len(lines) > 1:
                sentence += f" and {counted(len(lines) - 1, 'more line')}"
            quoted = file.old.lines[code[0]]
            yield file.flag("disables-code", silenced[code[0]], sentence, quoted, lost=lines)


def _marked(file: PairedFile) -> Iterator[tuple[int, int]]:
    """Each line of the base that got a comment's mark, with its line at head."""
    for hunk in file.hunks:
        comments: dict[bytes, list[int]] = {}
        for line in reversed(new_lines(hunk)):
            if not file.new.keys[line]:
                comments.setdefault(squeezed(_MARKS.sub(b"", file.new.lines[line])), []).append(
                    line
                )
        for line in filter(file.old.keys.__getitem__, old_lines(hunk)):
            text = file.old.lines[line]
            places = comments.get(squeezed(text)) or comments.get(squeezed(_REMARK.sub(b"", text)))
            if places and squeezed(text):
                yield line, places.pop()


def _enclosed(file: PairedFile) -> Iterator[tuple[int, int]]:
    """The same for lines that did not change, but now stand between the marks of a comment."""
    for hunk, following in zip(file.hunks, file.hunks[1:], strict=False):
        between = range(old_lines(hunk).stop, following.old_start)
        for place, line in enumerate(between, new_lines(hunk).stop):
            if file.old.keys[line] and not file.new.keys[place]:
                yield line, place


def _runs(file: PairedFile, lines: list[int]) -> list[list[int]]:
    """Those with no other code between them."""
    runs: list[list[int]] = []
    for line in lines:
        if not runs or any(file.old.keys[runs[-1][-1] + 1 : line]):
            runs.append([])
        runs[-1].append(line)
    return runs


def _did_something(file: PairedFile, line: int) -> bool:
    old = file.old.root.at(line)
    logs = any(is_log(each) for each in (old, *old.ancestors()) if each.parent)
    return says_something(file.old.keys[line]) and not old.has("import") and not logs


def _is_replaced(file: PairedFile, lines: list[int], changed: Changed) -> bool:
    """Whether the comment only keeps the old form of code that is written anew."""
    code, hunks = file.old.text(lines), file.hunks_over(range(lines[0], lines[-1] + 1))
    written = (line for hunk in hunks for line in new_lines(hunk))
    kept = {file.old.keys[line] for hunk in hunks for line in old_lines(hunk)}
    fresh = file.new.text(line for line in written if file.new.keys[line] not in kept)
    shared = subjects(code) & subjects(fresh)
    return 2 * len(shared) > len(subjects(code)) or squeezed(code) in changed.written_lines
