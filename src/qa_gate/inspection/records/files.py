"""Read records from their files, and write one into the commented template."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from qa_gate.errors import InputError
from qa_gate.files import decode, find_root, read_bytes, shipped_template, write_atomically
from qa_gate.inspection.records.record import RECORD_SUFFIXES, RECORDS_FOLDER, Record, parse_record
from qa_gate.inspection.records.rounds import Inspection, PoolingError, pool_rounds, record_name

_LONGEST_LIST_IN_A_LINE = 100


def record_paths(folder: Path) -> list[Path]:
    names = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208
    return [
        folder / name
        for name in names
        if name.lower().endswith(RECORD_SUFFIXES) and not name.startswith(".")
    ]


def read_records(paths: Iterable[Path]) -> dict[str, Record]:
    return {str(path): parse_record(read_bytes(path), str(path)) for path in paths}


def pool_files(records: Mapping[str, Record]) -> list[Inspection]:
    """Pool records that were read from files, in which a fault's line can be found."""
    try:
        return pool_rounds(records)
    except PoolingError as error:
        text = decode(read_bytes(Path(error.path)), error.path)
        line = re.split(rf"(?m)^[^\w#\n]*{error.key}", text)[0].count("\n") + 1
        raise InputError(f"{error.path}:{line}: `{error.key}`: {error.cause}") from None


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        is_long = len(str(sequence)) > _LONGEST_LIST_IN_A_LINE
        return super().represent_sequence(tag, sequence, False if is_long else flow_style)


def dump(values: Mapping[str, Any]) -> str:
    return yaml.dump(
        dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000,
        default_flow_style=None if any(isinstance(v, list) for v in values.values()) else False,
    )  # fmt: skip


def render_record(record: Record) -> str:
    """The commented template, with the record's values in place of its examples."""
    values = record.model_dump(exclude_defaults=True)
    if record.sample:
        # A bare 1 is no share, since it could mean 1%.
        values["sample"] = {key: f"{100 * share:.3g}%" for key, share in record.sample}
    required = ("counts", "found") if record.counts else ("reviewers", "defects")
    values = {"version": 1} | dict.fromkeys(required, ()) | values
    template = shipped_template("inspection.yml")
    paragraphs = []
    for paragraph in template.strip().split("\n\n"):
        # Each paragraph is a comment, then one key with an example, perhaps commented out.
        example = re.search(r"(?m)^(?:# )?([a-z_]+):", paragraph)
        if example and example[1] in values:
            value = values.pop(example[1])
            written = dump({example[1]: list(value) if isinstance(value, tuple) else value})
            if value == ():
                written = f"{example[1]}:\n" + paragraph[example.end() :].partition("\n")[2]
            paragraph = paragraph[: example.start()] + written.rstrip("\n")
        elif example and not example[0].startswith("#"):
            continue
        paragraphs.append(paragraph)
    paragraphs += [dump({key: value}).rstrip("\n") for key, value in values.items()]
    return "\n\n".join(paragraphs) + "\n"


def write_record(path: Path, record: Record, overwrite: bool = False) -> None:
    content = render_record(record).encode()
    parse_record(content, str(path))
    write_atomically(path, content, overwrite)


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


def record_schema() -> str:
    """The JSON Schema of a record, for editors."""
    return shipped_template("inspection.schema.json")
