"""The flags that merged changes raised, and which of them a trailer accepted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analyser import Analyser
from qa_gate.change.batches import map_past_changes
from qa_gate.config.flags import FlagKind, FlagSettings
from qa_gate.flags.accepting import trailers_between
from qa_gate.flags.edits import edit_flags
from qa_gate.flags.identity import identified
from qa_gate.flags.ignoring import flag_filter
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change


@dataclass(frozen=True)
class PastFlag:
    change: str
    id: str
    kind: FlagKind
    path: str
    line: int
    message: str
    needs_inspection: bool
    """Whether `flags.inspect` names it."""
    accepted: str | None
    """The reason in a trailer of that change. What reviewers accepted is not in git."""


def past_flags(
    analyser: Analyser, records: Sequence[Change], settings: FlagSettings
) -> dict[int, list[PastFlag]]:
    """By each change's position, the strongest first. Each must have a change before it."""
    history = analyser.history
    known = history.key, sorted(history.missing()), settings
    jobs = {Stage.RANKING.key("past flags", known, each.commit): each for each in sorted(records)}
    replay = partial(map_past_changes, partial(_raised, settings), analyser)
    found = list(zip(jobs.values(), analyser.parser.cache.each(jobs, replay), strict=True))
    reasons = _reasons(history, min((each.position for each, own in found if own), default=0))
    return {
        each.position: [
            PastFlag(each.commit, **flag, accepted=reasons[each.position].get(flag["id"]))
            for flag in own
        ]
        for each, own in found
    }


def _raised(settings: FlagSettings, change: AnalysedChange) -> list[dict[str, object]]:
    flags = identified(edit_flags(change, is_wanted=flag_filter(settings, change)), change)
    return [
        {name: getattr(flag, name) for name in ("id", "kind", "path", "line", "message")}
        | {"needs_inspection": flag.needs_a_reviewer(settings.inspect)}
        for flag in flags
    ]


def _reasons(history: History, first: int) -> dict[int, dict[str, str]]:
    """For each change from this position on, the reason that it gives for each id."""
    reasons: dict[int, dict[str, str]] = defaultdict(dict)
    if not first:
        return reasons
    base, head = (history.change(each).commit for each in (first - 1, history.position))
    for commit, acceptance in trailers_between(history.objects, base, head):
        if acceptance.reason and (change := history.change_of(commit)):
            reasons[change.position][acceptance.id] = acceptance.reason
    return reasons
