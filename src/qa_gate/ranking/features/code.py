"""Features of a unit's own code, and of what its changed lines do. They serve every language."""

import math
import re
from collections.abc import Callable
from itertools import pairwise

from qa_gate.patterns import regex
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState
from qa_gate.source.lexing import count_decisions
from qa_gate.source.lexing.words import without_strings
from qa_gate.text import counted

_NEARBY_LINES = 3
_TRIVIAL_LINE = 3
_BLOCK = regex(
    rb"^([ \t]*)(?:\} *)?(?:if|for|foreach|while|loop|switch|match|try|else|elif)\b", re.MULTILINE
)


def _changed(
    name: str, measure: Callable[[ChangedUnit], float], in_forests: bool = False
) -> Feature[ChangedUnit]:
    return Feature(name, ChangedUnit, measure, in_forests)


def _syntax(name: str, pattern: bytes) -> Feature[ChangedUnit]:
    """Counts a pattern in the added lines."""
    compiled = regex(pattern, re.MULTILINE)
    return _changed(name, lambda of: len(compiled.findall(of.added)))


def _keywords(name: str, words: bytes) -> Feature[ChangedUnit]:
    """Counts whole names in the added lines."""
    listed = set(words.split())
    return _changed(name, lambda of: sum(of.names[word] for word in of.names.keys() & listed))


def _topic(name: str, words: bytes) -> Feature[ChangedUnit]:
    """Counts words in the added lines, also where they are part of a name."""
    listed = set(words.split())
    return _changed(name, lambda of: sum(of.words[word] for word in of.words.keys() & listed))


def _added(of: UnitState) -> int:
    return len(of.unit.edit.added)


def _decisions(of: UnitState) -> int:
    return count_decisions(without_strings(of.unit.edit.added), of.file.language)


def _places(of: ChangedUnit) -> int:
    spans = of.unit.added_spans
    return bool(spans) + sum(b[0] - a[1] > _NEARBY_LINES for a, b in pairwise(spans))


def _changes_signature(of: ChangedUnit) -> bool:
    unit = of.unit
    return bool(unit.name and unit.added_spans) and unit.added_spans[0][0] == unit.start_line


def what_changed(of: UnitState) -> str:
    """The reason that every unit gets first."""
    unit, edit = of.unit, of.unit.edit
    if unit.deleted:
        return f"function deleted ({counted(len(edit.deleted), 'line')})"
    if edit.added and edit.is_new:
        return f"new function of {counted(_added(of), 'line')}{_with_branches(_decisions(of))}"
    if edit.added:
        return counted(_added(of), "new line") + _with_branches(_decisions(of))
    if edit.deleted:
        return f"{counted(len(edit.deleted), 'line')} deleted"
    if edit.shifted:
        return f"{counted(edit.shifted, 'line')} moved to another block"
    return counted(unit.size, "line") + _with_branches(unit.complexity - 1)


def _with_branches(number: int) -> str:
    return f" with {counted(number, 'branch', 'branches')}" if number else ""


GROUPS = (
    Group(
        "the function's size",
        None,
        Feature("complexity", UnitState, lambda of: of.unit.complexity, in_forests=True),
        Feature("size", UnitState, lambda of: of.unit.size, in_forests=True),
        Feature("parameters", UnitState, lambda of: of.unit.parameters, in_forests=True),
        Feature(
            "branch_density", UnitState, lambda of: 10 * of.unit.complexity / (of.unit.size + 1)
        ),
    ),
    Group(
        "being outside functions",
        None,
        Feature("outside", UnitState, lambda of: not of.unit.name, in_forests=True),
    ),
    Group("scattered edits", None, _changed("places", _places, in_forests=True)),
    Group(
        "nesting",
        None,
        _changed("nesting", lambda of: len(set(_BLOCK.findall(of.added))), in_forests=True),
    ),
    Group("compound conditions", None, _syntax("logic", rb"&&|\|\||![\w(]|\b(?:and|or|not)\b")),
    Group(
        "what the code deals with",
        None,
        _syntax("arithmetic", rb" [-+*/%]=? |\+\+|--|<<|>>"),
        _keywords("loops", b"for while foreach loop"),
        _keywords(
            "errors", b"try catch except finally rescue raise throw err Err errno panic unwrap"
        ),
        _keywords("nulls", b"null NULL nil None undefined nullptr"),
        _topic(
            "concurrency", b"lock unlock mutex atomic thread async await chan synchronized spawn"
        ),
        _topic(
            "resources",
            b"alloc malloc calloc realloc free close open release dispose defer memcpy buf",
        ),
        _topic(
            "text",
            b"regex regexp match split replace trim strip parse substring path url encode decode",
        ),
    ),
)

