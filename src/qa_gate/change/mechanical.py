"""Tell the units of a release that were changed by rule from those that took thought."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from qa_gate.change.pairing import Pair
from qa_gate.change.provenance import Authorship
from qa_gate.change.unit import Unit
from qa_gate.source.statements import Statement

Word = tuple[bytes, bool]
"""A token, and whether it comes or goes."""

_LOGIC = frozenset(
    b"if else elif for while return break continue goto && || and or not ! == != <= >=".split()
)
_PUNCTUATION = b"()[]{},.:"
_REPEATS = 4
"""In so many places of one change, the same word comes or goes by rule."""
_MOST_WORDS = 12
_MOSTLY = 0.9


def mechanical_units(
    units: Sequence[tuple[Unit, Sequence[Pair]]], authorships: Sequence[Authorship]
) -> list[bool]:
    """A unit is mechanical if all that it gains or loses, its change does in several places."""
    differences = [_difference(unit, pairs) for unit, pairs in units]
    changes = [each.writers[0][0].position if each.writers else 0 for each in authorships]
    places: dict[int, Counter[Word]] = defaultdict(Counter)
    for change, difference in zip(changes, differences, strict=True):
        places[change].update(difference or ())
    verdicts = []
    for (unit, pairs), authorship, change, difference in zip(
        units, authorships, changes, differences, strict=True
    ):
        own = [places[writer.position] for writer, _ in authorship.writers] or [places[change]]
        by_rule = difference is not None and all(
            any(counts[word] >= _REPEATS for counts in own) for word in difference
        )
        verdicts.append(by_rule or _is_carried(unit, authorship) or _only_types_change(pairs))
    return verdicts


def _difference(unit: Unit, pairs: Sequence[Pair]) -> set[Word] | None:
    """None if it is more than a rewording."""
    if unit.deleted or unit.edit.is_new or unit.edit.shifted:
        return None
    old, new = (Counter(token for pair in pairs for token in pair.tokens[side]) for side in (0, 1))
    words = {(word, True) for word in new - old} | {(word, False) for word in old - new}
    words = {word for word in words if word[0].strip(_PUNCTUATION)}
    if not 0 < len(words) <= _MOST_WORDS or any(word in _LOGIC for word, _ in words):
        return None
    return words


def _is_carried(unit: Unit, authorship: Authorship) -> bool:
    return authorship.carried >= _MOSTLY * len(unit.edit.added) > 0


def _only_types_change(pairs: Sequence[Pair]) -> bool:
    """Whether all that changes is what a type checker reads, and the program does not."""
    sides = [side for pair in pairs for side in (pair.old, pair.new) if side]
    is_same = all(
        _what_runs(pair.old) == _what_runs(pair.new) and not pair.has_moved for pair in pairs
    )
    return is_same and any(side.has("hint") for side in sides)


def _what_runs(statement: Statement | None) -> list[bytes]:
    around = (statement, *statement.ancestors()) if statement else ()
    if (
        not statement
        or statement.has("import")
        or any(each.is_a("hint") for each in around if each.parent)
    ):
        return []
    if any(each.is_inspected for each in around[:2] if each.parent):
        return list(statement.tokens)
    hints = {at for hint in statement.find("hint") for at in range(hint.start, hint.stop)}
    return [token for at, token in enumerate(statement.tokens) if at not in hints]
