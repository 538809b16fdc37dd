"""Features of what surrounds a unit: the rest of its file and change, the title and the author."""

from qa_gate.ranking.features.feature import Feature, Group
from qa_gate.ranking.features.subjects import ChangedUnit, FileEdit, FileState, UnitState, own_name
from qa_gate.text import stems

_PATH_LETTERS = 40
"""The end of a path says what a file is about. Its start is the same for many."""


def _callers(of: ChangedUnit) -> int:
    name = own_name(of.unit)
    return of.whole.mentions[name] - (name in of.mentions)


def _say_callers(of: UnitState) -> str | None:
    callers = _callers(of) if isinstance(of, ChangedUnit) else 0
    return f"named in {callers} other changed places" if callers > 1 else None


def _callees(of: ChangedUnit) -> int:
    return len((of.mentions & of.whole.functions) - {own_name(of.unit)})


def _file_in_title(of: ChangedUnit) -> int:
    return len(of.whole.title & stems(of.file.path.rpartition(".")[0][-_PATH_LETTERS:]))


def _owned(of: UnitState) -> float:
    """The percentage of its lines that the change's author wrote."""
    author = of.person(of.record)
    own = sum(lines for writer, lines in of.writers if of.person(writer) == author)
    return 100 * own / (sum(lines for _, lines in of.writers) or 1)


GROUPS = (
    Group(
        "calls within the change",
        _say_callers,
        Feature("callers", ChangedUnit, _callers),
        Feature("callees", ChangedUnit, _callees),
    ),
    Group(
        "the title",
        None,
        Feature("name_in_title", ChangedUnit, lambda of: len(of.whole.title & stems(of.unit.name))),
        Feature("file_in_title", ChangedUnit, _file_in_title),
    ),
    Group(
        "the author's familiarity",
        None,
        Feature("experience", FileEdit, lambda of: of.record.experience, in_forests=True),
        Feature("unit_owned", UnitState, _owned),
    ),
    Group(
        "tests",
        None,
        Feature("tests_changed", FileEdit, lambda of: of.record.tests_changed),
    ),
    Group(
        "the rest of the file and change",
        None,
        Feature("change_files", FileEdit, lambda of: of.record.files, in_forests=True),
        Feature("change_added", FileEdit, lambda of: of.record.added, in_forests=True),
        Feature("change_deleted", FileEdit, lambda of: of.record.deleted),
        Feature("change_commits", FileEdit, lambda of: of.record.commits),
        Feature(
            "change_is_fix", ChangedUnit, lambda of: bool(of.record.fix_reason), in_forests=True
        ),
        Feature("change_units", ChangedUnit, lambda of: of.whole.units),
        Feature("file_lines", FileState, lambda of: of.lines, in_forests=True),
        Feature("file_added", FileEdit, lambda of: of.size.added, in_forests=True),
        Feature("file_deleted", FileEdit, lambda of: of.size.deleted),
        Feature("file_decisions", FileEdit, lambda of: of.size.decisions),
        Feature("file_hunks", FileEdit, lambda of: of.size.hunks),
        Feature("file_units", UnitState, lambda of: len(of.file.units)),
        Feature(
            "file_share", ChangedUnit, lambda of: 100 * of.size.added / max(1, of.record.added)
        ),
        Feature("file_functions", ChangedUnit, lambda of: of.file.parsed.functions),
    ),
)
