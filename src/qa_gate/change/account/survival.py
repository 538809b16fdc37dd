"""Tell what a function really loses or gains from what it only says in another way.

A reader takes "drops" for a loss of behaviour, so that is said only if its names go too.
"""

from collections import defaultdict
from collections.abc import Iterable

from qa_gate.change.account.quoting import holder, label, value
from qa_gate.change.account.records import Swap
from qa_gate.change.account.whole import Partner
from qa_gate.change.pairing import Fate, Pair
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_SOME, _HALF = 0.34, 0.5
"""Shares of a statement's names, and of a new function's, that show it to be old code."""
_FEWEST_NAMES = 3

Names = dict[Statement | None, set[bytes]]


class Survival:
    def __init__(self, pairs: Iterable[Pair], partner: Partner) -> None:
        self._partner = partner
        self._gained: Names = defaultdict(set)
        """By the function at head. All new functions are under None."""
        self._added: Names = defaultdict(set)
        """The same, in whole statements only."""
        self._lost: Names = defaultdict(set)
        """By the function at the base."""
        self._values: dict[Statement, dict[bytes, tuple[bytes, ...]]] = defaultdict(dict)
        """The variables that a function brings in or does away with."""
        for pair in pairs:
            self._note(pair)

    def _note(self, pair: Pair) -> None:
        old, new = pair.old, pair.new
        if pair.fate is Fate.EDITED:
            runs = pair.differences
            lost, gained = ({t for run in runs for t in run[side] if is_name(t)} for side in (0, 1))
        else:
            lost, gained = (_names(side) if side else set() for side in (old, new))
        is_rehomed = old and new and self._partner(holder(old)) is not holder(new)
        if old and new and pair.has_moved and is_rehomed and not old.name:
            lost, gained = _names(old), _names(new)
        elif pair.fate is Fate.MOVED:
            return
        if old:
            self._lost[old if old.name else holder(old)] |= lost
        if new:
            home = holder(new) if self._partner(holder(new)) else None
            self._gained[home] |= gained
            self._added[home] |= set() if old and home else gained
        if not ((old and new) or pair.statement.children) and (assigned := value(pair.statement)):
            names = pair.statement.whole._replace(stop=assigned.start).names
            self._values[holder(pair.statement)] |= dict.fromkeys(names, assigned.tokens)

    @property
    def in_new_functions(self) -> set[bytes]:
        return self._gained[None]

    def is_said_otherwise(self, statement: Statement, is_new: bool) -> bool:
        """Of one that comes or goes: whether some of its names go or come in the same function."""
        other = self._partner(holder(statement))
        if is_new:
            rest = self._lost[other] if other else set()
        else:
            rest = self._gained[other] | self._gained[None]
        own = {name for each in statement.walk() if not self._partner(each) for name in each.names}
        calls = {name for each in statement.walk() for name in each.callees}
        return any(len(names & rest) >= _SOME * len(names) > 0 for names in (own, calls))

    def is_kept_elsewhere(self, swap: Swap, new: Statement) -> bool:
        """Whether all the names that an edit takes out are in a new statement of its function."""
        names = set(filter(is_name, swap.old.encode().split()))
        is_long = len(swap.old.split()) > 1
        return is_long and bool(names) and names <= self._added[holder(new)] | self._added[None]

    def only_names(self, old: Statement, new: Statement) -> bool:
        """Whether the two are the same once new and old variables are written out."""
        return old.tokens != new.tokens and self._written_out(old) == self._written_out(new)

    def _written_out(self, statement: Statement) -> list[bytes]:
        values = self._values.get(holder(statement), {})
        return [part for token in statement.tokens for part in values.get(token, (token,))]

    def forerunner(self, function: Statement) -> str:
        """The old function that loses much of what this new one has, or that has its name."""
        names, own = _names(function) - {function.name}, _bare(label(function))
        shared = {
            label(old): len(names & lost)
            + len(names) * (_bare(label(old)) == own and not self._partner(old))
            for old, lost in self._lost.items()
            if old and old.has("function", "closure") and label(old)
        }
        best = max(shared, key=shared.__getitem__, default="")
        is_namesake = _bare(best) == own
        return (
            best
            if best and (is_namesake or shared[best] >= max(_FEWEST_NAMES, _HALF * len(names)))
            else ""
        )


def _names(statement: Statement) -> set[bytes]:
    return {name for each in statement.walk() for name in each.names}


def _bare(name: str) -> str:
    return name.lower().replace("_", "")
