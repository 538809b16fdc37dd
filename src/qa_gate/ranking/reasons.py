"""Say what a unit does differently, and what its past says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Weight
from qa_gate.change.unit import lines_in
from qa_gate.history.store.records import Change, day_of
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState
from qa_gate.ranking.result import UnitEdit
from qa_gate.text import counted, quoted

_EDITS_IN_A_ROW = 3
_MOST_EDITS = 20
_FEW_EDITS = 4
"""In a function with no more, plain additions are told too. More would only restate the diff."""
_WELL_COVERED = 3
"""In lines around an edit that are as before."""
_TITLE_LETTERS = 110
_BESIDE = 2
"""In lines."""
_YOUNG = 90
"""In days."""


class Reasons(NamedTuple):
    clauses: tuple[str, ...]
    """Users' text in them stands between backticks."""
    edits: tuple[UnitEdit, ...]
    fix: str | None
    """The commit that a clause names."""


class _Told(NamedTuple):
    weight: int
    difference: Difference
    message: str

    def order(self) -> tuple[int, bool, int]:
        """A statement with few swaps is surely the same one, and its edit is soon told."""
        return -self.weight, self.difference.verb != "edited", len(self.difference.swaps)


def reasons_for(subject: UnitState, account: Account) -> Reasons:
    if not isinstance(subject, ChangedUnit):
        return _of_standing_code(subject)
    unit = subject.unit
    if unit.only_imports or subject.mechanical:
        return Reasons(
            ("only imports" if unit.only_imports else "only mechanical edits",), (), None
        )
    told = [] if unit.deleted else list(_told(subject, account))
    telling = sorted(told, key=_Told.order)
    edits = sorted(UnitEdit(each.difference.line, each.message) for each in telling[:_MOST_EDITS])
    past, fix = _past(subject)
    return Reasons((*_what_differs(subject, telling, account), *past), tuple(edits), fix)


def _told(subject: ChangedUnit, account: Account) -> Iterator[_Told]:
    for each in (each for each in subject.account.differences if not each.is_new_function):
        if each.surprise:
            yield _Told(Weight.SUBTLE, each, each.surprise)
            continue
        weights = {swap.message: swap.weight for swap in account.own_swaps(each) if swap.weight}
        for message, weight in weights.items():
            yield _Told(Weight.PLAIN if each.is_routine else weight, each, message)


def _what_differs(subject: ChangedUnit, telling: list[_Told], account: Account) -> list[str]:
    unit, differences = subject.unit, subject.account.differences
    if unit.deleted:
        return ["deleted"]
    if unit.name and (heading := next((d for d in differences if d.is_new_function), None)):
        # What it has from elsewhere is told only if it looks the same.
        edited = [each for each in telling if each.difference.verb == "edited"]
        own = [t for t in edited if t.weight > Weight.PLAIN and t.difference.cover >= _WELL_COVERED]
        return [heading.swaps[0].message, *_row(own)]
    if unit.edit.is_new and subject.file.path in account.unread:
        return ["new"]
    is_few = len(differences) <= _FEW_EDITS
    if row := _row([each for each in telling if is_few or each.weight > Weight.PLAIN]):
        told = {each.difference for each in telling if each.message in row}
        if rest := len(differences) - len(told):
            row.append(f"and {counted(rest, 'other edit')}")
        return row
    if all(each.verb == "added" for each in differences) and not unit.edit.deleted:
        return ["only adds code"]
    return ["reworked" if unit.edit.added else "only deletes code"]


def _row(worthy: list[_Told]) -> list[str]:
    """The first few, in the order of the code."""
    lines: dict[str, int] = {}
    for each in worthy:
        lines.setdefault(each.message, each.difference.line)
    return sorted(list(lines)[:_EDITS_IN_A_ROW], key=lines.__getitem__)


def _past(subject: ChangedUnit) -> tuple[list[str], str | None]:
    unit = subject.unit
    # A fix is not in a brace, an import, or a line that only a sweep touches.
    lines = zip(lines_in(unit.deleted_spans), unit.edit.deleted, strict=False)
    real = {
        each.base_line + step
        for each in subject.account.differences
        if each.base_line
        for step in range(each.lines)
    }
    spans = [(at, at) for at, line in lines if at in real and re.search(rb"\w", line)]
    if fixes := _fixes(subject.file.writers(spans)):
        verb = "rewrites" if unit.edit.added else "deletes"
        return [f"{verb} lines of the fix {_cited(max(fixes))}"], max(fixes).commit
    if not unit.name or unit.edit.is_new or not unit.old_spans:
        return [], None
    (first, last), *_ = unit.old_spans
    edited = (subject.file.base_line(each.line) for each in subject.account.differences)
    beside = [(max(first, at - _BESIDE), min(last, at + _BESIDE - 1)) for at in edited]
    if fixes := _fixes(subject.file.writers([span for span in beside if span[0] <= span[1]])):
        return [f"edits beside lines of the fix {_cited(max(fixes))}"], max(fixes).commit
    return _recent_fixes(subject)


def _recent_fixes(subject: UnitState) -> tuple[list[str], str | None]:
    if not (fixes := subject.recent_fixes):
        return [], None
    latest = max(fixes)
    times = f"{len(fixes)} times in the past year, last" if fixes[1:] else "in the past year"
    return [f"was fixed {times} by {_cited(latest)}"], latest.commit


def _of_standing_code(subject: UnitState) -> Reasons:
    unit = subject.unit
    size = counted(unit.size, "line")
    if unit.complexity > 1:
        size += f" with {counted(unit.complexity - 1, 'branch', 'branches')}"
    past, fix = _recent_fixes(subject)
    if subject.writers and min(subject.ages) < _YOUNG:
        past.append(f"last changed on {day_of(max(writer.time for writer, _ in subject.writers))}")
    if subject.sinks:
        past.append("ranked low as constants, markup or a build script")
    return Reasons((size, *past), (), fix)


def _fixes(writers: list[tuple[Change, int]]) -> list[Change]:
    return [writer for writer, _ in writers if writer.fix_reason]


def _cited(fix: Change) -> str:
    return f"`{fix.commit[:7]}` {quoted(fix.title, _TITLE_LETTERS)}"
