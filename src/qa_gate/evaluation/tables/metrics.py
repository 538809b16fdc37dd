"""A table of metrics: one row for each module, with its defects, its effort and its predictors."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gate.errors import InputError
from qa_gate.evaluation.tables.cells import Column, decimal_mark
from qa_gate.evaluation.tables.header import column_key, find_table
from qa_gate.patterns import regex
from qa_gate.ranking.features import Floats
from qa_gate.sheets.reader import Row

_SUFFIXES = regex(r"(?i)(?<=.)(\.(csv|tsv|txt|arff|xlsx))?(\.gz)?$")
_SUMMARY_LABEL = regex(r"(?i:(grand |sub-?)?totals?):?|Sum|Average|Mean|Median|Min|Max")
_GROUP_TOTAL_LABEL = regex(r"(?i).* total|sub-?total.*")
_IDENTIFIER = regex(r"(.* )?(id|date)|module|index|row|no\.?|nr\.?|#|unnamed: \d+")
_LEAK_CHANCE = 1e-9
_MAX_VALUE = 1e30  # Trees work in 32-bit floats.


@dataclass(frozen=True)
class Columns:
    """Which columns are which. Each table uses the first of `defects` and `effort` that it has."""

    defects: Sequence[str]
    effort: Sequence[str]
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    """Predictors to use although they look like an identifier or a copy of the label."""


@dataclass(frozen=True)
class MetricTable:
    """Rows and predictors are sorted, so that their order in the file changes no result."""

    name: str
    predictors: tuple[str, ...]
    features: Floats
    defects: Floats
    effort: Floats
    notes: tuple[str, ...] = ()
    """What was left out or filled in."""

    @property
    def modules(self) -> int:
        return len(self.defects)

    @property
    def defective(self) -> int:
        return int(np.count_nonzero(self.defects))


def read_tables(paths: Sequence[Path], columns: Columns) -> list[MetricTable]:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a table is given twice, and would count twice; give each once")
    readers = [_Reader(path, columns) for path in paths]
    known = [name for reader in readers for name in reader.header]
    for option, names in (("--drop", columns.drop), ("--keep", columns.keep)):
        for name in names:
            if column_key(name) not in map(column_key, known):
                raise InputError(f"{option}: there is no column `{name}`; {_mend(name, known)}")
    names = [_SUFFIXES.sub("", path.name) for path in paths]
    return [
        reader.table(name if names.count(name) == 1 else str(path))
        for reader, name, path in zip(readers, names, paths, strict=True)
    ]


def _mend(name: str, header: Sequence[str]) -> str:
    names = {column_key(column): column[:60] for column in header if column}
    if close := difflib.get_close_matches(column_key(name), names, n=1):
        return f"did you mean `{names[close[0]]}`?"
    shown = list(names.values())
    return f"use one of: {', '.join(shown[:30])}{', ...' if shown[30:] else ''}"


class _Reader:
    def __init__(self, path: Path, columns: Columns) -> None:
        self._path = path
        self._drop = set(map(column_key, columns.drop))
        self._keep = set(map(column_key, columns.keep))
        self._notes: list[str] = []
        header, sheet = find_table(path, [columns.defects, columns.effort])
        self.header = header.cells
        self._defects = self._find("--defects", columns.defects)
        self._effort = self._find("--effort", columns.effort)
        if self._defects == self._effort:
            raise InputError("--defects and --effort name the same column; give two")
        self._rows = self._modules(list(sheet.rows))
        self._mark = "." if sheet.decimal_point else None

    def table(self, name: str) -> MetricTable:
        used = {
            index: Column.read(title, [row.cells[index] for row in self._rows])
            for index, title in enumerate(self.header)
            if index in (self._defects, self._effort)
            or (title and column_key(title) not in self._drop)
        }
        self._mark = decimal_mark(used.values()) or self._mark
        defects = self._defect_counts(used.pop(self._defects))
        effort = self._efforts(used[self._effort], defects)
        if column_key(self.header[self._effort]) in self._drop:
            del used[self._effort]
        predictors = self._predictors(list(used.values()), defects)
        features = np.column_stack([values for _, values in predictors])
        order = np.lexsort((effort, defects, *features.T))
        titles = tuple(title for title, _ in predictors)
        notes = tuple(self._notes)
        return MetricTable(name, titles, features[order], defects[order], effort[order], notes)

    def _find(self, option: str, names: Sequence[str]) -> int:
        keys = [column_key(name) for name in self.header]
        for name in names:
            if keys.count(column_key(name)) > 1:
                raise InputError(f"{self._path}: several columns are called `{name}`; rename one")
            if column_key(name) in keys:
                return keys.index(column_key(name))
        cause = f"there is no column `{'` or `'.join(names)}` for {option}"
        raise InputError(f"{self._path}: {cause}; {_mend(names[0], self.header)}")

    def _modules(self, rows: list[Row]) -> list[Row]:
        """The rows without repeated headers and rows that sum up the others."""
        labels = {row.line: next(filter(None, row.cells)) for row in rows}
        skipped = {line for line, label in labels.items() if _GROUP_TOTAL_LABEL.fullmatch(label)}
        for row in reversed(rows):
            if row.line not in skipped and not _SUMMARY_LABEL.fullmatch(labels[row.line]):
                break
            skipped.add(row.line)
        if skipped:
            lines = ", ".join(map(str, sorted(skipped)))
            self._notes.append(f"Left out as totals or averages: line {lines}.")
        rows = [row for row in rows if row.line not in skipped and row.cells != self.header]
        if not rows:
            raise InputError(f"{self._path}: there are no rows below the header; export it again")
        width = max(index for index, name in enumerate(self.header) if name) + 1
        for row in rows:
            if len(row.cells) < width or any(row.cells[len(self.header) :]):
                raise InputError(
                    f"{self._path}:{row.line}: the header has {width} columns and this row has"
                    f" {len(row.cells)}; delete the row if it is a note, or mend its separators"
                )
        return rows

    def _defect_counts(self, column: Column) -> Floats:
        defects = self._numbers(column)
        blank = np.array([not cell for cell in column.cells])
        if blank.any():
            self._notes.append(f"Blank `{column.name}` read as 0 in {blank.sum():,} of the rows.")
        defects[blank] = 0
        self._refuse(column, ~(defects >= 0), "is not a count of defects; write 0 or more")
        return defects

    def _efforts(self, column: Column, defects: Floats) -> Floats:
        effort = self._numbers(column)
        self._refuse(column, ~(effort >= 0), "is not an effort; write 0 or more, or delete the row")
        if not effort.any():
            raise InputError(f"{self._path}: `{column.name}` is 0 in every row; check --effort")
        if len(effort) > 2 and defects.any():
            is_sum = np.isclose(2 * effort, effort.sum()) & np.isclose(2 * defects, defects.sum())
            self._refuse(column, is_sum, "is the sum of all other rows; delete this row of totals")
        least = min(1, effort[effort > 0].min())
        if zeros := np.count_nonzero(effort == 0):
            self._notes.append(f"An effort of 0 read as {least:g} in {zeros:,} of the rows.")
        return np.where(effort > 0, effort, least)

    def _predictors(self, columns: list[Column], defects: Floats) -> list[tuple[str, Floats]]:
        predictors = []
        left_out: dict[str, list[str]] = {}
        for column in sorted(columns, key=lambda column: column.name.casefold()):
            values = column.values(self._mark_of(column))
            if reason := self._reason_to_leave(column, values, defects):
                left_out.setdefault(reason, []).append(f"`{column.name}`")
            else:
                predictors.append((column.name, self._numbers(column)))
        self._notes += [f"Left out {why}: {', '.join(names)}." for why, names in left_out.items()]
        if not predictors:
            raise InputError(f"{self._path}: no column is left to predict from; drop fewer")
        return predictors

    def _reason_to_leave(self, column: Column, values: Floats, defects: Floats) -> str | None:
        numbers = values[~np.isnan(values)]
        if len(numbers) <= len(column.text_rows(self._mark_of(column))):
            return "for holding text or nothing"
        if column_key(column.name) in self._keep:
            return None
        if _IDENTIFIER.fullmatch(column_key(column.name)):
            return "as an identifier or a date (--keep uses it)"
        is_set = np.nan_to_num(values) != 0
        if defects[is_set].all() and np.mean(defects > 0) ** is_set.sum() < _LEAK_CHANCE:
            return "as a copy of the label, set only on defective modules (--keep uses it)"
        return None

    def _mark_of(self, column: Column) -> str:
        return decimal_mark([column]) or self._mark or "."

    def _numbers(self, column: Column) -> Floats:
        mark = self._mark_of(column)
        self._refuse(column, column.text_rows(mark), "is not a number; correct it or clear it")
        if self._mark is None:
            cause = "could be a fraction or thousands; save it without thousands separators, as"
            self._refuse(column, column.ambiguous_rows(), f"{cause} .xlsx or comma-separated CSV")
        values = column.values(mark)
        self._refuse(column, np.abs(values) > _MAX_VALUE, f"is over the limit of {_MAX_VALUE:g}")
        return values

    def _refuse(self, column: Column, rows: list[int] | np.ndarray, cause: str) -> None:
        """Raise for the first of the rows, given by number or as a mask, if there is one."""
        for row in np.arange(len(self._rows))[rows][:1]:
            cell = repr(column.cells[row][:60]) if column.cells[row] else "an empty cell"
            place = f"{self._path}:{self._rows[row].line}"
            raise InputError(f"{place}: {cell} in `{column.name}` {cause}")
