"""Divide pieces of reading evenly, and as far as that allows, sensibly."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

_SLACK = 1.05
"""A share may exceed the mean by so much, to keep a file whole or with one who knows it."""
_EVEN = 1.1
"""Shares within this ratio are left alone."""
_SWAPS_TRIED = 60
"""Pieces of each person. With more, a plain move is small enough."""


@dataclass(frozen=True)
class Piece:
    path: str
    cost: float
    authors: frozenset[int]
    """People are numbers."""
    knowledge: Mapping[int, float]
    readers: int = 1
    """How many different people read it."""


def divide(pieces: Sequence[Piece], people: Sequence[int]) -> list[list[int]]:
    """The people who read each piece."""
    readings: list[Piece] = []
    copies: list[range] = []
    bundles = defaultdict(list)
    written: dict[int, float] = defaultdict(float)
    for piece in pieces:
        copies.append(range(len(readings), len(readings) + piece.readers))
        readings += [piece] * piece.readers
        for turn, number in enumerate(copies[-1]):
            bundles[piece.path, piece.authors, piece.readers, turn].append(number)
        for author in piece.authors:
            written[author] += piece.cost
    division = _Division(readings, people, [own for own in copies for _ in own])

    def urgency(bundle: list[int]) -> tuple[float, ...]:
        """What the fewest can take goes first: that for several, then the main authors' work."""
        piece = readings[bundle[0]]
        return piece.readers, sum(written[each] for each in piece.authors), division.cost(bundle)

    large = division.hand_out_large_pieces()
    for bundle in sorted(bundles.values(), key=urgency, reverse=True):
        if rest := [number for number in bundle if number not in large]:
            division.hand_out(rest)
    while division.even_out():
        pass
    return [sorted(division.readers[number] for number in own) for own in copies]


class _Division:
    def __init__(self, pieces: Sequence[Piece], people: Sequence[int], copies: list[range]) -> None:
        """A piece is listed once for each of its readers, and `copies` has all of its numbers."""
        self._pieces, self._people, self._copies = pieces, people, copies
        self._room = _SLACK * sum(piece.cost for piece in pieces) / len(people)
        self._loads = dict.fromkeys(people, 0.0)
        self._in_file: Counter[tuple[int, str]] = Counter()
        self.readers: dict[int, int] = {}

    def cost(self, numbers: Sequence[int]) -> float:
        return sum(self._pieces[number].cost for number in numbers)

    def hand_out_large_pieces(self) -> set[int]:
        """One that is more than a share is all that its reader gets. The others share the rest."""
        free, left = list(self._people), sum(piece.cost for piece in self._pieces)
        for number, piece in sorted(enumerate(self._pieces), key=lambda pair: -pair[1].cost):
            if piece.cost <= self._room or len(free) == 1:
                break
            reader = min(free, key=partial(self._unfitness, piece))
            self._give(number, reader)
            free.remove(reader)
            left -= piece.cost
            self._room = _SLACK * left / len(free)
        return set(self.readers)

    def hand_out(self, bundle: list[int]) -> None:
        piece, cost = self._pieces[bundle[0]], self.cost(bundle)
        free = [each for each in self._people if not any(self._reads(each, n) for n in bundle)]
        fitting = [each for each in free if self._loads[each] + cost <= self._room]
        if len(bundle) > 1 and piece.authors.issuperset(fitting):
            for number in sorted(bundle, key=lambda number: -self._pieces[number].cost):
                self.hand_out([number])
            return
        if fitting:
            reader = min(
                fitting, key=lambda each: (*self._unfitness(piece, each), self._loads[each])
            )
        else:
            reader = min(free, key=lambda each: (each in piece.authors, self._loads[each]))
        for number in bundle:
            self._give(number, reader)

    def even_out(self) -> bool:
        """Make the least harmful move or swap that narrows a gap. False if none is due."""
        loads = self._loads
        by_load = sorted(self._people, key=loads.__getitem__)
        for giver, taker in product(reversed(by_load), by_load):
            if loads[giver] > _EVEN * loads[taker] and (trades := list(self._trades(giver, taker))):
                _, given, taken = min(trades)
                self._give(given, taker)
                for number in taken:
                    self._give(number, giver)
                return True
        return False

    def _trades(self, giver: int, taker: int) -> Iterator[tuple[tuple[float, ...], int, list[int]]]:
        """Each with its harm, the piece that is given, and any that is taken in return."""
        gap = self._loads[giver] - self._loads[taker]
        theirs, others = (
            [n for n, by in self.readers.items() if by == each and not self._reads(other, n)]
            for each, other in ((giver, taker), (taker, giver))
        )
        swaps = product(theirs[-_SWAPS_TRIED:], ([number] for number in others[-_SWAPS_TRIED:]))
        for given, taken in (*((number, []) for number in theirs), *swaps):
            shift = self._pieces[given].cost - self.cost(taken)
            if 0 < shift < gap:
                harms = [
                    self._harm(given, giver, taker),
                    *(self._harm(n, taker, giver) for n in taken),
                ]
                own, split = map(sum, zip(*harms, strict=True))
                yield (own, split, abs(gap - 2 * shift)), given, taken

    def _reads(self, person: int, number: int) -> bool:
        return any(self.readers.get(copy) == person for copy in self._copies[number])

    def _harm(self, number: int, giver: int, taker: int) -> tuple[int, int]:
        """By how many it raises the pieces that authors read themselves, and the parts of files."""
        piece = self._pieces[number]
        parts = (not self._in_file[taker, piece.path]) - (self._in_file[giver, piece.path] == 1)
        return (taker in piece.authors) - (giver in piece.authors), parts

    def _unfitness(self, piece: Piece, person: int) -> tuple[bool, bool, float]:
        has_file = self._in_file[person, piece.path]
        return person in piece.authors, not has_file, -piece.knowledge.get(person, 0)

    def _give(self, number: int, reader: int) -> None:
        piece = self._pieces[number]
        if (former := self.readers.get(number)) is not None:
            self._loads[former] -= piece.cost
            self._in_file[former, piece.path] -= 1
        self.readers[number] = reader
        self._loads[reader] += piece.cost
        self._in_file[reader, piece.path] += 1
