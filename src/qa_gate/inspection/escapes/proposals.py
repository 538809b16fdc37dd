"""Find the later fixes whose defects an inspection missed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from qa_gate.history.fix_listing import Fix
from qa_gate.history.store.records import Change, day_of
from qa_gate.inspection.records.record import Escape
from qa_gate.inspection.records.rounds import Inspection
from qa_gate.text import stems

MergedAs = Callable[[str | None], str | None]
"""Gives the change of history that holds a commit named in a record."""

_FILLER = frozenset("a an and for fix fixed fixes in is it not of on the to when with".split())


@dataclass(frozen=True)
class Proposal:
    inspection: Inspection
    changes: tuple[str, ...]
    """The commits of history that hold the inspected change; none if it was not found there."""
    escapes: tuple[Fix, ...] = ()
    """Those that the record does not list yet."""
    own: tuple[Fix, ...] = ()
    """Fixes left out because they repair what the review itself found."""
    matures: date | None = None
    true_total: int | None = None
    """The total to record, if it has become known or must rise."""


def propose(
    inspected: Sequence[tuple[Inspection, Sequence[Change]]],
    fixes: Sequence[Fix],
    merged_as: MergedAs,
    today: date,
    maturing_days: int,
) -> list[Proposal]:
    """A defect counts once: for the inspected change that is most to blame."""
    known = {change.commit for _, changes in inspected for change in changes}
    blamed: dict[str | None, list[Fix]] = {}
    for fix in reversed(fixes):
        blamed.setdefault(next((c for c in fix.introduced_by if c in known), None), []).append(fix)
    proposals = []
    for inspection, changes in inspected:
        commits = tuple(change.commit for change in changes)
        if not changes:
            proposals.append(Proposal(inspection, ()))
            continue
        # What was fixed before the review began was not there to be found.
        began = min((each.date for each in inspection.records if each.date), default=date.min)
        later = [
            fix
            for commit in commits
            for fix in blamed.get(commit, ())
            if fix.commit not in commits and fix.date >= began and inspection.was_to_read(fix.files)
        ]
        escapes, own = _sort_out(inspection, later, merged_as) if later else ((), ())
        matures = day_of(max(change.time for change in changes)) + timedelta(maturing_days)
        listed = inspection.found + inspection.escapes + len(escapes)
        if inspection.true_total is None:
            total = listed if matures <= today else None
        else:
            total = listed if listed > inspection.true_total else None
        proposals.append(Proposal(inspection, commits, escapes, own, matures, total))
    return proposals


def _sort_out(
    inspection: Inspection, fixes: Sequence[Fix], merged_as: MergedAs
) -> tuple[tuple[Fix, ...], tuple[Fix, ...]]:
    defects = [defect for record in inspection.records for defect in record.defects]
    recorded = [escape for record in inspection.records for escape in record.escapes]
    dismissed = [commit for record in inspection.records for commit in record.not_escapes]
    settled = set(map(merged_as, (*dismissed, *(escape.fixed_in for escape in recorded))))
    repairs = {merged_as(defect.fixed_in) for defect in defects}
    fixes = [
        fix
        for fix in fixes
        if fix.commit not in settled and not _describes(fix, _untraced(recorded, merged_as))
    ]
    own = [
        fix
        for fix in fixes
        if fix.commit in repairs or _describes(fix, _untraced(defects, merged_as))
    ]
    return tuple(fix for fix in fixes if fix not in own), tuple(own)


def _untraced(listed: Iterable[Escape], merged_as: MergedAs) -> list[Escape]:
    """Those with no fix in history: still open, or fixed by a commit that was since rewritten."""
    return [each for each in listed if merged_as(each.fixed_in) is None]


def _describes(fix: Fix, listed: Iterable[Escape]) -> bool:
    """Whether the fix's subject holds most words of a defect's title."""
    subject = _words(fix.subject)
    return any(
        len(subject & (title := _words(each.title))) >= max(2, 0.6 * len(title))
        for each in listed
        if each.file in (None, *fix.files)
    )


def _words(text: str) -> set[str]:
    """People title defects in any script, and loosely."""
    return stems(text.casefold(), _FILLER, word=r"\w+", letters=5)
