"""Units that are not worth a reader's time, whatever their scores."""

from qa_gate.change.account import UnitAccount
from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.unit import Unit

_WRAPPER_LINES = 3
"""A signature, one statement and a closing brace."""
_DECLARATION_LINES = 20
_LINES_A_BRANCH = 10
"""Code outside functions that branches more often is a script."""


def is_trivial(unit: Unit, account: UnitAccount) -> bool:
    """Imports, new declarations that compute nothing, or a function that only passes a call on."""
    edit = unit.edit
    if unit.only_imports:
        return True
    if unit.deleted or (edit.deleted and edit.added and not unit.name):
        return False
    if unit.name:
        return unit.complexity == 1 and unit.size <= _WRAPPER_LINES
    is_short = 0 < len(edit.added) + len(edit.deleted) <= _DECLARATION_LINES
    is_plain = is_short and unit.complexity == 1 and bool(unit.declares)
    return is_plain and not any(each.computes for each in account.differences)


def only_declares(file: AnalysedFile, unit: Unit) -> bool:
    """Constants, markup or a build script. It takes a unit of a whole tree."""
    if file.language.declarative:
        return True
    # Where functions cannot be told apart, they are all in this unit.
    is_outside = not unit.name and file.language.measured and not file.parsed.problem
    return is_outside and (unit.complexity - 1) * _LINES_A_BRANCH < unit.size


def is_routine(unit: Unit, account: UnitAccount) -> bool:
    """What every release has plenty of. In a pull request it counts, as it may be all."""
    differences = account.differences
    return is_trivial(unit, account) or bool(differences and all(d.is_routine for d in differences))
