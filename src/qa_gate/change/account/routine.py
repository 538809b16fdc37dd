"""Edits that are not worth a reader's time."""

from qa_gate.change.pairing import Pair
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_ARITHMETIC = frozenset(b"+ - * / % | &".split())
_NUMBER = regex(rb"\d")
_OF_A_VERSION = regex(rb"(?i)version|copyright|AC_INIT")
_ENGLISH = regex(
    rb"(?i)\b(?:the|an|to|be|are|was|will|can|cannot|could|should|must|you|your|that|has|have)\b"
)
_QUERY = regex(rb"(?is)\b(?:select .*? from|insert into|delete from|update \w+ set|alter table) ")
_WORD = regex(rb"\b[A-Za-z]+\b")
_FEWEST_WORDS = 5


def is_routine_edit(pair: Pair) -> bool:
    """The compiler checks prototypes, fields and types, and their uses are edits themselves."""
    if _only_rewords(pair):
        return True
    is_outside = not (pair.statement.function.parent or pair.statement.has("function", "closure"))
    return is_outside and (_bumps_a_version(pair) or _only_declares(pair))


def only_types_change(pair: Pair) -> bool:
    """Whether all that changes is what a type checker reads, and the program does not."""
    around = (each for side in pair[:2] if side for each in (side, *side.ancestors()))
    has_hint = any(each.has("hint") for each in around)
    runs = _what_runs(pair.new)
    # A type that is edited for itself is no hint of other code.
    is_definition = bool(pair.old and pair.new) and set(runs) <= {b"export", b"declare"}
    is_definition |= not (pair.old and pair.new) and not _is_alias(pair.statement)
    return has_hint and not is_definition and _what_runs(pair.old) == runs


def _is_alias(statement: Statement) -> bool:
    """Or a block that only a checker enters. New hints need those."""
    around = (statement, *statement.ancestors())
    is_short = statement.parent is statement.root and len(statement.lines) == 1
    return is_short or any(each.has("if") and each.is_a("hint") for each in around)


def _what_runs(statement: Statement | None) -> list[bytes]:
    around = (statement, *statement.ancestors()) if statement else ()
    if not statement or any(each.is_a("hint") for each in around if each.parent):
        return []
    if any(each.is_inspected for each in around[:2] if each.parent):
        return list(statement.tokens)
    hints = {at for hint in statement.find("hint") for at in range(hint.start, hint.stop)}
    return [token for at, token in enumerate(statement.tokens) if at not in hints]


def computes(statement: Statement) -> bool:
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
