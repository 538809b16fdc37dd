"""Apply the policy to a ranking and its inspection."""

from dataclasses import dataclass
from typing import Literal

from qa_gate.config.gate import CommentSettings, GateSettings
from qa_gate.gate.evidence import Evidence
from qa_gate.ranking.result import Ranking

RuleName = Literal["inspection", "coverage", "remaining"]


@dataclass(frozen=True)
class Rule:
    name: RuleName
    met: bool


@dataclass(frozen=True)
class Waiver:
    label: str
    applied_by: str | None
    by_author: bool


@dataclass(frozen=True)
class Verdict:
    ranking: Ranking
    settings: GateSettings
    evidence: Evidence | None
    """None when the change has no inspection."""
    rules: tuple[Rule, ...] = ()
    """The rules that are switched on."""
    waiver: Waiver | None = None
    problems: tuple[str, ...] = ()
    """Faults in the config or the records that this change would merge."""

    @property
    def status(self) -> Literal["advisory", "passed", "failed", "waived"]:
        if not self.rules:
            return "advisory"
        if all(rule.met for rule in self.rules):
            return "passed"
        return "waived" if self.waiver else "failed"

    @property
    def needs_inspection(self) -> bool:
        return bool(self.rules) and needs_inspection(self.ranking, self.settings)

    def worth_a_comment(self, settings: CommentSettings) -> bool:
        ranking = self.ranking
        if self.problems or self.status in ("failed", "waived"):
            return True
        if not ranking.files or settings.when == "always":
            return bool(ranking.files)
        if any(unit.beyond_budget == "critical" for unit in ranking.units):
            return True
        if ranking.risk_percentile is None:
            return not ranking.small
        return ranking.risk_percentile >= settings.risky_above


def needs_inspection(ranking: Ranking, settings: GateSettings) -> bool:
    """A change whose risk cannot be compared is not known to be below the threshold."""
    percentile = ranking.risk_percentile
    return bool(ranking.files) and (
        percentile is None or percentile >= (settings.inspect_above or 0)
    )


def judge(ranking: Ranking, evidence: Evidence | None, settings: GateSettings) -> Verdict:
    """An inspection that the change did not need is held to the rules all the same."""
    switched_on: dict[RuleName, bool] = {
        "coverage": settings.require_coverage,
        "remaining": settings.max_remaining is not None,
    }
    if settings.inspect_above is None and not any(switched_on.values()):
        return Verdict(ranking, settings, evidence)
    excused = not ranking.files or not (evidence or needs_inspection(ranking, settings))
    met: dict[RuleName, bool] = {}
    if evidence and not evidence.objections:
        remaining = evidence.deciding_number
        met = {
            "inspection": True,
            "coverage": evidence.coverage.complete,
            "remaining": remaining is not None and remaining <= (settings.max_remaining or 0),
        }
    names: list[RuleName] = ["inspection", *(name for name, on in switched_on.items() if on)]
    rules = tuple(Rule(name, excused or met.get(name, False)) for name in names)
    return Verdict(ranking, settings, evidence, rules)
