"""Why a test may lose code without harm: the code moved, or what it tested is gone too."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from qa_gate.change.comparison import Comparison, Side
from qa_gate.flags.reading.changed import Arrivals
from qa_gate.flags.reading.tests import HEADING, TestCase
from qa_gate.flags.reading.words import BRANCH, EXIT, calls, is_distinct, subjects
from qa_gate.patterns import regex
from qa_gate.text import stems

_WORD = regex(rb"\w+")
_DEFINES = regex(
    rb"\b(?:def|class|func|fn|function|fun|struct|type|interface|enum|define|public|protected|static"
    rb"|export|pub)\b|^\w"
)
_CATCHES = regex(rb"\b(?:except|catch|rescue)\b")
_FILLER = frozenset("test tests should when with the and not for does that from".split())
_RETIRED_LINES = 15
"""A change that takes out so much more than it writes retires behaviour, and no mere check."""
_ALIKE = 0.75
"""The share of a test's names that new test code must use to be its successor."""


class Excuses:
    def __init__(self, product: Sequence[Comparison], tests: Sequence[Comparison]) -> None:
        self._product, self._tests = product, tests

    @cached_property
    def _arrivals(self) -> Arrivals:
        return Arrivals(self._tests)

    def turns_up(self, side: Side, lines: Iterable[int]) -> bool:
        """Whether half of this code is written again in some test."""
        keys = [side.keys[line] for line in lines if is_distinct(side.keys[line])]
        return bool(keys) and 2 * sum(self._arrivals.count(key) > 0 for key in keys) >= len(keys)

    def has_successor(self, side: Side, test: TestCase) -> bool:
        """Whether the change writes a test with much the same title, or about the same things."""
        title = _words(test.name)
        if any(title and 2 * len(title & other) > len(title) for other in self._new_titles):
            return True
        about = subjects(side.text(test.lines)) - {test.name}
        return any(len(about & other) >= _ALIKE * len(about) for other in self._new_subjects)

    @cached_property
    def _new_titles(self) -> list[set[str]]:
        """Each with the line after its start, since an annotation comes before a name."""
        return [
            _words(b" ".join(hunk.new_text[start.start() :].lstrip().split(b"\n", 2)[:2]))
            for file in self._tests
            for hunk in file.hunks
            for start in HEADING.finditer(hunk.new_text)
        ]

    @cached_property
    def _new_subjects(self) -> list[set[bytes]]:
        return [subjects(code) for code in self._arrivals.code]

    def subject_is_gone(self, side: Side, test: TestCase, lines: Iterable[int]) -> bool:
        """Whether these lines of a test name something that the change takes out of the product."""
        used = _WORD.findall(b"\n".join(side.lines[line] for line in lines))
        if not self._retired_names.isdisjoint(used):
            return True
        return not self._retired_words.isdisjoint(_words(test.name))

    @cached_property
    def _retired_names(self) -> set[bytes]:
        """Those that were a file's own, and that it no longer has."""
        names: set[bytes] = set()
        for file in self._product:
            found = {name for line in _deleted(file) for name in _own_names(line)}
            if found:
                names |= found - set(_WORD.findall(file.new.stripped))
        return names

    @cached_property
    def _retired_words(self) -> set[str]:
        return {
            word
            for file in self._product
            if len(lines := _deleted(file)) >= len(file.edit.added) + _RETIRED_LINES
            for word in _words(b" ".join([*lines, file.path.encode(errors="replace")]))
        }


def _deleted(file: Comparison) -> list[bytes]:
    old = file.old
    return [old.code[line] for line in file.edit.deleted if line not in old.inline_tests]


def _own_names(line: bytes) -> set[bytes]:
    """Not those that it only calls, nor those of a check, whose test must not go unnoticed."""
    if _DEFINES.search(line):
        return subjects(line)
    if BRANCH.search(line) or EXIT.search(line) or _CATCHES.search(line):
        return set()
    return subjects(line) - calls(line).keys()


def _words(text: bytes) -> set[str]:
    return stems(text.decode(errors="replace"), _FILLER)
