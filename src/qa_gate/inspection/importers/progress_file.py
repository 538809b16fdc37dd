"""The file that a reader saves from the release page. templates/progress-file.js writes it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from qa_gate.errors import InputError
from qa_gate.files import decode, read_bytes
from qa_gate.inspection.records.record import MAX_FINDINGS, MAX_TOTAL

FORMAT, VERSION = "qa-gate-progress", 1
_ROUNDING = 1.001

Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Count = Annotated[int, Field(ge=0, le=10**9)]
Risk = Annotated[float, Field(ge=0, le=MAX_TOTAL)]
Words = Annotated[str, Field(pattern=r"\S")]


class _Object(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Release(_Object):
    repository: str
    base: Commit
    head: Commit
    listed: Count
    """The flags and places on the page's list."""
    lines: Count
    expected_defects: Risk

    def __str__(self) -> str:
        return f"{self.repository} {self.base[:7]}..{self.head[:7]}"


class Tick(_Object):
    key: str
    kind: Literal["flag", "place", "unlisted"]
    path: str
    line: Count
    name: str
    lines: Count
    expected_defects: Risk


class Noted(_Object):
    key: str
    """That of the flag or place in which it was noted."""
    path: str
    line: Count
    code: str
    """The text of that line. Empty if the reader chose no single line."""
    text: Words


class ProgressFile(_Object):
    release: Release
    reader: Annotated[str, Field(pattern=r"[^\s@]")]
    saved: AwareDatetime
    independent: bool
    read: tuple[Tick, ...]
    defects: Annotated[tuple[Noted, ...], Field(max_length=MAX_FINDINGS)]


def read_progress(path: Path) -> ProgressFile:
    again = "save it again from the release page"
    try:
        data = from_json(decode(read_bytes(path), str(path)))
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON ({error}); {again}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f"{path}: this is no progress file; save one from the release page")
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path}: this is version {version} of the progress file, and this qa-gate reads "
            f"version {VERSION}; upgrade qa-gate"
        )
    if version != VERSION:
        raise InputError(f"{path}: `version` must be {VERSION}; {again}")
    try:
        file = ProgressFile.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        cause = "missing" if problem["type"] == "missing" else "not valid"
        raise InputError(f"{path}: `{key}` is {cause}; {again}") from None
    if sum(tick.expected_defects for tick in file.read) > _ROUNDING * file.release.expected_defects:
        raise InputError(f"{path}: its places hold more risk than its release; {again}")
    return file
