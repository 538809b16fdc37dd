"""A fact about a change that a reviewer can check at a glance. It never says that code is wrong."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from qa_gate.config.flags import FlagKind
from qa_gate.text import shortened

TRAILER = "Qa-Gate-Accept"
ID_LENGTH = 10
"""In hex digits: unlike the 7 of a commit that a flag cites."""
_LONGEST_QUOTE = 80


class Strength(IntEnum):
    """How seldom a change does this on purpose and without harm."""

    CONTEXT = 0
    WEAK = 1
    CLEAR = 2
    STRONG = 3


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    path: str
    line: int
    """At head, where the code is or was. In a deleted file, at the base."""
    sentence: str
    """What the change does there, to follow the place. Each `{}` stands for one of `quoted`."""
    quoted: tuple[str, ...] = ()
    """Code, names and subjects. They are users' text."""
    commit: str | None = None
    """The past fix that is the evidence."""
    strength: Strength = Strength.CONTEXT
    lines: tuple[int, ...] = ()
    """For `untested`, all the lines of the head that it is about."""
    mark: bytes = field(default=b"", repr=False)
    """The code that does it, where the last of `quoted` is only what it is done to."""
    base_lines: frozenset[int] = field(default=frozenset(), repr=False)
    """The lines of the base that it is about, so that no two flags tell of the same ones."""
    change: str | None = None
    """In a release, the merged change that did it."""
    assignee: str | None = field(default=None, compare=False)
    id: str = field(default="", compare=False)
    """What a trailer accepts it by. It survives rebases and edits elsewhere. No finder sets it."""
    accepted: str | None = field(default=None, compare=False)
    """The reason given for it, which is users' text. None while nobody has accepted it."""
    accepted_by: str | None = field(default=None, compare=False)
    """The reviewer who gave that reason. None if it comes from a commit's trailer."""
    hides: tuple[FlagKind, ...] = field(default=(), compare=False, repr=False)
    """The kinds that tell of the same edit, and so are not raised beside it."""

    base_line: int | None = field(default=None, compare=False)
    """How far the base's file has got there, which GitLab's links need. None outside the diff."""

    cause: str | None = field(default=None, compare=False, repr=False)
    """For a flag that may lie outside the diff, the changed file that raises it."""

    def needs_a_reviewer(self, gated: Collection[FlagKind]) -> bool:
        """Whether it calls for an inspection. An author's own acceptance does not change that."""
        return not self.accepted_by and any(kind in gated for kind in (self.kind, *self.hides))

    def text(self, quote: Callable[[str], str]) -> str:
        return self.sentence.format(*map(quote, self.quoted))

    @property
    def message(self) -> str:
        return self.text("`{}`".format)


class Flagged(NamedTuple):
    flags: list[Flag]
    """The strongest first."""
    notes: list[str]
    """What could not be checked, such as a coverage report that does not fit the code."""
    unmeasured: list[str]
    """Files with changed code that no coverage report measures."""


def excerpt(code: bytes) -> str:
    """Code as one short line, to quote."""
    text = " ".join(code.decode(errors="replace").split()).removesuffix("{").rstrip()
    return shortened(text, _LONGEST_QUOTE)
