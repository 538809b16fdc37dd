"""Say which types of error a function starts or stops raising itself."""

from qa_gate.change.account.quoting import holder
from qa_gate.change.account.survival import Survival
from qa_gate.change.account.whole import Partner
from qa_gate.source.statements import Statement
from qa_gate.text import quoted


def told(raising: Statement, is_new: bool, partner: Partner, survival: Survival) -> str:
    """Empty unless the other version of its function has no word of that type."""
    home = holder(raising)
    other, error = partner(home), _error_of(raising)
    if not (error and other and other.parent) or error in other.words_inside:
        return ""
    if not is_new:
        is_elsewhere = error in survival.in_new_functions
        return "" if is_elsewhere else f"no longer raises {quoted(error)} itself"
    others = {_error_of(each) for each in other.walk() if each.has("raise")}
    lost = sorted(each for each in others if each and each not in home.words_inside)
    return f"now raises {quoted(error)}" + (f", not {quoted(lost[0])}" if len(lost) == 1 else "")


def _error_of(raising: Statement) -> bytes:
    """The first name with a capital, as a type has."""
    names = (token for token in raising.tokens if token in raising.names)
    return next((name for name in names if name[:1].isupper() and not name.isupper()), b"")
