"""Read a coverage report. Its content tells its format."""

from pathlib import Path

from qa_gate.errors import InputError
from qa_gate.files import decode, read_bytes
from qa_gate.flags.untested.formats.in_json import read_json
from qa_gate.flags.untested.formats.in_xml import read_xml
from qa_gate.flags.untested.formats.plain import read_go_profile, read_lcov
from qa_gate.flags.untested.formats.rows import DamagedError, Rows
from qa_gate.flags.untested.measured import Report
from qa_gate.patterns import regex

_LARGEST_REPORT = 500_000_000
_LCOV_FILE = regex(r"(?:^|[\r\n])[ \t]*SF:")
_FORMATS = (
    "LCOV, Cobertura, JaCoCo, Clover, a Go cover profile, "
    "or the JSON of Istanbul, coverage.py or SimpleCov"
)


class NoReportError(InputError):
    """The file is no coverage report at all, as opposed to a damaged one."""


def read_report(path: Path) -> Report:
    content = read_bytes(path, _LARGEST_REPORT)
    text = decode(content, str(path), _LARGEST_REPORT, errors="surrogateescape").strip()
    rows = Rows()
    try:
        report = _parsed(text, rows)
    except DamagedError as error:
        raise InputError(f"{path}: {error}; write the coverage report again") from None
    if report is None:
        problem = "is not a coverage report that qa-gate reads" if text else "is empty"
        raise NoReportError(f"{path}: the file {problem}; give {_FORMATS}")
    if rows.passed_over and not any(file.ran for files in report.values() for file in files):
        raise NoReportError(
            f"{path}: no row of the file has both a line and its count; write another format"
        )
    return report


def _parsed(text: str, rows: Rows) -> Report | None:
    if text.lower().startswith(("<!doctype html", "<html")):
        return None
    if text.startswith("<"):
        return read_xml(text, rows)
    if text.startswith("{"):
        return read_json(text, rows)
    if text.startswith("mode:"):
        return read_go_profile(text, rows)
    return read_lcov(text, rows) if _LCOV_FILE.search(text) else None
