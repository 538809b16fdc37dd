"""Tell an edit that only names an expression, or writes out what a name stood for."""

from collections import defaultdict
from collections.abc import Iterable

from qa_gate.change.account.quoting import holder, value
from qa_gate.change.pairing import Pair
from qa_gate.source.statements import Statement

Tokens = tuple[bytes, ...]


class Variables:
    """Those that a change brings in or does away with."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._values: dict[Statement, dict[bytes, Tokens]] = defaultdict(dict)
        for pair in (each for each in pairs if not (each.old and each.new)):
            statement = pair.statement
            if (assigned := value(statement)) and not statement.children:
                names = statement.whole._replace(stop=assigned.start).names
                self._values[holder(statement)] |= dict.fromkeys(names, assigned.tokens)

    def explain(self, old: Statement, new: Statement) -> bool:
        """Whether the two are the same once those variables are written out."""
        return old.tokens != new.tokens and self._written_out(old) == self._written_out(new)

    def _written_out(self, statement: Statement) -> list[bytes]:
        values = self._values.get(holder(statement), {})
        return [part for token in statement.tokens for part in values.get(token, (token,))]
