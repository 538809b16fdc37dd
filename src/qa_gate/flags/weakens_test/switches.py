"""A test is skipped, expected to fail, or made the only one to run."""

from collections.abc import Iterator
from dataclasses import replace

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.weakens_test.tests import is_test, test_around
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

# By the role of the mark. One that has two of them has the first.
_EFFECTS = {
    "only": ("marks {} to run alone, which leaves other tests out", Strength.STRONG),
    "expects.failure": ("now expects {} to fail", Strength.STRONG),
    "expects.panic": ("now expects {} to panic", Strength.CLEAR),
    "skip.sometimes": ("now skips {} in some cases", Strength.WEAK),
    "skip": ("now skips {}", Strength.STRONG),
}
_SET_UP = regex(rb"(?i)set_?up|before")


def switched_off(file: PairedFile) -> Iterator[Flag]:
    whole_file, told = file.path.encode(errors="replace"), set()
    left_out = [
        [c for c in side.root.content.comments if c.has("skip.file")]
        for side in (file.old, file.new)
    ]
    if file.old.content and left_out[1] and not left_out[0]:
        yield _flag(file, left_out[1][0], "skip", whole_file)
    for pair in file.pairs.written:
        mark = pair.statement
        effect = next((role for role in _EFFECTS if pair.gained(role) > 0), None)
        if not effect or _is_in_helper(mark):
            continue
        test = test_around(mark, or_suite=True) or file.new.root
        before = file.pairs.partner(test) if file.old.content else None
        if test in told or not (_is_new(file, before, effect) if before else effect == "only"):
            continue
        is_run = (
            not before or is_test(before) or before.has("suite") or mark.parent is file.new.root
        )
        if not is_run:
            continue
        if effect == "skip" and _is_conditional(mark, test):
            effect = "skip.sometimes"
        told.add(test)
        yield _flag(file, mark, effect, (before or test).name or whole_file)


def _is_new(file: PairedFile, test: Statement, effect: str) -> bool:
    """Whether the test loses no mark that the new one would only reword."""
    edited = (pair.old for pair in file.written_in(file.around(test.lines)) if pair.old)
    lost = [
        old
        for old in (*file.gone_in(test.lines), *edited)
        if (test_around(old, True) or old.root) is test
    ]
    found = {role for role in _EFFECTS for old in lost if old.has(role)}
    return not found or (effect in ("skip", "only") and effect not in found)


def _is_in_helper(mark: Statement) -> bool:
    """Whether it is in a function that, unlike a test or a set-up, need not run."""
    function = mark.function
    if test_around(mark) or not function.has("function"):
        return False
    return not is_test(function) and not _SET_UP.match(function.name)


def _is_conditional(mark: Statement, test: Statement) -> bool:
    inside = (each for each in mark.ancestors() if each.span[0] > test.span[0] or not test.parent)
    return any(each.has("if", "handler") for each in inside)


def _flag(file: PairedFile, mark: Statement, effect: str, name: bytes) -> Flag:
    sentence, strength = _EFFECTS[effect]
    phrase = next(iter(mark.find(effect)), mark.whole)
    flag = file.flag("weakens-test", phrase.line, sentence, name, strength=strength)
    return replace(flag, mark=b"".join(phrase.tokens).partition(b")")[0])
