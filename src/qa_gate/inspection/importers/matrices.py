"""Find the reviewer-by-defect matrix among a spreadsheet's cells."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from qa_gate.errors import InputError, suggest
from qa_gate.inspection.importers.headings import (
    DEFECT,
    FIELDS,
    REVIEWER,
    SURELY_A_REVIEWER,
    doubt,
    field_of,
)
from qa_gate.inspection.importers.marks import YES, is_mark, repair
from qa_gate.inspection.records.record import MAX_FINDINGS, MAX_REVIEWERS, person
from qa_gate.patterns import regex

Cells = dict[tuple[int, int], str]
"""The cells that are not blank, by row and column from 1."""
Rows = Literal["defects", "reviewers"]

_SPARE_LINES = 50
_TOO_LARGE = (
    f"over the limit of {MAX_REVIEWERS} reviewers or {MAX_FINDINGS:,} defects; "
    "check --rows, or split the inspection"
)
_NAME = "name the reviewers, as in --reviewers ana,ben"
_TOTAL = regex(
    r"(?i)((grand|row|column) )?(totals?|sum|summe|count|σ|average)( found| defects| per .*)?:?"
)


@dataclass(frozen=True)
class Matrix:
    reviewers: list[str]
    defects: list[dict[str, Any]]
    escapes: list[dict[str, Any]]
    """The listed defects that nobody found."""
    ignored: list[str]
    """The headings of columns that were left out."""


@dataclass(frozen=True)
class _Table:
    name: str
    lines: dict[int, dict[int, str]]
    """The cells of each row; of each column, once transposed."""
    transposed: bool = False

    @property
    def columns(self) -> list[int]:
        return sorted({column for line in self.lines.values() for column in line})

    def below_header(self, column: int) -> dict[int, str]:
        _, *body = self.lines.items()
        return {row: line[column] for row, line in body if column in line}

    def transpose(self) -> "_Table":
        lines: dict[int, dict[int, str]] = {column: {} for column in self.columns}
        for row, line in self.lines.items():
            for column, text in line.items():
                lines[column][row] = text
        return _Table(self.name, lines, not self.transposed)

    def error(self, row: int, column: int, cause: str) -> InputError:
        row, column = (column, row) if self.transposed else (row, column)
        return InputError(f"{self.name}:{row}: column {column}: {cause}")


def _is_prose(texts: Collection[str]) -> bool:
    """Numbers, or one word over and over, are more likely a reviewer's own kind of mark."""
    return len(set(texts)) > 1 and all(re.search(r"[^\W\d]{3}", text) for text in texts)


def read_matrix(
    cells: Cells, name: str, rows: Rows | None = None, reviewers: Sequence[str] = ()
) -> Matrix:
    """If `reviewers` are named, no other column is taken for one."""
    lines: dict[int, dict[int, str]] = {}
    for (row, column), text in cells.items():
        lines.setdefault(row, {})[column] = text
    if max(len(lines), len(_Table(name, lines).columns)) > MAX_FINDINGS + _SPARE_LINES:
        raise InputError(f"{name}: {_TOO_LARGE}")
    # A header alone is a review that found nothing.
    if not any(map(is_mark, cells.values())) and sum(len(row) > 1 for row in lines.values()) != 1:
        raise InputError(
            f"{name}: there is no matrix here; give a row for each defect and a column for each "
            "reviewer, with 1 or x where they found it"
        )
    table = _with_labels(_without_titles(_Table(name, lines)), rows)
    table = _without_totals(_without_totals(table).transpose()).transpose()
    if (rows or _guess_rows(table, reviewers)) == "reviewers":
        table = table.transpose()
    return _matrix(table, reviewers)


