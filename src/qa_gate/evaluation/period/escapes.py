"""Each fix, the change that it traces to, and whether qa-gate had pointed there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest
from typing import Literal

from qa_gate.change.analyser import Analyser
from qa_gate.config import Config
from qa_gate.evaluation.backtest.replay import Replay, ScoredUnit, Trial
from qa_gate.evaluation.period.chance import direction
from qa_gate.flags.past import PastFlag
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HORIZON, Change, Defect, day_of
from qa_gate.inspection.escapes.proposals import Proposal
from qa_gate.ranking.budget import is_small
from qa_gate.ranking.models.labels import is_reviewable

Pointed = Literal["flagged", "listed", "missed", "small", "unranked", "old", "untraced"]


@dataclass(frozen=True)
class Escape:
    fix: str
    fix_date: date
    fix_subject: str
    pointed: Pointed
    change: str | None = None
    """The one most to blame."""
    change_date: date | None = None
    change_subject: str | None = None
    path: str | None = None
    name: str | None = None
    """The function that holds most of the blamed lines, and empty outside functions."""
    line: int | None = None
    """In that change's version of the file."""
    flag: str | None = None
    """The kind that was raised there."""
    listed_lines_share: float | None = None
    """How much of the change qa-gate said to read, and so the chance of a lucky hit."""
    risk_percentile: float | None = None
    inspection: Literal["missed", "found"] | None = None
    """What a recorded inspection of the change made of the defect."""


@dataclass(frozen=True)
class Pointing:
    """Of the defects in changes that were too large to read whole."""

    defects: int
    pointed_at: int
    by_chance: float
    """How many a choice of as many lines at random would have held."""
    direction: int


def blame(fixes: Sequence[Change], history: History) -> dict[Change, list[Defect]]:
    """Each fix's lines in the change that is most to blame, as `fixes` names it first."""
    lines: dict[int, dict[int, list[Defect]]] = defaultdict(lambda: defaultdict(list))
    for defect in history.defects(fixes[0].position) if fixes else ():
        lines[defect.fix][defect.position].append(defect)
    return {
        fix: max(lines[fix.position].values(), key=_weight, default=[]) for fix in reversed(fixes)
    }


def _weight(defects: Sequence[Defect]) -> float:
    return sum(defect.weight for defect in defects)


def judged(blamed: Mapping[Change, Sequence[Defect]], history: History) -> dict[Change, Change]:
    """The cause of each fix that the backtest would count: a ranking looks one year ahead."""
    causes = {fix: history.change(own[0].position) for fix, own in blamed.items() if own}
    return {
        fix: cause
        for fix, cause in causes.items()
        if is_reviewable(cause) and fix.time - cause.time <= HORIZON
    }


def escapes_of(
    blamed: Mapping[Change, list[Defect]],
    analyser: Analyser,
    config: Config,
    flags: Mapping[int, Sequence[PastFlag]],
    percentiles: Mapping[int, float],
    records: Sequence[Proposal],
) -> Iterator[Escape]:
    history = analyser.history
    trials = dict(_trials([blamed[fix] for fix in judged(blamed, history)], analyser, config))
    for fix, defects in blamed.items():
        escape = Escape(fix.commit, day_of(fix.time), fix.title, "untraced")
        if not defects:
            yield escape
            continue
        cause, main = history.change(defects[0].position), max(defects, key=lambda d: d.weight)
        path = history.version_numbered(main.version).path
        escape = replace(
            escape,
            pointed="old" if fix.time - cause.time > HORIZON else "unranked",
            change=cause.commit,
            change_date=day_of(cause.time),
            change_subject=cause.title,
            path=path,
            line=main.line or None,
            risk_percentile=percentiles.get(cause.position),
            inspection=_inspection(fix, cause, path, records),
        )
        if (trial := trials.get(fix.position)) and trial.defects.any():
            escape = _placed(escape, trial, flags[cause.position])
        yield escape


def _trials(
    blamed: Sequence[list[Defect]], analyser: Analyser, config: Config
) -> Iterator[tuple[int, Trial]]:
    """By each fix's position, its cause's ranking with only that fix's defect marked."""
    by_cause = defaultdict(list)
    for defects in sorted(blamed, key=lambda defects: defects[0].position):
        by_cause[defects[0].position].append(defects)
    replay = Replay(analyser, config.effort == "lines", budget=config.budget)
    # A change that needed several fixes takes a turn for each, from the cache.
    for turn in zip_longest(*by_cause.values()):
        labels = {defects[0].position: defects for defects in turn if defects}
        causes = list(map(analyser.history.change, labels))
        for trial in replace(replay, labels=lambda *_, own=labels: own).trials(causes):
            yield labels[trial.change.position][0].fix, trial


def _placed(escape: Escape, trial: Trial, flags: Sequence[PastFlag]) -> Escape:
    number = int(trial.defects.argmax())
    unit, (effort, lines) = trial.units[number], trial.costs
    flag = next((each.kind for each in flags if _unit_at(each, trial.units) == unit), None)
    small = is_small(effort.sum(), lines.sum())
    listed: Pointed = "listed" if number in trial.told else "missed"
    return replace(
        escape,
        pointed="flagged" if flag else "small" if small else listed,
        path=unit.path,
        name=unit.name,
        line=unit.start_line,
        flag=flag,
        listed_lines_share=None if small else float(lines[trial.told].sum() / lines.sum()),
    )


def _unit_at(flag: PastFlag, units: Sequence[ScoredUnit]) -> ScoredUnit | None:
    """The innermost. The unit outside functions may reach across them."""
    around = (u for u in units if u.path == flag.path and u.start_line <= flag.line <= u.end_line)
    return min(around, key=lambda u: (not u.name, u.end_line - u.start_line), default=None)


def _inspection(
    fix: Change, cause: Change, path: str, records: Sequence[Proposal]
) -> Literal["missed", "found"] | None:
    for record in records:
        if cause.commit in record.changes and record.inspection.was_to_read([path]):
            return "found" if any(own.commit == fix.commit for own in record.own) else "missed"
    return None


def pointing(escapes: Sequence[Escape]) -> Pointing:
    large = [(each, share) for each in escapes if (share := each.listed_lines_share) is not None]
    hits = sum(each.pointed != "missed" for each, _ in large)
    by_chance = sum(share for _, share in large)
    variance = sum(share * (1 - share) for _, share in large)
    return Pointing(len(large), hits, by_chance, direction(hits - by_chance, variance))
