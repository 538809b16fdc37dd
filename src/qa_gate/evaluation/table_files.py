"""Read a CSV, ARFF or Excel file, gzipped or not, as rows of text."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from qa_gate.errors import InputError
from qa_gate.inspection.workbooks import WORKBOOK_START, read_workbook

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
_MAX_TITLE_ROWS = 100

_SEPARATORS = ",;\t|"
_ARFF_DATA = re.compile(r"(?im)^[ \t]*@data\b")
_ARFF_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")
_ARFF_VALUE = re.compile(r"""(?:^|,)\s*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^,%]*))""")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    header: Row
    rows: list[Row]
    decimal_point: bool
    """Whether the format settles that 1.234 is a fraction."""


class _Reading(NamedTuple):
    rows: Iterator[Row]
    decimal_point: bool = True


def column_key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def read_sheet(path: Path, wanted: Sequence[Sequence[str]]) -> Sheet:
    """The rows that are not empty, below a header with one name from each list in `wanted`.

    Looking for the header also settles the separator, the sheet and where any title ends. If no
    row has all the names, the likeliest one stands as the header.
    """
    keys = [set(map(column_key, names)) for names in wanted]

    def likeness(row: Row) -> tuple[int, int]:
        found = sum(not names.isdisjoint(map(column_key, row.cells)) for names in keys)
        return found, sum(map(bool, row.cells))

    candidates = []
    for rows, decimal_point in _readings(_content(path), path):
        filled = _filled(rows, path)
        if top := list(islice(filled, _MAX_TITLE_ROWS)):
            header = max(top, key=likeness)
            candidates.append((header, chain(top[top.index(header) + 1 :], filled), decimal_point))
    if not candidates:
        raise InputError(f"{path}: the file is empty; export the table again")
    complete = [header for header, *_ in candidates if likeness(header)[0] == len(keys)]
    if len(complete) > 1:
        raise InputError(f"{path}: several sheets hold such a table; save each as its own file")
    header, below, decimal_point = max(candidates, key=lambda candidate: likeness(candidate[0]))
    return Sheet(header, list(below), decimal_point)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            unpacked = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # noqa: SIM115
            content = unpacked.read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: the gzip file is damaged; copy or pack it again") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    _check_limit(len(content), MAX_BYTES, "bytes", path)
    return content


def _readings(content: bytes, path: Path) -> list[_Reading]:
    """Each way in which the file might hold the table."""
    if content.startswith(WORKBOOK_START):
        return [
            _Reading(_padded(rows)) for rows in read_workbook(content, path, MAX_BYTES).values()
        ]
    # Only the numbers and two column names matter, so another code page does no harm.
    text = content.decode(json.detect_encoding(content), "replace")
    if "\0" in text:
        raise InputError(f"{path}: this is not CSV, ARFF or .xlsx; save the table as one of those")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    _check_limit(text.count("\n"), MAX_ROWS, "rows", path)
    _check_limit(max(map(text.count, _SEPARATORS)), MAX_CELLS, "cells", path)
    lines = text.split("\n")
    if data := _ARFF_DATA.search(text):
        return [_Reading(_arff_rows(lines, text.count("\n", 0, data.start()) + 1, path))]
    return [_Reading(_csv_rows(lines, mark, path), mark == ",") for mark in _SEPARATORS]


def _csv_rows(lines: list[str], separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}:{line}: a cell is too long; look for an open quote") from None


def _arff_rows(lines: list[str], data_line: int, path: Path) -> Iterator[Row]:
    """SciPy's reader takes neither string attributes, such as file names, nor sparse rows."""
    attributes = filter(None, map(_ARFF_ATTRIBUTE.match, lines[:data_line]))
    names = ["".join(attribute.groups("")) for attribute in attributes]
    yield Row(data_line, names)
    for number, line in enumerate(map(str.strip, lines[data_line:]), data_line + 1):
        if line.startswith("%"):
            continue
        cells = ["".join(groups) for groups in _ARFF_VALUE.findall(line.strip("{}"))]
        if line.startswith("{"):
            pairs, cells = filter(str.strip, cells), ["0"] * len(names)
            try:
                for index, value in (pair.split(maxsplit=1) for pair in pairs):
                    cells[int(index)] = value
            except (ValueError, IndexError):
                mend = "write it as {index value, ...}, counting attributes from 0"
                raise InputError(f"{path}:{number}: a sparse row is damaged; {mend}") from None
        yield Row(number, cells)


def _padded(rows: Iterable[list[str]]) -> Iterator[Row]:
    """A workbook leaves out the empty cells at the end of a row."""
    width = 0
    for number, cells in enumerate(rows, 1):
        width = max(width, len(cells))
        yield Row(number, cells + [""] * (width - len(cells)))


def _filled(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    total = 0
    for line, cells in rows:
        total += len(cells)
        _check_limit(line, MAX_ROWS, "rows", path)
        _check_limit(total, MAX_CELLS, "cells", path)
        if any(cells := [cell.strip() for cell in cells]):
            _check_limit(len(cells), MAX_COLUMNS, "columns", path)
            yield Row(line, cells)


def _check_limit(amount: int, limit: int, what: str, path: Path) -> None:
    if amount > limit:
        raise InputError(f"{path}: the table is over the limit of {limit:,} {what}; cut it down")
