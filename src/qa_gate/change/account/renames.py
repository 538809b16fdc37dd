"""Tell a new name for the same thing from the name of another thing."""

from functools import lru_cache

from qa_gate.change.account.quoting import holder, listed_after, target
from qa_gate.change.account.records import Swap
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_BINDERS = frozenset(b"= := in".split())
_SCOPES_KEPT = 8
_VARIABLE = regex(rb"(?<![\w.>])[$@]?\w+")


def renames(swap: Swap, old: Statement, new: Statement) -> bool:
    """Whether this defines the new name in place of the old, which its scope no longer uses."""
    before, after = swap.old.encode(), swap.new.encode()
    if not (is_name(before) and is_name(after)):
        return False
    if (old.name, new.name) == (before, after):
        return True
    # Among parameters and in declarations, a capital starts a type.
    is_type = before[:1].isupper() and before not in target(old)
    if is_type or not (_defines(old, before) and _defines(new, after)):
        return False
    old_scope, new_scope = (side if side.has("function") else holder(side) for side in (old, new))
    return before not in _variables(new_scope) and after not in _variables(old_scope)


def _defines(statement: Statement, name: bytes) -> bool:
    tokens = statement.tokens
    if name not in tokens:
        return False
    if statement.has("function"):
        lists = (listed_after(each) or () for each in statement.find("name"))
        return any(name in parameter.tokens for own in lists for parameter in own)
    end = next((at for at, token in enumerate(tokens) if token in _BINDERS), None)
    if end is None:
        return statement.has("declaration") and name in (tokens[0], tokens[-1])
    is_member = tokens[: tokens.index(name)][-1:] in ((b".",), (b"->",))
    is_test = statement.has("condition") and tokens[end] == b"in"
    last = {tokens[at - 1] for at in range(1, end + 1) if at == end or tokens[at] in b",:"}
    return name in last and not (is_member or is_test or b"(" in tokens[2:end])


@lru_cache(_SCOPES_KEPT)
def _variables_in(text: bytes) -> frozenset[bytes]:
    return frozenset(_VARIABLE.findall(text))


def _variables(scope: Statement) -> frozenset[bytes]:
    return _variables_in(scope.text)
