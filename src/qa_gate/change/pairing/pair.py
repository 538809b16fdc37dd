"""A statement of the base with what it became."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import NamedTuple

from qa_gate.source.statements import Statement

Tokens = tuple[bytes, ...]
Run = tuple[int, int, int, int]

_MOST_ALIGNED = 400
"""In tokens. Aligning takes quadratic time, so a longer stretch is first cut in two."""


class Fate(Enum):
    KEPT = auto()
    MOVED = auto()
    EDITED = auto()
    ADDED = auto()
    DELETED = auto()


class Pair(NamedTuple):
    old: Statement | None
    new: Statement | None
    has_moved: bool = False
    """Whether it has another parent, branch or order. An edited one may have moved too."""

    @property
    def fate(self) -> Fate:
        if not self.old or not self.new:
            return Fate.DELETED if self.old else Fate.ADDED
        if self.old.key != self.new.key:
            return Fate.EDITED
        return Fate.MOVED if self.has_moved else Fate.KEPT

    @property
    def statement(self) -> Statement:
        """The head's, unless it is deleted."""
        statement = self.new or self.old
        assert statement
        return statement

    @property
    def tokens(self) -> tuple[Tokens, Tokens]:
        """Before and after."""
        return self.old.tokens if self.old else (), self.new.tokens if self.new else ()

    @property
    def differences(self) -> list[tuple[Tokens, Tokens]]:
        """Each run of tokens that differs, before and after."""
        old, new = self.tokens
        return [(old[a:b], new[c:d]) for a, b, c, d in self.runs]

    @property
    def runs(self) -> list[Run]:
        """Where each difference starts and stops among the old tokens, and among the new."""
        return list(_runs(*self.tokens, 0, 0))

    def gained(self, role: str) -> int:
        """How many more of its phrases have this role."""
        before, after = (len(side.find(role)) if side else 0 for side in (self.old, self.new))
        return after - before

    @property
    def new_callees(self) -> Counter[bytes]:
        before, after = (Counter(side.callees if side else ()) for side in (self.old, self.new))
        return after - before


def _runs(old: Tokens, new: Tokens, old_at: int, new_at: int) -> Iterator[Run]:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    old_at, new_at = old_at + start, new_at + start
    if len(old) + len(new) <= _MOST_ALIGNED:
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind != "equal":
                yield old_at + a, old_at + b, new_at + c, new_at + d
    elif anchors := _once_in_each(old, new):
        a, c = old.index(middle := anchors[len(anchors) // 2]), new.index(middle)
        yield from _runs(old[:a], new[:c], old_at, new_at)
        yield from _runs(old[a + 1 :], new[c + 1 :], old_at + a + 1, new_at + c + 1)
    else:
        yield old_at, old_at + len(old), new_at, new_at + len(new)


def _once_in_each(old: Tokens, new: Tokens) -> list[bytes]:
    counts = Counter(new)
    return [token for token, count in Counter(old).items() if count == 1 == counts[token]]


def _shared_start(old: Tokens, new: Tokens) -> int:
    differing = (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))
