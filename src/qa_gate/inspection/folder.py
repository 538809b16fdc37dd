"""Estimate or validate the inspections in a project's folder of records. Neither needs git."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qa_gate.config.files import load_config
from qa_gate.config.inspection import InspectionSettings, Split
from qa_gate.errors import InputError
from qa_gate.files import find_root
from qa_gate.inspection.estimators.estimate import Estimate, estimate
from qa_gate.inspection.records.files import (
    pool_files,
    read_records,
    record_path,
    record_paths,
    records_folder,
)
from qa_gate.inspection.records.record import RECORDS_FOLDER
from qa_gate.inspection.records.rounds import record_name
from qa_gate.inspection.validation.leave_one_out import Validation, validate


def estimate_file(
    file: Path, history: Path | None = None, split_by: Sequence[Split] | None = None
) -> Estimate:
    """Estimate a record, given by its path or its name, with all other rounds on its change.

    History and config come from the project that holds the file, or else from the current one.
    """
    if not file.exists() and (named := record_path(find_root(Path()), str(file))).exists():
        file = named
    root = root_of(file.parent)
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
    root = root_of(history or Path())
    inspections = pool_files(read_records(_paths(root, history)))
    complete = [each for each in inspections if each.true_total is not None]
    if len(complete) < 2:
        raise InputError(
            f"Validation needs at least 2 inspections with a `true_total`, and "
            f"{history or RECORDS_FOLDER} has {len(complete)}. Set it where you know it, "
            "or run: qa-gate inspection escapes --write"
        )
    return validate(complete, _settings(root, split_by))


def root_of(folder: Path) -> Path:
    folder = folder.resolve()
    return folder.parent.parent if folder.match(RECORDS_FOLDER) else find_root(Path())


def _paths(root: Path, history: Path | None) -> list[Path]:
    if history is not None and not history.is_dir():
        raise InputError(f"{history} is not a folder; name one that holds inspection records")
    return record_paths(history or records_folder(root))


def _settings(root: Path, split_by: Sequence[Split] | None) -> InspectionSettings:
    settings = load_config(root).inspection
    return settings if split_by is None else replace(settings, split_by=(*split_by,))
