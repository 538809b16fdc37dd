"""Code stays in the file but no longer runs, or its errors are no longer heard."""

from collections.abc import Iterator

from qa_gate.change.comparison import Comparison
from qa_gate.flags.disabling.comments import commented_out
from qa_gate.flags.disabling.conditions import constant_conditions
from qa_gate.flags.disabling.returns import early_returns
from qa_gate.flags.disabling.swallowing import IGNORES, swallowed_errors
from qa_gate.flags.flag import Flag
from qa_gate.flags.reading.changed import Changed
from qa_gate.flags.reading.words import calls
from qa_gate.patterns import regex

_DECLARED = regex(rb"\b(?:func(?: \([^)\n]*\))?|fn) (\w+)")


def disabled_code(changed: Changed) -> Iterator[Flag]:
    for file in changed.edited:
        for flag in (*bypasses(file), *commented_out(file, changed)):
            if flag.line not in file.new.inline_tests and not _has_no_error(flag, file, changed):
                yield flag


def _has_no_error(flag: Flag, file: Comparison, changed: Changed) -> bool:
    """Whether the call whose error seems ignored is declared anew, and so may return none."""
    if flag.sentence != IGNORES:
        return False
    declared = (
        name
        for each in changed.product
        for hunk in each.hunks
        for name in _DECLARED.findall(hunk.old_text)
    )
    return not calls(file.new.code[flag.line]).keys().isdisjoint(declared)


def bypasses(file: Comparison) -> Iterator[Flag]:
    """The ways to get round code that leave it as it is. They work on a test too."""
    yield from constant_conditions(file)
    yield from early_returns(file)
    yield from swallowed_errors(file)
