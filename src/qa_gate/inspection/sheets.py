"""Read the cells of a CSV or xlsx file as text."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from qa_gate.config.documents import MAX_BYTES, decode, suggest
from qa_gate.errors import InputError
from qa_gate.inspection.files import read_bytes
from qa_gate.inspection.workbooks import WORKBOOK_START, read_workbook

MAX_CELLS = 500_000
_MAX_UNPACKED_BYTES = 20 * MAX_BYTES

Cells = dict[tuple[int, int], str]
"""The cells that are not blank, by row and column from 1."""


def read_cells(path: Path, sheet: str | None = None) -> Cells:
    content = read_bytes(path)
    if content.startswith(WORKBOOK_START):
        return _workbook_cells(path, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path}: this is an old or locked workbook; save it as .xlsx or .csv")
    text = decode(content, str(path))
    # Excel reads a first line such as `sep=;` as the delimiter's name.
    text = re.sub(r"\Asep=.", "", text)
    try:
        readings = [
            _cells(csv.reader(io.StringIO(text, ""), delimiter=mark, skipinitialspace=True), path)
            for mark in ",;\t|"
        ]
    except csv.Error as error:
        raise InputError(f"{path}: this is not CSV ({error}); save it as .csv or .xlsx") from None
    # The wrong delimiter leaves long cells; the right one frees the marks.
    return max(readings, key=lambda cells: (sum(len(c) <= 5 for c in cells.values()), len(cells)))


def _cells(rows: Iterable[Iterable[str]], path: Path) -> Cells:
    cells, seen = {}, 0
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            seen += 1
            if text := " ".join(value.split()):
                cells[row, column] = text
        if max(seen, row) > MAX_CELLS:
            raise InputError(
                f"{path}: over the limit of {MAX_CELLS:,} cells; copy the matrix to a new file"
            )
    return cells


def _workbook_cells(path: Path, wanted: str | None) -> Cells:
    book = read_workbook(read_bytes(path, _MAX_UNPACKED_BYTES), path, _MAX_UNPACKED_BYTES)
    if wanted is not None and wanted not in book:
        raise InputError(f"{path}: no sheet {wanted!r}; {suggest(wanted, book)}")
    sheets = {name: _cells(rows, path) for name, rows in book.items() if wanted in (None, name)}
    filled = [name for name, cells in sheets.items() if cells]
    if len(filled) > 1:
        raise InputError(f"{path}: choose one with --sheet: {', '.join(filled)}")
    return sheets[filled[0]] if filled else {}
