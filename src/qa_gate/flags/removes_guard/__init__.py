"""A check, a lock, a clean-up or a protection is gone or off, while what it protected stays."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed, ChangedGroup
from qa_gate.flags.flag import Flag
from qa_gate.flags.removes_guard.deleted import DeletedGuards
from qa_gate.flags.removes_guard.markup import unprotected_forms
from qa_gate.flags.removes_guard.stripped import StrippedProtections
from qa_gate.flags.removes_guard.switched import switched_off
from qa_gate.flags.removes_guard.trimmed import trimmed_guards
from qa_gate.flags.removes_guard.widened import widened_guards
from qa_gate.flags.signs import changes_code
from qa_gate.flags.statements import folded, told_once


def removed_guards(changed: Changed) -> Iterator[Flag]:
    if not isinstance(changed, ChangedGroup):
        yield from unprotected_forms(changed.change.files)
    for file in changed.edited(changes_code):
        flags = (
            *switched_off(file),
            *DeletedGuards(file, changed).flags(),
            *trimmed_guards(file, changed),
            *widened_guards(file, changed),
            *StrippedProtections(file, changed).flags(),
        )
        yield from folded(f for f in told_once(flags) if f.line not in file.new.inline_tests)
