"""Units that are not worth a reader's time, whatever their scores."""

from collections.abc import Callable, Sequence

from qa_gate.change.pairing import Pair
from qa_gate.change.unit import Unit
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_WRAPPER_LINES = 3
"""A signature, one statement and a closing brace."""
_DECLARATION_LINES = 20
_ARITHMETIC = frozenset(b"+ - * / % | &".split())
_NUMBER = regex(rb"\W*v?\d[\w.+-]*\W*")
_OF_A_VERSION = regex(rb"(?i)version|copyright|AC_INIT")
_ENGLISH = regex(
    rb"(?i)\b(?:the|an|to|be|are|was|will|can|cannot|could|should|must|you|your|that|has|have)\b"
)
_QUERY = regex(rb"(?is)\b(?:select .*? from|insert into|delete from|update \w+ set|alter table) ")
_WORD = regex(rb"\b[A-Za-z]+\b")
_FEWEST_WORDS = 5


def is_trivial(unit: Unit, pairs: Callable[[], Sequence[Pair]]) -> bool:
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
    return is_plain and not any(_computes(pair.statement) for pair in pairs())


def is_routine(unit: Unit, pairs: Sequence[Pair]) -> bool:
    """What every release has plenty of. In a pull request it counts, as it may be all."""
    if is_trivial(unit, lambda: pairs):
        return True
    if not pairs or unit.edit.shifted:
        return False
    if all(map(_only_rewords, pairs)):
        return True
    # The compiler checks prototypes, fields and types, and their uses are units themselves.
    return not unit.name and all(_bumps_a_version(pair) or _only_declares(pair) for pair in pairs)


def _computes(statement: Statement) -> bool:
    value = statement.tokens[statement.tokens.index(b"=") :] if b"=" in statement.tokens else ()
    calls = statement.callees and not statement.has("annotation", "import")
    return bool(calls or b"(" in value or _ARITHMETIC.intersection(value[2:]))


def _bumps_a_version(pair: Pair) -> bool:
    changed = (token for sides in pair.differences for side in sides for token in side)
    is_edit = bool(pair.old and pair.new and _OF_A_VERSION.search(pair.new.text))
    return is_edit and all(map(_NUMBER.search, changed))


def _only_declares(pair: Pair) -> bool:
    return all(
        side.has("import", "annotation")
        or (side.has("declaration", "type") and b"=" not in side.tokens)
        for side in (pair.old, pair.new)
        if side
    )


def _only_rewords(pair: Pair) -> bool:
    """Whether all that changed is the text of help or of messages."""
    if not pair.old or not pair.new:
        return False
    strings = {p.tokens for side in (pair.old, pair.new) for p in side.find("string")}
    changes = [(*old, *new) for old, new in pair.differences]
    only_strings = all((token,) in strings for change in changes for token in change)
    return only_strings and all(_is_prose(b" ".join(change)) for change in changes)


def _is_prose(text: bytes) -> bool:
    is_long = len(_WORD.findall(text)) >= _FEWEST_WORDS
    return is_long and bool(_ENGLISH.search(text)) and not _QUERY.search(text)
