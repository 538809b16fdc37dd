"""Tell of each edit once, where several kinds of flag see it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qa_gate.config.flags import FlagKind
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.identity import identified
from qa_gate.flags.statements import write_much
from qa_gate.flags.undoes_fix import with_fix_cited

OVERLAPPING: tuple[FlagKind, ...] = (
    "undoes-fix",
    "disables-code",
    "removes-guard",
    "weakens-check",
)
"""These finders run even when their kind is ignored, since they hide or raise other kinds."""


def told_once(found: Mapping[FlagKind, Sequence[Flag]], changed: Changed) -> list[Flag]:
    """Each finder's flags, with ids. No guard is flagged if an earlier flag tells of its lines.

    An undone fix takes the id of the guard that it hides, which is what a clone without history
    raises in its place. In a large change, a guard that is not about access has as a rule taken
    another form, so it is told of only if a fix added it.
    """
    flags: list[Flag] = []
    guards = set(found["removes-guard"])
    is_large = write_much(changed.product)
    every = dict.fromkeys(flag for own in found.values() for flag in own)
    for flag in identified(list(every), changed.change):
        if flag not in guards:
            flags.append(flag)
        elif (at := _telling_of(flag, flags)) is None:
            cited = with_fix_cited(flag, changed)
            if cited.commit or cited.strength > Strength.WEAK or not is_large:
                flags.append(replace(cited, hides=(flag.kind,)))
        elif not flags[at].hides:
            own_id = flag.id if flags[at].kind == "undoes-fix" else flags[at].id
            flags[at] = replace(flags[at], id=own_id, hides=(flag.kind,))
    return flags


def _telling_of(guard: Flag, flags: Sequence[Flag]) -> int | None:
    for at, flag in enumerate(flags):
        if flag.path == guard.path and not flag.base_lines.isdisjoint(guard.base_lines):
            return at
    return None
