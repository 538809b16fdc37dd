"""Checks that are left out for an ordinary reason, which no reviewer needs to be told."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.flags.tables import decoded, fits, pattern, table
from qa_gate.patterns import regex
from qa_gate.source.kinds import Kind
from qa_gate.source.kinds.names import is_lock_file

_LONGEST = 200
_WORD = regex(r"[a-z][\w-]{2,80}")


class Words(NamedTuple):
    lost: set[str]
    gained: set[str]


def is_cosmetic(rule: str) -> bool:
    """Whether a linter's rule is only about layout, order or names."""
    return fits(table("weakens_check/suppressions")["cosmetic"], rule[:_LONGEST])


class Surroundings:
    """What the rest of a change says about one of its edits."""

    def __init__(self, change: AnalysedChange) -> None:
        configs = [f for f in change.files if f.kind in (Kind.DEPENDENCIES, Kind.CONFIG)]
        self._configs = [file for file in configs if not is_lock_file(file.path)]
        self._code = [f for f in change.files if f.kind is Kind.CODE and len(f.file.blobs) == 2]
        self._read = [*configs, *(f for f in change.files if f.kind in (Kind.CODE, Kind.TEST))]

    @cached_property
    def only_silences(self) -> bool:
        """Whether each of its edits is one line that may hold a suppression."""
        return all(_only_silences(old, new) for old, new in _texts(self._read))

    @cached_property
    def upgrades_a_linter(self) -> bool:
        """Then what the change switches off may be a new rule, which the code never had to pass."""
        return _raise_one(pattern(table("weakens_check/suppressions")["versions"]), self._configs)

    @cached_property
    def in_configs(self) -> Words:
        return _words(_texts(self._configs))

    @cached_property
    def in_comments(self) -> Words:
        """Those of the comments and annotations in code that tell a checker what to do."""
        known = table("weakens_check/suppressions")
        marks = pattern("|".join(known[scope] for scope in ("strict", "file", "onwards", "line")))

        def marks_in(text: str) -> str:
            return " ".join(found[0] for found in marks.finditer(text))

        return _words((marks_in(old), marks_in(new)) for old, new in _texts(self._code))


def _only_silences(old: str, new: str) -> bool:
    # git also shows a line that only hands on the file's byte order mark, or gains its line break.
    before, after = (Counter(text.splitlines()) for text in (old, new))
    lost, written = before - after, after - before
    sign = pattern(table("weakens_check/suppressions")["sign"])
    return lost.total() <= written.total() == 1 and bool(sign.search("".join(written)))


def _raise_one(version: re.Pattern[str], files: list[AnalysedFile]) -> bool:
    sides = ((version.findall(old), version.findall(new)) for old, new in _texts(files))
    return any(old and set(new) - set(old) for old, new in sides)


def _texts(files: list[AnalysedFile]) -> Iterator[tuple[str, str]]:
    return ((decoded(h.old_text), decoded(h.new_text)) for file in files for h in file.hunks)


def _words(texts: Iterable[tuple[str, str]]) -> Words:
    before, after = set[str](), set[str]()
    for old, new in texts:
        before |= words_in(old)
        after |= words_in(new)
    return Words(before - after, after - before)


def words_in(text: str) -> set[str]:
    """Those that could name a rule."""
    common = table("weakens_check/suppressions")["common"]
    return {word for word in set(_WORD.findall(text.lower())) if not fits(common, word)}
