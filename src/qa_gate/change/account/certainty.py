"""Decide whether two paired statements are surely one.

The pairing must guess, and a wrong guess costs little in a count. In a sentence it misleads.
"""

from collections import Counter
from functools import lru_cache

from qa_gate.change.account.quoting import holder, target
from qa_gate.change.account.whole import Partner
from qa_gate.source.statements import Statement

_ENOUGH_SIGNS = 2
"""Of the same neighbour above, the same below, the same body and the same names.

Any one of them turns up by chance.
"""


def is_same_statement(old: Statement, new: Statement, partner: Partner) -> bool:
    if old.name and old.name == new.name:
        return True
    if _is_recast(old, new):
        return False
    has_body = bool(old.branches and new.branches)
    # Over another body, a heading does another job, as when branches change places.
    if has_body and not any(partner(each) in new.branches[0] for each in old.branches[0]):
        return False
    if target(old) and target(old) == target(new) and _is_only_setter(old) and _is_only_setter(new):
        return True
    neighbours = sum(_has_same_neighbour(old, new, step, partner) for step in (-1, 1))
    return neighbours + has_body + _is_alike(old, new) >= _ENOUGH_SIGNS


def _is_only_setter(statement: Statement) -> bool:
    home = holder(statement)
    return bool(home.parent) and _targets(home)[target(statement)] == 1


@lru_cache(2)
def _targets(function: Statement) -> Counter[bytes]:
    """Kept for both versions, since the edits of one function are asked about in a row."""
    return Counter(map(target, function.walk()))


def _has_same_neighbour(old: Statement, new: Statement, step: int, partner: Partner) -> bool:
    """The edge of a block counts as one."""
    before, after = _beside(old, step), _beside(new, step)
    if before and after:
        return partner(before) is after
    return not before and not after and partner(old.parent or old) is new.parent


def _beside(statement: Statement, step: int) -> Statement | None:
    at = statement.index + step
    return statement.siblings[at] if 0 <= at < len(statement.siblings) else None


def _is_alike(old: Statement, new: Statement) -> bool:
    """Whether they set the same name, or share over half of their names."""
    if target(old) and target(old) == target(new):
        return True
    return 2 * len(old.names & new.names) > max(len(old.names), len(new.names))


def _is_recast(old: Statement, new: Statement) -> bool:
    """Whether the two are different kinds of statement, which only share some tokens."""
    if old.has("closure") or new.has("closure"):
        return False
    return bool(old.children) != bool(new.children) or any(
        old.has(role) != new.has(role) for role in ("if", "else", "loop")
    )
