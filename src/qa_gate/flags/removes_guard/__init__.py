"""A check, a lock, a clean-up or a guard of access is gone, while what it protected stays."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag
from qa_gate.flags.removes_guard.deleted import DeletedGuards
from qa_gate.flags.removes_guard.trimmed import trimmed_guards
from qa_gate.flags.signs import may_lose_a_guard


def removed_guards(changed: Changed) -> Iterator[Flag]:
    for file in changed.edited(may_lose_a_guard):
        yield from DeletedGuards(file, changed).flags()
        yield from trimmed_guards(file, changed)
