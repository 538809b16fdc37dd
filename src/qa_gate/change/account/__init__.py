"""An account of a change: what is the same as before, and what each unit does differently."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from qa_gate.change.account.mechanical import mechanical_parts
from qa_gate.change.account.records import Difference, Reading, Sameness, Swap, Weight
from qa_gate.change.account.sweeps import Sweeps
from qa_gate.change.unit import Unit, lines_in

if TYPE_CHECKING:
    from qa_gate.change.analysed_file import AnalysedFile
    from qa_gate.change.groups import Group


def read_group(group: "Group") -> Reading:
    # Imported here, since a cached answer needs no parser.
    from qa_gate.change.account.reading import read_files

    return read_files(group.files, group.pairing)


class UnitAccount(NamedTuple):
    differences: Sequence[Difference] = ()
    """Those that may change behaviour, and that no sweep explains."""
    is_mechanical: bool = False
    """Whether the pairing proves that it has none."""
    is_swept: bool = False
    """Whether it also gets an edit that the change repeats."""


class Account:
    def __init__(self, readings: Sequence[Reading]) -> None:
        self.differences: list[Difference] = []
        self._samenesses: list[Sameness] = []
        written = {name for reading in readings for name in reading.written}
        for reading in readings:
            first = len(self._samenesses)
            self._samenesses += reading.samenesses
            self.differences += [_in_change(each, first, written) for each in reading.differences]
        imports = sum(each.lines for each in self.differences if each.verb == "import")
        self.lines = sum(reading.lines for reading in readings) - imports
        """The diff's lines of product code, added and deleted, but for imports."""
        self.names = Counter[str]()
        """How much more often each is used at head."""
        for reading in readings:
            self.names.update(reading.names)
        self.unread = {path for reading in readings for path in reading.unread}
        self.sweeps = Sweeps(self.differences)
        self.real = [each for each in self.differences if is_real(each, self.sweeps)]
        self.mechanical = mechanical_parts(self.differences, self._samenesses, self.sweeps)
        self.mechanical_lines = sum(each.lines for each in self.mechanical)
        self._by_path: dict[str, list[Difference]] = defaultdict(list)
        for difference in self.differences:
            self._by_path[difference.path].append(difference)

    @property
    def is_all_mechanical(self) -> bool:
        """But for its imports."""
        return bool(self.mechanical) and not self.real and not self.unread

    def own_swaps(self, difference: Difference) -> list[Swap]:
        """Those that no sweep covers. If they are in doubt, they have no weight."""
        own = [swap for swap in difference.swaps if not self.sweeps.covers(swap)]
        return own if difference.is_certain else [s._replace(weight=Weight.NONE) for s in own]

    def units_of(self, file: "AnalysedFile") -> Iterator[UnitAccount]:
        """In the order of its units."""
        for own in _by_unit(file.units, self._by_path.get(file.path, ())):
            real = [each for each in own if is_real(each, self.sweeps)]
            is_mechanical = not real and file.path not in self.unread
            is_swept = any(_runs(each) and self.sweeps.explains(each) for each in own)
            yield UnitAccount(real, is_mechanical, is_swept)


def is_real(difference: Difference, sweeps: Sweeps) -> bool:
    """Whether it may change behaviour, and is not made by rule."""
    return _runs(difference) and not sweeps.explains(difference)


def _runs(difference: Difference) -> bool:
    return difference.verb not in ("hint", "import", "scaffold")


def _in_change(difference: Difference, first_move: int, written: set[str]) -> Difference:
    """What new code anywhere in the change has too may have gone there in another form."""
    lost = difference.about.split()
    if 2 * len(written.intersection(lost)) > len(lost):
        difference = difference._replace(is_certain=False)
    number = difference.sameness
    return difference._replace(sameness=first_move + number) if number >= 0 else difference


def _by_unit(units: Sequence[Unit], differences: Sequence[Difference]) -> list[list[Difference]]:
    found: list[list[Difference]] = [[] for _ in units]
    at_base, at_head = dict[int, int](), dict[int, int]()
    # A function comes before those inside it, which then take their lines from it.
    for number, unit in sorted(enumerate(units), key=lambda each: bool(each[1].name)):
        at_base |= dict.fromkeys(lines_in(unit.deleted_spans), number)
        if not unit.deleted:
            spans = [(unit.start_line, unit.end_line)] if unit.name else unit.changed_spans
            at_head |= dict.fromkeys(lines_in(spans), number)
    for difference in differences:
        owner = at_head.get(difference.line)
        if difference.verb == "deleted" or owner is None:
            owner = at_base.get(difference.base_line, owner)
        if owner is not None:
            found[owner].append(difference)
    return found
