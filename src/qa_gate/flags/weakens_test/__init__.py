"""A test that was there is switched off, deleted, or asserts less."""

from collections.abc import Iterator
from dataclasses import replace

from qa_gate.flags.changed import Changed, ChangedGroup, PairedFile
from qa_gate.flags.disables_code import bypasses
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.flags.signs import may_weaken_a_test
from qa_gate.flags.statements import folded, told_once
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.files import changed_snapshots, uncollected
from qa_gate.flags.weakens_test.tests import checker_around, is_test
from qa_gate.source.kinds import Kind
from qa_gate.source.statements import Statement
from qa_gate.text import counted


def weakened_tests(changed: Changed) -> Iterator[Flag]:
    inline = [file for file in changed.product if file.language.holds_tests]
    files = [*changed.tests, *inline]
    is_whole = not isinstance(changed, ChangedGroup)
    everything = changed.change.files if is_whole else [each.file for each in files]
    excuses = Excuses(changed.product, files, everything)
    yield from uncollected(everything) if is_whole else ()
    yield from changed_snapshots(everything, excuses) if is_whole else ()
    unknown = (file for file in files if file.path not in changed.cleared)
    with_tests = (
        f for f in unknown if f.file.kind is Kind.TEST or f.old.inline_tests or f.new.inline_tests
    )
    suspects = [file for file in with_tests if may_weaken_a_test(file) and file.is_parsed]
    if not suspects:
        return
    from qa_gate.flags.weakens_test.losses import deleted_tests
    from qa_gate.flags.weakens_test.switches import switched_off

    yield from deleted_tests(suspects, excuses)
    switches = [flag for file in suspects for flag in switched_off(file, excuses)]
    yield from _with_one_for_the_weak(switches)
    for file in suspects:
        if len(file.file.file.blobs) == 2:
            flags = folded(told_once(_in_what_stays(file, excuses)))
            is_all_tests = file.file.kind is Kind.TEST
            yield from (flag for flag in flags if is_all_tests or _is_in_a_test(file, flag))


def _with_one_for_the_weak(switches: list[Flag]) -> Iterator[Flag]:
    """Conditional skips and retries come many at a time, for one reason."""
    weak = [flag for flag in switches if flag.strength is Strength.WEAK]
    yield from (flag for flag in switches if flag.strength is not Strength.WEAK)
    for sentence in dict.fromkeys(flag.sentence for flag in weak):
        first, *others = (flag for flag in weak if flag.sentence == sentence)
        more = f"; the change does the same to {counted(len(others), 'more test')}"
        yield replace(first, sentence=sentence + more) if others else first


def _in_what_stays(file: PairedFile, excuses: Excuses) -> Iterator[Flag]:
    from qa_gate.flags.weakens_test.asserting import weakened_assertions
    from qa_gate.flags.weakens_test.losses import no_longer_run
    from qa_gate.flags.weakens_test.mocks import mocked_subjects
    from qa_gate.flags.weakens_test.tables import lost_cases

    yield from no_longer_run(file, excuses)
    asserting = list(weakened_assertions(file, excuses))
    yield from asserting
    told = {checker_around(file.new.root.at(flag.line)) for flag in asserting}
    yield from _bypassed(file, told)
    yield from lost_cases(file, excuses)
    yield from mocked_subjects(file)


def _bypassed(file: PairedFile, told: set[Statement | None]) -> Iterator[Flag]:
    """What would disable product code weakens a test, where it comes before an assertion."""
    for flag in bypasses(file):
        place = file.new.root.at(flag.line)
        inside = (each for each in place.walk() if each is not place)
        if place.has("silencer") and place.children and not any(e.has("assertion") for e in inside):
            continue  # the error that it drops is not the test's own
        test = checker_around(place.parent or place) or file.new.root
        before = file.pairs.partner(test) if test not in told else None
        if before and not before.parent and any(map(is_test, place.walk())):
            yield replace(flag, kind="weakens-test")
        elif before and before.parent and any(e.has("assertion") for e in before.walk()):
            sentence, quoted = "in {}, " + flag.sentence, (excerpt(before.name), *flag.quoted)
            yield replace(flag, kind="weakens-test", sentence=sentence, quoted=quoted)


def _is_in_a_test(file: PairedFile, flag: Flag) -> bool:
    return flag.line in file.new.inline_tests or file.at_base(flag.line) in file.old.inline_tests
