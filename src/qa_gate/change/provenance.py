"""Which of a release's changes wrote each line that it adds, and took out each that it deletes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from qa_gate.change.unit import Unit, lines_in
from qa_gate.git.commits import Commit, authors_of, pull_request_of
from qa_gate.git.diffs import CodeFile, changed_paths
from qa_gate.git.mainline import Step
from qa_gate.git.objects import Objects
from qa_gate.git.patches import PathChange
from qa_gate.history.store.history import History
from qa_gate.history.store.origins import Origins, no_origins
from qa_gate.history.store.records import Change, Past, Version, position_of


class Revision(NamedTuple):
    """What one of a release's changes made of one file."""

    version: Version
    past: Past
    """The file's, up to the change before."""


class Authorship(NamedTuple):
    """Who is behind the changed lines of one unit."""

    writers: list[tuple[Change, int]]
    """The release's changes with the lines that each wrote or deleted, the most first."""
    carried: int
    """Added lines whose code is older than the release: they were moved, or swept over."""


@dataclass
class _File:
    origins: Origins = field(default_factory=no_origins)
    """At head."""
    deleted_by: dict[int, int] = field(default_factory=dict)
    """For a line of the base, the position of the change that took it out."""
    revisions: dict[int, Revision] = field(default_factory=dict)


@dataclass(frozen=True)
class Provenance:
    """It is plain data, since a ranking's own history ends at the base."""

    changes: dict[int, Change]
    """By position, without the merges that only carry others in."""
    revisions: list[Revision]
    followed_by: dict[int, list[int]]
    """For a change, the release's own fixes that were traced to it. All are positions."""
    commits: dict[int, list[Commit]]
    """Those of each change, its own first."""
    touching: dict[str, list[int]]
    """The positions of the changes to each path, of any kind."""
    files: dict[str, _File]

    @classmethod
    def read(
        cls, history: History, objects: Objects, release: Step, code: Sequence[CodeFile]
    ) -> Self:
        """`history` ends at the release's head, and `release` holds all of its commits."""
        changes, commits = _changes_of(release, history)
        first = min(changes, default=history.position + 1)
        revisions = [
            Revision(version, past)
            for version, past in history.versions_with_pasts(first, every=True)
            if version.position in changes
        ]
        by_file: dict[int, dict[int, Revision]] = defaultdict(dict)
        for revision in revisions:
            by_file[revision.version.file][revision.version.position] = revision
        touching = defaultdict(list)
        lines = [[commits[at][0].hash, *commits[at][0].parents[:1]] for at in changes]
        for position, paths in zip(changes, changed_paths(objects, lines), strict=True):
            for each in paths:
                touching[each.path].append(position)
        followed_by = defaultdict(list)
        for cause, fix in dict.fromkeys(
            (each.position, each.fix) for each in history.defects(first)
        ):
            if cause in changes and fix in changes:
                followed_by[cause].append(fix)
        files = {file.path: _read_file(history, file, by_file) for file, _ in code}
        return cls(changes, revisions, dict(followed_by), commits, dict(touching), files)

    def authors(self, position: int) -> set[str]:
        """Everyone who had a hand in a change. To merge it is to have none."""
        return {name for commit in self.commits[position] for name in authors_of(commit)}

    def pull_request(self, position: int) -> int | None:
        return pull_request_of(self.commits[position][0])

    def origins(self, path: str, lines: Iterable[int]) -> list[int]:
        """Those of lines at head."""
        origins = self.files.get(path, _File()).origins
        return [origins[line] if line < len(origins) else 0 for line in lines]

    def revisions_of(self, path: str) -> dict[int, Revision]:
        return self.files.get(path, _File()).revisions

    def authorship(self, path: str, unit: Unit) -> Authorship:
        origins = self.origins(path, lines_in(unit.added_spans))
        carried = sum(bool(o) and position_of(o) not in self.changes for o in origins)
        writers = self.known_writers(path, origins, lines_in(unit.deleted_spans))
        if not writers and (positions := self.touching.get(path)):
            # Lines cannot tell, as after a sweep or in a deleted file: take the largest edit.
            sizes = {at: each.version.added for at, each in self.revisions_of(path).items()}
            writers = [(self.changes[max(positions, key=lambda at: (sizes.get(at, 0), at))], 1)]
        return Authorship(writers, carried)

    def known_writers(
        self, path: str, origins: Iterable[int], deleted: Iterable[int]
    ) -> list[tuple[Change, int]]:
        """Of added lines with these origins or, failing those, of these lines of the base."""
        deleted_by = self.files.get(path, _File()).deleted_by
        counts = Counter(at for at in map(position_of, origins) if at in self.changes)
        counts = counts or Counter(deleted_by[line] for line in deleted if line in deleted_by)
        return [(self.changes[position], lines) for position, lines in counts.most_common()]


def _changes_of(
    release: Step, history: History
) -> tuple[dict[int, Change], dict[int, list[Commit]]]:
    # The step's own commit may be the merge that stands for the range, under the head's hash.
    named = {commit.hash: commit for commit in (release.commit, *release.merged)}
    parts = defaultdict(list)
    for name, commit in named.items():
        if (change := history.change_of(name)) and change.role != "carrier":
            parts[change].append(commit)
    changes = {change.position: change for change in sorted(parts) if change.commit in named}
    return changes, {
        position: sorted(parts[change], key=lambda commit: commit.hash != changes[position].commit)
        for position, change in changes.items()
    }


def _read_file(
    history: History, file: PathChange, by_file: dict[int, dict[int, Revision]]
) -> _File:
    version = history.version(file.path, file.blob) if file.blob else None
    if not version:
        return _File()
    found = _File(history.origins(version, file.blob), revisions=by_file.get(version.file, {}))
    before = history.version(file.old_path, file.old_blob) if file.old_blob else None
    at_base = history.origins(before, file.old_blob)
    gone = set(at_base).difference(found.origins)
    takers = {}
    for position, revision in found.revisions.items() if gone else ():
        if revision.version.deleted:
            taken = gone.difference(history.origins_of(revision.version))
            takers.update(dict.fromkeys(taken, position))
            gone -= taken
    found.deleted_by = {line: takers[o] for line, o in enumerate(at_base) if o in takers}
    return found