def _without_titles(table: _Table) -> _Table:
    """The header is the wordiest row up to the first that holds a mark."""
    first = table.columns[0]
    words: dict[int, int] = {}
    marked = []
    for row, line in table.lines.items():
        texts = [text for column, text in line.items() if column != first]
        if count := sum(not is_mark(text) for text in texts):
            words[row] = count
        if any(map(is_mark, texts or line.values())):
            marked.append(row)
            # A title such as "Round, 1" holds a mark too.
            if words or len(line) > 2:
                break
    header = max(reversed(words), key=words.__getitem__) if words else marked[0]
    lines = {row: line for row, line in table.lines.items() if row >= header}
    if any(
        text.startswith("0") and is_mark(text) for line in lines.values() for text in line.values()
    ):
        # Where zeros are written out, a row with nothing but a label is a footnote.
        while len(last := lines[max(lines)]) == 1 and first in last and not is_mark(last[first]):
            del lines[max(lines)]
    return _Table(table.name, lines)


def _with_labels(table: _Table, rows: Rows | None) -> _Table:
    """Add the header row or the first column, if the sheet has none."""
    lines, columns = dict(table.lines), table.columns
    first, (top, *body) = columns[0], lines.values()
    corner = top.get(first, "")
    names_labels = re.search(rf"(?i)({DEFECT}|{REVIEWER})s?\b(?! ?\d)", corner) or any(
        pattern.fullmatch(corner) for pattern in FIELDS.values()
    )
    marks = [is_mark(line[first]) for line in body if first in line]
    if (not names_labels or (not corner and marks and len(body) > 1)) and all(marks):
        first, label = 0, "R{}" if rows == "reviewers" else ""
        lines = {row: {0: label.format(n)} | lines[row] for n, row in enumerate(lines, 1)}
    if not (corner and names_labels and first) and all(
        is_mark(text) for column, text in top.items() if column != first
    ):
        letter = "D" if rows == "reviewers" else "R"
        header = {
            column: f"{letter}{n}" for n, column in enumerate(sorted({*columns} - {first}), 1)
        }
        if rows is None:
            raise InputError(
                f"{table.name}: there is no header row; add one with the reviewers' names, or "
                "pass --rows defects or --rows reviewers"
            )
        lines = {0: header} | lines
    return _Table(table.name, lines)


def _without_totals(table: _Table) -> _Table:
    first = table.columns[0]
    (header, top), *body = table.lines.items()
    kept = {row: line for row, line in body if not _TOTAL.fullmatch(line.get(first, ""))}
    if len(kept) > 2 and not (last := kept[max(kept)]).get(first):
        sums = {
            column: str(
                sum(bool(YES.fullmatch(line.get(column, ""))) for line in [*kept.values()][:-1])
            )
            for column in last
            if column != first
        }
        if sums.items() <= last.items() and not all(map(is_mark, sums.values())):
            del kept[max(kept)]
    return _Table(table.name, {header: top} | kept, table.transposed)


def _like_defects(labels: Sequence[str]) -> int:
    """How far these labels look like those of defects (above 0) or of reviewers (below)."""
    for pattern, score in (
        (rf"(d|f|def|{DEFECT}|#)[ _#-]*\d+|[a-z]+-\d+", 3),
        (SURELY_A_REVIEWER, -3),
        (r"\d+", 2 if len(labels) >= 10 else 1),
        (r"[a-z]", -1),
    ):
        if labels and all(re.fullmatch(pattern, label, re.IGNORECASE) for label in labels):
            return score
    return 2 if labels and sum(len(label.split()) for label in labels) > 2.5 * len(labels) else 0


def _guess_rows(table: _Table, reviewers: Sequence[str]) -> Rows:
    """The corner cell usually names the rows, but a transposed sheet keeps its old corner."""
    first, (top, *body) = table.columns[0], table.lines.values()
    across = [text for column, text in top.items() if column != first]
    down = [line[first] for line in body if line.get(first)]
    if reviewers:
        return "reviewers" if set(map(person, reviewers)) & set(map(person, down)) else "defects"
    labels = _like_defects(down) - _like_defects(across)
    for texts, sign in ((across, 1), (down, -1)):
        if any(pattern.fullmatch(text) for text in texts for pattern in FIELDS.values()):
            labels += 2 * sign
    named = re.search(rf"(?i)({DEFECT}|title|description|^id$)|{REVIEWER}", top.get(first, ""))
    corner = 1 if not down else 0 if not named else 1 if named[1] else -1
    if abs(labels) >= 2 or (labels + corner and labels * corner >= 0):
        return "defects" if (labels or corner) > 0 else "reviewers"
    raise InputError(
        f"{table.name}: cannot tell whether each row is a defect or a reviewer; "
        "pass --rows defects or --rows reviewers"
    )


