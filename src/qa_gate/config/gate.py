"""Settings for the gate and its comment."""

from dataclasses import dataclass
from typing import Annotated, Literal

from qa_gate.config.ranking import PathPatterns
from qa_gate.config.values import Checked, Settings


def _parse_percentile(value: object) -> float:
    try:
        number = float(str(value).strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise ValueError(f"{value!r} is not a percentile; write it like 80") from None
    if 0 < number < 1 and "%" not in str(value):
        raise ValueError(f"{value} is ambiguous; write {number * 100:g}, or {number:g}%")
    if not 0 <= number < 100:
        raise ValueError(f"{value} is out of range; use at least 0 and less than 100")
    return number


def _unless_off(value: object) -> object:
    return None if str(value).strip().lower() in ("off", "no", "false", "none", "never") else value


_MAY_BE_OFF = Checked(before=_unless_off, written=float | str | bool | None)
Percentile = Annotated[float, Checked(before=_parse_percentile, is_text_or_number=True)]


@dataclass(frozen=True)
class Domain(Settings):
    name: str
    """The `domain` of the past inspections to learn from."""
    paths: PathPatterns
    """The code that belongs to it, written as in `.gitignore`."""


@dataclass(frozen=True)
class GateSettings(Settings):
    """With no rule switched on, the gate only advises."""

    inspect_above: Annotated[Percentile | None, _MAY_BE_OFF] = None
    """A change at or above this risk percentile needs an inspection."""
    require_coverage: bool = False
    """The inspection must cover what the report says to read, and still match it."""
    max_remaining: Annotated[Annotated[float, Checked(least=0)] | None, _MAY_BE_OFF] = None
    """At most this many defects may be left to find after the inspection."""
    decide_on: Literal["estimate", "upper"] = "estimate"
    """Whether the estimate or the interval's upper bound is held against `max_remaining`."""
    inspection_from: Literal["records", "reviews"] = "records"
    """`reviews` lets a pull request's own reviews meet the rules, where it adds no record."""
    waiver_label: str = "qa-gate-waived"
    """The pull request label that waives the gate."""
    domains: tuple[Domain, ...] = ()
    """Which past inspections to learn from, by what a change touches. Otherwise, all of them."""

    @property
    def advisory(self) -> bool:
        limits = (self.inspect_above, self.max_remaining)
        return limits == (None, None) and not self.require_coverage


@dataclass(frozen=True)
class CommentSettings(Settings):
    when: Literal["always", "risky"] = "always"
    """`risky` comments only on risky changes, flags and gates that do not pass."""
    risky_above: Percentile = 75
    """The risk percentile from which a change counts as risky."""
    template: str | None = None
    """A Jinja template of your own, as a path from the top of the repository."""
    annotations: bool = True
    """Mark the functions to read in GitHub's diff."""
    experts: bool = True
    """Name people who know the code to read. Nobody is notified."""
