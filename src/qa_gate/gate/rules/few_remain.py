"""The inspection leaves few enough defects to find."""

from qa_gate.gate.evidence import Evidence
from qa_gate.gate.rules.rule import Quote, Rule
from qa_gate.inspection.advice import what_would_be_enough
from qa_gate.ranking.result import Ranking
from qa_gate.text import counted


class FewRemain(Rule):
    name = "remaining"

    @property
    def is_on(self) -> bool:
        return self.case.settings.max_remaining is not None

    @property
    def title(self) -> str:
        settings = self.case.settings
        bound = ", by the upper bound" if settings.decide_on == "upper" else ""
        return f"Remaining defects (at most {settings.max_remaining:g}{bound})"

    @property
    def _limit(self) -> tuple[float, bool]:
        return self.case.settings.max_remaining or 0, self.case.settings.decide_on == "upper"

    def holds(self, evidence: Evidence) -> bool:
        return evidence.estimate.passes(*self._limit)

    def explain(self, evidence: Evidence, quote: Quote) -> str:
        estimate, (limit, upper) = evidence.estimate, self._limit
        number, remaining = estimate.deciding_number(upper), estimate.remaining
        kind = "upper bound" if upper else "estimate"
        if number is None:
            return (
                f"There is no {kind}, and a missing one never passes. Record more completed "
                "inspections, or set `inspection.headline` to `bayes`."
            )
        text = f"The {kind} is {counted(number, 'defect')}"
        if number != estimate.own_number(upper):
            text += " if the review is taken to have found two, as finding less proves little"
        elif number != (remaining.high if upper else remaining.estimate):
            text += " once the reviewers' full overlap is set aside"
        if self.met:
            return f"{text}."
        places = places_to_read(self.case.ranking, quote)
        return f"{text}. {what_would_be_enough(estimate, limit, upper, places)}"


def places_to_read(ranking: Ranking, quote: Quote) -> list[str]:
    """Where the most defects are expected, riskiest first."""
    units = sorted(ranking.units, key=lambda unit: -unit.expected_defects)
    return [
        f"{quote(unit.name)} in {quote(unit.path)}" if unit.name else quote(unit.path)
        for unit in units
    ]
