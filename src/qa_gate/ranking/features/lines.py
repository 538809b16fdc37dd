"""Features of what the changed lines are: conditions, loops, error paths, locks.

Their phrases quote the line, so that a reader can check each at a glance.
"""

import difflib
import re

from qa_gate.change.unit import lines_in
from qa_gate.patterns import regex
from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit, UnitState
from qa_gate.source.lexing import count_decisions
from qa_gate.source.lexing.words import without_strings
from qa_gate.text import shortened

_QUOTED_LETTERS = 60
_SWAPPED_LINES = 3
_LEAST_LIKENESS = 0.3
_TOKEN = regex(r"""\w+|"[^"]*"|'[^']*'|[-+*/%<>=!&|^~?:]+|\S""")
_CONDITION = regex(rb"^\s*(?:\} *)?(?:else +)?(?:if|elif|elsif|elseif|unless|guard)\b")
_LOOP = regex(rb"^\s*(?:for|foreach|while)\b *[\w(!]")
_ERROR_PATH = regex(rb"(?<![\w.])(?:raise|throw|except|catch|rescue|panic!?)(?=[ (:]|$)(?! =)")
_LOCK = regex(rb"(?i)(?:\b|_)(?:r?(?:un)?lock|synchronized) ?\(")


def quoted(text: bytes | str) -> str:
    """Users' text between backticks, which reports turn into a code span."""
    words = " ".join((text.decode(errors="replace") if isinstance(text, bytes) else text).split())
    return "`{}`".format(shortened(words, _QUOTED_LETTERS).replace("`", "'"))


def _one_sided(of: UnitState, pattern: re.Pattern[bytes], added: bool) -> list[int]:
    """The numbers of the lines that match, and that the other side of the edit does not have."""
    edit, unit = of.unit.edit, of.unit
    own, other = (edit.added, edit.deleted) if added else (edit.deleted, edit.added)
    numbers = lines_in(unit.added_spans if added else unit.deleted_spans)
    found = [
        (number, line) for number, line in zip(numbers, own, strict=False) if pattern.search(line)
    ]
    kept = set(map(bytes.strip, other)) if found else ()
    return [number for number, line in found if line.strip() not in kept]


def _lines_like(name: str, pattern: re.Pattern[bytes], phrase: str, added: bool = True) -> Group:
    def say(of: UnitState) -> str | None:
        if not (of.unit.added_spans if added else of.unit.deleted_spans):
            return None
        written = of.file.written[added]
        # A lone `if (` says nothing.
        lines = [written.get(n, b"") for n in _one_sided(of, pattern, added)]
        lines = [line for line in lines if len(re.findall(rb"\w+", line)) > 1]
        # Where another comes in, the old one may only have been reworded.
        replaced = not added and _one_sided(of, pattern, added=True)
        if of.unit.deleted or not lines or replaced or _say_swap(of):
            return None
        # The longest has the most to get wrong.
        return phrase.format(quoted(max(lines, key=lambda line: len(line.strip())).rstrip(b" {\r")))

    feature = Feature(
        name.replace(" ", "_"), ChangedUnit, lambda of: len(_one_sided(of, pattern, added))
    )
    return Group(name, say, feature)


def longest_line(of: UnitState) -> str | None:
    """Something to check in an edit of which there is nothing else to say."""
    unit = of.unit
    written = of.file.written[bool(unit.added_spans)]
    numbers = lines_in(unit.added_spans or unit.deleted_spans)
    lines = [written.get(n, b"").strip() for n in numbers if n >= unit.after_imports]
    if unit.deleted or unit.edit.is_new or not any(lines):
        return None
    return f"{'adds' if unit.added_spans else 'drops'} {quoted(max(lines, key=len))}"


def _covered(tokens: list[re.Match[str]]) -> str:
    return tokens[0].string[tokens[0].start() : tokens[-1].end()] if tokens else ""


def _say_swap(of: UnitState) -> str | None:
    """For a short edit that differs in one way."""
    unit = of.unit
    if not (unit.added_spans and unit.deleted_spans):
        return None
    sides = zip(of.file.written, (unit.deleted_spans, unit.added_spans), strict=True)
    old, new = ([written.get(n, b"") for n in lines_in(spans)] for written, spans in sides)
    if not (0 < len(old) <= _SWAPPED_LINES and 0 < len(new) <= _SWAPPED_LINES):
        return None
    texts = [
        b" ".join(side).decode(errors="replace")[: 10 * _QUOTED_LETTERS] for side in (old, new)
    ]
    before, after = (list(_TOKEN.finditer(text)) for text in texts)
    matcher = difflib.SequenceMatcher(None, [t[0] for t in before], [t[0] for t in after], False)
    differences = [code for code in matcher.get_opcodes() if code[0] != "equal"]
    swaps = {
        (_covered(before[start:end]), _covered(after[new_start:new_end]))
        for _, start, end, new_start, new_end in differences
    }
    # Lines with nothing in common are no edit of one another.
    if len(swaps) != 1 or len(unit.changed_spans) > 1 or matcher.ratio() < _LEAST_LIKENESS:
        return None
    ((was, now),) = swaps
    if was and now:
        return f"changes {quoted(was)} to {quoted(now)}"
    return f"adds {quoted(now)}" if now else f"drops {quoted(was)}"


GROUPS = (
    Group(
        "code removed",
        _say_swap,
        Feature("deleted", ChangedUnit, lambda of: len(of.unit.edit.deleted), in_forests=True),
        Feature(
            "deleted_decisions",
            ChangedUnit,
            lambda of: count_decisions(without_strings(of.unit.edit.deleted), of.file.language),
        ),
        Feature("dropped_names", ChangedUnit, lambda of: (of.old_names - of.names).total()),
    ),
    _lines_like("conditions removed", _CONDITION, "drops {}", added=False),
    _lines_like("locks", _LOCK, "locking: {}"),
    _lines_like("conditions", _CONDITION, "condition: {}"),
    _lines_like("error paths", _ERROR_PATH, "error path: {}"),
    _lines_like("new loops", _LOOP, "loop: {}"),
)
