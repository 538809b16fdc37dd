"""What happened in a period, as it was known on its last day."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from qa_gate.evaluation.period.chance import against_share
from qa_gate.evaluation.period.days import Days
from qa_gate.flags.past import PastFlag
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change
from qa_gate.inspection.escapes.proposals import Proposal
from qa_gate.ranking.models.labels import is_reviewable


@dataclass(frozen=True)
class Tally:
    since: date
    until: date
    changes: int
    code_changes: int
    """Those that change product code, and are neither a mass edit nor an import."""
    lines: int
    """Added and deleted by those."""
    fixes: int
    needed_a_fix: int
    """The code changes that a fix of the same period traces to, so that periods are equally old."""
    flags: int
    flagged_changes: int
    accepted_flags: int
    inspections: int
    found_by_inspections: int


def merged_in(days: Days, changes: Sequence[Change]) -> list[Change]:
    return [each for each in changes if each.role != "carrier" and days.holds(each.time)]


def tally(
    days: Days,
    changes: Sequence[Change],
    history: History,
    flags: Mapping[int, Sequence[PastFlag]],
    records: Sequence[Proposal],
) -> Tally:
    """`changes` are those of these days. An inspection counts when its last change is merged."""
    code = list(filter(is_reviewable, changes))
    fixes = {each.position for each in changes if each.fix_reason}
    defects = history.defects(min(fixes)) if fixes else []
    blamed = {defect.position for defect in defects if defect.fix in fixes}
    raised = [flag for each in changes for flag in flags.get(each.position, ())]
    commits = {each.commit for each in changes}
    inspections = [each.inspection for each in records if commits.intersection(each.changes[-1:])]
    return Tally(
        *days,
        changes=len(changes),
        code_changes=len(code),
        lines=sum(each.added + each.deleted for each in code),
        fixes=len(fixes),
        needed_a_fix=sum(each.position in blamed for each in code),
        flags=len(raised),
        flagged_changes=len({flag.change for flag in raised}),
        accepted_flags=sum(bool(flag.accepted) for flag in raised),
        inspections=len(inspections),
        found_by_inspections=sum(each.found for each in inspections),
    )


def trend(now: Tally, before: Tally) -> int | None:
    """1 if a clearly larger share of changes needed a fix, -1 if a smaller, and otherwise 0."""
    if not (now.code_changes and before.code_changes):
        return None
    share = now.code_changes / (now.code_changes + before.code_changes)
    return against_share(now.needed_a_fix, now.needed_a_fix + before.needed_a_fix, share)
