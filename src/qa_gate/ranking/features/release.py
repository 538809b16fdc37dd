"""Features of a unit's way through a release. They correct what its own change would expect."""

from qa_gate.history.store.records import DAY
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ReleasedUnit


def _days_in_release(of: ReleasedUnit) -> float:
    """Code that has been merged for long has shown more of its defects already."""
    latest = max((writer.time for writer, _ in of.authorship.writers), default=of.release.time)
    return max(0, of.release.time - latest) / DAY


def _carried(of: ReleasedUnit) -> float:
    return 10 * of.authorship.carried / max(1, len(of.unit.edit.added))


GROUPS = (
    Group("time since its merge", Feature("days_in_release", ReleasedUnit, _days_in_release)),
    Group(
        "being swept or moved",
        Feature("mechanical", ReleasedUnit, lambda of: of.mechanical),
        Feature("carried", ReleasedUnit, _carried),
    ),
    Group(
        "fixes that followed its change",
        Feature(
            "followed_by_fixes",
            ReleasedUnit,
            lambda of: len(of.provenance.followed_by.get(of.record.position, ())),
        ),
    ),
)
