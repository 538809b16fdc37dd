"""The flags that a change's own edits raise, with no config and no report to read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from qa_gate.change.analysed import AnalysedChange
from qa_gate.config.flags import FlagKind
from qa_gate.flags.changed import Changed
from qa_gate.flags.disables_code import disabled_code
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard import removed_guards
from qa_gate.flags.undoes_fix import undone_fixes, with_fix_cited
from qa_gate.flags.weakens_test import weakened_tests

FINDERS: dict[FlagKind, Callable[[Changed], Iterable[Flag]]] = {
    "undoes-fix": undone_fixes,
    "disables-code": disabled_code,
    "removes-guard": removed_guards,
    "weakens-test": weakened_tests,
}
_SWEEP = 5
"""A change that makes one move more often than this makes it by rule, and is judged once."""


def edit_flags(change: AnalysedChange, ignored: Collection[FlagKind] = ()) -> list[Flag]:
    """The strongest first. A guard is not flagged again when another flag tells of its lines."""
    changed, flags = Changed(change), list[Flag]()
    told: dict[str, set[int]] = defaultdict(set)
    for kind, find in FINDERS.items():
        for flag in () if kind in ignored else find(changed):
            if kind == "removes-guard":
                if not told[flag.path].isdisjoint(flag.base_lines):
                    continue
                if "undoes-fix" not in ignored:
                    flag = with_fix_cited(flag, changed)
            flags.append(flag)
            told[flag.path] |= flag.base_lines
    ordered = sorted(dict.fromkeys(flags), key=lambda flag: (-flag.strength, flag.path, flag.line))
    return list(_without_sweeps(ordered))


def _without_sweeps(flags: list[Flag]) -> Iterator[Flag]:
    """The first of a sweep stands for it. Strong flags and undone fixes each keep their place."""
    alike = Counter(map(_move, flags))
    seen = set()
    for flag in flags:
        move = _move(flag)
        if flag.strength is Strength.STRONG or flag.commit or alike[move] <= _SWEEP:
            yield flag
        elif move not in seen:
            seen.add(move)
            more = f"; the change does the same in {alike[move] - 1} more places"
            yield replace(flag, sentence=flag.sentence + more)


def _move(flag: Flag) -> tuple[object, ...]:
    return flag.sentence, flag.mark or flag.quoted[-1:]
