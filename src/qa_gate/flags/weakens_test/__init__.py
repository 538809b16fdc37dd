"""A test that was there is switched off, deleted, or asserts less."""

from collections.abc import Iterator
from dataclasses import replace

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.disables_code import bypasses
from qa_gate.flags.flag import Flag, excerpt
from qa_gate.flags.signs import may_weaken_a_test
from qa_gate.flags.weakens_test.excuses import Excuses
from qa_gate.flags.weakens_test.losses import losses
from qa_gate.flags.weakens_test.switches import switched_off
from qa_gate.flags.weakens_test.tests import assertions, test_around
from qa_gate.source.kinds import Kind


def weakened_tests(changed: Changed) -> Iterator[Flag]:
    inline = [file for file in changed.product if file.language.holds_tests]
    files = [*changed.tests, *inline]
    unknown = (file for file in files if file.path not in changed.cleared)
    with_tests = (
        f for f in unknown if f.file.kind is Kind.TEST or f.old.inline_tests or f.new.inline_tests
    )
    suspects = [file for file in with_tests if may_weaken_a_test(file) and file.is_parsed]
    yield from losses(suspects, Excuses(changed.product, files))
    for file in suspects:
        yield from switched_off(file)
        if len(file.file.file.blobs) == 2:
            yield from _bypassed(file)


def _bypassed(file: PairedFile) -> Iterator[Flag]:
    """What would disable product code weakens a test, where it comes before an assertion."""
    for flag in bypasses(file):
        test = test_around(file.new.root.at(flag.line))
        before = file.pairs.partner(test) if test else None
        checks = [each.line for each in assertions(before)] if before else []
        # A deleted assertion has its own flag.
        if before and checks and flag.base_lines.isdisjoint(checks):
            sentence, quoted = "in {}, " + flag.sentence, (excerpt(before.name), *flag.quoted)
            yield replace(flag, kind="weakens-test", sentence=sentence, quoted=quoted)
