"""A window of history, in which some files also know their past from before it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Self

from qa_gate.history.store.history import History
from qa_gate.history.store.origins import Origins
from qa_gate.history.store.records import (
    FILE_BITS,
    LINE_BITS,
    Change,
    Past,
    Removal,
    Version,
    origin_of,
    split_origin,
    version_id,
)

_FEWEST_MOVED_LINES = 5
"""For fewer lines, the past of the file that they came from is not worth its time."""


class OldFile(NamedTuple):
    """One file as it was at a window's anchor."""

    version: Version
    origins: list[int]
    changes: list[Change]
    fixes: list[int]
    """Their positions, the newest first."""
    removals: list[Removal]
    missing: dict[str, str]

    def as_data(self) -> list[Any]:
        changes = [each[:-2] for each in self.changes]
        removals = [[*each[:-1], each.code.decode("latin-1")] for each in self.removals]
        return [self.version, self.origins, changes, self.fixes, removals, self.missing]

    @classmethod
    def from_data(cls, data: list[Any]) -> Self:
        (*version, past), origins, changes, fixes, removals, missing = data
        return cls(
            Version._make([*version, Past(*past)]),
            origins,
            [Change._make([*each, b"", 0]) for each in changes],
            fixes,
            [Removal._make([*each[:-1], each[-1].encode("latin-1")]) for each in removals],
            missing,
        )

    def numbered(self, number: int) -> Self:
        """Each was mined alone, so each needs ids of its own.

        Positions go down by one, which leaves the anchor's to the change that stands for them all.
        """
        versions = number - version_id(1)
        lines = origin_of(1) * versions

        def moved(origin: int) -> int:
            return origin and origin + (lines if origin > 0 else -lines)

        return self._replace(
            version=self.version._replace(id=-number, file=-number),
            origins=list(map(moved, self.origins)),
            changes=[each._replace(position=each.position - 1) for each in self.changes],
            fixes=[position - 1 for position in self.fixes],
            removals=[
                each._replace(
                    version=each.version + versions,
                    above=moved(each.above),
                    below=moved(each.below),
                )
                for each in self.removals
            ],
        )


class JoinedHistory(History):
    def __init__(
        self,
        window: History,
        blobs: Mapping[str, str],
        old_files: Callable[[Sequence[str]], Mapping[str, OldFile]],
    ) -> None:
        """`blobs` are the files to join, by path. `old_files` gets paths at the anchor."""
        super().__init__(
            window.database, window.objects, window.key, window.position, window.anchor
        )
        self._window, self._roster = window, window.people.roster
        untouched, inherited = [], set[int]()
        for path, blob in blobs.items():
            version = window.version(path, blob)
            if version and version.position > self.anchor:
                inherited |= self._sources_of(version, window.origins_of(version))
            else:
                untouched.append(path)
        paths = {each: window.version_numbered(each).path for each in inherited}
        found = old_files(sorted({*untouched, *paths.values()}))
        old = {path: file.numbered(number) for number, (path, file) in enumerate(found.items(), 1)}
        self._untouched = {path: old[path].version for path in untouched if path in old}
        self._old = {file.version.id: file for file in old.values()}
        self._old |= {identity: old[path] for identity, path in paths.items() if path in old}
        self._old_removals = [each for file in old.values() for each in file.removals]
        self._stand_ins: dict[int, set[int]] = defaultdict(set)
        self._changes = {c.position: c for file in old.values() for c in file.changes}

    def at(self, position: int) -> Self:
        earlier = super().at(position)
        earlier._window = self._window.at(position)
        return earlier

    def _sources_of(self, version: Version, origins: Origins) -> set[int]:
        """The inherited versions that a file is, or holds the lines of."""
        lines = Counter(origin >> LINE_BITS for origin in origins if origin > 0)
        sources = {version.file, *(each for each in lines if lines[each] >= _FEWEST_MOVED_LINES)}
        return {each for each in sources if each >> FILE_BITS == self.anchor}

    def version(self, path: str, blob: str) -> Version | None:
        version = self._window.version(path, blob)
        # Whether the window inherited a file already depends on changes that may come later.
        return version if version and version.position > self.anchor else self._untouched.get(path)

    def origins_of(self, version: Version) -> Origins:
        if version.id < 0:
            return array("q", self._old[version.id].origins)
        in_window = self._window.origins_of(version)
        origins = array("q", map(self._true_origin, in_window))
        for stand_in, origin in zip(in_window, origins, strict=True):
            if stand_in != origin:
                self._stand_ins[origin].add(stand_in)
        return origins

    def _true_origin(self, origin: int) -> int:
        version, line = split_origin(origin)
        old = self._old.get(version)
        return old.origins[line] if old and line < len(old.origins) else origin

    def past_of(self, version: Version | None) -> Past:
        own = self._window.past_of(version) if version and version.id > 0 else Past()
        old = version and self._old.get(version.file)
        return own.following(old.version.past) if old else own

    def past_fixes(self, file: int) -> list[Change]:
        old = self._old[file].fixes if file in self._old else []
        return self._window.past_fixes(file) + list(map(self.change, old))

    def removals(self, origins: Collection[int]) -> list[Removal]:
        stand_ins = [each for origin in origins for each in self._stand_ins.get(origin, ())]
        recent = [
            each._replace(above=self._true_origin(each.above), below=self._true_origin(each.below))
            for each in self._window.removals([*origins, *stand_ins])
        ]
        versions = {split_origin(origin)[0] for origin in origins}
        return recent + [
            each
            for each in self._old_removals
            if each.version in versions or each.above in origins or each.below in origins
        ]

    def missing(self) -> dict[str, str]:
        return self._window.missing() | {
            b: path for file in self._old.values() for b, path in file.missing.items()
        }
