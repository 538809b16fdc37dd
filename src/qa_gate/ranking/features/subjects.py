"""What features are measured on. Each kind of subject knows all that its parents do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from qa_gate.change.account import UnitAccount
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.provenance import Authorship, Provenance
from qa_gate.change.unit import Unit
from qa_gate.history.store.activity import RecentActivity
from qa_gate.history.store.records import DAY, HORIZON, Change, EditSize, Past
from qa_gate.patterns import regex
from qa_gate.ranking.triviality import is_routine, is_trivial, only_declares
from qa_gate.source.lexing.words import without_strings

_LONG_NAME = regex(rb"[A-Za-z_]\w{2,}")
_MOST_COMPARED = 200
"""Sets of names. To compare each with all the others would take quadratic time."""
_MOSTLY = 0.9
_FEWEST_FIXES, _LINES_A_FIX = 2, 50
"""In a year. In training repositories, such declarations then held as many defects as functions."""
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
        """Whether it comes last whatever its score, as nobody would read it for defects."""
        if not only_declares(self.file, self.unit):
            return False
        return len(self.recent_fixes) < max(_FEWEST_FIXES, self.unit.size / _LINES_A_FIX)

    @property
    def trivial(self) -> bool:
        return is_trivial(self.unit, self.account)

    @cached_property
    def writers(self) -> list[tuple[Change, int]]:
        """Its past, read from the origins of its lines, so that it follows moved code."""
        return self.file.writers(self.unit.old_spans)

    @property
    def recent_fixes(self) -> list[Change]:
        """Those of the past year whose lines it still has."""
        fixes = (writer for writer, _ in self.writers if writer.fix_reason)
        return [fix for fix in fixes if self.record.time - fix.time <= HORIZON]

    @cached_property
    def ages(self) -> list[float]:
        """That of each of its writers, in days."""
        return [self.days_since(writer.time) for writer, _ in self.writers]


class WholeChange:
    """What the units of one change share."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.letters = sum(map(letters_of, units))
        self.complexity = sum(unit.complexity for unit in units)
        self._vocabularies = Counter(map(mentions, units))
        self._commonest = self._vocabularies.most_common(_MOST_COMPARED)
        self.mentions = Counter(name for names in self._vocabularies.elements() for name in names)
        """For each name, how many units' added lines hold it."""

    def twins(self, own: frozenset[bytes]) -> int:
        """How many other units share over half of the names that they and this one add."""
        if not own:
            return 0
        alike = (
            units
            for other, units in self._commonest
            if 3 * len(own & other) > len(own) + len(other) and other != own
        )
        return self._vocabularies[own] - 1 + sum(alike)


@dataclass
class ChangedUnit(FileEdit, UnitState):
    whole: WholeChange
    activity: RecentActivity

    @property
    def sinks(self) -> bool:
        return self.mechanical

    @cached_property
    def added(self) -> bytes:
        return without_strings(self.unit.edit.added)

    @cached_property
    def mentions(self) -> frozenset[bytes]:
        return mentions(self.unit)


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


def letters_of(unit: Unit) -> int:
    return sum(len(line.strip()) for line in unit.edit.added)


def mentions(unit: Unit) -> frozenset[bytes]:
    return frozenset(_LONG_NAME.findall(b" ".join(unit.edit.added)))


def subjects_of(change: AnalysedChange) -> list[UnitState]:
    """One for each of its units."""
    record = change.record
    if change.whole_tree:
        return [
            UnitState(record, file.past, file.lines, file, unit, UnitAccount())
            for file, unit in change.units
        ]
    if not change.units:
        return []
    activity = RecentActivity(change.files[0].history)
    if change.provenance:
        return list(_released_units(change, change.provenance, activity))
    whole = WholeChange([unit for _, unit in change.units])
    return [
        ChangedUnit(
            record, file.past, file.lines, file, unit, account, file.edit_size, whole, activity
        )
        for (file, unit), account in zip(change.units, _accounts(change), strict=True)
    ]


def _accounts(change: AnalysedChange) -> list[UnitAccount]:
    return [account for file in change.files for account in change.account.units_of(file)]


def _released_units(
    change: AnalysedChange, provenance: Provenance, activity: RecentActivity
) -> Iterator[ReleasedUnit]:
    units = [unit for _, unit in change.units]
    authorships = [provenance.authorship(file.path, unit) for file, unit in change.units]
    records = [each.writers[0][0] if each.writers else change.record for each in authorships]
    parts = defaultdict(list)
    for record, unit in zip(records, units, strict=True):
        parts[record].append(unit)
    wholes = {record: WholeChange(own) for record, own in parts.items()}
    for (file, unit), account, record, authorship in zip(
        change.units, _accounts(change), records, authorships, strict=True
    ):
        past, size = file.past, file.edit_size
        if revision := provenance.revisions_of(file.path).get(record.position):
            past = revision.past
            size = revision.version.size if record.role == "work" else size
        changed = (record, past, file.lines, file, unit, account, size, wholes[record], activity)
        yield ReleasedUnit(*changed, change.record, provenance, authorship)
