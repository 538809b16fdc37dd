"""Find an inspected change in history, however it was merged."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cached_property
from itertools import chain

from qa_gate.git.commits import Commit, pull_request_of, read_commits
from qa_gate.git.fingerprints import diff_fingerprints
from qa_gate.git.repository import Repository
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change, day_of
from qa_gate.inspection.records.record import Record
from qa_gate.inspection.records.rounds import Inspection
from qa_gate.patterns import regex

# Records are anyone's text, so only what looks like a hash is looked up.
_HASH = regex(r"[0-9a-fA-F]{4,64}")
_MOST_CANDIDATES = 30
# Some teams review a change after merging it, and some pull requests wait long for their merge.
_MERGED_BEFORE_REVIEW = timedelta(days=90)
_MERGED_AFTER_REVIEW = timedelta(days=730)


class Locator:
    def __init__(self, repository: Repository, history: History, tip: str) -> None:
        self._repository = repository
        self._history = history
        self._tip = tip
        self._merged: dict[str | None, str | None] = {None: None}

    def merged_as(self, commit: str | None) -> str | None:
        """The change that holds a commit, also if that was rebased or squashed on its way in."""
        if commit not in self._merged:
            record = Record(commit=commit, reviewers=(), defects=())
            found = chain(
                self._by_commit(record), self._by_author(record), self._by_content(record)
            )
            self._merged[commit] = next((change.commit for change in found), None)
        return self._merged[commit]

    def changes_of(self, inspection: Inspection) -> list[Change]:
        """One change if it was merged or squashed; several if it was rebased."""
        found: set[Change] = set()
        for record in inspection.records:
            found |= set(self._by_commit(record)) or self._guessed(record)
        return sorted(found)

    def _guessed(self, record: Record) -> set[Change]:
        for search in (self._by_number, self._by_author, self._by_content):
            if changes := {change for change in search(record) if self._fits(record, change)}:
                return changes
        return set()

    def _fits(self, record: Record, change: Change) -> bool:
        """Whether it came after what was reviewed, and near the record's date."""
        start = self._change_of(record.base)
        if start and change.position <= start.position:
            return False
        # The newest commit may be a later one than was merged, as when a branch is used again.
        if any(change.time < oldest.author_time for oldest in self._commits(record)[-1:]):
            return False
        waited = day_of(change.time) - record.date if record.date else timedelta()
        return -_MERGED_BEFORE_REVIEW <= waited <= _MERGED_AFTER_REVIEW

    def _by_commit(self, record: Record) -> Iterator[Change]:
        # A review of uncommitted work names the commit that it started from.
        if record.commit != record.base and (change := self._change_of(record.commit)):
            yield change
            if self._change_of(record.base):
                yield from filter(None, (self._change_of(c.hash) for c in self._commits(record)))

    def _by_number(self, record: Record) -> Iterator[Change]:
        """Numbers come again when a project moves, or takes in another project's history."""
        changes = [
            change
            for change in self._numbered.get(record.pull_request, ())
            if self._fits(record, change) and self._shares_a_file(record, change)
        ]
        # With a choice left, a wrong guess would cost more than none.
        yield from changes if len(changes) == 1 else ()

    def _shares_a_file(self, record: Record, change: Change) -> bool:
        named = {file.path for file in record.files}
        named = named or {defect.file for defect in record.defects if defect.file}
        if not named and (commits := self._commits(record)) and commits[-1].parents:
            named = set(
                diff_fingerprints(self._repository, commits[-1].parents[0], commits[0].hash)
            )
        if not named:
            # A hash that the clone lacks cannot be checked, so a date must vouch for the match.
            return bool(record.date or not record.commit)
        return any(
            posixpath.normpath(path.replace("\\", "/")) in changed
            for parent in self._repository.parents(change.commit)[:1]
            for changed in [diff_fingerprints(self._repository, parent, change.commit)]
            for path in named
        )

    def _by_author(self, record: Record) -> Iterator[Change]:
        """A rebase keeps each commit's subject and the time when it was written."""
        for commit in self._commits(record):
            for change in self._titled.get(commit.subject, ())[-_MOST_CANDIDATES:]:
                if self._read("--max-count=1", change.commit)[0].author_time == commit.author_time:
                    yield change

    def _by_content(self, record: Record) -> Iterator[Change]:
        """A squash keeps the diffs of the reviewed files, as reviewed or as then fixed."""
        base = self._find(record.base)
        base = base or next((c.parents[0] for c in self._commits(record)[::-1] if c.parents), None)
        wanted = self._fingerprints(record, base)
        start = self._change_of(base)
        touching = {position for path, _ in wanted for position in self._touching.get(path, ())}
        later = sorted(each for each in touching if not start or each > start.position)
        for position in (later if start else later[::-1])[:_MOST_CANDIDATES]:
            change = self._history.change(position)
            for parent in self._repository.parents(change.commit)[:1] if wanted else ():
                same = wanted & diff_fingerprints(self._repository, parent, change.commit).items()
                if same:
                    yield change
                    wanted = {pair for pair in wanted if pair[0] not in dict(same)}

    def _fingerprints(self, record: Record, base: str | None) -> set[tuple[str, str]]:
        def up_to(commit: str | None) -> set[tuple[str, str]]:
            end = self._find(commit)
            if not base or not end or self._change_of(end):
                return set()
            return set(diff_fingerprints(self._repository, base, end).items())

        reviewed = {(file.path, file.fingerprint or "") for file in record.files}
        reviewed |= up_to(record.commit)
        paths = {path for path, _ in reviewed}
        fixes = {defect.fixed_in for defect in record.defects}
        return reviewed | {pair for fix in fixes for pair in up_to(fix) if pair[0] in paths}

    def _change_of(self, commit: str | None) -> Change | None:
        return (
            self._history.change_of(commit.lower()) if commit and _HASH.fullmatch(commit) else None
        )

    def _find(self, commit: str | None) -> str | None:
        return self._repository.find(commit) if commit and _HASH.fullmatch(commit) else None

    def _commits(self, record: Record) -> list[Commit]:
        """The reviewed commits, newest first, if the clone still has them."""
        head = self._find(record.commit)
        return self._read(head, f"^{self._find(record.base) or self._tip}") if head else []

    def _read(self, *revisions: str) -> list[Commit]:
        return list(read_commits(self._repository.objects, *revisions).values())

    @cached_property
    def _numbered(self) -> dict[int | None, list[Change]]:
        numbered: dict[int | None, list[Change]] = defaultdict(list)
        for commit in self._read(self._tip):
            number = pull_request_of(commit)
            if number and (change := self._change_of(commit.hash)) and change.commit == commit.hash:
                numbered[number].append(change)
        return numbered

    @cached_property
    def _titled(self) -> dict[str, list[Change]]:
        titled = defaultdict(list)
        for change in self._history.changes():
            titled[change.title].append(change)
        return titled

    @cached_property
    def _touching(self) -> dict[str, list[int]]:
        touching = defaultdict(list)
        for version in self._history.versions(1, self._history.position):
            touching[version.path].append(version.position)
        return touching
