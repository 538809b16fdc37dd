"""Estimate, validate and import inspections. None of this needs git."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from qa_gate.config.files import find_root, load_config
from qa_gate.config.inspection import InspectionSettings, Split
from qa_gate.errors import InputError
from qa_gate.inspection.estimate import Estimate, estimate
from qa_gate.inspection.files import pool_files, read_records, record_paths, write_record
from qa_gate.inspection.matrices import Rows, read_matrix
from qa_gate.inspection.records import RECORD_SUFFIXES, RECORDS_FOLDER, Record
from qa_gate.inspection.rounds import record_name
from qa_gate.inspection.sheets import read_cells
from qa_gate.inspection.validation import Validation, validate


def estimate_file(
    file: Path, history: Path | None = None, split_by: Sequence[Split] | None = None
) -> Estimate:
    """Estimate a record, given by its path or its name, with all other rounds on its change.

    History and config come from the project that holds the file, or else from the current one.
    """
    if not file.exists() and (named := record_path(find_root(Path()), str(file))).exists():
        file = named
    root = _root_of(file.parent)
    records = read_records([file])
    if records[str(file)].is_draft:
        raise InputError(f"{file}: `reviewers` is empty; fill in who reviewed and what they found")
    beside = {record_name(path.name): path for path in record_paths(file.parent)}
    follows = records[str(file)].follows
    while follows and (earlier := beside.pop(record_name(follows), None)):
        records |= read_records([earlier])
        follows = records[str(earlier)].follows
    # A file with the same name in the history is the same record, or a copy of it.
    own = set(map(record_name, records))
    past = [path for path in _paths(root, history) if record_name(path.name) not in own]
    inspections = pool_files(read_records(past) | records)
    (inspection,) = (each for each in inspections if str(file) in each.names)
    return estimate(inspection, inspections, _settings(root, split_by))


def validate_folder(
    history: Path | None = None, split_by: Sequence[Split] | None = None
) -> Validation:
    root = _root_of(history or Path())
    inspections = pool_files(read_records(_paths(root, history)))
    complete = [each for each in inspections if each.true_total is not None]
    if len(complete) < 2:
        raise InputError(
            f"Validation needs at least 2 inspections with a `true_total`, and "
            f"{history or RECORDS_FOLDER} has {len(complete)}. Set it where you know it, "
            "or run: qa-gate inspection escapes --write"
        )
    return validate(complete, _settings(root, split_by))


def import_matrix(
    file: Path, rows: Rows | None = None, sheet: str | None = None
) -> tuple[Record, list[str]]:
    """The record of a 0/1 matrix, and the headings of the columns that it leaves out."""
    matrix = read_matrix(read_cells(file, sheet), str(file), rows)
    values = {"reviewers": matrix.reviewers, "defects": matrix.defects, "escapes": matrix.escapes}
    return with_values(Record(reviewers=(), defects=()), values), matrix.ignored


def with_values(record: Record, values: Mapping[str, Any]) -> Record:
    """The record with those of the values that are not None."""
    given = {key: value for key, value in values.items() if value is not None}
    try:
        return Record.model_validate(record.model_dump(exclude_unset=True) | given)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def save_record(record: Record, name: str, overwrite: bool = False) -> Path:
    """Write a record under a name in the current project, or at a path."""
    path = record_path(find_root(Path()), name)
    earlier = {record_name(other.name) for other in record_paths(path.parent) if other != path}
    if record.follows and record_name(record.follows) not in earlier:
        raise InputError(
            f"--follows: {path.parent} has no other record {record.follows!r}; name one"
        )
    write_record(path, record, overwrite)
    return path


def record_path(root: Path, name: str) -> Path:
    """A bare name means a file in the project's folder of records; `x.yml` or `a/x` is a path."""
    if name.lower().endswith(RECORD_SUFFIXES):
        return Path(name)
    if Path(name).name != name:
        return Path(f"{name}.yml")
    return records_folder(root) / f"{name}.yml"


def records_folder(root: Path) -> Path:
    """As a short path, for messages."""
    return Path(RECORDS_FOLDER) if root == Path.cwd().resolve() else root / RECORDS_FOLDER


def _root_of(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent.parent if folder.match(RECORDS_FOLDER) else find_root(Path())


def _paths(root: Path, history: Path | None) -> list[Path]:
    if history is not None and not history.is_dir():
        raise InputError(f"{history} is not a folder; name one that holds inspection records")
    return record_paths(history or records_folder(root))


def _settings(root: Path, split_by: Sequence[Split] | None) -> InspectionSettings:
    settings = load_config(root).inspection
    return settings if split_by is None else settings.model_copy(update={"split_by": (*split_by,)})
