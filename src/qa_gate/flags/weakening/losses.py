"""A test is deleted, is no longer a test, or loses assertions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from qa_gate.change.comparison import Comparison, Side, new_lines
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.reading.changed import hunks_losing
from qa_gate.flags.reading.tests import (
    ASSERTION,
    HEADING,
    SWITCH,
    TAUTOLOGY,
    TestCase,
    assertions,
    namesake,
    tests_over,
)
from qa_gate.flags.reading.words import (
    BRANCH,
    EXIT,
    LOG,
    calls,
    is_distinct,
    only_narrows,
    says_something,
    subjects,
)
from qa_gate.flags.weakening.excuses import Excuses
from qa_gate.text import counted

_DELETES = "deletes the test {}"
_AMID = 2
_NAMED_DELETIONS = 3
"""A change that deletes more tests gets one flag for them all."""


def losses(files: Iterable[Comparison], excuses: Excuses) -> list[Flag]:
    flags = [flag for file in files if file.file.file.old_blob for flag in _losses(file, excuses)]
    deletions = [flag for flag in flags if flag.sentence == _DELETES]
    if len(deletions) <= _NAMED_DELETIONS:
        return flags
    others = len({flag.path for flag in deletions}) - 1
    sentence = f"{_DELETES} and at least {len(deletions) - 1} more"
    sentence += f", here and in {counted(others, 'other file')}" * bool(others)
    return [replace(deletions[0], sentence=sentence)] + [f for f in flags if f.sentence != _DELETES]


def _losses(file: Comparison, excuses: Excuses) -> Iterator[Flag]:
    hunks = {hunk for hunk in file.hunks if HEADING.search(hunk.old_text)}
    hunks.update(hunks_losing(file, ASSERTION))
    hunks.update(hunk for hunk in file.hunks if hunk.old_count and TAUTOLOGY.search(hunk.new_text))
    lines = file.deleted_by(hunks)
    if file.file.edit:
        lines = [line for line in lines if line in file.old.inline_tests]
    if not lines or file.new.root is None:  # unread, every test would seem to be gone
        return
    told: set[int] = set()
    for test in tests_over(file.old, lines):
        if test.is_suite or test.lines.start in told:
            continue
        there = {*range(file.at_head(test.lines.start), file.at_head(test.lines[-1]) + 1)}
        there.update(line for hunk in file.hunks_over(test.lines) for line in new_lines(hunk))
        heirs = [each for each in tests_over(file.new, there) if not each.is_suite]
        if heir := namesake(test, heirs):
            flag = _fewer_assertions(file, test, heir, excuses)
        else:
            flag = _no_longer_a_test(file, test, heirs, excuses)
        if flag:
            told.update(test.lines)
            yield flag


def _no_longer_a_test(
    file: Comparison, test: TestCase, heirs: list[TestCase], excuses: Excuses
) -> Flag | None:
    old, edit = file.old, file.edit
    own = [line for line in test.lines if says_something(old.keys[line])]
    kept = [line for line in own if line not in edit.deleted]
    place = file.place_of(test.lines.start)
    if kept and 2 * len(kept) >= len(own):
        # Its body stays, so it was renamed, made a helper, or lost what made it a test.
        is_run = any(file.at_head(line) in heir.lines for heir in heirs for line in kept)
        is_moved = not edit.moved_out.keys().isdisjoint(kept)
        if is_run or is_moved or not assertions(old, kept) or excuses.has_successor(old, test):
            return None
        return _flag(file, place, "no longer runs {} as a test", Strength.STRONG, test.name)
    if (
        _was_off(old, test)
        or _is_rewritten(file, test)
        or excuses.turns_up(old, own)
        or excuses.has_successor(old, test)
        or excuses.subject_is_gone(old, test, test.lines)
    ):
        return None
    return _flag(file, place, _DELETES, Strength.CLEAR, test.name)


def _was_off(side: Side, test: TestCase) -> bool:
    """Whether it, or a suite that holds it, was skipped already."""
    suites = (each.lines.start for each in tests_over(side, [test.lines.start]))
    marks = SWITCH.finditer(side.text([*suites, *test.lines[:2]]))
    return any(mark.lastgroup == "skips" for mark in marks)


def _is_rewritten(file: Comparison, test: TestCase) -> bool:
    """Whether test code about some of the same things is written in its place."""
    added = file.added_by(file.hunks_over(test.lines))
    # Amid much new test code, a diff does not show what became of it.
    if len(added) > _AMID * len(test.lines):
        return True
    own = (line for line in test.lines[1:] if is_distinct(file.old.keys[line]))
    if added and any(line not in file.edit.deleted for line in own):
        return True
    about = subjects(ASSERTION.sub(b"", file.old.text(test.lines)))
    return bool(added) and 3 * len(about & subjects(file.new.text(added))) >= len(about)


def _fewer_assertions(
    file: Comparison, test: TestCase, heir: TestCase, excuses: Excuses
) -> Flag | None:
    old, new, edit = file.old, file.new, file.edit
    before, after = assertions(old, test.lines), assertions(new, heir.lines)
    left, rest = {new.keys[line] for line in after}, new.text(heir.lines)
    gone = [
        line
        for line in before
        if line in edit.deleted
        and not (old.keys[line] in left and old.keys[line] in old.keys[line - 1 : line + 2 : 2])
        and not (after and only_narrows(old.code[line], rest))
    ]
    if len(after) >= len(before) or not gone:
        return None
    added = [at for at in heir.lines if at in edit.added and not TAUTOLOGY.search(new.code[at])]
    deleted = [line for line in test.lines if line in edit.deleted]
    # A new assertion may say the same in one line, and a new call may be a helper that asserts.
    working = [line for line in added if not LOG.match(new.keys[line])]
    if assertions(new, added) or calls(new.text(working)) - calls(old.text(deleted)):
        return None
    if BRANCH.search(new.text(added)) and EXIT.search(new.text(added)):
        return None
    if excuses.turns_up(old, gone) or excuses.subject_is_gone(old, test, deleted):
        return None
    lost = counted(len(gone), "assertion") if after else "every assertion"
    sentence = f"removes {lost} from {{}}" + (": {}" if len(gone) == 1 else ", such as {}")
    strength = Strength.WEAK if after else Strength.STRONG
    return _flag(file, file.place_of(gone[0]), sentence, strength, test.name, old.lines[gone[0]])


def _flag(file: Comparison, line: int, sentence: str, strength: Strength, *code: bytes) -> Flag:
    quoted = tuple(map(excerpt, code))
    return Flag("weakens-test", file.path, line, sentence, quoted, strength=strength)
