"""What features are measured on. Each kind of subject knows all that its parents do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from qa_gate.change.account import UnitAccount
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.provenance import Authorship, Provenance
from qa_gate.change.unit import Unit, indentation
from qa_gate.history.store.records import DAY, Change, EditSize, Past
from qa_gate.patterns import regex
from qa_gate.ranking.triviality import is_routine, is_trivial
from qa_gate.source.lexing.words import names_in, without_strings
from qa_gate.text import stems

_LONG_NAME = regex(rb"[A-Za-z_]\w{2,}")
_WORD = regex(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOSTLY = 0.9
_NEVER = 3650.0
"""In days. Anything older is simply old."""


@dataclass
class FileState:
    """A file with its past, at the time of a change."""

    record: Change
    past: Past
    lines: int

    def days_since(self, time: int) -> float:
        return min(_NEVER, max(0, self.record.time - time) / DAY)


@dataclass
class FileEdit(FileState):
    """All that a diff shows of one file's edit, with no parsing.

    The gate's risk percentile rests on these, so none may come from a message that can be reworded.
    """

    size: EditSize


@dataclass
class UnitState(FileState):
    """A unit as it stands, which is all that there is in a whole tree."""

    file: AnalysedFile
    unit: Unit
    account: UnitAccount
    """What the change does to it. In a whole tree, nothing."""

    @property
    def mechanical(self) -> bool:
        return self.account.is_mechanical

    @property
    def sinks(self) -> bool:
        """Whether it comes last whatever its score, as nobody would read it twice."""
        return self.mechanical

    @property
    def trivial(self) -> bool:
        return is_trivial(self.unit, self.account)

    @cached_property
    def writers(self) -> list[tuple[Change, int]]:
        """Its past, read from the origins of its lines, so that it follows moved code."""
        return self.file.writers(self.unit.old_spans)

    def person(self, change: Change) -> str:
        """The same for all the changes of one person."""
        return self.file.history.people.name_of(change.author).casefold()

    @cached_property
    def ages(self) -> list[float]:
        """That of each of its writers, in days."""
        return [self.days_since(writer.time) for writer, _ in self.writers]


class WholeChange:
    """What the units of one change share."""

    def __init__(self, units: Sequence[Unit], title: str) -> None:
        added = [len(unit.edit.added) for unit in units]
        self.units, self.added, self.largest = len(units), sum(added), max(added, default=0)
        self.title = stems(title)
        self.functions = set(map(own_name, units))
        self.mentions = Counter(name for unit in units for name in mentions(unit))
        """For each name, how many units' added lines hold it."""


@dataclass
class ChangedUnit(FileEdit, UnitState):
    whole: WholeChange

    @cached_property
    def added(self) -> bytes:
        return without_strings(self.unit.edit.added)

    @cached_property
    def names(self) -> Counter[bytes]:
        return names_in(self.unit.edit.added)

    @cached_property
    def old_names(self) -> Counter[bytes]:
        return names_in(self.unit.edit.deleted)

    @cached_property
    def fresh_names(self) -> int:
        return (self.names - self.old_names).total()

    @cached_property
    def words(self) -> Counter[bytes]:
        """The parts of the added names."""
        return Counter(map(bytes.lower, _WORD.findall(self.added)))

    @cached_property
    def mentions(self) -> set[bytes]:
        return mentions(self.unit)

    @cached_property
    def depths(self) -> list[int]:
        """How far each added line is indented inside its function."""
        edit = self.unit.edit
        return [max(0, indentation(line) - edit.margin) for line in edit.added] or [0]

    @cached_property
    def replaced(self) -> list[Change]:
        """The changes that wrote the lines which this one deletes."""
        return [writer for writer, _ in self.file.writers(self.unit.deleted_spans)]


@dataclass
class ReleasedUnit(ChangedUnit):
    """A unit of a release, seen as a part of the merged change that wrote most of it."""

    release: Change
    provenance: Provenance
    authorship: Authorship

    @property
    def mechanical(self) -> bool:
        is_carried = self.authorship.carried >= _MOSTLY * len(self.unit.edit.added) > 0
        return is_carried or self.account.is_mechanical

    @property
    def sinks(self) -> bool:
        return self.mechanical or self.trivial

    @property
    def trivial(self) -> bool:
        return is_routine(self.unit, self.account)


def own_name(unit: Unit) -> bytes:
    """Without that of its class."""
    return unit.name.rpartition(".")[2].encode(errors="replace")


def mentions(unit: Unit) -> set[bytes]:
    return set(_LONG_NAME.findall(b" ".join(unit.edit.added)))


def subjects_of(change: AnalysedChange) -> list[UnitState]:
    """One for each of its units."""
    record = change.record
    if change.whole_tree:
        return [
            UnitState(record, file.past, file.lines, file, unit, UnitAccount())
            for file, unit in change.units
        ]
    if change.provenance:
        return list(_released_units(change, change.provenance))
    whole = WholeChange([unit for _, unit in change.units], record.title)
    return [
        ChangedUnit(record, file.past, file.lines, file, unit, account, file.edit_size, whole)
        for (file, unit), account in zip(change.units, _accounts(change), strict=True)
    ]


def _accounts(change: AnalysedChange) -> list[UnitAccount]:
    return [account for file in change.files for account in change.account.units_of(file)]


def _released_units(change: AnalysedChange, provenance: Provenance) -> Iterator[ReleasedUnit]:
    units = [unit for _, unit in change.units]
    authorships = [provenance.authorship(file.path, unit) for file, unit in change.units]
    records = [each.writers[0][0] if each.writers else change.record for each in authorships]
    parts = defaultdict(list)
    for record, unit in zip(records, units, strict=True):
        parts[record].append(unit)
    wholes = {record: WholeChange(own, record.title) for record, own in parts.items()}
    for (file, unit), account, record, authorship in zip(
        change.units, _accounts(change), records, authorships, strict=True
    ):
        past, size = file.past, file.edit_size
        if revision := provenance.revisions_of(file.path).get(record.position):
            past = revision.past
            size = revision.version.size if record.role == "work" else size
        changed = (record, past, file.lines, file, unit, account, size, wholes[record])
        yield ReleasedUnit(*changed, change.record, provenance, authorship)
