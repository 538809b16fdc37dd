"""Padberg's leave-one-out check (section 3) on a team's own inspections, and what it advises."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev
from typing import get_args

from qa_gate.config.inspection import InspectionSettings, PadbergSettings, Point, Split
from qa_gate.inspection.estimators.bayes import REMEMBERED, Experience, latest
from qa_gate.inspection.estimators.classical import why_counts_mislead
from qa_gate.inspection.estimators.estimate import comparable
from qa_gate.inspection.estimators.padberg import measure, needed_support
from qa_gate.inspection.records.rounds import Inspection
from qa_gate.inspection.validation.scores import Score, Trial, mean, scores, trial

FEWEST_TO_JUDGE = 5
_WORTHWHILE = 0.02
_THRESHOLDS = ((1, 0.0), (2, 0.0), (2, 0.1), (3, 0.1), (3, 0.2), (5, 0.2))


@dataclass(frozen=True)
class Assessment:
    """What the check shows, for all inspections or for one domain."""

    runs: int
    scores: Mapping[str, Score]
    trust: str | None
    """The method to trust; None when there are too few inspections to tell."""
    point_errors: Mapping[Point, float]
    """The error of each of Padberg's point estimates, where the interval is kept and bounded."""
    point: Point | None


@dataclass(frozen=True)
class SplitTest:
    key: Split
    in_use: bool
    pooled: Mapping[str, Score]
    split: Mapping[str, Score]
    better: bool | None
    """Whether splitting is better than pooling; None if there is no clear difference."""


@dataclass(frozen=True)
class Validation:
    settings: InspectionSettings
    trials: tuple[Trial, ...]
    overall: Assessment
    domains: Mapping[str | None, Assessment]
    splits: tuple[SplitTest, ...]
    thresholds: PadbergSettings | None
    """A rule for discarding Padberg's estimates that would have done better than the one in use."""


def validate(complete: Sequence[Inspection], settings: InspectionSettings) -> Validation:
    """Estimate each inspection from the others. All must have a true total."""

    @cache
    def trials_by(keys: frozenset[Split]) -> list[Trial]:
        return leave_one_out(complete, sorted(keys), settings)

    in_use = frozenset(settings.split_by)
    trials = trials_by(in_use)
    splits = [
        _test_split(key, key in in_use, trials_by(in_use - {key}), trials_by(in_use | {key}))
        for key in get_args(Split)
        if len({getattr(each, key) for each in complete} - {None}) > 1
    ]
    domains = {
        domain: _assessment([each for each in trials if each.inspection.domain == domain])
        for domain in sorted({each.domain for each in complete}, key=lambda name: name or "")
    }
    thresholds = _better_thresholds(trials, settings.padberg)
    return Validation(settings, (*trials,), _assessment(trials), domains, (*splits,), thresholds)


def leave_one_out(
    complete: Sequence[Inspection], split_by: Sequence[Split], settings: InspectionSettings
) -> list[Trial]:
    groups: dict[tuple[object, ...], list[int]] = {}
    for index, each in enumerate(complete):
        groups.setdefault(tuple(getattr(each, key) for key in split_by), []).append(index)
    trials = {}
    for members in groups.values():
        past = [other for other in complete if comparable(complete[members[0]], other, split_by)]
        recent = latest(past, REMEMBERED + 1)
        experience, signatures = Experience.of(recent), measure(past, settings.padberg)
        for index in members:
            each = complete[index]
            others = signatures - measure([each], settings.padberg)
            dropped = next((run for run in recent if run is each), recent[0])
            trials[index] = trial(each, experience.without(dropped), others, settings)
    return [trials[index] for index in sorted(trials)]


def _clearly_positive(gains: Sequence[float]) -> bool:
    """Worth having, and beyond 1.5 standard errors."""
    if len(gains) < FEWEST_TO_JUDGE:
        return False
    return fmean(gains) > max(_WORTHWHILE, 1.5 * stdev(gains) / math.sqrt(len(gains)))


def _assessment(trials: Sequence[Trial]) -> Assessment:
    """The default method is trusted unless another is clearly better on the same inspections."""
    table = scores(trials)
    rivals = [
        method
        for method in table
        if _clearly_positive([each.error("bayes") - each.error(method) for each in trials])
    ]
    best = min(rivals, key=lambda method: table[method].error_on_all, default="bayes")
    kept = [each for each in trials if each.methods["padberg"].high is not None]
    errors = {
        point: fmean(each.relative_error(each.padberg.point(point)) for each in kept)
        for point in (get_args(Point) if kept else ())
    }
    return Assessment(
        runs=len(trials),
        scores=table,
        trust=best if len(trials) >= FEWEST_TO_JUDGE else None,
        point_errors=errors,
        point=min(errors, key=errors.__getitem__) if len(kept) >= FEWEST_TO_JUDGE else None,
    )


def _test_split(
    key: Split, in_use: bool, pooled: Sequence[Trial], split: Sequence[Trial]
) -> SplitTest:
    """The default method decides. Where it is indifferent, Padberg's outliers do (section 3.3)."""
    gains = [a.error("bayes") - b.error("bayes") for a, b in zip(pooled, split, strict=True)]
    before, after = scores(pooled), scores(split)
    was, now = before["padberg"], after["padberg"]
    better = None
    if _clearly_positive([-gain for gain in gains]):
        better = False
    elif _clearly_positive(gains) or (
        now.answered >= max(FEWEST_TO_JUDGE, 0.75 * was.answered)
        and (now.error or 0) < (was.error or 0) - 0.05
    ):
        better = True
    return SplitTest(key, in_use, before, after, better)


def _better_thresholds(trials: Sequence[Trial], in_use: PadbergSettings) -> PadbergSettings | None:
    """Discarding pays where an estimate is further off than the number found."""
    usable = [t for t in trials if t.inspection.found and not why_counts_mislead(t.inspection)]

    def errors(rule: PadbergSettings) -> list[float]:
        return [
            each.relative_error(each.padberg.point(rule.point) if kept else None)
            for each in usable
            for kept in [each.padberg.support >= needed_support(each.padberg.past, rule)]
        ]

    rules = [
        PadbergSettings(min_support=support, min_share=share, point=in_use.point)
        for support, share in _THRESHOLDS
    ]
    best = min(rules, key=lambda rule: mean(errors(rule)) or 0)
    gains = [old - new for old, new in zip(errors(in_use), errors(best), strict=True)]
    return best if _clearly_positive(gains) else None
