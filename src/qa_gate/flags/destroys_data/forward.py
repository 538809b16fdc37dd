"""The part of a migration that runs when it is applied."""

import re
from bisect import bisect_right
from itertools import accumulate

from qa_gate.flags.tables import Row, decoded, pattern, table
from qa_gate.source.document import Document


def known() -> Row:
    return table("destroys_data/migrations")


def forward_part(document: Document) -> str:
    """Comments and all that goes backwards are blank, so that lines keep their numbers."""
    text = _before_the_mark(decoded(document.content))
    text = pattern(known()["backward_elements"]).sub(_blank, text)
    text = pattern(known()["comments"]).sub(_blank, text)
    code = decoded(document.stripped).split("\n")
    lines = [line if own.strip() else "" for line, own in zip(text.split("\n"), code, strict=False)]
    lines = ["" if line.lstrip().startswith("# ") else line for line in lines]
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    end = 0
    for found in pattern(known()["backward_blocks"]).finditer("\n".join(lines)):
        first = bisect_right(starts, found.start()) - 1
        if first >= end:
            end = _end_of_block(lines, code, first)
            lines[first:end] = [
                lines[first][: found.start() - starts[first]],
                *[""] * (end - first - 1),
            ]
    return "\n".join(lines)


def _blank(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n") or " "


def _before_the_mark(text: str) -> str:
    lines, is_backward = text.split("\n"), False
    for number, line in enumerate(lines):
        if pattern(known()["forward_marks" if is_backward else "backward_marks"]).search(line):
            is_backward = not is_backward
        if is_backward:
            lines[number] = ""
    return "\n".join(lines)


def _end_of_block(lines: list[str], code: list[str], first: int) -> int:
    """It holds what is indented below it, in its brackets, or in a string that runs on."""
    depth, indent = max(0, _opened(code[first])), _indentation(lines[first].replace("- ", "  ", 1))
    for number in range(first + 1, len(lines)):
        line = lines[number]
        is_in_string = code[number].lstrip()[:1] == "_" and line.lstrip()[:1] != "_"
        is_inside = (
            depth > 0 or is_in_string or line.lstrip()[:1] in "{" or _indentation(line) > indent
        )
        if not is_inside:
            return number
        depth += _opened(code[number])
    return len(lines)


def _opened(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