NEW_CODE = Group(
    "the amount and kind of new code",
    None,
    Feature("deleted_function", UnitState, lambda of: of.unit.deleted),
    Feature("unmeasured", UnitState, lambda of: not of.file.language.measured),
    _changed("added", _added, in_forests=True),
    _changed("decisions", _decisions, in_forests=True),
    _changed("new_function", lambda of: of.unit.edit.is_new, in_forests=True),
    _changed("signature", _changes_signature),
    _changed("shifted", lambda of: of.unit.edit.shifted),
    _changed("comments", lambda of: of.unit.edit.commented),
    _changed("copied", lambda of: of.unit.edit.copied),
    _changed("repeated", lambda of: of.unit.edit.repeated),
    _changed("share_of_unit", lambda of: 100 * _added(of) / of.unit.size),
    _changed("share_of_change", lambda of: 100 * _added(of) / max(1, of.whole.added)),
    _changed("share_of_largest", lambda of: 100 * _added(of) / max(1, of.whole.largest)),
    _changed("names", lambda of: of.names.total(), in_forests=True),
    _changed("distinct_names", lambda of: len(of.names)),
    _changed("fresh_names", lambda of: of.fresh_names),
    _changed("fresh_share", lambda of: 10 * of.fresh_names / (of.names.total() + 1)),
    _changed("unseen_names", lambda of: of.unit.edit.unseen_names),
    _changed("names_per_line", lambda of: 10 * of.names.total() / (_added(of) + 1)),
    _changed("own_names", lambda of: sum(of.whole.mentions[name] == 1 for name in of.mentions)),
    _changed("share_of_names", lambda of: math.fsum(1 / of.whole.mentions[n] for n in of.mentions)),
    _changed("strings", lambda of: of.added.count(b'"') // 2),
    _changed(
        "trivial", lambda of: sum(len(s.strip()) <= _TRIVIAL_LINE for s in of.unit.edit.added)
    ),
    _changed("longest_line", lambda of: max(len(line.strip()) for line in of.added.split(b"\n"))),
    _changed("indentation", lambda of: sum(of.depths) / len(of.depths)),
    _changed("indent_levels", lambda of: len(set(of.depths))),
    _syntax("calls", rb"\w\("),
    _syntax("assignments", rb"(?<![=!<>])=(?![=>])"),
    _syntax("comparisons", rb"[=!]==?| [<>]=? "),
    _syntax("indexing", rb"[\w)\]]\["),
    _syntax("members", rb"(?:\.|->|::)[A-Za-z_]"),
    _syntax("numbers", rb"\b\d"),
    _syntax(
        "declarations",
        rb"^[ \t]*(?:pub(?:\(\w+\))? +|export +)?"
        rb"(?:(?:import|from|use|using|package|namespace|mod|require|extern)\b|# *include|@\w|#\[)",
    ),
    _syntax("list_items", rb'^[ \t]*(?:\w+ )?(?:[\w.]+|"")(?:[ :=]+(?:[\w.]+|""))?,?\s*$'),
    _keywords("exits", b"return break continue goto yield"),
    _topic(
        "logging", b"log logger logging debug trace warn warning info print println printf infof"
    ),
    _topic("checks", b"assert debugassert expect require"),
)
