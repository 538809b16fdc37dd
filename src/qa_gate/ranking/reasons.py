"""Say what a unit does differently, and what its past says."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from qa_gate.change.account import Account
from qa_gate.change.account.records import Difference, Swap, Weight
from qa_gate.change.unit import lines_in
from qa_gate.history.store.records import Change, day_of
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState
from qa_gate.ranking.result import UnitEdit
from qa_gate.text import counted, quoted

_EDITS_IN_A_ROW, _EDITS_IN_A_STATEMENT = 4, 2
"""More would only restate the diff."""
_SMALL_CHANGE = 60
"""In lines of code. It is read whole, so that no row stands in for the diff."""
_MOST_EDITS = 20
_WELL_COVERED = 3
"""In lines around an edit that are as before."""
_SMALL_FIX = 60
"""In lines. Most lines of a larger one have nothing to do with its bug."""
_TITLE_LETTERS = 110
_YOUNG = 90
"""In days."""
_PARTLY_NEW = "partly new, with code that moves here"


class Reasons(NamedTuple):
    clauses: tuple[str, ...]
    """Users' text in them stands between backticks."""
    edits: tuple[UnitEdit, ...]
    fix: str | None
    """The commit that a clause names."""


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
    messages = {
        each: _message(each, subject, account)
        for each in subject.account.differences
        if _matters(each, account) and not each.is_new_function
    }
    edits = sorted(UnitEdit(each.line, message) for each, message in messages.items() if message)
    clauses = _as_a_whole(subject, account) or _edits(subject, messages, account)
    past, fix = _past(subject)
    return Reasons((*(clauses or [_neutral(subject)]), *past), tuple(edits[:_MOST_EDITS]), fix)


def _own_swaps(difference: Difference, account: Account) -> list[Swap]:
    """Without those that a sweep or a move calls for."""
    swaps = account.own_swaps(difference)
    return [swap for swap in swaps if not (swap.is_forced and difference.is_moved_far)]


def _matters(difference: Difference, account: Account) -> bool:
    """A bare declaration does not."""
    if difference.surprise or not difference.is_certain:
        return True
    return any(swap.weight for swap in _own_swaps(difference, account))


def _message(difference: Difference, subject: ChangedUnit, account: Account) -> str:
    """All that differs in the statement or nothing, as a part can mean the opposite of it all."""
    if difference.surprise:
        return difference.surprise
    # What another file loses is this function's only if it moved here, hardly changed.
    is_from_afar = difference.verb == "deleted" and not difference.base_line
    if not difference.is_certain or (is_from_afar and difference.cover < _WELL_COVERED):
        return ""
    swaps = _own_swaps(difference, account)
    messages = list(dict.fromkeys(swap.message for swap in swaps if swap.weight))
    is_alone = len(subject.account.differences) == 1
    return " and ".join(messages) if _is_readable(messages, is_alone) else ""


def _is_readable(messages: list[str], is_alone: bool) -> bool:
    """Quotes that are both cut are hard to compare, and are told only if there is no more."""
    cuts = sum(message.count("…") for message in messages)
    if len(messages) == 1:
        return cuts <= 1 or is_alone
    return len(messages) <= _EDITS_IN_A_STATEMENT and not cuts


def _as_a_whole(subject: ChangedUnit, account: Account) -> list[str]:
    """Of code that is all new or all gone."""
    unit, file, differences = subject.unit, subject.file.file, subject.account.differences
    if file.old_blob and not file.blob:
        return ["deleted"]
    if unit.name and (heading := next((d for d in differences if d.is_new_function), None)):
        if unit.edit.is_new or heading.swaps[0].message != "new":
            return [heading.swaps[0].message]
        return [_PARTLY_NEW]
    has_new_heading = unit.start_line in lines_in(unit.added_spans)
    if unit.edit.is_new and (has_new_heading or file.path in account.unread):
        has_old_code = 2 * len(unit.edit.added) < unit.size or any(d.is_paired for d in differences)
        return [_PARTLY_NEW if has_old_code else "new"]
    is_all_new = all(each.verb == "added" for each in differences) and not unit.edit.deleted
    return ["new"] if is_all_new and not file.old_blob else []


def _edits(subject: ChangedUnit, messages: Mapping[Difference, str], account: Account) -> list[str]:
    """All or none, as a sample would stand for the whole. A small change may get a sample."""
    clauses = list(dict.fromkeys(messages.values()))
    if not all(clauses) or len(clauses) > _EDITS_IN_A_ROW:
        clauses = _sample(subject, messages) if account.lines <= _SMALL_CHANGE else []
    if clauses and subject.account.is_swept:
        clauses.append("also gets an edit that the change repeats")
    return clauses


def _sample(subject: ChangedUnit, messages: Mapping[Difference, str]) -> list[str]:
    """Edits to the lines of a fix, and those that are easiest to read past, with a count."""

    def weight(each: Difference) -> int:
        return Weight.SUBTLE if each.surprise else max(swap.weight for swap in each.swaps)

    worthy = [each for each in messages if messages[each] and weight(each) >= Weight.USUAL]
    if not all(messages.values()):  # what seems lost may be in the edit that cannot be told
        worthy = [each for each in worthy if each.verb != "deleted"]
    worthy.sort(key=lambda each: (not _fix_behind(subject, each.base_lines), -weight(each)))
    chosen = list(dict.fromkeys(map(messages.get, worthy)))[: _EDITS_IN_A_ROW - 1]
    told = [message for message in messages.values() if message in chosen]
    rest = counted(len(messages) - len(told), "other edit")
    return [*dict.fromkeys(told), f"has {rest}"] if told else []


def _neutral(subject: ChangedUnit) -> str:
    edit, differences = subject.unit.edit, subject.account.differences
    if 2 * sum(each.is_moved_far and each.verb != "deleted" for each in differences) > len(
        differences
    ):
        return "moved, with edits"
    verbs = {each.verb for each in differences}
    if verbs == {"added"} and not (edit.deleted or edit.shifted):
        return "only adds code"
    if verbs == {"deleted"} and not (edit.added or edit.shifted):
        return "only deletes code"
    return "edited"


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
