"""Why a test may lose code without harm: the code moved, or what it tested is gone too."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property

from qa_gate.change.comparison import new_lines
from qa_gate.flags.changed import PairedFile, Written
from qa_gate.flags.statements import spelt
from qa_gate.flags.weakens_test.tests import is_test
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_distinct
from qa_gate.source.statements import Statement
from qa_gate.text import stems

_WORD = regex(rb"\w+")
_FILLER = frozenset("test tests should when with the and not for does that from".split())
_RETIRED_LINES = 15
"""A change that takes out so much more than it writes retires behaviour, and no mere check."""
_ALIKE = 0.75
"""The share of a test's names that new test code must use to be its successor."""


class Excuses:
    def __init__(self, product: Sequence[PairedFile], tests: Sequence[PairedFile]) -> None:
        self._product, self._tests = product, tests

    @cached_property
    def _written(self) -> Written:
        return Written(self._tests)

    @cached_property
    def _written_keys(self) -> set[object]:
        return {pair.statement.key for pair in self._written.pairs}

    def turn_up(self, file: PairedFile, statements: Iterable[Statement]) -> bool:
        """Whether half of these statements move to some test, or are written again in one."""
        telling = [old for old in statements if is_distinct(spelt(old))]
        again = sum(old.key in self._written_keys or _is_carried(file, old) for old in telling)
        return bool(telling) and 2 * again >= len(telling)

    def has_successor(self, test: Statement) -> bool:
        """Whether the change writes a test with much the same title, or about the same things."""
        title = _words(test.name)
        if 2 * self._new_titles.most_shared(title) > len(title):
            return True
        about = {name for each in test.walk() for name in each.names} - {test.name}
        return self._new_subjects.most_shared(about) >= _ALIKE * len(about)

    @cached_property
    def _new_titles(self) -> "_Index":
        new = (pair.statement for pair in self._written.pairs)
        return _Index((each, _words(each.name)) for each in new if is_test(each))

    @cached_property
    def _new_subjects(self) -> "_Index":
        """By the hunk that writes them, which may hold a table of cases with its test."""
        return _Index(
            ((file.path, hunk.new_start), pair.statement.names)
            for file in self._tests
            for hunk in file.hunks
            for pair in file.written_in(new_lines(hunk))
        )

    def subject_is_gone(self, test: Statement, lost: Iterable[Statement]) -> bool:
        """Whether what a test loses names something that the change takes out of the product."""
        used = {word for old in lost for word in _WORD.findall(b" ".join(old.tokens))}
        return bool(used & self._retired_names or _words(test.name) & self._retired_words)

    @cached_property
    def _retired_names(self) -> set[bytes]:
        """Those that were a file's own, and that it no longer has."""
        names: set[bytes] = set()
        for file in self._product:
            if found := {name for old in _lost(file) for name in _own_names(old)}:
                names |= found - set(_WORD.findall(file.new.stripped))
        return names

    @cached_property
    def _retired_words(self) -> set[str]:
        words: set[str] = set()
        for file in self._product:
            edit = file.file.edit
            deleted = [n for n in edit.deleted if n not in file.old.inline_tests] if edit else []
            if edit and len(deleted) >= len(edit.added) + _RETIRED_LINES:
                words |= _words(file.old.text(deleted) + b" " + file.path.encode(errors="replace"))
        return words


class _Index:
    """Sets of words, to find the one that is most like another without reading them all."""

    def __init__(self, sets: Iterable[tuple[Hashable, Iterable[Hashable]]]) -> None:
        self._holders: dict[Hashable, set[Hashable]] = defaultdict(set)
        for holder, words in sets:
            for word in words:
                self._holders[word].add(holder)

    def most_shared(self, words: Collection[Hashable]) -> int:
        shared = Counter(holder for word in words for holder in self._holders.get(word, ()))
        return max(shared.values(), default=0)


def _is_carried(file: PairedFile, old: Statement) -> bool:
    """Whether it goes to another function, where it may be edited."""
    new = file.pairing.partner(old)
    return bool(new and new.function is not file.pairs.partner(old.function))


def _lost(file: PairedFile) -> list[Statement]:
    lost = (*file.pairs.gone, *(pair.old for pair in file.pairs.edited if pair.old))
    return [old for old in lost if old.lines.start not in file.old.inline_tests]


def _own_names(old: Statement) -> Iterable[bytes]:
    """Not those that it only calls, nor those of a check, whose test must not go unnoticed."""
    is_local = old.function.parent is not None and not old.has("function", "type")
    if is_local and old.has("condition", "exit", "handler"):
        return ()
    names = old.names.difference(old.callees) if is_local else old.names
    return (name.lstrip(b"$@:#") for name in names)


def _words(text: bytes) -> set[str]:
    return stems(text.decode(errors="replace"), _FILLER)
