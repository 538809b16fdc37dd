"""Settings for estimates of the defects that remain."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from qa_gate.config.ranking import Share, parse_share
from qa_gate.config.values import COMMAS, Checked, Settings


def _checked_level(level: float) -> float:
    if not 0.5 <= level <= 0.99:
        raise ValueError("use a level from 50% to 99%")
    return level


def _share_or_zero(value: object) -> float:
    return 0.0 if str(value).strip() in ("0", "0.0", "0%") else parse_share(value)


Split = Literal["domain", "technique", "team_size"]
Point = Literal["lower", "median", "upper"]
ClassWidth = Annotated[Share, Checked(least=0.01)]


@dataclass(frozen=True)
class PadbergSettings(Settings):
    efficiency_width: ClassWidth = 0.2
    """The width of a class of the team's detection ratio."""
    reviewer_width: ClassWidth = 0.1
    """The width of a class of one reviewer's detection ratio."""
    point: Point = "lower"
    """Which point of the interval is the estimate."""
    min_support: Annotated[int, Checked(least=1)] = 2
    """An estimate that fewer past inspections support is discarded."""
    min_share: Annotated[float, Checked(before=_share_or_zero, is_text_or_number=True)] = 0.1
    """An estimate that a smaller share of past inspections supports is discarded."""


@dataclass(frozen=True)
class InspectionSettings(Settings):
    headline: Literal["bayes", "padberg"] = "bayes"
    """The method whose interval leads the report and makes the decision."""
    level: Annotated[Share, Checked(after=_checked_level)] = 0.9
    """How often an interval should hold the true number."""
    max_remaining: Annotated[float, Checked(least=0)] = 1
    """An inspection passes when at most this many defects are left to find."""
    decide_on: Literal["estimate", "upper"] = "estimate"
    """Whether the estimate or the interval's upper bound is held against `max_remaining`."""
    split_by: tuple[Split, ...] = ("domain",)
    """What a past inspection must share with this one to serve as its history."""
    maturing_days: Annotated[int, Checked(least=0)] = 365
    """How long after an inspection `inspection escapes` takes its total as known."""
    bots: Annotated[tuple[str, ...], COMMAS] = ()
    """The review bots that count as reviewers, by their account names."""
    padberg: PadbergSettings = field(default_factory=PadbergSettings)
