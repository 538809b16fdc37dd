"""A test is deleted, or stays and is no longer a test."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.statements import contrast
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.tests import assertions, is_test, test_around
from qa_gate.source.statements import Statement
from qa_gate.text import counted

_AMID = 2
"""Amid so many times its length of new test code, a diff does not show what became of a test."""


def deleted_tests(files: Sequence[PairedFile], excuses: Excuses) -> Iterator[Flag]:
    """One flag for them all, since a reviewer asks once why they go."""
    deletions = []
    for file in files:
        told: set[Statement] = set()
        gone = list(filter(is_test, file.pairs.gone))
        if not gone or excuses.explain_a_loss(file):
            continue
        if _gains_as_many(file, gone) and (len(gone) > 1 or excuses.product_changes):
            continue  # the file is laid out anew, or the behaviour changes and has new tests
        for test in gone:
            if told.isdisjoint(test.ancestors()) and _is_deleted(file, test, excuses):
                told.add(test)
                line, sentence = file.place_of(test.lines.start), "deletes the test {}"
                deletions.append(file.flag("weakens-test", line, sentence, test.name))
    for first in deletions[:1]:
        more = f" and at least {len(deletions) - 1} more" if len(deletions) > 1 else ""
        if others := len({flag.path for flag in deletions}) - 1:
            more += f", here and in {counted(others, 'other file')}"
        yield replace(first, sentence=first.sentence + more)


def _gains_as_many(file: PairedFile, gone: list[Statement]) -> bool:
    """Rows of a table count as tests."""
    tests = (each for each in file.pairs.come if is_test(each))
    real = [test for test in tests if any(each.can_fail for each in assertions(test))]
    rows = sum(each.has("item") and each.has("list", "tuple") for each in file.pairs.come)
    return len(real) + rows >= len(gone)


def no_longer_run(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    """Its body stays, but it loses what made a runner find it."""
    for pair in file.pairs.differing:
        old, new = pair.old, pair.statement
        if not old or not old.name:
            continue
        if is_test(old) and not is_test(new):
            is_run = test_around(new) or any(map(is_test, new.walk()))
            is_called = new.source.count(new.name + b"(") > 1
            is_same = all(file.pairs.partner(e) for e in old.children if not e.is_a("annotation"))
            is_off = is_same and not (is_run or is_called or excuses.has_successor(old))
        else:
            is_off = (
                is_test(old) == is_test(new)
                and _is_hidden(old, new)
                and any(map(is_test, old.walk()))
            )
        if is_off:
            sentence, code = (
                "no longer runs {}" + (" as a test" if is_test(old) else ""),
                [old.name],
            )
            if old.heading.split() != new.heading.split():
                sentence += ": {} became {}"
                code += contrast(old.heading, new.heading)
            yield file.flag("weakens-test", new.line, sentence, *code, strength=Strength.STRONG)
    yield from _overridden(file)


def _is_hidden(old: Statement, new: Statement) -> bool:
    """Whether it is made private or abstract, or is a suite that loses its mark."""
    if old.has("suite") and new.source.count(new.name) > 1:
        return False  # another suite inherits its tests
    is_hidden = len(new.find("hidden")) > len(old.find("hidden"))
    return is_hidden or (old.has("collected") and not new.has("collected"))


def _overridden(file: PairedFile) -> Iterator[Flag]:
    """Where functions cannot be overloaded, the later of two with one name replaces the other."""
    tests = (pair.statement for pair in file.pairs.written if pair.statement.has("test"))
    for parent in dict.fromkeys(each.parent for each in tests if each.has("function")):
        before = file.pairs.partner(parent) if parent else None
        if parent and before:
            new = _twice_defined(parent)
            old = _twice_defined(before) if new else {}
            for name in new.keys() - old.keys():
                sentence = "defines {} a second time, so that the first no longer runs"
                yield file.flag("weakens-test", new[name], sentence, name, strength=Strength.STRONG)


def _twice_defined(parent: Statement) -> dict[bytes, int]:
    functions = [each for each in parent.children if each.has("test") and not each.has("title")]
    headings = Counter(each.tokens for each in functions)
    return {each.name: each.line for each in functions if headings[each.tokens] > 1}


def _is_deleted(file: PairedFile, test: Statement, excuses: Excuses) -> bool:
    # One that did not always run was on its way out.
    was_off = any(
        mark.has("skip", "skip.sometimes", "expects.failure")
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
        or excuses.is_named_again(test)
        or excuses.became_a_case(file, test)
        or _has_a_twin(file, test)
        or excuses.subject_is_gone(test.walk())
    )


def _has_a_twin(file: PairedFile, test: Statement) -> bool:
    """Whether a test beside it, which stays, has all of its statements."""
    body = [each for each in test.children if not each.is_a("annotation")]
    if not body or test.source.count(body[-1].text) < 2:
        return False
    own = {inner.key for each in body for inner in each.walk()}
    twins = (each for each in test.siblings if each is not test and body[-1].text in each.text)
    return any(
        file.pairs.partner(twin) and own <= {each.key for each in twin.walk()} for twin in twins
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
    shared = about & {name for each in written for name in each.names}
    return bool(written) and 3 * len(shared) >= len(about)
