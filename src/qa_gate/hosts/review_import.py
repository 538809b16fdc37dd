"""Make inspection records from the reviews of one pull request, or of all that were merged."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from qa_gate.cache.keys import Stage
from qa_gate.errors import InputError, QaGateError
from qa_gate.files import read_bytes, write_atomically
from qa_gate.git.commits import rev_list
from qa_gate.git.ranges import COMMITS_OF_A_RELEASE
from qa_gate.history.project import Project
from qa_gate.hosts.host import Host, HostError, Merged
from qa_gate.hosts.merged_range import base_of
from qa_gate.hosts.of_clone import host_of
from qa_gate.inspection.branch import Branch
from qa_gate.inspection.importers.draft import draft_record
from qa_gate.inspection.records.editing import set_values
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

_MEASURED = {"base", "changed_lines", "expected_defects"}
_NOTES = "Made from the review threads. Delete what is no defect, and join what is the same one."


def record_from_pull_request(folder: Path, number: int, environment: Mapping[str, str]) -> Record:
    """Its reviews as `check` reads them, in one record."""
    project = Project.open(folder)
    repository = project.repository
    host = host_of(repository, environment)
    with _explaining_refusals(host, "Check the number"):
        pull_request = host.pull_request(number)
        base = next(reversed(repository.copies_of(pull_request.base)), "HEAD")
        branch = Branch(repository, repository.resolve(base), pull_request.head)
        # Whoever asks for one record may want that of a design document.
        record = _record(project, host, number, branch, is_code=lambda _: True)
    if record is None:
        raise InputError(f"Nobody has reviewed pull request {number} yet. Import it afterwards.")
    return record


@dataclass
class Imported:
    written: list[Path] = field(default_factory=list)
    redone: list[Path] = field(default_factory=list)
    """Records whose base, size and risk were put right."""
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
        lines += [f"Measured again: {path}" for path in self.redone]
        for number, what in (
            (self.known, "Done before"),
            (self.passed_over, "With no review, or no change to the product"),
            (self.absent, "Not in this clone, until you run `git fetch`"),
        ):
            if number:
                lines.append(f"{what}: {counted(number, 'pull request')}.")
        return "\n".join([*lines, *self.refused])


def import_merged(
    project: Project, since: date, environment: Mapping[str, str], redo: bool = False
) -> Imported:
    """Write a record for each pull request merged since a day. A later run goes on from there.

    With `redo`, records that an earlier import measured from the wrong commit are put right.
    """
    repository = project.repository
    host = host_of(repository, environment)
    importer = _Importer(project, host, redo)
    result = importer.result
    try:
        with _explaining_refusals(host, "Check the remote"):
            merged = list(dict.fromkeys(host.merged_since(since)))
        ends = {each.commit for each in merged}
        for count, each in enumerate(merged):
            project.progress("Importing reviews", count, len(merged))
            try:
                importer.take(each, ends)
            except InputError as error:
                result.refused.append(f"Pull request {each.number}: {error}")
    except HostError as error:
        raise QaGateError(
            f"{error}\n{result}\nRun the same command later, and it goes on from here."
        ) from None
    return result


class _PassedOver:
    """Pull requests that gave no record. The cache lists them, to spare the host's rate limit."""

    def __init__(self, project: Project) -> None:
        # Another version, or other bots, may make a record of them.
        self._key = [Stage.RANKING.key(), *sorted(project.config.inspection.bots)]
        self._path = project.cache.folder and project.cache.folder / "passed-over.json"
        self.numbers: set[int] = set()
        with suppress(OSError, ValueError, TypeError):
            key, numbers = json.loads(self._path.read_bytes() if self._path else "")
            self.numbers = set(numbers) if key == self._key else set()

    def add(self, number: int) -> None:
        self.numbers.add(number)
        if self._path:
            with suppress(QaGateError):
                content = json.dumps([self._key, sorted(self.numbers)]).encode()
                write_atomically(self._path, content, overwrite=True)


class _Importer:
    def __init__(self, project: Project, host: Host, redo: bool) -> None:
        self._project, self._host, self._redo = project, host, redo
        self._repository = project.repository
        self._passed_over = _PassedOver(project)
        self._records: dict[int | None, dict[Path, Record]] = {}
        paths = record_paths(records_folder(self._repository.root))
        for path, record in read_records(paths).items():
            self._records.setdefault(record.pull_request, {})[Path(path)] = record
        self.result = Imported()

    def take(self, merged: Merged, ends: set[str]) -> None:
        """`ends` holds the last commit of each merged pull request."""
        path = record_path(self._repository.root, f"pr-{merged.number}")
        records = self._records.get(merged.number, {})
        imported = {at: each for at, each in records.items() if _is_imported(each, merged)}
        if self._redo:
            done = not imported and (bool(records) or path.exists())
        else:
            done = bool(records) or path.exists() or merged.number in self._passed_over.numbers
        if done:
            self.result.known += 1
        elif not self._repository.find(merged.commit):
            self.result.absent += 1
        else:
            base = base_of(self._repository, merged, self._host.commits(merged.number), ends)
            if imported:
                self._measure_again(merged, base, imported)
            else:
                self._write(merged, base, path)

    def _write(self, merged: Merged, base: str, path: Path) -> None:
        change = draft_record(self._project, base, merged.commit, whole=True) if base else None
        if change and change.expected_defects is not None:
            branch = Branch(self._repository, base, merged.commit)
            is_code = change.fingerprints.__contains__
            if record := _record(self._project, self._host, merged.number, branch, is_code):
                measured = change.model_dump(include={"commit", *_MEASURED})
                write_record(path, record.with_values(**measured))
                self.result.written.append(path)
                return
        self._passed_over.add(merged.number)
        self.result.passed_over += 1

    def _measure_again(self, merged: Merged, base: str, records: Mapping[Path, Record]) -> None:
        """All else in a record may be people's work by now, so only three values are replaced."""
        if not base:
            return
        wrong = [path for path, record in records.items() if not base.startswith(record.base or "")]
        # One with many commits was taken for a release, and given the size of a part.
        span = [merged.commit, f"^{base}"]
        is_long = rev_list(self._repository.objects, span, f"--skip={COMMITS_OF_A_RELEASE}", "-n1")
        if wrong or is_long:
            change = draft_record(self._project, base, merged.commit, whole=True)
            measured, lines = change.model_dump(include=_MEASURED), change.changed_lines or 0
            wrong = [
                path
                for path, record in records.items()
                if path in wrong or (is_long and (record.changed_lines or 0) < lines)
            ]
        if not wrong:
            self.result.known += 1
        for path in wrong:
            content = set_values(read_bytes(path), str(path), measured)
            write_atomically(path, content, overwrite=True)
            self.result.redone.append(path)


def _is_imported(record: Record, merged: Merged) -> bool:
    """One that a person drafted lists its files, and names the commit that they reviewed."""
    return record.commit == merged.commit and bool(record.base) and not record.files


def _record(
    project: Project, host: Host, number: int, branch: Branch, is_code: Callable[[str], bool]
) -> Record | None:
    versions = Versions(branch, is_code)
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
