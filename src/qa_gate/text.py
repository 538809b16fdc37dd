"""Words and numbers for people, and users' text kept as text in every format."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable
from datetime import date
from os.path import commonprefix
from typing import Any

from qa_gate.patterns import regex

QUOTED_LETTERS = 60
_PIECE = regex(r" ?(?:\w+|\W)")
_CONTEXT = 4
"""The words and marks that a shortened quote keeps on each side of a difference."""
# Controls, line separators, marks that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = regex(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Three letters or more, also inside camelCase.
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z]{3,}"


def printable(text: str) -> str:
    """One line with no terminal escape and no workflow command."""
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return escaped.replace("##[", "##\\[")


def printable_code(line: str) -> str:
    """The same, for a line whose tabs must stay."""
    return "\t".join(map(printable, line.split("\t")))


def code_span(text: str) -> str:
    """Markdown in which nothing links, pings or ends a table cell."""
    text = printable(text).replace("|", "\\|").replace("<!--", "<!\u200b--")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def json_text(value: object) -> str:
    """JSON that is safe in a log, where a runner would act on `##[` anywhere in a line."""
    return json.dumps(value, indent=2, default=_as_data).replace("##[", "##\\u005b") + "\n"


def _as_data(value: Any) -> object:
    return value.isoformat() if isinstance(value, date) else vars(value)


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no spreadsheet takes a text for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue()


def _csv_cell(value: object) -> object:
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None) -> str:
    """Never rounded to nothing or to everything."""
    if share is None:
        return "-"
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def fine_percent(share: float) -> str:
    """For shares of a whole tree, most of which are under 1%."""
    for least, decimals in ((0.995, 0), (0.00995, 1), (0.000995, 2), (0.00001, 3)):
        if share >= least:
            return f"{share:.{decimals}%}" if decimals else percent(share)
    return "<0.001%" if share else "0%"


def stems(
    text: str, ignored: Collection[str] = (), word: str = _WORD, letters: int = 6
) -> set[str]:
    """The first letters of a title's or a name's words, so that `releases` matches `released`."""
    words = map(str.lower, re.findall(word, text))
    return {each[:letters] for each in words if each not in ignored}


def quoted(text: bytes | str, most: int = QUOTED_LETTERS) -> str:
    """Users' text between backticks, which reports turn into a code span."""
    return "`{}`".format(shortened(_one_line(text), most).replace("`", "'"))


def contrast(old: bytes | str, new: bytes | str) -> tuple[str, str]:
    """Quotes of both. Long ones lose most of what they share, so that the difference shows."""
    before, after = _one_line(old), _one_line(new)
    if max(len(before), len(after)) > QUOTED_LETTERS:
        before, after = _without_shared_start(before, after)
        before, after = (side[::-1] for side in _without_shared_start(before[::-1], after[::-1]))
    return quoted(before), quoted(after)


def _without_shared_start(old: str, new: str) -> tuple[str, str]:
    pieces = _PIECE.findall(commonprefix([old, new]))  # noqa: RUF071 (these are no paths)
    start = sum(map(len, pieces[:-_CONTEXT]))
    return (f"…{old[start:].lstrip()}", f"…{new[start:].lstrip()}") if start > 1 else (old, new)


def _one_line(text: bytes | str) -> str:
    return " ".join((text.decode(errors="replace") if isinstance(text, bytes) else text).split())


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
