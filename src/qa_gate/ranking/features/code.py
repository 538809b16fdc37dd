"""Features of a unit's own code, and of how much of it is new. They serve every language."""

from itertools import pairwise

from qa_gate.patterns import regex
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState, letters_of
from qa_gate.source.lexing import count_decisions
from qa_gate.source.lexing.words import names_in

_NEARBY_LINES = 3
_REACH = 8
"""In lines. A defect is often mended a little above or below the edit that brought it."""
_BLOCK = regex(rb"(?m)^([ \t]*)(?:\} *)?(?:if|for|foreach|while|loop|switch|match|try|else|elif)\b")
_CALLEE = regex(rb"\b\w+(?=\()")
_MEMBER = regex(rb"(?:\.|->|::)[A-Za-z_]")
_NUMBER = regex(rb"\b\d")


def _places(of: ChangedUnit) -> int:
    spans = of.unit.added_spans
    return bool(spans) + sum(b[0] - a[1] > _NEARBY_LINES for a, b in pairwise(spans))


def _reach(of: ChangedUnit) -> int:
    """How many of a function's lines are new, or near a new one."""
    unit = of.unit
    if not unit.name:
        return len(unit.edit.added)
    near = set[int]()
    for start, end in unit.added_spans:
        near.update(
            range(max(unit.start_line, start - _REACH), min(unit.end_line, end + _REACH) + 1)
        )
    return len(near)


def _new_callees(of: ChangedUnit) -> int:
    called_before = _CALLEE.findall(b" ".join(of.unit.edit.deleted))
    return len(set(_CALLEE.findall(of.added)).difference(called_before))


GROUPS = (
    Group(
        "the function's size",
        Feature("complexity", UnitState, lambda of: of.unit.complexity, in_forests=True),
        Feature("size", UnitState, lambda of: of.unit.size, in_forests=True),
        Feature("parameters", UnitState, lambda of: of.unit.parameters, in_forests=True),
    ),
    Group(
        "being outside functions",
        Feature("outside", UnitState, lambda of: not of.unit.name, in_forests=True),
    ),
    Group(
        "the amount of new code",
        Feature("added", ChangedUnit, lambda of: len(of.unit.edit.added), in_forests=True),
        Feature("letters", ChangedUnit, lambda of: letters_of(of.unit)),
        Feature(
            "names", ChangedUnit, lambda of: names_in(of.unit.edit.added).total(), in_forests=True
        ),
        Feature(
            "share_of_unit", ChangedUnit, lambda of: 100 * len(of.unit.edit.added) / of.unit.size
        ),
    ),
    Group(
        "scattered edits",
        Feature("places", ChangedUnit, _places, in_forests=True),
        Feature("reach", ChangedUnit, _reach),
    ),
    Group(
        "new branches",
        Feature(
            "decisions",
            ChangedUnit,
            lambda of: count_decisions(of.added, of.file.language),
            in_forests=True,
        ),
        Feature(
            "nesting", ChangedUnit, lambda of: len(set(_BLOCK.findall(of.added))), in_forests=True
        ),
    ),
    Group(
        "what the new code uses",
        Feature("new_callees", ChangedUnit, _new_callees),
        Feature("members", ChangedUnit, lambda of: len(_MEMBER.findall(of.added))),
        Feature("numbers", ChangedUnit, lambda of: len(_NUMBER.findall(of.added))),
    ),
)
