"""Which change wrote each line of each version of a file, as `git blame` would say.

A version is stored as splices: the runs of lines that it replaced in the version before it.
"""

import io
import sqlite3
import zlib
from array import array
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import TypeAlias

from qa_gate.git.patches import Hunk
from qa_gate.history.store.records import origin_of

Origins: TypeAlias = "array[int]"
"""One origin for each line of a file. Item 0 is unused, so that lines index it."""

SNAPSHOT_DEPTH = 100
"""After so many versions, a file's origins are stored whole. This bounds a warm run's work."""
_LINES_IN_MEMORY = 12_000_000
_WORTH_COMPRESSING = 400
_INT_BYTES = array("i").itemsize
_OWN_BLANK, _OWN_CODE, _OTHER = range(3)

Splice: TypeAlias = tuple[int, int, list[int]]
"""The first old line, the number of old lines, and the origins of the lines that replace them."""


def no_origins(lines: int = 0) -> Origins:
    return array("q", bytes(8 * (lines + 1)))


def spliced(old: Origins, splices: Sequence[Splice]) -> Origins:
    """Apply splices, in order. Lines that `old` should have had and lacks get no origin."""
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
    """A version's splices as bytes: their number and places, a mark for each line, then origins.

    Most lines are the version's own, and their place gives their origin. Only the others' is kept.
    """
    places, marks, others = [len(splices)], bytearray(), array("q")
    shift = origin_of(version)
    for start, count, inserted in splices:
        places += (start, count, len(inserted))
        for own, origin in enumerate(inserted, shift + start):
            if origin == own:
                marks.append(_OWN_CODE)
            elif origin == -own:
                marks.append(_OWN_BLANK)
            else:
                marks.append(_OTHER)
                others.append(origin)
        shift += len(inserted) - count
    return _compressed(array("i", places).tobytes() + marks + others.tobytes())


def pack_whole(is_code: bytes) -> bytes:
    """`pack` for a version that wrote all of its lines, with a 1 for each that holds code."""
    return _compressed(array("i", [1, 1, 0, len(is_code)]).tobytes() + is_code)


def _compressed(packed: bytes) -> bytes:
    return b"z" + zlib.compress(packed, 1) if len(packed) > _WORTH_COMPRESSING else b"=" + packed


def _unpack(version: int, packed: bytes) -> list[Splice]:
    stream = io.BytesIO(zlib.decompress(packed[1:]) if packed.startswith(b"z") else packed[1:])
    (number,) = array("i", stream.read(_INT_BYTES))
    places = array("i", stream.read(3 * _INT_BYTES * number))
    starts, counts, lengths = places[::3], places[1::3], places[2::3]
    marks = [stream.read(length) for length in lengths]
    others = iter(array("q", stream.read()))
    splices: list[Splice] = []
    shift = origin_of(version)
    for start, count, marked in zip(starts, counts, marks, strict=True):
        inserted = [
            next(others) if mark == _OTHER else own if mark == _OWN_CODE else -own
            for own, mark in enumerate(marked, shift + start)
        ]
        splices.append((start, count, inserted))
        shift += len(marked) - count
    return splices


class OriginStore:
    """Gives any version's origins, and holds the latest used in memory."""

    def __init__(self, query: Callable[..., sqlite3.Cursor]) -> None:
        self._query = query
        self._held: OrderedDict[int, Origins] = OrderedDict()
        self._lines = 0
        self.most_lines = _LINES_IN_MEMORY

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
        while self._lines > self.most_lines and len(self._held) > 1:
            self._lines -= len(self._held.popitem(last=False)[1])
