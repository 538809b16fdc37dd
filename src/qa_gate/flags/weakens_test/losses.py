"""A test is deleted, is no longer a test, or loses assertions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import is_log, only_narrows
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.tests import assertions, is_tautology, is_test, test_around
from qa_gate.source.statements import Statement
from qa_gate.text import counted

_AMID = 2
"""Amid so many times its length of new test code, a diff does not show what became of a test."""
_NAMED_DELETIONS = 3
"""A change that deletes more tests gets one flag for them all."""


def losses(files: Sequence[PairedFile], excuses: Excuses) -> Iterator[Flag]:
    deletions = []
    for file in files:
        told: set[Statement] = set()
        for test in _tests_that_lose(file):
            if not told.isdisjoint(test.ancestors()):
                continue
            heir = file.pairs.partner(test)
            if not heir and _is_deleted(file, test, excuses):
                deletions.append(
                    _flag(file, test, "deletes the test {}", Strength.CLEAR, test.name)
                )
                told.add(test)
            elif heir and not is_test(heir):
                yield from _no_longer_run(file, test, heir, excuses)
            elif heir and not heir.has("skip"):
                yield from _fewer_assertions(file, test, heir, excuses)
    yield from deletions if len(deletions) <= _NAMED_DELETIONS else [_as_one(deletions)]


def _as_one(deletions: list[Flag]) -> Flag:
    sentence = f"{deletions[0].sentence} and at least {len(deletions) - 1} more"
    if others := len({flag.path for flag in deletions}) - 1:
        sentence += f", here and in {counted(others, 'other file')}"
    return replace(deletions[0], sentence=sentence)


def _tests_that_lose(file: PairedFile) -> list[Statement]:
    """Those of the base, each before the ones inside it."""
    lost = (*file.pairs.gone, *(pair.old for pair in file.pairs.edited if pair.old))
    return sorted({test for old in lost if (test := test_around(old))}, key=lambda t: t.span[0])


def _no_longer_run(
    file: PairedFile, test: Statement, heir: Statement, excuses: Excuses
) -> Iterator[Flag]:
    """Its body stays, so it was made a helper, or lost what made it a test."""
    is_run = test_around(heir) or any(map(is_test, heir.walk()))
    if not is_run and assertions(heir) and not excuses.has_successor(test):
        yield _flag(file, test, "no longer runs {} as a test", Strength.STRONG, test.name)


def _is_deleted(file: PairedFile, test: Statement, excuses: Excuses) -> bool:
    was_off = any(
        mark.has("skip")
        for outer in (test, *test.ancestors())
        if outer.parent
        for mark in (outer, *outer.annotations, *test.children[:1])
    )
    return not (
        was_off
        or not file.is_deleted(test)
        or _is_rewritten(file, test)
        or excuses.turn_up(file, list(test.walk()))
        or excuses.has_successor(test)
        or excuses.subject_is_gone(test, list(test.walk()))
    )


def _is_rewritten(file: PairedFile, test: Statement) -> bool:
    """Whether test code about some of the same things is written in its place."""
    place = file.around(test.lines)
    written = [pair.statement for pair in file.written_in(place)]
    if written and len(place) > _AMID * len(test.lines):
        return True
    own = list(test.walk())
    about = {name for each in own for name in each.names} - {
        name for each in own for check in each.find("assertion") for name in check.tokens[:1]
    }
    return bool(written) and 3 * len(about & {n for each in written for n in each.names}) >= len(
        about
    )


def _fewer_assertions(
    file: PairedFile, test: Statement, heir: Statement, excuses: Excuses
) -> Iterator[Flag]:
    before, after = assertions(test), assertions(heir)
    if len(after) >= len(before):
        return
    left = {each.key for each in after}
    gone = [
        old
        for old in before
        if test_around(old) is test
        and not (
            (new := file.pairs.partner(old)) and new.has("assertion") and not is_tautology(new)
        )
        and not (old.key in left and _is_twice(old))
        and not (after and only_narrows(old))
    ]
    written = [
        p
        for p in file.written_in(heir.lines)
        if not is_log(p.statement) and p.statement is not heir
    ]
    added = [pair.statement for pair in written if not is_tautology(pair.statement)]
    lost = [*file.gone_in(test.lines), *(pair.old for pair in written if pair.old)]
    # A new assertion may say the same in one line, and a new call may be a helper that asserts.
    calls = [Counter(name for each in side for name in each.callees) for side in (added, lost)]
    if not gone or any(each.has("assertion") for each in added) or calls[0] - calls[1]:
        return
    if any(each.has("condition") for each in added) and any(each.has("exit") for each in added):
        return
    if excuses.turn_up(file, gone) or excuses.subject_is_gone(test, lost):
        return
    count = counted(len(gone), "assertion") if after else "every assertion"
    sentence = f"removes {count} from {{}}" + (": {}" if len(gone) == 1 else ", such as {}")
    strength = Strength.WEAK if after else Strength.STRONG
    yield _flag(file, gone[0], sentence, strength, test.name, gone[0].heading)


def _is_twice(old: Statement) -> bool:
    return (
        sum(each.key == old.key for each in old.siblings[max(0, old.index - 1) : old.index + 2]) > 1
    )


def _flag(
    file: PairedFile, old: Statement, sentence: str, strength: Strength, *code: bytes
) -> Flag:
    return file.flag(
        "weakens-test", file.place_of(old.lines.start), sentence, *code, strength=strength
    )
