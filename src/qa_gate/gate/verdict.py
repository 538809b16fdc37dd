"""Apply the policy to a ranking and its inspection."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from qa_gate.config.gate import CommentSettings
from qa_gate.gate.case import Case
from qa_gate.gate.evidence import Evidence
from qa_gate.gate.rules import RULES
from qa_gate.gate.rules.rule import Rule
from qa_gate.ranking.result import Ranking


@dataclass(frozen=True)
class Waiver:
    label: str
    applied_by: str | None
    by_author: bool
    at: datetime | None = None
    commit: str | None = None
    """The head at that time, if the host knows it."""
    changed: tuple[str, ...] = ()
    """The files whose code has changed since."""


@dataclass(frozen=True)
class Verdict:
    case: Case
    rules: tuple[Rule, ...] = ()
    """Those that are switched on."""
    waiver: Waiver | None = None
    problems: tuple[str, ...] = ()
    """Faults in the config or the records that this change would merge."""
    notes: tuple[str, ...] = ()
    """What could not be reported. The verdict does not depend on it."""

    @property
    def ranking(self) -> Ranking:
        return self.case.ranking

    @property
    def evidence(self) -> Evidence | None:
        return self.case.evidence

    @property
    def status(self) -> Literal["advisory", "passed", "failed", "waived"]:
        if not self.rules:
            return "advisory"
        if all(rule.met for rule in self.rules):
            return "passed"
        return "waived" if self.waiver else "failed"

    def worth_a_comment(self, settings: CommentSettings) -> bool:
        ranking, case = self.ranking, self.case
        if self.problems or self.status in ("failed", "waived"):
            return True
        if ranking.flags or case.always_inspected:
            return True
        if settings.when == "always" or case.harmless:
            return bool(ranking.files or case.exposure.product)
        if ranking.risk_percentile is None:
            return not ranking.small
        return ranking.risk_percentile >= settings.risky_above


def judge(case: Case) -> Verdict:
    rules = (rule(case) for rule in RULES)
    return Verdict(case, tuple(rule for rule in rules if rule.is_on))
