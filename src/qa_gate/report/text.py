"""Keep users' text as text in every format that qa-gate writes."""

import csv
import io
import json
import re
from collections.abc import Iterable

# Controls, line separators, marks that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """One line with no terminal escape and no workflow command."""
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return escaped.replace("##[", "##\\[")


def code_span(text: str) -> str:
    """Markdown in which nothing links, pings or ends a table cell."""
    text = printable(text).replace("|", "\\|").replace("<!--", "<!\u200b--")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def json_text(value: object) -> str:
    """JSON that is safe in a log, where a runner would act on `##[` anywhere in a line."""
    return json.dumps(value, indent=2).replace("##[", "##\\u005b") + "\n"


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