def _matrix(table: _Table, named: Sequence[str]) -> Matrix:
    first, *columns = table.columns
    (_, top), *body = table.lines.items()
    reviewers = _named_reviewers(table, named) if named else _likely_reviewers(table)
    if len(reviewers) > MAX_REVIEWERS or len(body) > MAX_FINDINGS:
        raise InputError(f"{table.name}: {_TOO_LARGE}")
    _check_reviewers(table, reviewers)
    others = {column: top.get(column, "") for column in columns if column not in reviewers}
    fields = {field_of(top.get(first, "")) or "title": first}
    fields |= {key: at for at in others if (key := field_of(others[at]))}
    ignored = [heading or f"column {at}" for at, heading in others.items() if not field_of(heading)]
    if not named:
        _refuse_doubt(table, reviewers)
    matrix = Matrix(list(reviewers.values()), [], [], ignored)
    for row, line in body:
        defect: dict[str, Any] = {key: line[at] for key, at in fields.items() if line.get(at)}
        if (repaired := repair(written := defect.pop("fixed", ""))) is None:
            cause = f"cannot tell whether {written!r} means fixed; write yes, no or a date"
            raise table.error(row, fields["fixed"], cause)
        if finders := [name for at, name in reviewers.items() if YES.fullmatch(line.get(at, ""))]:
            matrix.defects.append(repaired | defect | {"found_by": finders})
        elif defect:
            matrix.escapes.append(defect)
    return matrix


def _named_reviewers(table: _Table, named: Sequence[str]) -> dict[int, str]:
    top = next(iter(table.lines.values()))
    headings = {column: top[column] for column in table.columns[1:] if column in top}
    for name in named:
        if person(name) not in map(person, headings.values()):
            mend = suggest(name, headings.values())
            raise InputError(f"{table.name}: --reviewers: there is no {name!r} here; {mend}")
    return {at: each for at, each in headings.items() if person(each) in map(person, named)}


def _likely_reviewers(table: _Table) -> dict[int, str]:
    """The columns that are no known field, and hold no prose."""
    top = next(iter(table.lines.values()))
    reviewers = {}
    for column in table.columns[1:]:
        texts = table.below_header(column).values()
        prose = _is_prose(texts) and not any(map(is_mark, texts))
        if field_of(top.get(column, "")) is None and not prose:
            reviewers[column] = top.get(column, "")
    if not reviewers:
        raise InputError(f"{table.name}: no column holds a reviewer's marks, such as 1 or x")
    return reviewers


def _check_reviewers(table: _Table, reviewers: Mapping[int, str]) -> None:
    seen = {""}
    for column, heading in reviewers.items():
        for row, text in table.below_header(column).items():
            if not is_mark(text):
                mend = (
                    f"write 1, x or yes, or else 0, no or nothing. If this is no reviewer, {_NAME}"
                )
                raise table.error(row, column, f"{text!r} is no mark; {mend}")
        if person(heading) in seen:
            cause = "this reviewer's name is missing or repeated"
            raise table.error(next(iter(table.lines)), column, cause)
        seen.add(person(heading))


def _refuse_doubt(table: _Table, reviewers: Mapping[int, str]) -> None:
    start = min(reviewers)
    gaps = [column for column in table.columns if column > start and column not in reviewers]
    apart = [heading for column, heading in reviewers.items() if gaps and column > gaps[0]]
    marks = {heading: table.below_header(at).values() for at, heading in reviewers.items()}
    if doubted := doubt(marks, apart):
        heading, why = doubted
        column = next(at for at in reviewers if reviewers[at] == heading)
        cause = f"{heading!r} may be no reviewer, as {why}; {_NAME}"
        raise table.error(next(iter(table.lines)), column, cause)
