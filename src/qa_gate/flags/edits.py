"""The flags that a change's own edits raise, with no config and no report to read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from qa_gate.change.account import read_group
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.groups import Group, Question
from qa_gate.config.flags import FlagKind
from qa_gate.flags.changed import Changed, ChangedGroup
from qa_gate.flags.destroys_data import destroyed_data
from qa_gate.flags.disables_code import disabled_code
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.hidden_edit import hidden_edits
from qa_gate.flags.left_behind import left_behind
from qa_gate.flags.overlaps import OVERLAPPING, told_once
from qa_gate.flags.removes_guard import removed_guards
from qa_gate.flags.skips_cleanup import skipped_cleanups
from qa_gate.flags.undoes_fix import undone_fixes
from qa_gate.flags.weakens_check import weakened_checks
from qa_gate.flags.weakens_test import weakened_tests

FINDERS: dict[FlagKind, Callable[[Changed], Iterable[Flag]]] = {
    "undoes-fix": undone_fixes,
    "disables-code": disabled_code,
    "removes-guard": removed_guards,
    "weakens-test": weakened_tests,
    "weakens-check": weakened_checks,
    "destroys-data": destroyed_data,
    "hidden-edit": hidden_edits,
    "skips-cleanup": skipped_cleanups,
    "left-behind": left_behind,
}
_RAISED_IN_A_GROUP: tuple[FlagKind, ...] = (
    "disables-code",
    "removes-guard",
    "weakens-test",
    "skips-cleanup",
)
"""These read no history, and other files can only excuse what one group raises."""
ASKED_WITH_FLAGS: tuple[Question, ...] = (read_group,)
"""What else is asked of every change's product code. It shares the flags' parse and pairing."""
_SWEEP, _STRONG_SWEEP = 5, 30
"""A change that makes one move more often than this makes it by rule, and is judged once."""
_STRONG_SHOWN = 10
"""Of a sweep of strong flags, which is one sentence whatever it quotes, so many are listed."""


def edit_flags(
    change: AnalysedChange,
    ignored: Collection[FlagKind] = (),
    is_wanted: Callable[[Flag], bool] = lambda _: True,
) -> list[Flag]:
    """The strongest first, each with its id."""
    changed, found = Changed(change), {}
    # A past change is read once, so judging its groups first would be work twice.
    cleared = _cleared(change) if change.cache else {}

    def find(kind: FlagKind) -> list[Flag]:
        changed.cleared = cleared.get(kind, ())
        return list(FINDERS[kind](changed))

    guards = find("removes-guard")
    for kind in FINDERS:
        # An ignored `disables-code` matters only for the guards that it hides.
        is_idle = kind == "disables-code" and not guards
        if kind not in ignored or (kind in OVERLAPPING and not is_idle):
            found[kind] = guards if kind == "removes-guard" else find(kind)
    flags = (flag for flag in told_once(found, changed) if flag.kind not in ignored)
    wanted = dict.fromkeys(filter(is_wanted, flags))
    ordered = sorted(wanted, key=lambda flag: (-flag.strength, flag.path, flag.line))
    return list(_without_sweeps(ordered))


def _cleared(change: AnalysedChange) -> dict[FlagKind, set[str]]:
    """For each kind, the files that raise none in their own group, and so need not be read again.

    The rest of a change can only excuse them, so they raise none beside it either.
    """
    cleared: dict[FlagKind, set[str]] = defaultdict(set)
    for _, answer in (
        *change.product.ask(_cleared_in, *ASKED_WITH_FLAGS),
        *change.tests.ask(_cleared_in),
    ):
        for kind, paths in answer.items():
            cleared[kind].update(paths)
    return cleared


def _cleared_in(group: Group) -> dict[FlagKind, list[str]]:
    alone, paths = ChangedGroup(group), [file.path for file in group.files]

    def raises(kind: FlagKind, path: str) -> bool:
        alone.cleared = set(paths) - {path}
        return any(FINDERS[kind](alone))

    return {kind: [path for path in paths if not raises(kind, path)] for kind in _RAISED_IN_A_GROUP}


def _without_sweeps(flags: list[Flag]) -> Iterator[Flag]:
    """The first of a sweep stand for it. Undone fixes each keep their place."""
    alike, seen = Counter(map(_move, flags)), Counter[tuple[object, ...]]()
    for flag in flags:
        move, is_strong = _move(flag), flag.strength is Strength.STRONG
        seen[move] += 1
        most, shown = (_STRONG_SWEEP, _STRONG_SHOWN) if is_strong else (_SWEEP, 1)
        if flag.commit or alike[move] <= most or seen[move] < shown:
            yield flag
        elif seen[move] == shown:
            more = f"; the change has {alike[move] - shown} more like it"
            yield replace(flag, sentence=flag.sentence + more)


def _move(flag: Flag) -> tuple[object, ...]:
    if flag.strength is Strength.STRONG:
        return (flag.sentence,)
    return flag.sentence, flag.mark or flag.quoted[-1:]
