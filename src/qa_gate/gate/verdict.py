"""Apply the policy to a ranking and its inspection."""

from dataclasses import dataclass, replace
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
    hidden: tuple[str, ...] = ()
    """Files that were code at the base, and that this change put out of the ranking's reach."""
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
    def has_code(self) -> bool:
        return bool(self.ranking.files or self.hidden)

    @property
    def needs_inspection(self) -> bool:
        """A change whose risk cannot be compared is not known to be below the threshold."""
        percentile = self.ranking.risk_percentile
        if self.hidden or percentile is None:
            return self.has_code
        return self.has_code and percentile >= (self.settings.inspect_above or 0)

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


def judge(
    ranking: Ranking,
    evidence: Evidence | None,
    settings: GateSettings,
    hidden: tuple[str, ...] = (),
) -> Verdict:
    """An inspection that the change did not need is held to the rules all the same."""
    verdict = Verdict(ranking, settings, evidence, hidden)
    if settings.advisory:
        return verdict
    switched_on: dict[RuleName, bool] = {
        "coverage": settings.require_coverage,
        "remaining": settings.max_remaining is not None,
    }
    excused = not verdict.has_code or not (evidence or verdict.needs_inspection)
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
    return replace(verdict, rules=rules)
