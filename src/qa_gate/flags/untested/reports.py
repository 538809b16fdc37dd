"""Find the reports that the user names, by their paths or by globs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from qa_gate.errors import InputError
from qa_gate.flags.untested.formats import NoReportError, read_report
from qa_gate.flags.untested.measured import Report
from qa_gate.flags.untested.paths import INSTALLED


def read_reports(patterns: Sequence[Path | str]) -> Iterator[tuple[Path, Report]]:
    """Each once. A glob may also match other files, such as an untested package's empty one."""
    is_report: dict[Path, bool] = {}
    for pattern in map(Path, patterns):
        # A name is taken literally first: `app/[id]` is a folder.
        is_glob = not pattern.exists() and not set("*?[").isdisjoint(str(pattern))
        paths = _matches(pattern) if is_glob else [pattern]
        for path in paths:
            if not is_report.get(path.resolve()):
                try:
                    yield path, read_report(path)
                    is_report[path.resolve()] = True
                except NoReportError:
                    if len(paths) == 1:
                        raise
        if not any(is_report.get(path.resolve()) for path in paths):
            raise InputError(f"{pattern}: no coverage report matches; check the pattern")


def _matches(pattern: Path) -> list[Path]:
    """Installed packages often ship reports of their own."""
    top, foreign = Path(pattern.anchor), INSTALLED.difference(pattern.parts)
    try:
        found = sorted(top.glob(str(pattern.relative_to(top))))
    except ValueError as error:
        raise InputError(f"{pattern}: {error}") from None
    return [path for path in found if foreign.isdisjoint(path.parts) and path.is_file()]
