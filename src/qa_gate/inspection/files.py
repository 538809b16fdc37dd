"""Read and write record files. A write is whole or not at all, and loses nothing."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from qa_gate.config.documents import MAX_BYTES, decode
from qa_gate.config.templates import shipped_template
from qa_gate.errors import InputError, QaGateError
from qa_gate.inspection.records import RECORD_SUFFIXES, Record, parse_record
from qa_gate.inspection.rounds import Inspection, PoolingError, pool_rounds


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """At most one byte past the limit, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size or limit) + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None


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


def dump(values: Mapping[str, Any]) -> str:
    return yaml.dump(
        dict(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000,
        default_flow_style=None if any(isinstance(v, list) for v in values.values()) else False,
    )  # fmt: skip


def render_record(record: Record) -> str:
    """The commented template, with the record's values in place of its examples."""
    values = record.model_dump(exclude_defaults=True)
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


def write_atomically(path: Path, content: bytes, overwrite: bool) -> None:
    target = path.resolve()
    if target.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or pass --force to replace it")
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            if overwrite or not _linked(draft, target):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise QaGateError(f"cannot write {path}: {error.strerror}; nothing was changed") from None


def _linked(draft: Path, target: Path) -> bool:
    """Unlike a rename, a link fails if another run has just made the file. Not all disks link."""
    try:
        target.hardlink_to(draft)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True
