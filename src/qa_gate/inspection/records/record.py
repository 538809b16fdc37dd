"""The record of one round of review: who found which defect."""

import contextlib
import datetime
import re
import unicodedata
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from qa_gate.config.documents import Section
from qa_gate.config.ranking import Share
from qa_gate.config.reading import parse_document
from qa_gate.config.values import Place, PlacedError, split_at_commas
from qa_gate.errors import InputError, suggest

RECORDS_FOLDER = ".qa-gate/inspections"
RECORD_SUFFIXES = (".yml", ".yaml")
BOT_SUFFIX = "[bot]"
MAX_REVIEWERS = 100
MAX_FINDINGS = 2_000
MAX_TOTAL = 100_000


@lru_cache(maxsize=4096)
def person(name: str) -> str:
    """What is left of a name without its case, its spaces and a leading @."""
    return "".join(unicodedata.normalize("NFKC", name).split()).lstrip("@").casefold()


def is_bot(name: str) -> bool:
    return person(name).endswith(BOT_SUFFIX)


def _parse_date(written: Any) -> Any:
    if not isinstance(written, str):
        return written
    with contextlib.suppress(ValueError):
        return datetime.datetime.fromisoformat(written.strip()).date()
    without_time = re.sub(r"[ T]\d\d?:\d\d.*", "", written)
    words = re.findall(r"[^\W\d]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", without_time))
    text = " ".join(word[:3] if word.isalpha() else word for word in words)
    readings = set()
    for form in ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%Y %b %d"):
        with contextlib.suppress(ValueError):
            readings.add(datetime.datetime.strptime(text, form).date())
    if len(readings) > 1:
        first, second = sorted(readings)
        raise ValueError(f"day and month are ambiguous in {written!r}; write {first} or {second}")
    if not readings:
        raise ValueError(f"{written!r} is not a full date; write it like 2027-01-31")
    return readings.pop()


def _parse_number(written: Any) -> Any:
    return written.lstrip("#!") if isinstance(written, str) else written


def _checked_version(version: int) -> int:
    if version != 1:
        raise ValueError(f"this qa-gate reads version 1, not {version}; upgrade it, or write 1")
    return version


def _checked_reason(reason: str) -> str:
    if reason.strip().lower() in ("", "true", "false", "yes", "no", "y", "n", "x", "1", "0"):
        raise ValueError("say why it is accepted, in words; if it is not, delete this key")
    return reason


# An editor's YAML parser takes `0123456` for a number and `no` for false.
Text = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Names = Annotated[
    tuple[Text, ...],
    BeforeValidator(split_at_commas, json_schema_input_type=tuple[Text, ...] | Text | None),
]
Count = Annotated[int, Field(ge=0, le=MAX_FINDINGS)]


class ReviewedFile(Section):
    path: Text
    fingerprint: Text | None = None
    """Identifies the file's diff as it was reviewed. `inspection new` fills it in."""
    places: tuple[Text, ...] = ()
    """In a release review, the functions or lines of the file that were to be read."""


class Sample(Section):
    """The part of a release that a review read. Its estimate says nothing of the rest."""

    share_of_lines: Share
    """Of the release's changed lines, such as 20%."""
    share_of_risk: Share
    """Of the defects that the ranking expects in the release."""


class Part(Section):
    """What some of the reviewers read, where they shared the reading out."""

    read_by: Names
    expected_defects: Annotated[float, Field(ge=0, le=MAX_TOTAL)]
    """Its risk. Only its ratio to that of the other parts counts."""
    places: tuple[Text, ...] = ()


class Note(Section):
    """One reviewer's own words on a defect."""

    by: Text
    line: int | None = None
    text: Text


class Escape(Section):
    title: Text = ""
    """What is wrong."""
    file: Text | None = None
    line: int | None = None
    url: Text | None = None
    """Where it was discussed."""
    fixed_in: Text | None = None
    """The commit that repaired it."""


class Defect(Escape):
    found_by: Names
    """Everyone who found it."""
    read_by: Names = ()
    """With `parts`: everyone who read its place, whether or not they found it."""
    noted: tuple[Note, ...] = ()
    """What each of them wrote, where several notes were taken for this one defect."""
    fixed: bool = False
    """True if it is repaired and there is no commit to name."""
    accepted: Annotated[Text, AfterValidator(_checked_reason)] | None = None
    """Why it may be merged unrepaired."""


