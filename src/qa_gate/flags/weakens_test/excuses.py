"""Why a test may lose code without harm: the code moved, or what it tested is gone too.

Other files are searched by their hunks first, so that one deleted test does not parse a release.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cache, cached_property

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.comparison import new_lines
from qa_gate.flags.changed import PairedFile, Written
from qa_gate.flags.statements import is_wiring, lost_statements, spelt, write_much
from qa_gate.flags.tokens import flat, is_literal, is_string
from qa_gate.flags.weakens_test.tests import is_test, test_around
from qa_gate.patterns import regex
from qa_gate.source.kinds import Kind
from qa_gate.source.kinds.collection import is_collected, is_snapshot
from qa_gate.source.kinds.names import may_be_test
from qa_gate.source.lexing.words import is_distinct, says_something, words_in
from qa_gate.source.statements import Statement
from qa_gate.text import stems

_REFUSES = regex(rb"\b(?:raise|throw|Err|errors\.New|Errorf|abort)\b")
_FILLER = frozenset("test tests should when with the and not for does that from".split())
_INERT = (Kind.TEST, Kind.DOCS, Kind.EXAMPLE, Kind.RECORD)
_SETTINGS = (Kind.CONFIG, Kind.DATA, Kind.SHIPPED_TEXT)
_RETIRED_LINES = 3
"""A file that loses so many more lines than it gains retires behaviour, and no mere check."""
_NO_STEPS = ("assertion", "annotation", "skip", "test", "suite")
_FEW_EDITS = 3
"""A file whose old tests get more edits is reworked, and what it loses has as a rule a new form."""
_ALIKE = 0.75
"""The share of a test's names that new test code must use to be its successor."""
_FOLDED = 2 / 3
"""The same share for a test that gains a table, and so has parameters in place of some names."""
_FEW_LINES = 10
"""A larger edit is not parsed to see whether it only tidies imports."""
_TELLING_STRING = 6
"""In letters. A shorter string is in many places for many reasons."""


