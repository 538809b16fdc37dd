"""Flag the changed lines that no test ran, and name the changed code that nothing measures."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.checkout import read_checkout
from qa_gate.change.scope import Scope
from qa_gate.change.unit import spans_of
from qa_gate.flags.flag import Flag, Flagged
from qa_gate.flags.untested.measured import Measured
from qa_gate.flags.untested.outcome import Outcome, outcome_of
from qa_gate.flags.untested.placing import ChangedFile, Placed, place_report
from qa_gate.flags.untested.reports import read_reports
from qa_gate.source.kinds import Kind

_NAMED = 3
"""How many files a note names before it counts the rest."""


def untested_code(scope: Scope, reports: Sequence[Path | str], gated: bool) -> Flagged:
    """With `gated`, code that is not measured needs an inspection, so the notes name all of it."""
    code = [file for file in scope.files if _has_code_to_run(file, scope, gated)]
    if not reports:
        paths = sorted(file.path for file in code)
        note = f"No coverage report was given, so nothing measures {_some(paths)}."
        return Flagged([], [note] if paths else [], paths)
    checkout = read_checkout(scope, {file.path for file in code})
    files = {file.path: ChangedFile(file, checkout.files.get(file.path)) for file in code}
    runs: dict[str, list[Measured]] = defaultdict(list)
    notes, known, root = list[str](), set[str](), scope.repository.root
    for path, report in read_reports(reports):
        placed = place_report(report, path, files, checkout.paths, root)
        for name, own in placed.runs.items():
            runs[name] += own
        known |= placed.known | placed.ambiguous | placed.runs.keys()
        notes += _notes(placed, _name_of(path, root))
    flags, in_part = list[Flag](), {}
    for name in sorted(runs):
        file = files[name]
        outcome = outcome_of(file.changed, file.head, runs[name])
        flags += _flags(file, outcome)
        if lines := _unmeasured_lines(file, outcome, runs[name]):
            in_part[name] = f"{name} ({_listed(sorted(lines))})"
    unmeasured = sorted(files.keys() - runs.keys() | in_part.keys())
    if gated:
        told = [in_part.get(name, name) for name in unmeasured]
    else:
        suffixes = {Path(name).suffix for name in known}
        told = [name for name in files.keys() - known if Path(name).suffix in suffixes]
    if told:
        notes.append(f"No coverage report measures {_some(told)}.")
    return Flagged(flags, notes, unmeasured)


def _has_code_to_run(file: AnalysedFile, scope: Scope, gated: bool) -> bool:
    if not file.file.blob:
        return False
    if file.kind is Kind.CODE:
        return any(not unit.deleted for unit in file.units)
    # Code that calls itself generated, or is too large to rank, still runs.
    is_named_as_code = file.sources.rules.kind(file.path) is Kind.CODE
    return gated and is_named_as_code and file.path in scope.product


def _name_of(report: Path, root: Path) -> str:
    """The packages of a monorepo give their reports one name."""
    path = report.resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else report.name


def _notes(placed: Placed, report: str) -> Iterator[str]:
    subject = f"The coverage report {report}"
    if not placed.known:
        yield f"{subject} names no file of this repository, so it was not used."
    if placed.stale:
        yield (
            f"{subject} does not fit the code of {_some(placed.stale)}, and was not used there. "
            "Measure it on the commit that is checked out, or at the head of this change."
        )
    if placed.ambiguous:
        yield (
            f"{subject} does not tell {_some(placed.ambiguous)} from another file of that name, "
            "and was not used there. Keep it in its package's folder, or write it with paths from "
            "the top of the repository."
        )


def _some(paths: Collection[str]) -> str:
    named = ", ".join(sorted(paths)[:_NAMED])
    return f"{named} and {len(paths) - _NAMED} more" if len(paths) > _NAMED else named


def _unmeasured_lines(file: ChangedFile, outcome: Outcome, runs: Sequence[Measured]) -> set[int]:
    """Without statements to go by, those of each function that has no row."""
    if outcome.unmeasured is not None:
        return outcome.unmeasured
    rows = {line for run in runs for line in run.ran}
    spans = _functions(file.file) if rows else [range(1, file.head.length + 1)]
    bare = (span for span in spans if rows.isdisjoint(span))
    return {line for span in bare for line in span if line in file.changed}


def _functions(file: AnalysedFile) -> list[range]:
    """The lines of each that changed."""
    units = (unit for unit in file.units if unit.name and not unit.deleted)
    return [range(unit.start_line, unit.end_line + 1) for unit in units]


def _flags(file: ChangedFile, outcome: Outcome) -> Iterator[Flag]:
    """One for each function's lines, and one for its branches."""
    outer_first = sorted(_functions(file.file), key=lambda span: span.start)
    function_at = {line: span.start for span in outer_first for line in span}
    for lines, sentence in (
        (outcome.missed, "changes code that no test ran, on {}"),
        (outcome.in_part, "has a changed branch that no test took, on {}"),
    ):
        groups = defaultdict(list)
        for line in sorted(lines):
            groups[function_at.get(line)].append(line)
        for own in groups.values():
            if first := next(filter(file.head.holds_code, own), None):
                path = file.file.path
                yield Flag("untested", path, first, sentence, (_listed(own),), lines=tuple(own))


def _listed(lines: Sequence[int]) -> str:
    spans = (f"{first}-{last}" if last > first else str(first) for first, last in spans_of(lines))
    return ("lines " if len(lines) > 1 else "line ") + ", ".join(spans)
