"""Say what a unit does differently, and what its past says."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Weight
from qa_gate.change.unit import lines_in
from qa_gate.history.store.records import Change, day_of
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState
from qa_gate.ranking.result import UnitEdit
from qa_gate.text import counted, quoted

_EDITS_IN_A_ROW, _EDITS_IN_A_STATEMENT = 3, 2
_MOST_EDITS = 20
_FEW_EDITS = 3
"""In a function with no more, plain additions are told too. More would only restate the diff."""
_MANY_EDITS = 8
"""A function with more is reworked. Any three of them would give a wrong picture of the whole."""
_WELL_COVERED = 3
"""In lines around an edit that are as before."""
_SMALL_FIX = 60
"""In lines. Most lines of a larger one have nothing to do with its bug."""
_TITLE_LETTERS = 110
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
    fix: Change | None = None
    """The small fix that wrote what it edits or deletes."""

    def order(self) -> tuple[bool, int, bool, int]:
        """A statement with few swaps is surely the same one, and its edit is soon told."""
        is_edit = self.difference.verb == "edited"
        return not self.fix, -self.weight, not is_edit, len(self.difference.swaps)


def reasons_for(subject: UnitState, account: Account) -> Reasons:
    if not isinstance(subject, ChangedUnit):
        return _of_standing_code(subject)
    unit = subject.unit
    if unit.only_imports or subject.mechanical:
        return Reasons(
            ("only imports" if unit.only_imports else "only mechanical edits",), (), None
        )
    if unit.deleted:
        return Reasons(("deleted",), (), None)
    telling = sorted(_told(subject, account), key=_Told.order)
    edits = sorted(UnitEdit(each.difference.line, each.message) for each in telling[:_MOST_EDITS])
    summary, row = _what_differs(subject, telling, account)
    fix = row[0].fix if row else None
    # The edit of a fix's line comes last, so that the fix can follow it.
    in_order = sorted(row, key=lambda each: (bool(fix) and each is row[0], each.difference.line))
    clauses = [*summary, *(each.message for each in in_order)]
    if fix:
        clauses.append(f"that changes a line of the fix {_cited(fix)}")
        return Reasons(tuple(clauses), tuple(edits), fix.commit)
    past, cited = _past(subject)
    return Reasons((*clauses, *past), tuple(edits), cited)


def _told(subject: ChangedUnit, account: Account) -> Iterator[_Told]:
    """A part of what differs in a statement can mean the opposite of the whole, so it tells all."""
    is_alone = len(subject.account.differences) == 1
    for each in (each for each in subject.account.differences if not each.is_new_function):
        swaps = [s for s in account.own_swaps(each) if not (s.is_forced and each.is_moved_far)]
        # What another file loses is this function's only if it moved here, hardly changed.
        if each.verb == "deleted" and not each.base_line and each.cover < _WELL_COVERED:
            continue
        messages = list(dict.fromkeys(swap.message for swap in swaps))
        if each.surprise:
            messages, weight = [each.surprise], int(Weight.SUBTLE)
        elif swaps and all(swap.weight for swap in swaps) and _is_readable(messages, is_alone):
            weights = sorted(swap.weight for swap in swaps)
            weight = weights[-1] if len(messages) == 1 else min(weights[-1], Weight.HIGH)
            weight = Weight.PLAIN if each.is_routine else weight
        else:
            continue
        fix = _fix_behind(subject, each.base_lines) if weight >= Weight.HIGH else None
        yield _Told(weight, each, " and ".join(messages), fix)


def _is_readable(messages: list[str], is_alone: bool) -> bool:
    """Quotes that are both cut are hard to compare, and are told only if there is no more."""
    cuts = sum(message.count("…") for message in messages)
    if len(messages) == 1:
        return cuts <= 1 or is_alone
    return len(messages) <= _EDITS_IN_A_STATEMENT and not cuts


def _what_differs(
    subject: ChangedUnit, telling: list[_Told], account: Account
) -> tuple[list[str], list[_Told]]:
    """What to say of it as a whole, and the edits to tell."""
    unit, differences = subject.unit, subject.account.differences
    if unit.name and (heading := next((d for d in differences if d.is_new_function), None)):
        # What it has from elsewhere is told only if it looks the same.
        edited = [each for each in telling if each.difference.verb == "edited"]
        own = [t for t in edited if t.weight > Weight.PLAIN and t.difference.cover >= _WELL_COVERED]
        return [heading.swaps[0].message], _first(own)
    if subject.file.file.old_blob and not subject.file.file.blob:
        return ["deleted"], []
    moved = sum(each.is_moved_far and each.is_paired for each in differences)
    if unit.edit.is_new and unit.start_line in lines_in(unit.added_spans):
        is_extracted = 2 * moved > len(differences)
        return ["new, from code that moves here with edits" if is_extracted else "new"], []
    is_all_new = all(each.verb == "added" for each in differences) and not unit.edit.deleted
    is_unread = subject.file.path in account.unread
    if (is_all_new and not subject.file.file.old_blob) or (unit.edit.is_new and is_unread):
        return ["new"], []
    if len(differences) > _MANY_EDITS:
        # Among so many, two statements that look alike may well do different jobs.
        sure = (each for each in telling if each.difference.verb != "edited")
        row = _first([each for each in telling if each.difference.surprise])
        row = row or _first([each for each in sure if each.weight == Weight.SUBTLE])
    else:
        least = Weight.PLAIN if len(differences) <= _FEW_EDITS else Weight.USUAL
        row = _first([each for each in telling if each.weight >= least])
    if row:
        messages = {each.message for each in row}
        is_all = {t.difference for t in telling if t.message in messages}.issuperset(differences)
        return [] if is_all else [counted(len(differences), "edit")], row
    if differences and moved == len(differences):
        return [f"moved, with {counted(len(differences), 'edit')}"], []
    if is_all_new:
        return ["only adds code"], []
    if not unit.edit.added:
        return ["only deletes code"], []
    return ["reworked" if len(differences) > _MANY_EDITS else "edited"], []


def _first(worthy: list[_Told]) -> list[_Told]:
    """None twice."""
    row: dict[str, _Told] = {}
    for each in worthy:
        row.setdefault(each.message, each)
    return list(row.values())[:_EDITS_IN_A_ROW]


def _fix_behind(subject: ChangedUnit, base_lines: Iterable[int]) -> Change | None:
    writers = subject.file.writers([(line, line) for line in base_lines])
    small = (fix for fix in _fixes(writers) if fix.added + fix.deleted <= _SMALL_FIX)
    return max(small, default=None)


def _past(subject: ChangedUnit) -> tuple[list[str], str | None]:
    # A fix is not in an import, or in a line that only a sweep touches.
    real = {line for each in subject.account.differences for line in each.base_lines}
    if fix := _fix_behind(subject, real.intersection(lines_in(subject.unit.deleted_spans))):
        verb = "rewrites" if subject.unit.edit.added else "deletes"
        return [f"{verb} lines of the fix {_cited(fix)}"], fix.commit
    is_old_function = subject.unit.name and not subject.unit.edit.is_new
    return _recent_fixes(subject, fewest=2) if is_old_function else ([], None)


def _recent_fixes(subject: UnitState, fewest: int = 1) -> tuple[list[str], str | None]:
    if len(fixes := subject.recent_fixes) < fewest:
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