class Record(Section):
    """One round of review. Give `reviewers` and `defects`, or `counts` and `found`."""

    version: Annotated[int, AfterValidator(_checked_version)] = 1
    """The version of this file's format."""
    pull_request: Annotated[int, BeforeValidator(_parse_number), Field(ge=1)] | None = None
    commit: Text | None = None
    """What was reviewed."""
    base: Text | None = None
    """The commit that the reviewed change started from."""
    files: tuple[
        Annotated[
            ReviewedFile,
            BeforeValidator(
                lambda file: {"path": file} if isinstance(file, str) else file,
                json_schema_input_type=ReviewedFile | str,
            ),
        ],
        ...,
    ] = ()
    """The files that were reviewed."""
    changed_lines: Annotated[int, Field(ge=0, le=10**9)] | None = None
    """The size of the change, which says how many defects to expect before any is found."""
    expected_defects: Annotated[float, Field(ge=0, le=MAX_TOTAL)] | None = None
    """The change's risk, as the ranking gives it. It says more than the size does."""
    share_read: Annotated[float, Field(gt=0, le=1)] = 1
    """How much of the change this round read, if it was not all of it."""
    sample: Sample | None = None
    """In a release review: how much of the release the places under `files` are."""
    follows: Text | None = None
    """The file name, without .yml, of an earlier round on the same change."""
    date: Annotated[datetime.date, BeforeValidator(_parse_date)] | None = None
    domain: Text | None = None
    """The kind of work. Only inspections of the same domain serve as history."""
    technique: Text | None = None
    """How the reviewers read, such as checklist or ad-hoc."""
    independent: bool = True
    """False if reviewers saw each other's findings. Their overlap is then no evidence."""
    reviewers: Names = ()
    """Everyone who reviewed, also those who found nothing."""
    parts: tuple[Part, ...] = ()
    """Who read what, if not everyone read it all."""
    defects: tuple[Defect, ...] = Field((), json_schema_extra={"type": ["array", "null"]})
    """Each distinct defect that this round found."""
    counts: Annotated[tuple[Count, ...], BeforeValidator(split_at_commas)] = ()
    """In a summary: how many defects each reviewer found."""
    found: Count | None = None
    """In a summary: how many distinct defects they found."""
    escapes: tuple[Escape, ...] = ()
    """Defects that the review missed, found later."""
    not_escapes: Names = ()
    """Fixes that `inspection escapes` must not propose again."""
    true_total: Annotated[int, Field(ge=0, le=MAX_TOTAL)] | None = None
    """All defects of the change, found or escaped, once that is known."""
    notes: Text | None = None

    @property
    def is_draft(self) -> bool:
        """True until someone fills in who reviewed."""
        return not self.reviewers and not self.counts

    @property
    def found_count(self) -> int:
        return len(self.defects) if self.found is None else self.found

    @property
    def fingerprints(self) -> dict[str, str | None]:
        """Each reviewed path, with the fingerprint of its diff if the record has one."""
        return {file.path: file.fingerprint for file in self.files}

    def with_values(self, **values: object) -> Self:
        """A copy with the values that are not None. Raises InputError if they do not fit."""
        given = {key: value for key, value in values.items() if value is not None}
        try:
            return self.model_validate(self.model_dump(exclude_unset=True) | given)
        except ValidationError as error:
            raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, limit in (
            ("reviewers", MAX_REVIEWERS),
            ("counts", MAX_REVIEWERS),
            ("parts", MAX_FINDINGS),
            ("defects", MAX_FINDINGS),
        ):
            if len(getattr(self, key)) > limit:
                raise PlacedError((key,), f"over the limit of {limit:,}; split the inspection")
        if self.counts or self.found is not None:
            self._check_summary()
        else:
            self._check_findings()
        known = self.found_count + len(self.escapes)
        if self.true_total is not None and self.true_total < known:
            raise PlacedError(
                ("true_total",),
                f"{self.true_total} is below the {known} defects that this record lists; "
                "count those found as well as those that escaped",
            )
        return self

    def _check_summary(self) -> None:
        if self.defects:
            key = "counts" if self.counts else "found"
            raise PlacedError((key,), "a summary replaces `defects`; keep one or the other")
        if self.parts:
            raise PlacedError(("parts",), "this needs `defects`, not a summary")
        if self.found is None:
            raise PlacedError(("counts",), "add `found`, the number of distinct defects")
        if not self.counts:
            raise PlacedError(("found",), "add `counts`, the number that each reviewer found")
        if self.reviewers and len(self.reviewers) != len(self.counts):
            raise PlacedError(("counts",), "give one count for each of `reviewers`")
        if not max(self.counts) <= self.found <= sum(self.counts):
            raise PlacedError(
                ("found",),
                f"{self.found} does not fit `counts`; it must be from {max(self.counts)} "
                f"(the largest count) to {sum(self.counts)} (their sum)",
            )

    def _check_findings(self) -> None:
        if "reviewers" not in self.model_fields_set:
            raise ValueError("give `reviewers` and `defects`, or `counts` and `found`")
        if "defects" not in self.model_fields_set:
            raise ValueError("`defects` is missing; write `defects: []` if none was found")
        team = {""}
        for index, name in enumerate(self.reviewers):
            if person(name) in team:
                raise PlacedError(("reviewers", index), f"{name!r} is blank or twice; remove it")
            team.add(person(name))
        team.remove("")
        for index, defect in enumerate(self.defects):
            if not defect.found_by:
                raise PlacedError(
                    ("defects", index, "found_by"),
                    "name who found it, or move the defect to `escapes`",
                )
            self._check_names(("defects", index, "found_by"), defect.found_by, team)
            self._check_names(("defects", index, "read_by"), defect.read_by, team)
        for index, part in enumerate(self.parts):
            if not part.read_by:
                raise PlacedError(("parts", index, "read_by"), "name who read it, or remove it")
            self._check_names(("parts", index, "read_by"), part.read_by, team)
        if self.parts and not any(part.expected_defects for part in self.parts):
            raise PlacedError(("parts",), "give at least one some `expected_defects`")

    def _check_names(self, place: Place, names: tuple[str, ...], team: set[str]) -> None:
        for name in names:
            if person(name) not in team:
                other = f", or {suggest(name, self.reviewers)}" if team else ""
                raise PlacedError(
                    place, f"{name!r} is not in `reviewers`; add the name there{other}"
                )


def parse_record(content: bytes, name: str) -> Record:
    return parse_document(Record, content, name)
