"""What a backtest found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from qa_gate.evaluation.backtest.baselines import OPTIMAL, OURS
from qa_gate.evaluation.backtest.flags import KindRecord
from qa_gate.evaluation.backtest.replay import Trial
from qa_gate.evaluation.measures import LiftCurve
from qa_gate.history.store.records import day_of

ENOUGH_DEFECTS = 10


class Figure(NamedTuple):
    """With its 95% interval, from a bootstrap over changes or, for trees and releases, files."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Reading:
    """What following a list, change by change, would have covered and cost."""

    caught: Figure
    effort: Figure
    lines: Figure


@dataclass(frozen=True)
class MethodResult:
    name: str
    found: Figure
    """The share of defects found before either limit is spent, over all units together."""
    found_lead: Figure
    """qa-gate's `found` less this method's."""
    found_within: Figure | None
    """The same inside changes of three or more units, each with a budget of its own."""
    found_within_lead: Figure | None
    selected: Reading
    """Each change's own budget, filled by the rule that `rank` uses."""
    within: Figure | None
    """ddr inside those changes: effort is the only limit."""
    within_lead: Figure | None
    """qa-gate's `within` less this method's."""
    pooled: dict[str, Figure]
    """The paper's measures over all units together, and the share of `lines` that its ddr reads."""
    pooled_lead: Figure
    """qa-gate's pooled ddr less this method's."""
    curve: LiftCurve


class Gating(NamedTuple):
    """How well an order of whole changes puts those first that later needed a fix."""

    auc: Figure
    top_quarter: Figure
    """The share of all defects that the first quarter of changes holds."""


class Bin(NamedTuple):
    units: int
    expected: float
    observed: float


@dataclass(frozen=True)
class Backtest:
    whole_tree: bool
    budget: float
    trials: list[Trial]
    told: Reading | None = None
    """All that `rank` said to read: small changes whole, and risks beyond the budget too."""
    methods: tuple[MethodResult, ...] = ()
    """Empty when no defect was traced to the changes."""
    calibration: Figure | None = None
    """Expected over observed defects."""
    bins: tuple[Bin, ...] = ()
    gating: dict[str, Gating] = field(default_factory=dict)
    """By the gate's `risk`, by the units' `expected defects`, and by `added lines`."""
    flags: Sequence[KindRecord] = ()
    releases: Mapping[str, str] | None = None
    """The tag of each trial's commit, if the trials are releases."""

    @property
    def units(self) -> int:
        return sum(len(trial.units) for trial in self.trials)

    @property
    def defects(self) -> float:
        return sum(unit.defects for trial in self.trials for unit in trial.units)

    @property
    def period(self) -> tuple[date, date] | None:
        times = [trial.change.time for trial in self.trials]
        return (day_of(min(times)), day_of(max(times))) if times else None

    @property
    def best_baseline(self) -> MethodResult:
        baselines = [method for method in self.methods if method.name not in (OURS, OPTIMAL)]
        return max(baselines, key=lambda method: self.headline(method)[0].value)

    def headline(self, method: MethodResult) -> tuple[Figure, Figure]:
        """What it found, and qa-gate's lead. One release cannot spend the budget of another."""
        if self.releases is not None and method.found_within and method.found_within_lead:
            return method.found_within, method.found_within_lead
        return method.found, method.found_lead
