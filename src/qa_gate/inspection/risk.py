"""The risk of a change, which sets how many defects its review should expect."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.inspection.estimators.totals import usual_risk
from qa_gate.ranking.exposure import Exposure
from qa_gate.ranking.ranker import rank_without_flags

_REGULAR_CONTRIBUTOR = 50
"""The earlier changes of the author whom each change is taken to have."""


@dataclass(frozen=True)
class _CodeAlone(Scope):
    """The same edits, without what their author could choose in order to lower the risk."""

    original: AnalysedChange

    @cached_property
    def change(self) -> AnalysedChange:
        history = self.analyser.history
        record = self.original.record._replace(
            title="",
            fix_reason=None,
            commits=1,
            author="",
            experience=_REGULAR_CONTRIBUTOR,
            tests_changed=False,
            time=history.change(history.position).time,
        )
        return replace(self.original, record=record, provenance=None)


def risk_of(scope: Scope, exposure: Exposure, config: Config) -> float | None:
    """Its expected defects. None if it leaves the product alone, as a design document does.

    What cannot be ranked counts by its size, so that putting code there gains nothing.
    """
    if not exposure.product:
        return None
    given = {field.name: getattr(scope, field.name) for field in fields(scope)}
    alone = _CodeAlone(**given, original=scope.change)
    # That code is mechanical orders the reading, and excuses nothing.
    ranking = rank_without_flags(alone, replace(config, model="default"), sinks=False)
    unranked = set(exposure.unranked)
    sizes = (file.edit_size for file in scope.change.files if file.path in unranked)
    lines = sum(size.added + size.deleted for size in sizes)
    return round(ranking.expected_defects + usual_risk(lines), 3)
