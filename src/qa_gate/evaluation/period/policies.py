"""What each setting of the gate would have asked of past changes, and what it would have let by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import inf

import numpy as np
from numpy.typing import NDArray

from qa_gate.change.analyser import Analyser
from qa_gate.config import Config
from qa_gate.evaluation.backtest.results import ENOUGH_DEFECTS
from qa_gate.evaluation.period.chance import direction
from qa_gate.flags.past import past_flags
from qa_gate.git.commits import parents_of
from qa_gate.git.diffs import changed_paths
from qa_gate.history.store.records import DAY, Change, day_of
from qa_gate.ranking.models.labels import defects_by_change, is_reviewable
from qa_gate.source.kinds import path_matcher

THRESHOLDS = (50.0, 70.0, 80.0, 90.0, 95.0)
YOUNGEST_DAYS = 60
"""By then a change has shown about two thirds of its first year's defects."""
_CHANGES = 1000
_MOST_PASSING = 0.5
"""The suggested policy is the cheapest whose inspections meet most of the defects."""

Choice = NDArray[np.bool_]


@dataclass(frozen=True)
class Shares:
    changes_share: float
    lines_share: float
    """Of the changes that need an inspection."""
    passing_defects_share: float | None
    """Of later defects, in the changes that need none. None if there are too few to say."""


@dataclass(frozen=True)
class SizeLimit(Shares):
    added_lines: int
    """A change that adds more needs an inspection."""


@dataclass(frozen=True)
class Policy(Shares):
    inspect_above: float | None
    current: bool
    size_limit: SizeLimit | None
    """The limit that comes nearest to inspecting as many changes."""
    against_size: int
    """1 if it lets clearly fewer defects pass than that limit, -1 if more, and otherwise 0."""


@dataclass(frozen=True)
class Basis:
    """The changes that the policies were tried on."""

    changes: int
    defects: float
    since: date
    until: date


def old_enough(changes: Sequence[Change]) -> list[Change]:
    latest = changes[-1].time - YOUNGEST_DAYS * DAY
    return [each for each in changes if is_reviewable(each) and each.time <= latest][-_CHANGES:]


class Trials:
    """Past changes, with what the gate knew of each and the defects that it turned out to hold."""

    def __init__(
        self,
        changes: Sequence[Change],
        percentiles: Mapping[int, float],
        analyser: Analyser,
        config: Config,
    ) -> None:
        defects = defects_by_change(analyser.history, changes[0].position)
        self._config, self._times = config, [each.time for each in changes]
        self._percentiles = np.array([percentiles[each.position] for each in changes])
        self._added = np.array([each.added for each in changes])
        self._lines = self._added + [each.deleted for each in changes]
        self._defects = np.array(
            [sum(defect.weight for defect in defects.get(each.position, ())) for each in changes]
        )
        self._always = _on_critical_paths(changes, analyser, config.paths.critical)
        if config.flags.inspect:
            flags = past_flags(analyser, changes, config.flags)
            self._always |= [any(f.needs_inspection for f in flags[c.position]) for c in changes]

    @property
    def basis(self) -> Basis:
        days = day_of(min(self._times)), day_of(max(self._times))
        return Basis(len(self._times), round(float(self._defects.sum()), 3), *days)

    def policies(self) -> list[Policy]:
        """Today's first. Each keeps the config's critical paths and blocking flags."""
        gate = self._config.gate
        today = None if gate.advisory else gate.inspect_above or 0
        others = (self._policy(each, False) for each in THRESHOLDS if each != today)
        return [self._policy(today, True), *others]

    def by_risk(self, threshold: float) -> Choice:
        return self._always | (self._percentiles >= threshold)

    def by_size(self, limit: int) -> Choice:
        return self._always | (self._added > limit)

    def shares(self, inspected: Choice) -> Shares:
        defects = self._defects.sum()
        return Shares(
            float(inspected.mean()),
            float(self._lines[inspected].sum() / (self._lines.sum() or 1)),
            float(self._defects[~inspected].sum() / defects) if defects >= ENOUGH_DEFECTS else None,
        )

    def _policy(self, threshold: float | None, current: bool) -> Policy:
        # With no rule on, the gate asks nothing of critical paths either.
        has_a_rule = threshold is not None or bool(self._config.flags.inspect)
        risky = self.by_risk(inf if threshold is None else threshold) & has_a_rule
        size_limit, lead = None, 0
        if threshold:
            sizes = np.unique(self._added).tolist()
            limit = min(sizes, key=lambda size: abs(self.by_size(size).sum() - risky.sum()))
            large = self.by_size(limit)
            size_limit = SizeLimit(**vars(self.shares(large)), added_lines=limit)
            # Only the changes on which the two disagree tell them apart.
            gains = self._defects * (risky.astype(int) - large)
            lead = direction(gains.sum(), gains @ gains)
        return Policy(
            **vars(self.shares(risky)),
            inspect_above=threshold,
            current=current,
            size_limit=size_limit,
            against_size=lead,
        )


def suggested(policies: Sequence[Policy]) -> Policy | None:
    enough = (
        each
        for each in policies
        if each.inspect_above
        and each.passing_defects_share is not None
        and each.passing_defects_share < _MOST_PASSING
    )
    return max(enough, key=lambda each: each.inspect_above or 0, default=None)


def _on_critical_paths(
    changes: Sequence[Change], analyser: Analyser, patterns: Sequence[str]
) -> Choice:
    """History knows only product code, and a critical path can be of any kind."""
    if not patterns:
        return np.zeros(len(changes), bool)
    objects, matches = analyser.history.objects, path_matcher(patterns)
    parents = parents_of(objects, (each.commit for each in changes))
    diffs = changed_paths(objects, [[each.commit, *parents[each.commit][:1]] for each in changes])
    return np.array([any(matches(file.path) for file in diff) for diff in diffs])
