"""A test is skipped, expected to fail, or made the only one to run."""

import re
from collections.abc import Iterator

from qa_gate.change.comparison import Comparison, Side
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.changed import added_lines_with
from qa_gate.flags.reading.tests import SWITCH, TestCase, forerunner, tests_over
from qa_gate.patterns import regex

_EFFECTS = {
    "skips": ("now skips {}", Strength.STRONG),
    "sometimes": ("now skips {} in some cases", Strength.WEAK),
    "fails": ("now expects {} to fail", Strength.STRONG),
    "panics": ("now expects {} to panic", Strength.CLEAR),
    "only": ("marks {} to run alone, which leaves other tests out", Strength.STRONG),
}
_WHOLE_FILE = regex(rb"pytestmark\s*=|pytest\.skip\(|test\.skip\(\)")
_NOT_BUILT = regex(rb"^//go:build ignore\b", re.MULTILINE)
_SET_UP = regex(rb"(?i)set_?up|before")


def switched_off(file: Comparison) -> Iterator[Flag]:
    told = set()
    first = file.hunks[0] if file.hunks and file.file.file.old_blob else None
    if first and _NOT_BUILT.search(first.new_text) and not _NOT_BUILT.search(first.old_text):
        yield _flag(file, first.new_start, "skips", file.path.encode(errors="replace"))
    for line in added_lines_with(file, SWITCH):
        code = file.new.code[line]
        # Catch2 keeps its marks in a string.
        mark = SWITCH.search(file.new.lines[line] if b"TEST_CASE" in code else code)
        # A marked parameter is one case of a test, and most often a new one.
        if not mark or not mark.lastgroup or b"marks=" in code:
            continue
        effect, around = mark.lastgroup, list(tests_over(file.new, [line]))
        if not around:
            whole = range(file.old.length + 1)
            if _WHOLE_FILE.match(code) and file.old.content and _is_new(file, whole, effect):
                yield _flag(file, line, effect, file.path.encode(errors="replace"))
            continue
        test = around[-1]
        before = forerunner(file, test)
        if test in told or (test.is_suite and _is_in_helper(file.new, line)):
            continue
        if _is_new(file, before.lines, effect) if before else effect == "only":
            if effect == "skips" and _is_conditional(file.new, line, test):
                effect = "sometimes"
            told.add(test)
            yield _flag(file, line, effect, (before or test).name)


def _is_new(file: Comparison, lines: range, effect: str) -> bool:
    """Whether these lines of the base lose no such mark, which the new one would only reword."""
    lost = [line for line in lines if line in file.edit.deleted]
    found = {mark.lastgroup for mark in SWITCH.finditer(file.old.text(lost))}
    return not found or (effect in ("skips", "only") and effect not in found)


def _is_in_helper(side: Side, line: int) -> bool:
    """Whether it is in a method that, unlike a set-up, does not run for each test of its class."""
    functions = (node for node in side.nodes_over([line]) if node.type in syntax.FUNCTIONS)
    names = filter(None, map(syntax.name_of, functions))
    return any(not _SET_UP.match(syntax.source(name)) for name in names)


def _is_conditional(side: Side, line: int, test: TestCase) -> bool:
    # Playwright's form takes a condition where a title would be.
    if re.match(rb'\s*test\.(?:skip|fixme)\((?!"|\)|true|\s*$)', side.code[line]):
        return True
    return any(
        node.type in syntax.IFS | syntax.HANDLERS and syntax.first_line(node) in test.lines
        for node in side.nodes_over([line])
    )


def _flag(file: Comparison, line: int, effect: str, name: bytes) -> Flag:
    sentence, strength = _EFFECTS[effect]
    mark = file.new.keys[line].partition(b")")[0]
    return Flag(
        "weakens-test", file.path, line, sentence, (excerpt(name),), strength=strength, mark=mark
    )