class Excuses:
    def __init__(
        self,
        product: Sequence[PairedFile],
        tests: Sequence[PairedFile],
        everything: Sequence[AnalysedFile],
    ) -> None:
        self._product, self._tests = product, tests
        self._everything = [file for file in everything if not is_snapshot(file.path)]
        self._titles, self._subjects = cache(_new_titles), cache(_new_subjects)
        self._lost_names, self.is_reworked = cache(_lost_names), cache(_is_reworked)

    @cached_property
    def product_changes(self) -> bool:
        """Whether its code or a dependency changes, so that a test may get another result."""
        others = (file for file in self._everything if file.kind not in (*_INERT, *_SETTINGS))
        paired = {each.path: each for each in self._product}
        return any(
            _changes_behaviour(paired[file.path]) if file.path in paired else True
            for file in others
        )

    def explain(self, was: bytes, now: bytes) -> bool:
        """Whether the change gives a reason to expect one text in place of another."""
        differing = set(words_in([was])) ^ set(words_in([now]))
        settings = (hunk for f in self._everything if f.kind in _SETTINGS for hunk in f.hunks)
        edits = (set(words_in([h.old_text])) ^ set(words_in([h.new_text])) for h in settings)
        return self.product_changes or any(differing & words for words in edits)

    @cached_property
    def support_changes(self) -> bool:
        """Whether it changes data or helpers that tests share."""
        files = (file for file in self._everything if file.kind is Kind.TEST)
        return not all(is_collected(file.path) or may_be_test(file.path) for file in files)

    def set_up_changes(self, file: PairedFile) -> bool:
        """Whether the tests of a file may be given something else than before."""
        lost = (each for each in lost_statements(file) if not is_wiring(each))
        return self.support_changes or not all(map(test_around, lost))

    @cached_property
    def _written(self) -> Written:
        return Written(self._tests)

    def turn_up(self, file: PairedFile, statements: Iterable[Statement]) -> bool:
        """Whether half of these statements move to some test, or are written again in one."""
        telling = [old for old in statements if is_distinct(spelt(old))]
        again = sum(self._written.repeats(old, file) or _is_carried(file, old) for old in telling)
        return bool(telling) and 2 * again >= len(telling)

    def has_successor(self, test: Statement) -> bool:
        """Whether the change writes a test with much the same title, or about the same things."""
        about = _about(test)
        return not about or self._writes_title(_words(test.name)) or self._writes_about(about)

    def _writes_title(self, title: set[str]) -> bool:
        lines = Counter(line for word in title for line in self._lines_by_stem[word])
        files = dict.fromkeys(file for (file, _), count in lines.items() if 2 * count > len(title))
        return any(
            2 * len(title & other) > len(title) for file in files for other in self._titles(file)
        )

    @cached_property
    def _lines_by_stem(self) -> dict[str, list[tuple[PairedFile, int]]]:
        found = defaultdict(list)
        for file in self._tests:
            lines = (line for hunk in file.hunks for line in hunk.new_text.split(b"\n"))
            for number, line in enumerate(lines):
                for word in _words(line):
                    found[word].append((file, number))
        return found

    def _writes_about(self, names: set[bytes]) -> bool:
        """In one hunk, which may hold a table of cases with its test."""
        least = _ALIKE * len(names)
        files = self._written.files_with(names, least)
        return any(self._subjects(file).most_shared(names) >= least for file in files)

    def are_written(self, values: Iterable[bytes], apart_from: Statement | None = None) -> bool:
        """Whether test code that the change writes has most of these values."""
        values = set(values)
        if not self._written.files_with(values, _ALIKE * len(values)):
            return False
        return bool(values) and self._written.has(values, _ALIKE * len(values), apart_from)

    def became_a_case(self, file: PairedFile, test: Statement) -> bool:
        """Whether its values are now a row in a table of its file, or a test like it gains one."""
        about = _about(test)
        tabled = (test_around(each) for each in file.pairs.come if each.has("cases"))
        if any(each and len(about & _about(each)) >= _FOLDED * len(about) for each in tabled):
            return True
        inside = (each for each in test.walk() if each is not test)
        values = {token for each in inside for token in each.tokens if is_literal(token)}
        written = (pair.statement for pair in file.pairs.written)
        return any(e.has("item", "cases", "loop") for e in written) and self.are_written(values)

    def cases_go_elsewhere(self, rows: Sequence[Statement]) -> bool:
        """Whether they are written again, or go with what they tested."""
        tokens = [token for row in rows for token in flat(row)]
        return self.are_written(filter(is_literal, tokens)) or self.are_retired(tokens)

    def subject_is_gone(self, lost: Iterable[Statement]) -> bool:
        """Whether what a test loses names something that the change takes out of the product."""
        return self.are_retired([token for old in lost for token in old.tokens])

    def are_retired(self, tokens: Sequence[bytes]) -> bool:
        """Whether the change takes one of these names or strings out of the product."""
        texts = {token[1:-1] for token in tokens if is_string(token)}
        for text in (each for each in texts if len(each) >= _TELLING_STRING):
            if any(text in lost and text not in file.new.content for file, lost in self._lost_text):
                return True
        used = set(words_in(tokens))
        return any(word in self._lost_names(file) for word in used for file in self._losing[word])

    @cached_property
    def _lost_text(self) -> list[tuple[PairedFile, bytes]]:
        """What each file of the product loses, without its checks and its own tests."""
        return [
            (file, b"".join(h.old_text for h in file.hunks if not _REFUSES.search(h.old_text)))
            for file in self._product
            if not file.language.holds_tests
        ]

    def is_named_again(self, test: Statement) -> bool:
        """Whether it goes to a file that is not known for a test."""
        heading = test.heading.strip()
        hunks = (hunk for file in self._product for hunk in file.hunks if not file.old.content)
        return any(heading in hunk.new_text for hunk in hunks)

    @cached_property
    def _losing(self) -> dict[bytes, list[PairedFile]]:
        """For each word, the files of the product that no longer have it."""
        found = defaultdict(list)
        for file in self._product:
            if deleted := set(words_in(hunk.old_text for hunk in file.hunks)):
                for word in deleted.difference(words_in([file.new.stripped])):
                    found[word].append(file)
        return found

    def explain_a_loss(self, file: PairedFile) -> bool:
        """Whether a test or a case that the file loses is a part of other work."""
        return self.product_is_reworked or self.is_reworked(file)

    @cached_property
    def product_is_reworked(self) -> bool:
        shrinks = (_lines_lost(file) >= _RETIRED_LINES for file in self._product)
        return write_much(self._product) or any(shrinks)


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


