"""Place a report's rows on the lines of the head, from the version that the tests ran on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.checkout import CheckedOutFile
from qa_gate.flags.untested.fitting import Fit
from qa_gate.flags.untested.lines import Lines
from qa_gate.flags.untested.measured import Measured, Report
from qa_gate.flags.untested.paths import map_paths


@dataclass(frozen=True)
class ChangedFile:
    """A changed file, in each version that the tests may have run on."""

    file: AnalysedFile
    checked_out: CheckedOutFile | None
    """None if it is the head's."""

    @cached_property
    def head(self) -> Lines:
        return Lines(self.file.new, self.file.language)

    @cached_property
    def changed(self) -> set[int]:
        spans = (range(h.new_start, h.new_start + h.new_count) for h in self.file.hunks)
        return set[int]().union(*spans) - self.head.of_tests

    @cached_property
    def merged(self) -> CheckedOutFile | None:
        """What is checked out, if most of the change is in it."""
        if not (version := self.checked_out):
            return None
        kept = sum(version.line_here(line) is not None for line in self.changed)
        return version if 2 * kept >= len(self.changed) else None

    @cached_property
    def tested(self) -> Lines:
        """The version that tests run on, if they run in this checkout."""
        return Lines(self.merged.content, self.file.language) if self.merged else self.head

    @cached_property
    def without_the_change(self) -> list[Lines]:
        contents = [self.file.old]
        if self.checked_out and not self.merged:
            contents.append(self.checked_out.content)
        return [Lines(content, self.file.language) for content in contents if content]

    def at_head(self, runs: Sequence[Measured]) -> list[Measured]:
        """Runs on the `tested` version, with the line numbers of the head."""
        if not self.merged:
            return list(runs)
        places = ((self.merged.line_here(line), line) for line in range(1, self.head.length + 1))
        numbers = {there: line for there, line in places if there}
        return [run.renumbered(numbers) for run in runs]


class Placed(NamedTuple):
    """What one report says of the changed files."""

    runs: dict[str, list[Measured]]
    stale: set[str]
    """Those that it measured in another version."""
    ambiguous: set[str]
    """Those that it does not tell from another file."""
    known: set[str]
    """All files of the repository that it names, changed or not."""


def place_report(
    report: Report, path: Path, files: Mapping[str, ChangedFile], paths: set[str], root: Path
) -> Placed:
    names, ambiguous = map_paths(report, paths, path, root)
    found = {
        path: list(dict.fromkeys(run for name in own for run in report[name]))
        for path, own in names.items()
    }
    homes = Counter(run for runs in found.values() for run in runs)
    ambiguous |= {path for path, runs in found.items() if any(homes[run] > 1 for run in runs)}
    own = {}
    for name, file in files.items():
        there = file.merged.path if file.merged and file.merged.path in found else name
        if there in ambiguous:
            ambiguous.add(name)
        elif there in found:
            own[name] = found[there]
    on_head = _was_measured_at_head([(files[name], runs) for name, runs in own.items()])
    placed = Placed({}, set(), ambiguous & files.keys(), set(found))
    for name, runs in own.items():
        file = files[name]
        fit = Fit(runs, file.head if on_head else file.tested)
        if fit.is_of_other_code(Fit(runs, version) for version in file.without_the_change):
            placed.stale.add(name)
        else:
            placed.runs[name] = runs if on_head else file.at_head(runs)
    return placed


def _was_measured_at_head(measured: Sequence[tuple[ChangedFile, list[Measured]]]) -> bool:
    """Tests run on what is checked out, unless their report fits the head better."""
    differing = [(file, runs) for file, runs in measured if file.merged]
    at_head = sum(Fit(runs, file.head).misfit for file, runs in differing)
    return at_head < sum(Fit(runs, file.tested).misfit for file, runs in differing)
