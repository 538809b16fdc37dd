"""What the pairing shows of some files, as plain data that the cache can keep."""

from enum import IntEnum
from typing import Any, Literal, NamedTuple, Self

Aspect = Literal[
    "condition", "exit", "callee", "argument", "parameter", "value", "order", "block", "other"
]
Verb = Literal["edited", "added", "deleted", "shifted", "hint", "import", "scaffold"]
"""A `hint` changes only types. `scaffold` is the heading and the call that an extraction needs."""


MoveKind = Literal["move", "extraction", "inlining", "transfer", "indentation", "layout"]
"""A `move` is of a definition, and a `transfer` of some statements to another function."""


class Weight(IntEnum):
    """How much a reviewer needs to be told of an edit."""

    NONE = 0
    PLAIN = 1
    """New code, which the diff shows as well as we can."""
    USUAL = 2
    HIGH = 3
    SUBTLE = 4
    """Easy to read past: an operator, a bound or another block."""


class Said(NamedTuple):
    message: str
    aspect: Aspect
    weight: Weight


class Swap(NamedTuple):
    """One run of tokens that differs in a statement."""

    old: str
    new: str
    """The tokens with a space between them. Either may be empty."""
    message: str
    """To follow a function's name. Users' text stands between backticks."""
    aspect: Aspect = "other"
    weight: int = Weight.USUAL
    spelt: tuple[str, str] = ("", "")
    """`old` and `new` as they are written."""
    renames: bool = False
    """Whether the new name is defined here, and the old one is gone from its scope."""
    is_forced: bool = False
    """Whether code that moves usually needs it, as it does a qualifier."""
    fresh: tuple[str, ...] = ()
    """Its names that only one version of the files has."""


class Difference(NamedTuple):
    """A statement that is not the same as before. One that is new or gone includes its body."""

    path: str
    line: int
    """At head, where it is or was."""
    base_line: int
    """0 unless it was in this file."""
    base_lines: tuple[int, ...]
    """Those of this file that held the tokens that differ."""
    verb: Verb
    swaps: tuple[Swap, ...]
    lines: int = 0
    """The diff's lines of code that it accounts for."""
    statements: int = 1
    disguise: str = ""
    """What makes it look the same, such as "moved from `a.py` with `f`"."""
    surprise: str = ""
    """What it does that its look does not suggest."""
    cover: int = 0
    """How many more of the diff's lines around it are as before than differ."""
    sameness: int = -1
    """The index of the move that it is in."""
    is_moved_far: bool = False
    """Whether that move is to another function or file."""
    is_routine: bool = False
    """Whether it only declares, bumps a version or rewords a message."""
    computes: bool = False
    is_new_function: bool = False
    is_paired: bool = False
    """Whether both versions have it."""
    about: str = ""
    """For one that only loses code: what that calls or else names, with spaces between."""
    is_certain: bool = True
    """Whether its swaps' messages can be relied on."""

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        made = cls._make(data)
        swaps = map(Swap._make, made.swaps)
        return made._replace(
            base_lines=(*made.base_lines,),
            swaps=tuple(s._replace(spelt=(*s.spelt,), fresh=(*s.fresh,)) for s in swaps),
        )


class Sameness(NamedTuple):
    """Code that the diff shows as changed, and whose statements are as they were."""

    kind: MoveKind
    name: str
    origin: str
    destination: str
    lines: int


class Reading(NamedTuple):
    """Of one group of files."""

    differences: list[Difference]
    samenesses: list[Sameness]
    lines: int
    """All of the diff's lines of code."""
    unread: list[str]
    """The files that no grammar read on both sides. Nothing in them is proved to be the same."""
    names: dict[str, int]
    """How much more often each name is used at head."""
    written: list[str]
    """The names in statements that are new, or that an edit brings in."""

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        differences, samenesses, *rest = data
        return cls(
            list(map(Difference.from_data, differences)),
            list(map(Sameness._make, samenesses)),
            *rest,
        )
