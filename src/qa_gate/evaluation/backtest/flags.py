"""How often each kind of flag fired on past changes, and how those changes fared.

Larger changes raise more flags and hold more defects, so a flagged change is compared with the
unflagged ones that are nearest to it in size.
"""

from collections.abc import Sequence
from math import log1p
from statistics import fmean
from typing import NamedTuple

from qa_gate.evaluation.backtest.replay import Trial
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change
from qa_gate.ranking.models.labels import defects_by_change

ANY_KIND = "any"
_PEERS = 20
"""Enough for a steady share, and few enough to stay close in size."""


class KindRecord(NamedTuple):
    kind: str
    fired: int
    """On so many changes."""
    share: float
    """Of all that were judged."""
    fixed: float | None
    """The share of those changes that needed a fix within a year. None if it never fired."""
    peers_fixed: float | None
    """The same for changes of their size that raised no flag. None if there are none."""


def flag_records(
    trials: Sequence[Trial], kinds: Sequence[str], history: History
) -> list[KindRecord]:
    """One for each kind that the trials looked for, and one for them all."""
    if not trials or not kinds:
        return []
    raised = {trial.change: trial.flags for trial in trials}
    defective = defects_by_change(history, min(change.position for change in raised))
    quiet = [(_size(each), each.position in defective) for each in raised if not raised[each]]
    usual = {
        each: _share_among_peers(_size(each), quiet) for each in raised if raised[each] and quiet
    }

    def record(kind: str) -> KindRecord:
        fired = [each for each, own in raised.items() if own and kind in (*own, ANY_KIND)]
        return KindRecord(
            kind,
            len(fired),
            len(fired) / len(raised),
            fmean(each.position in defective for each in fired) if fired else None,
            fmean(usual[each] for each in fired) if fired and quiet else None,
        )

    return [*map(record, kinds), record(ANY_KIND)]


def _size(change: Change) -> float:
    """On a scale where twice as many lines is the same step at any size."""
    return log1p(change.added + change.deleted)


def _share_among_peers(size: float, quiet: list[tuple[float, bool]]) -> float:
    """Changes that tie with the furthest peer count too, so that their order plays no part."""
    reach = sorted(abs(other - size) for other, _ in quiet)[:_PEERS][-1]
    return fmean(was_fixed for other, was_fixed in quiet if abs(other - size) <= reach)
