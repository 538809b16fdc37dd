"""Units that are not worth a reader's time, whatever their scores."""

import re
from collections import Counter

from qa_gate.change.unit import Unit, without_strings
from qa_gate.patterns import regex

_WRAPPER_LINES = 3
"""A signature, one statement and a closing brace."""
_DECLARATION_LINES = 20
_COMPUTES = regex(rb"=[^\n]*[\w)\]](?:\(| [-+*/%|&] )|^[\w.]+\(", re.MULTILINE)

_GIVES_A_VALUE = regex(
    rb"(?<![=!<>])=(?![=>])|^[ \t]*#\s*(?:define|if|elif)|\bstatic_assert", re.MULTILINE
)
_ENDS_A_DECLARATION = regex(rb"(?:[;,{}(]|^\s*#.*|^[\w\s?:<>|\[\].*]++)\s*$")
_NUMBER = regex(rb"\d+")
_OF_A_VERSION = regex(rb"(?i)version|copyright|AC_INIT")

# In these lines a string is one word, with `_` for each space and at the ends of its lines.
_TEXT = regex(rb'(?:"|^)_[^\s"]*_(?:"|$)', re.MULTILINE)
_ENGLISH = regex(
    rb"(?i)_(?:the|an|to|be|are|was|will|can|cannot|could|should|must|you|your|that|has|have)_"
)
_QUERY = regex(rb"(?i)_(?:select_\w+_from|insert_into|delete_from|update_\w+_set|alter_table)_")
_FEWEST_WORDS = 5


def is_trivial(unit: Unit) -> bool:
    """Imports, new declarations that compute nothing, or a function that only passes a call on."""
    edit = unit.edit
    if unit.only_imports:
        return True
    if unit.deleted or (edit.deleted and edit.added and not unit.name):
        return False
    if unit.name:
        return unit.complexity == 1 and unit.size <= _WRAPPER_LINES
    changed = without_strings([*edit.added, *edit.deleted])
    is_short = 0 < len(edit.added) + len(edit.deleted) <= _DECLARATION_LINES
    return (
        is_short and unit.complexity == 1 and bool(unit.declares) and not _COMPUTES.search(changed)
    )


def is_routine(unit: Unit, measured: bool) -> bool:
    """What every release has plenty of. A pull request may be about just this, so there it counts.

    `measured` is false for scripts and styles, whose statements stand outside functions.
    """
    added, deleted = unit.edit.added, unit.edit.deleted
    if is_trivial(unit) or _only_rewords(unit):
        return True
    if unit.name:
        return False
    if added and all(map(_OF_A_VERSION.search, added)) and len(added) == len(deleted):
        old, new = (_NUMBER.sub(b"", without_strings(side)) for side in (deleted, added))
        return old == new
    if unit.complexity > 1 or not measured:
        return False
    # Prototypes, fields and types: the compiler checks them, and their uses are units themselves.
    lines = without_strings([*added, *deleted])
    return (
        not _GIVES_A_VALUE.search(lines)
        and b'""' not in lines
        and all(map(_ENDS_A_DECLARATION.search, lines.split(b"\n")))
    )


def _only_rewords(unit: Unit) -> bool:
    """Whether all that changed is the text of help or of messages."""
    old, new = (b"\n".join(side) for side in (unit.edit.deleted, unit.edit.added))
    if unit.edit.shifted or _TEXT.sub(b"", old).split() != _TEXT.sub(b"", new).split():
        return False
    before, after = (Counter(_TEXT.findall(side)) for side in (old, new))
    changed = [*(before - after), *(after - before)]
    whole = b"".join(changed)
    # A short string on a line of code may be a key or a path. Among lines of help it is a word.
    alone = [text for text in changed if text.count(b'"') == 2]
    return all(map(_is_prose, [whole, *alone]))


def _is_prose(text: bytes) -> bool:
    words = sum(map(bytes.isalpha, text.split(b"_")))
    return words >= _FEWEST_WORDS and bool(_ENGLISH.search(text)) and not _QUERY.search(text)
