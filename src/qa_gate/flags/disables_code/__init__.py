"""Code stays in the file but no longer runs, or its errors are no longer heard."""

from collections.abc import Iterator

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.disables_code.bodies import constant_bodies
from qa_gate.flags.disables_code.comments import commented_out
from qa_gate.flags.disables_code.conditions import constant_conditions
from qa_gate.flags.disables_code.errors import swallowed_errors
from qa_gate.flags.disables_code.jumps import early_jumps
from qa_gate.flags.disables_code.unchecked import unchecked_failures
from qa_gate.flags.flag import Flag
from qa_gate.flags.signs import changes_code
from qa_gate.flags.statements import told_once


def disabled_code(changed: Changed) -> Iterator[Flag]:
    for file in changed.edited(changes_code):
        flags = (
            *commented_out(file, changed),
            *bypasses(file),
            *constant_bodies(file, changed),
            *unchecked_failures(file, changed),
        )
        yield from (flag for flag in told_once(flags) if flag.line not in file.new.inline_tests)


def bypasses(file: PairedFile) -> Iterator[Flag]:
    """The ways to get round code that leave it as it is. They work on a test too."""
    yield from constant_conditions(file)
    yield from early_jumps(file)
    yield from swallowed_errors(file)
