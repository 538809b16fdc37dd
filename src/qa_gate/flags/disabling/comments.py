"""Code that is now a comment."""

import re
from collections.abc import Iterator

from qa_gate.change.comparison import Comparison, new_lines, old_lines
from qa_gate.change.unit import spans_of
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading.changed import Changed
from qa_gate.flags.reading.words import IMPORT, LOG, says_something, squeezed, subjects
from qa_gate.patterns import regex
from qa_gate.text import counted

_MARKS = regex(rb"^\s*(?://+|/\*+|\#+|\*(?=\s)|--|\"{3}|'{3})|(?:\*/|\"{3}|'{3})\s*$")
_OPENER = regex(rb"^[ \t]*(?:/\*(?!.*\*/)|\"{3}\s*$|'{3}\s*$|=begin)", re.MULTILINE)
_REMARK = regex(rb"\s(?://|\#|/\*)\s.*")


def commented_out(file: Comparison, changed: Changed) -> Iterator[Flag]:
    if not file.language.measured:
        return
    silenced = dict(sorted({**_marked(file), **_enclosed(file)}.items()))
    old = file.old
    for first, last in spans_of(_with_gaps(file, silenced)):
        lines = [line for line in range(first, last + 1) if line in silenced]
        code = [
            line
            for line in lines
            if says_something(old.keys[line])
            and not IMPORT.match(old.code[line])
            and not LOG.match(old.keys[line])
        ]
        if code and not _is_replaced(file, lines, changed):
            more = f" and {counted(len(lines) - 1, 'more line')}" * (len(lines) > 1)
            yield Flag(
                "disables-code",
                file.path,
                silenced[code[0]],
                "comments out {}" + more,
                (excerpt(old.lines[code[0]]),),
                strength=Strength.CLEAR,
                base_lines=frozenset(lines),
            )


def _is_replaced(file: Comparison, lines: list[int], changed: Changed) -> bool:
    """Whether the comment only keeps the old form of code that is written anew."""
    code, hunks = file.old.text(lines), file.hunks_over(range(lines[0], lines[-1] + 1))
    shared = subjects(code) & subjects(file.new.text(file.added_by(hunks)))
    return 2 * len(shared) > len(subjects(code)) or bool(changed.arrivals.count(code))


def _marked(file: Comparison) -> dict[int, int]:
    """For each line of the base that got a comment's mark, its line at head."""
    found = {}
    for hunk in file.hunks:
        if not hunk.old_count or not hunk.new_count:
            continue
        comments: dict[bytes, list[int]] = {}
        for line, text in zip(new_lines(hunk), hunk.new_text.split(b"\n"), strict=False):
            if (bare := _MARKS.sub(b"", text)) != text and squeezed(bare):
                comments.setdefault(squeezed(bare), []).append(line)
        for line, text in zip(old_lines(hunk), hunk.old_text.split(b"\n"), strict=False):
            places = comments.get(squeezed(text)) or comments.get(squeezed(_REMARK.sub(b"", text)))
            if places and file.old.keys[line] and not file.new.keys[places[0]]:
                found[line] = places.pop(0)
    return found


def _enclosed(file: Comparison) -> dict[int, int]:
    """The same for lines that did not change, but now stand between the marks of a comment."""
    found = {}
    for hunk, following in zip(file.hunks, file.hunks[1:], strict=False):
        if _OPENER.search(hunk.new_text):
            between = range(old_lines(hunk).stop, following.old_start)
            for place, line in enumerate(between, new_lines(hunk).stop):
                if file.old.keys[line] and not file.new.keys[place]:
                    found[line] = place
    return found


def _with_gaps(file: Comparison, lines: dict[int, int]) -> Iterator[int]:
    """Each line and the blanks after it, so that a blank line does not split a block in two."""
    for line in lines:
        yield line
        while line + 1 < len(file.old.keys) and not file.old.keys[line + 1]:
            line += 1
            yield line
