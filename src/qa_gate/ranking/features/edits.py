"""Features of the kind of edit that a unit gets, as the account of the change tells it."""

from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit
from qa_gate.ranking.triviality import is_trivial


def _real_edits(of: ChangedUnit) -> int:
    """Statements that are new, edited or shifted, and neither moved nor swept. A block is one."""
    return sum(each.verb != "deleted" for each in of.account.differences)


def _is_routine(of: ChangedUnit) -> bool:
    differences = of.account.differences
    return bool(differences) and all(each.is_routine for each in differences)


GROUPS = (
    Group(
        "the kind of edit",
        Feature("real_edits", ChangedUnit, _real_edits),
        Feature("routine", ChangedUnit, _is_routine),
        Feature("trivial", ChangedUnit, lambda of: is_trivial(of.unit, of.account)),
        Feature("new_function", ChangedUnit, lambda of: of.unit.edit.is_new, in_forests=True),
    ),
    Group(
        "like edits elsewhere in the change",
        Feature("twins", ChangedUnit, lambda of: of.whole.twins(of.mentions)),
    ),
    Group(
        "code removed",
        Feature("deleted", ChangedUnit, lambda of: len(of.unit.edit.deleted), in_forests=True),
        Feature("only_deletes", ChangedUnit, lambda of: not of.unit.edit.added),
    ),
)
