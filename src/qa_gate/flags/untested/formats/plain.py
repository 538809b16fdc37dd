"""The formats that are lines of text: LCOV and Go's cover profiles."""

from collections import defaultdict

from qa_gate.flags.untested.formats.rows import DamagedError, Rows, ran
from qa_gate.flags.untested.measured import Measured, Report
from qa_gate.patterns import regex

_LONGEST_BLOCK = 100_000
"""In lines. A longer one is a fault of the report, and listing its lines would stall the run."""
_GO_BLOCK = regex(r"(.+):(\d+)\.(\d+),(\d+)\.(\d+)\s+(\d+)\s+(\d+)")


def read_lcov(text: str, rows: Rows) -> Report:
    report: Report = defaultdict(list)
    file = None
    for line in text.splitlines():
        tag, _, value = line.strip().partition(":")
        if tag == "SF":
            # Reports are often joined with `cat`, and each record is then a run of its own.
            report[value.strip()].append(file := Measured())
        elif tag.startswith("end_of_record"):
            file = None
        elif file and tag in ("DA", "BRDA"):
            with rows:
                _add_lcov_row(file, tag, value.split(","))
    if file:
        raise DamagedError("the last record has no end_of_record, so it was cut short")
    return report


def _add_lcov_row(file: Measured, tag: str, fields: list[str]) -> None:
    line = int(fields[0])
    if tag == "DA":
        file.add_line(line, ran(fields[1]))
    elif fields[1].startswith("e"):
        file.marks_exceptions = True
    elif "U" not in fields[1]:  # marks a branch that cannot be reached
        count = fields[3:][-1].strip()
        file.add_branch(line, tuple(fields[1:-1]), count != "-" and ran(count))


def read_go_profile(text: str, rows: Rows) -> Report:
    files: dict[str, Measured] = defaultdict(Measured)
    for line in map(str.strip, text.splitlines()):
        # Profiles are often joined with `cat`, which repeats the first line.
        if line and not line.startswith("mode:"):
            with rows:
                _add_go_block(files, line)
    return {name: [file] for name, file in files.items()}


def _add_go_block(files: dict[str, Measured], row: str) -> None:
    if not (block := _GO_BLOCK.fullmatch(row)):
        raise ValueError(row)
    first, start, last, end, statements, count = map(int, block.groups()[1:])
    if not first <= last <= first + _LONGEST_BLOCK:
        raise ValueError(row)
    file = files[block[1]]
    if statements:
        file.columns |= {first: start, last: end}
        # A block that starts on a line which ran, as after `if x {`, is a branch of that line.
        file.add_branch(first, start, count > 0)
        for line in range(first, last + 1 if end > 1 else last):
            file.add_line(line, count > 0)
