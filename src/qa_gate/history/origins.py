"""Each line's origin, kept as what every version changed in its parent's origins."""

import sqlite3
import zlib
from array import array
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import compress
from typing import TypeAlias

from qa_gate.history.patches import Hunk
from qa_gate.history.records import origin_of

Origins: TypeAlias = "array[int]"
"""One origin for each line of a file. Item 0 is unused, so that lines index it."""

SNAPSHOT_DEPTH = 100
"""After so many versions, a file's origins are stored whole. This bounds a warm run's work."""
_LINES_IN_MEMORY = 12_000_000

Splice: TypeAlias = tuple[int, int, list[int]]
"""The first old line, the number of old lines, and the origins of the lines that replace them."""


def no_origins(lines: int = 0) -> Origins:
    return array("q", bytes(8 * (lines + 1)))


def spliced(old: Origins, splices: Sequence[Splice]) -> Origins:
    new, copied = array("q"), 0
    for start, count, inserted in splices:
        new += old[copied:start]
        if start > len(old):
            new += no_origins(start - max(len(old), copied) - 1)
        new.fromlist(inserted)
        copied = start + count
    new += old[copied:]
    return new


def with_unknown_lines(old: Origins, hunks: Sequence[Hunk]) -> Origins:
    return spliced(old, [(hunk.old_start, hunk.old_count, [0] * hunk.new_count) for hunk in hunks])


def pack(version: int, splices: Sequence[Splice]) -> bytes:
    """A line that the version itself wrote needs one byte, since its place gives its origin."""
    places, shift = [len(splices)], origin_of(version)
    written: list[int] = []
    own: list[int] = []
    for start, count, inserted in splices:
        places += (start, count, len(inserted))
        written += inserted
        own += range(shift + start, shift + start + len(inserted))
        shift += len(inserted) - count
    pairs = zip(written, own, strict=True)
    marks = bytes([1 if origin == mine else 2 * (origin != -mine) for origin, mine in pairs])
    others = array("q", compress(written, marks.replace(b"\1", b"\0")))
    packed = array("i", places).tobytes() + marks + others.tobytes()
    return b"z" + zlib.compress(packed, 1) if len(packed) > 400 else b"=" + packed


def _unpack(version: int, packed: bytes) -> list[Splice]:
    packed = zlib.decompress(packed[1:]) if packed.startswith(b"z") else packed[1:]
    offset = 4 + 12 * array("i", packed[:4])[0]
    places = array("i", packed[4:offset])
    others = iter(array("q", packed[offset + sum(places[2::3]) :]))
    splices: list[Splice] = []
    shift = origin_of(version)
    for start, count, length in zip(places[::3], places[1::3], places[2::3], strict=True):
        marks = enumerate(packed[offset : offset + length], shift + start)
        inserted = [own if mark == 1 else next(others) if mark else -own for own, mark in marks]
        splices.append((start, count, inserted))
        offset += length
        shift += length - count
    return splices


class OriginStore:
    """Gives any version's origins, and holds the latest used in memory."""

    def __init__(self, query: Callable[..., sqlite3.Cursor]) -> None:
        self._query = query
        self._held: OrderedDict[int, Origins] = OrderedDict()
        self._lines = 0

    def of(self, version: int) -> Origins:
        if version in self._held:
            self._held.move_to_end(version)
            return self._held[version]
        deltas, ancestor = [], version
        while ancestor and ancestor not in self._held:
            query = "SELECT parent, origins FROM versions WHERE id = ?"
            parent, packed = self._query(query, ancestor).fetchone()
            deltas.append(_unpack(ancestor, packed))
            ancestor = parent
        origins = self._held[ancestor] if ancestor else no_origins()
        for splices in reversed(deltas):
            origins = spliced(origins, splices)
        self.hold(version, origins)
        return origins

    def hold(self, version: int, origins: Origins) -> None:
        self._held[version] = origins
        self._lines += len(origins)
        while self._lines > _LINES_IN_MEMORY:
            self._lines -= len(self._held.popitem(last=False)[1])
