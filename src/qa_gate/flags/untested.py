"""Changed lines and branches that no test ran, by the coverage reports that the user gives."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.comparison import Comparison, new_lines
from qa_gate.change.listing import paths_at_head
from qa_gate.change.unit import spans_of
from qa_gate.flags.coverage.formats import read_report
from qa_gate.flags.coverage.measured import Measured, missed_lines, misses_a_branch
from qa_gate.flags.coverage.paths import map_paths
from qa_gate.flags.flag import Flag, Flagged

_NAMED = 3
"""How many files a note names before it counts the rest."""


def untested_code(change: AnalysedChange, reports: Sequence[Path | str]) -> Flagged:
    files = {
        file.path: Comparison(file)
        for file in change.files
        if file.units and any(hunk.new_count for hunk in file.hunks)
    }
    paths = paths_at_head(change)
    measures: dict[str, list[Measured]] = defaultdict(list)
    notes: list[str] = []
    named, suffixes = set(), set()
    for report in dict.fromkeys(map(Path, reports)):
        found, ambiguous = _files_of(report, paths)
        suffixes |= {Path(path).suffix for path in found}
        named |= found.keys() | ambiguous
        stale = set()
        for path in files.keys() & found.keys() - ambiguous:
            if all(each.fits(files[path].new, files[path].old) for each in found[path]):
                measures[path] += found[path]
            else:
                stale.add(path)
        notes += _notes(report, bool(found or not paths), stale, ambiguous & files.keys())
    unmeasured = {path for path in files.keys() - named if Path(path).suffix in suffixes}
    if unmeasured:
        notes.append(f"No coverage report measures {_some(unmeasured)}.")
    flags = [flag for path in sorted(measures) for flag in _flags(files[path], measures[path])]
    return Flagged(flags, notes, sorted(files.keys() - measures.keys()))


def _files_of(report: Path, paths: set[str]) -> tuple[dict[str, list[Measured]], set[str]]:
    """By their paths in the repository, and the paths that the report does not tell apart."""
    by_name = read_report(report)
    names, ambiguous = map_paths(by_name, paths, report)
    found = {path: list(dict.fromkeys(by_name[name] for name in names[path])) for path in names}
    homes = Counter(each for own in found.values() for each in own)
    return found, ambiguous | {path for path in found if any(homes[m] > 1 for m in found[path])}


def _notes(report: Path, matches: bool, stale: set[str], ambiguous: set[str]) -> Iterator[str]:
    subject = f"The coverage report {report.name}"
    if not matches:
        yield f"{subject} names no file of this repository, so it was not used."
    if stale:
        yield (
            f"{subject} does not fit the code of {_some(stale)}, and was not used there. "
            "Measure it at the head of this change."
        )
    if ambiguous:
        yield (
            f"{subject} does not tell {_some(ambiguous)} from another file of that name, and was "
            "not used there. Write it with paths from the top of the repository."
        )


def _some(paths: set[str]) -> str:
    rest = len(paths) - _NAMED
    return ", ".join(sorted(paths)[:_NAMED]) + f" and {rest} more" * (rest > 0)


def _flags(file: Comparison, measures: list[Measured]) -> Iterator[Flag]:
    """One for each function's lines, and one for its branches."""
    changed = {line for hunk in file.hunks for line in new_lines(hunk)} - file.new.inline_tests
    missed = changed & missed_lines(measures)
    in_part = {line for line in changed - missed if misses_a_branch(measures, line)}
    for lines, sentence in (
        (missed, "changes code that no test ran, on {}"),
        (in_part, "has a changed branch that no test took, on {}"),
    ):
        for own in _by_unit(file.file, lines):
            if code := [line for line in own if file.new.keys[line]]:
                yield Flag("untested", file.path, code[0], sentence, (_listed(own),), lines=own)


def _by_unit(file: AnalysedFile, lines: set[int]) -> list[tuple[int, ...]]:
    functions = [unit for unit in file.units if unit.name and not unit.deleted]
    groups = defaultdict(list)
    for line in sorted(lines):
        around = (unit.start_line for unit in functions if unit.start_line <= line <= unit.end_line)
        groups[max(around, default=0)].append(line)
    return list(map(tuple, groups.values()))


def _listed(lines: Sequence[int]) -> str:
    spans = (f"{first}-{last}" if last > first else str(first) for first, last in spans_of(lines))
    return ("lines " if len(lines) > 1 else "line ") + ", ".join(spans)
