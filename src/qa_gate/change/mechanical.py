"""Tell the units of a release that were changed by rule from those that took thought."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.annotations import only_types_change
from qa_gate.change.comparison import Comparison
from qa_gate.change.provenance import Authorship
from qa_gate.change.unit import Unit
from qa_gate.patterns import regex

_TOKEN = regex(rb'"[^"\n]*"|\w+|[-+*/%<>=!&|^~?]+')
_LOGIC = frozenset(
    b"if else elif for while return break continue goto && || and or not ! == != <= >=".split()
)
_REPEATS = 4
"""In so many places of one change, the same word comes or goes by rule."""
_MOST_WORDS = 12
_MOSTLY = 0.9


def mechanical_units(
    units: Sequence[tuple[AnalysedFile, Unit]], authorships: Sequence[Authorship]
) -> list[bool]:
    """A unit is mechanical if all that it gains or loses, its change does in several places."""
    differences = [_difference(unit) for _, unit in units]
    changes = [each.writers[0][0].position if each.writers else 0 for each in authorships]
    places: dict[int, Counter[tuple[bytes, bool]]] = defaultdict(Counter)
    for change, difference in zip(changes, differences, strict=True):
        places[change].update(difference or ())
    verdicts = []
    comparison = None
    for (file, unit), authorship, change, difference in zip(
        units, authorships, changes, differences, strict=True
    ):
        if not comparison or comparison.file is not file:
            comparison = Comparison(file)
        own = [places[writer.position] for writer, _ in authorship.writers] or [places[change]]
        by_rule = difference is not None and all(
            any(counts[word] >= _REPEATS for counts in own) for word in difference
        )
        verdicts.append(
            by_rule or _is_carried(unit, authorship) or only_types_change(unit, comparison)
        )
    return verdicts


def _difference(unit: Unit) -> set[tuple[bytes, bool]] | None:
    """The words and operators that come (True) or go. None if it is more than a rewording."""
    edit = unit.edit
    if unit.deleted or edit.is_new or edit.shifted:
        return None
    old, new = (Counter(_TOKEN.findall(b"\n".join(side))) for side in (edit.deleted, edit.added))
    words = {(word, True) for word in new - old} | {(word, False) for word in old - new}
    if not 0 < len(words) <= _MOST_WORDS or any(word in _LOGIC for word, _ in words):
        return None
    return words


def _is_carried(unit: Unit, authorship: Authorship) -> bool:
    return authorship.carried >= _MOSTLY * len(unit.edit.added) > 0
