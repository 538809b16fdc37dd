"""What one edit makes us ask of the rest of the tree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from qa_gate.change.head_tree import HeadTree
from qa_gate.flags.flag import Flag, Strength, excerpt

MOST_CHANGED_FILES = 100
"""Of a larger change, such as a release, only so many are parsed for their names."""
MOST_FILES = 30
"""A word that more files hold is too common to judge, and they are not read."""


class Question(Protocol):
    @property
    def cause(self) -> str:
        """The changed file that asks it."""

    def words(self, tree: HeadTree) -> set[bytes]:
        """What to search for."""

    def paths(self, tree: HeadTree) -> Iterable[str]:
        """The files to read, once the words have been found."""

    def flags(self, tree: HeadTree) -> Iterable[Flag]: ...


class Place(NamedTuple):
    path: str
    line: int
    sentence: str
    code: tuple[bytes, ...]


def flag_for(places: Sequence[Place], strength: Strength = Strength.CLEAR) -> list[Flag]:
    """One flag at the first place, which counts the others."""
    if not places:
        return []
    (path, line, sentence, code), others = places[0], places[1:]
    quoted = tuple(map(excerpt, code))
    if len(others) == 1:
        sentence += "; so does 1 more place"
    elif others:
        sentence += f"; so do {len(others)} more places"
    return [Flag("left-behind", path, line, sentence, quoted, strength=strength)]
