"""What a backtest found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import sqrt
from typing import NamedTuple

from qa_gate.evaluation.backtest.baselines import OPTIMAL, OURS
from qa_gate.evaluation.backtest.flags import ANY_KIND, KindRecord
from qa_gate.evaluation.backtest.replay import Trial
from qa_gate.history.store.records import day_of

ENOUGH_DEFECTS = 10
_STANDARD_ERRORS = 1.96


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
    pooled: dict[str, Figure]
    """The paper's measures over all units together, and the share of `lines` that its ddr reads."""
    pooled_lead: Figure
    """qa-gate's pooled ddr less this method's."""


class Contest(NamedTuple):
    """What qa-gate found, against the baseline that found the most."""

    ours: Figure
    rival: str
    theirs: Figure
    lead: Figure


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
    curves: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """The headline measure at each budget, for qa-gate and the best baseline."""
    whole_files: Figure | None = None
    """For trees: what is found by reading whole files, in the order that `rank --all` lists."""
    calibration: Figure | None = None
    """Expected over observed defects."""
    bins: tuple[Bin, ...] = ()
    gating: dict[str, Gating] = field(default_factory=dict)
    """By the gate's `risk`, by the units' `expected defects`, and by `added lines`."""
    risk_lead: Figure | None = None
    """The `top_quarter` by risk, less that by added lines."""
    flags: Sequence[KindRecord] = ()
    releases: Mapping[str, str] | None = None
    """The tag of each trial's commit, if the trials are releases."""
    repository: str = ""

    @property
    def subject(self) -> str:
        """What each trial is."""
        return "tree" if self.whole_tree else "change" if self.releases is None else "release"

    @property
    def can_tell(self) -> bool:
        return self.defects >= ENOUGH_DEFECTS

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
    def inside(self) -> Contest | None:
        """Inside one change or release. None if none with a defect had enough units."""
        return _contest({m.name: (m.found_within, m.found_within_lead) for m in self.methods})

    @property
    def is_judged_inside(self) -> bool:
        """One release cannot spend the budget of another."""
        return self.subject == "release" and self.inside is not None

    @property
    def headline(self) -> Contest | None:
        """None with too few defects to tell."""
        pooled = _contest({m.name: (m.found, m.found_lead) for m in self.methods})
        return (self.inside if self.is_judged_inside else pooled) if self.can_tell else None

    @property
    def flagged(self) -> KindRecord | None:
        """The changes that raised any flag, if there are some, and others to compare them with."""
        records = (each for each in self.flags if each.peers_fixed is not None)
        return next((each for each in records if each.kind == ANY_KIND), None)


def needed_more_fixes(record: KindRecord) -> bool:
    """Whether flagged changes did, by more than chance explains."""
    fixed, usual = record.fixed or 0, record.peers_fixed or 0
    return fixed - usual > _STANDARD_ERRORS * sqrt(usual * (1 - usual) / record.fired)


def _contest(results: Mapping[str, tuple[Figure | None, Figure | None]]) -> Contest | None:
    """From what each method found, and qa-gate's lead over it."""
    known = {name: (found, lead) for name, (found, lead) in results.items() if found and lead}
    rivals = [name for name in known if name not in (OURS, OPTIMAL)]
    if not rivals:
        return None
    rival = max(rivals, key=lambda name: known[name][0].value)
    return Contest(known[OURS][0], rival, *known[rival])