def _lines_lost(file: PairedFile) -> int:
    """Those of product code that say something, less those that it gains."""
    if not (edit := file.file.edit):
        return 0
    lost, gained = (
        sum(says_something(key) and line not in side.inline_tests for line, key in lines.items())
        for lines, side in ((edit.deleted, file.old), (edit.added, file.new))
    )
    return lost - gained


def _is_reworked(file: PairedFile) -> bool:
    """Only the steps of old tests count, so that neither new tests nor more weakening hide any."""
    written = (pair.statement for pair in file.pairs.written)
    steps = (e for e in written if e.callees and not (is_wiring(e) or e.has(*_NO_STEPS)))
    tests = (test_around(each, or_suite=True) for each in steps)
    return sum(bool(test and file.pairs.partner(test)) for test in tests) > _FEW_EDITS


def _about(test: Statement) -> set[bytes]:
    return {name for each in test.walk() for name in each.names} - {test.name}


def _changes_behaviour(file: PairedFile) -> bool:
    lines = sum(hunk.old_count + hunk.new_count for hunk in file.hunks)
    if file.file.file.old_path != file.path or not file.language.grammar:
        return True
    if lines > _FEW_LINES and not file.language.holds_tests:
        return not file.file.edit or file.file.edit.changes_code
    # An import that is only moved or removed cannot alter what the rest does.
    pairs = file.pairs
    written = (pair.statement for pair in pairs.written)
    moved = (pair.statement for pair in pairs.moved)
    return (
        not file.is_parsed
        or any(each.line not in file.new.inline_tests for each in written)
        or any(not (e.has("import") or e.line in file.new.inline_tests) for e in moved)
        or any(not (e.has("import") or e.line in file.old.inline_tests) for e in pairs.gone)
    )


def _is_carried(file: PairedFile, old: Statement) -> bool:
    """Whether it goes to another function, where it may be edited."""
    new = file.pairing.partner(old)
    return bool(new and new.function is not file.pairs.partner(old.function))


def _new_titles(file: PairedFile) -> list[set[str]]:
    return [_words(pair.statement.name) for pair in file.pairs.written if is_test(pair.statement)]


def _new_subjects(file: PairedFile) -> _Index:
    return _Index(
        (hunk.new_start, pair.statement.names)
        for hunk in file.hunks
        for pair in file.written_in(new_lines(hunk))
    )


def _lost_names(file: PairedFile) -> set[bytes]:
    product = (old for old in lost_statements(file) if old.lines.start not in file.old.inline_tests)
    return {name for old in product for name in _own_names(old)}


def _own_names(old: Statement) -> Iterable[bytes]:
    """Not those that it only calls, nor those of a check, whose test must not go unnoticed."""
    is_local = old.function.parent is not None and not old.has("function", "type")
    if is_local and old.has("condition", "exit", "handler"):
        return ()
    names = old.names.difference(old.callees) if is_local else old.names
    return (name.lstrip(b"$@:#") for name in names)


def _words(text: bytes) -> set[str]:
    return stems(text.decode(errors="replace"), _FILLER)
