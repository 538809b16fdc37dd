"""Make inspection records from the reviews of one pull request, or of all that were merged."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from pathlib import Path

from qa_gate.errors import InputError, QaGateError
from qa_gate.files import write_atomically
from qa_gate.git.commits import read_commits
from qa_gate.history.project import Project
from qa_gate.hosts.host import Host, HostError, Merged
from qa_gate.hosts.of_clone import host_of
from qa_gate.inspection.importers.draft import draft_record
from qa_gate.inspection.records.files import (
    read_records,
    record_path,
    record_paths,
    records_folder,
    write_record,
)
from qa_gate.inspection.records.record import Record
from qa_gate.inspection.reviews.reading import read_reviews
from qa_gate.inspection.reviews.versions import Versions
from qa_gate.text import counted

_NOTES = "Made from the review threads. Delete what is no defect, and join what is the same one."


def record_from_pull_request(folder: Path, number: int, environment: Mapping[str, str]) -> Record:
    """Its reviews as `check` reads them, in one record."""
    project = Project.open(folder)
    repository = project.repository
    host = host_of(repository, environment)
    with _explaining_refusals(host, "Check the number"):
        pull_request = host.pull_request(number)
        base = next(reversed(repository.copies_of(pull_request.base)), "HEAD")
        record = _record(project, host, number, repository.resolve(base), pull_request.head)
    if record is None:
        raise InputError(f"Nobody has reviewed pull request {number} yet. Import it afterwards.")
    return record


@dataclass
class Imported:
    written: list[Path] = field(default_factory=list)
    known: int = 0
    """Pull requests that had a record, or that an earlier run passed over."""
    passed_over: int = 0
    """Those with no review, or no change to the product."""
    absent: int = 0
    """Those whose merge the clone lacks."""
    refused: list[str] = field(default_factory=list)
    """Why each of the rest could not be made into a record."""

    def __str__(self) -> str:
        lines = [f"Wrote {counted(len(self.written), 'record')}."]
        for number, what in (
            (self.known, "Done before"),
            (self.passed_over, "With no review, or no change to the product"),
            (self.absent, "Not in this clone, until you run `git fetch`"),
        ):
            lines += [f"{what}: {counted(number, 'pull request')}."] * bool(number)
        return "\n".join([*lines, *self.refused])


def import_merged(project: Project, since: date, environment: Mapping[str, str]) -> Imported:
    """Write a record for each pull request merged since a day. A later run goes on from there."""
    repository = project.repository
    host, result = host_of(repository, environment), Imported()
    records = read_records(record_paths(records_folder(repository.root)))
    passed_over = _PassedOver(project)
    done = {record.pull_request for record in records.values()} | passed_over.numbers
    try:
        with _explaining_refusals(host, "Check the remote"):
            merged = list(dict.fromkeys(host.merged_since(since)))
        for count, each in enumerate(merged):
            project.progress("Importing reviews", count, len(merged))
            path = record_path(repository.root, f"pr-{each.number}")
            if each.number in done or path.exists():
                result.known += 1
            elif not repository.find(each.commit):
                result.absent += 1
            else:
                _import(project, host, each, path, result, passed_over)
    except HostError as error:
        raise QaGateError(
            f"{error}\n{result}\nRun the same command later, and it goes on from here."
        ) from None
    return result


class _PassedOver:
    """Pull requests that gave no record. The cache lists them, to spare the host's rate limit."""

    def __init__(self, project: Project) -> None:
        self._bots = sorted(project.config.inspection.bots)
        self._path = project.cache.folder and project.cache.folder / "passed-over.json"
        self.numbers: set[int] = set()
        with suppress(OSError, ValueError, TypeError):
            bots, numbers = json.loads(self._path.read_bytes() if self._path else "")
            self.numbers = set(numbers) if bots == self._bots else set()

    def add(self, number: int) -> None:
        self.numbers.add(number)
        if self._path:
            with suppress(QaGateError):
                content = json.dumps([self._bots, sorted(self.numbers)]).encode()
                write_atomically(self._path, content, overwrite=True)


def _import(
    project: Project,
    host: Host,
    merged: Merged,
    path: Path,
    result: Imported,
    passed_over: _PassedOver,
) -> None:
    base = _base_of(project, host, merged)
    change = draft_record(project, base, merged.commit) if base else None
    try:
        in_product = base and change and change.expected_defects is not None
        record = _record(project, host, merged.number, base, merged.commit) if in_product else None
        if record and change:
            measured = change.model_dump(
                include={"commit", "base", "changed_lines", "expected_defects"}
            )
            write_record(path, record.with_values(**measured))
            result.written.append(path)
        else:
            passed_over.add(merged.number)
            result.passed_over += 1
    except InputError as error:
        result.refused.append(f"Pull request {merged.number}: {error}")


def _base_of(project: Project, host: Host, merged: Merged) -> str:
    """What came before it. One that was rebased is a run of commits with its own subjects."""
    repository = project.repository
    parents = repository.parents(merged.commit)
    subjects = host.commit_subjects(merged.number) if len(parents) == 1 else []
    options = ("--first-parent", f"--max-count={len(subjects)}")
    line = read_commits(repository.objects, *options, merged.commit).values()
    own = list(takewhile(lambda commit: commit.subject in subjects, line))
    return next(iter(own[-1].parents if own and len(own) == len(subjects) else parents), "")


def _record(project: Project, host: Host, number: int, base: str, head: str) -> Record | None:
    versions = Versions(project.repository, base, head)
    conversation = host.conversation(number, with_threads=True)
    reviewed = read_reviews(conversation, project.config.inspection.bots, versions, ())
    if reviewed is None:
        return None
    return reviewed.as_record().with_values(pull_request=number, notes=_NOTES)


@contextmanager
def _explaining_refusals(host: Host, first_step: str) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        if not error.refused:
            raise
        raise InputError(
            f"{error}\n{first_step}, and set {host.token_name} to a token that can read it."
        ) from None
