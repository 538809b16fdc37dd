"""The facts that the rules judge."""

from dataclasses import dataclass, field

from qa_gate.config.gate import GateSettings
from qa_gate.gate.evidence import Evidence
from qa_gate.ranking.exposure import Exposure
from qa_gate.ranking.result import Ranking


@dataclass(frozen=True)
class Case:
    ranking: Ranking
    settings: GateSettings
    exposure: Exposure = field(default_factory=Exposure)
    evidence: Evidence | None = None
    """None when the change has no inspection."""
    gates_flags: bool = False
    """Whether the config names kinds of flag that need an inspection. That is a rule by itself."""
    observed: Evidence | None = None
    """Reviews that are reported, and that no rule judges."""

    @property
    def reported(self) -> Evidence | None:
        return self.evidence or self.observed

    @property
    def judges_reviews(self) -> bool:
        """Reviews of a change that needs none are only reported, or reviewing could fail it."""
        return self.settings.inspection_from == "reviews" and self.needs_inspection

    @property
    def advisory(self) -> bool:
        return self.settings.advisory and not self.gates_flags

    @property
    def always_inspected(self) -> bool:
        """Whether it needs an inspection at any percentile."""
        exposure = self.exposure
        return bool(exposure.critical or exposure.hidden or exposure.flags or exposure.unmeasured)

    @property
    def harmless(self) -> bool:
        return not self.exposure.product and not self.always_inspected

    @property
    def needs_inspection(self) -> bool:
        """A change whose risk cannot be compared is not known to be below the threshold."""
        percentile = self.ranking.risk_percentile
        risky = percentile is None or percentile >= (self.settings.inspect_above or 0)
        return self.always_inspected or (risky and not self.harmless and not self.settings.advisory)

    @property
    def excused(self) -> bool:
        """An inspection that the change did not need is held to the rules all the same."""
        return self.harmless or not (self.evidence or self.needs_inspection)
