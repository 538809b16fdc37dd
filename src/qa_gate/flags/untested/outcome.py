"""Join all runs into what became of each changed line of one file."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from qa_gate.flags.untested.lines import Lines
from qa_gate.flags.untested.measured import Measured
from qa_gate.source.extents import Extent


class Outcome(NamedTuple):
    """Each field holds changed lines."""

    missed: set[int]
    """Some run measured them, and none saw them run."""
    in_part: set[int]
    """They ran, and have a branch that no run took."""
    unmeasured: set[int] | None
    """They do something, and no run counted it. None if the file cannot be parsed."""


def outcome_of(changed: set[int], head: Lines, runs: Sequence[Measured]) -> Outcome:
    statements = head.statements(changed)
    around: dict[int, list[Extent]] = defaultdict(list)
    for statement in statements or ():
        for line in changed.intersection(statement.lines):
            if head.holds_code(line):
                around[line].append(statement)
    missed, in_part, unmeasured = set(), set(), set()
    rows = {line for run in runs for line in run.ran}
    uncounted = {each for each in statements or () if each.acts and rows.isdisjoint(each.whole)}
    verdicts = [_verdicts(run, changed, around) for run in runs]
    for line in changed:
        known = [own[line] for own in verdicts if line in own]
        if not known:
            if not uncounted.isdisjoint(around[line]):
                unmeasured.add(line)
        elif not any(known):
            missed.add(line)
        elif _misses_a_branch(line, runs, head, around[line]):
            in_part.add(line)
    return Outcome(missed, in_part, None if statements is None else unmeasured)


def _verdicts(run: Measured, lines: set[int], around: dict[int, list[Extent]]) -> dict[int, bool]:
    """Whether each line ran. Most tools list only one line of a statement, which speaks for all."""

    @cache
    def rows_of(statement: Extent) -> set[bool]:
        rows = {run.ran[line] for line in statement.lines if line in run.ran}
        return rows_of(statement.opening) if statement.opening and not rows else rows

    verdicts = {line: run.ran[line] for line in lines if line in run.ran}
    for line in lines - verdicts.keys():
        if rows := [ran for statement in around[line] for ran in rows_of(statement)]:
            verdicts[line] = any(rows)
    return verdicts


def _misses_a_branch(
    line: int, runs: Sequence[Measured], head: Lines, around: list[Extent]
) -> bool:
    if not _branches(line, runs).missed:
        return False
    statement = sorted({line}.union(*(each.lines for each in around)))
    written = head.written_branches(statement)
    if written is None or (written and all(run.marks_exceptions for run in runs)):
        return True
    # A call that may throw adds two edges, of which one is taken whenever it returns.
    counts = [_branches(each, runs) for each in statement]
    calls = (sum(count.total for count in counts) - written) // 2
    return written > 0 and sum(count.missed for count in counts) > calls


class _Count(NamedTuple):
    total: int = 0
    missed: int = 0


def _branches(line: int, runs: Sequence[Measured]) -> _Count:
    reaching = [run for run in runs if run.ran.get(line)]
    # A run that reached the line and counted no branches may have taken them all.
    if not reaching or not all(line in run.branches for run in reaching):
        return _Count()
    total = min(len(run.branches[line].named) for run in reaching)
    taken = set().union(*(run.branches[line].taken for run in reaching))
    return _Count(total, max(0, total - len(taken)))
