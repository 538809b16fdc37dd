"""A repository's mined past, as it was known at one change. Nothing later can be seen from here."""

import copy
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from qa_gate.git.diffs import hunks_between
from qa_gate.git.objects import Objects
from qa_gate.git.paths import decode_path, encode_path
from qa_gate.git.signatures import Mailmap
from qa_gate.history.people.roster import People, Roster, Signed
from qa_gate.history.store.origins import Origins, OriginStore, no_origins, with_unknown_lines
from qa_gate.history.store.records import (
    FILE_BITS,
    POSITION_SHIFT,
    Change,
    Defect,
    HistoryKey,
    Past,
    Removal,
    Version,
    last_version_id,
    short_blob,
    split_origin,
    version_id,
)

TABLES = """
CREATE TABLE IF NOT EXISTS changes (
    position INTEGER PRIMARY KEY, hash, on_main_line, role, time, author, helpers, title,
    fix_reason, commits, files, added, deleted, tests_changed, conventions);
CREATE INDEX IF NOT EXISTS fixes ON changes (position, time) WHERE fix_reason IS NOT NULL;
CREATE TABLE IF NOT EXISTS commits (hash PRIMARY KEY, position) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS versions (
    id INTEGER PRIMARY KEY, file, path, blob, is_code, depth,
    lines, added, deleted, decisions, hunks, fixed,
    changes, fixes, lines_added, lines_deleted, born, last_changed, recent_changes, recent_fixes,
    last_position, lately_changed, lately_fixed, previous, parent, origins);
CREATE INDEX IF NOT EXISTS versions_by_path ON versions (path);
CREATE INDEX IF NOT EXISTS versions_by_file ON versions (file);
CREATE TABLE IF NOT EXISTS defects (
    position, origin, weight, PRIMARY KEY (position, origin)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fix_marks (mark INTEGER PRIMARY KEY, position);
CREATE TABLE IF NOT EXISTS removals (version, line, lines, above, below, code);
CREATE INDEX IF NOT EXISTS removals_by_version ON removals (version);
CREATE INDEX IF NOT EXISTS removals_by_above ON removals (above);
CREATE INDEX IF NOT EXISTS removals_by_below ON removals (below);
CREATE TABLE IF NOT EXISTS inherited (version INTEGER PRIMARY KEY, position);
CREATE TABLE IF NOT EXISTS earlier_authors (signature PRIMARY KEY, changes) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS missing (position, path, blob);
"""
_VERSION_FIELDS = (*Version._fields[:-1], *Past._fields)
_VERSION = ", ".join(f"versions.{field}" for field in _VERSION_FIELDS)
_PAST_START = len(Version._fields) - 1
_HASH_BYTES = 8
CAN_BE_SAVED = hasattr(sqlite3.Connection, "serialize")
"""Not with some builds of SQLite before 3.36."""


class History:
    def __init__(
        self,
        database: sqlite3.Connection,
        objects: Objects,
        key: HistoryKey,
        position: int,
        anchor: int = 0,
    ) -> None:
        self.key = key
        self.position = position
        self.anchor = anchor
        """In a window, the position that stands for all older changes. 0 if history is whole."""
        self.database = database
        self.objects = objects
        self._origins = OriginStore(self._query)
        self._changes: dict[int, Change] = {}
        self._latest_of_path: dict[str, Version | None] = {}
        self._latest_of_file: dict[int, Version] = {}
        self._roster = Roster(self._signed, Mailmap(objects, key.mailmap))

    def at(self, position: int) -> Self:
        """The same history as it was known earlier."""
        earlier = copy.copy(self)
        earlier.position = min(position, self.position)
        earlier._latest_of_path, earlier._latest_of_file = {}, {}
        return earlier

    def save(self, path: Path) -> None:
        """A copy for workers, which can neither share a connection nor see its transaction."""
        path.write_bytes(self.database.serialize())

    def _query(self, query: str, *values: object) -> sqlite3.Cursor:
        return self.database.execute(query, values)

    def change(self, position: int) -> Change:
        if position not in self._changes:
            self._changes[position] = self._select_changes("position = ?", position)[0]
        return self._changes[position]

    def conventions(self) -> bytes:
        return self.change(self.position).conventions if self.position else b""

    def changes(self, first: int = 1) -> list[Change]:
        return self._select_changes("position BETWEEN ? AND ?", first, self.position)

    def fixes(self) -> list[Change]:
        return self._select_changes("fix_reason IS NOT NULL AND position <= ?", self.position)

    def count_fixes(self) -> int:
        query = "SELECT count(*) FROM changes WHERE fix_reason IS NOT NULL AND position <= ?"
        return int(self._query(query, self.position).fetchone()[0])

    def change_of(self, commit: str) -> Change | None:
        """The change that is this commit, or merged it. The hash may be abbreviated."""
        low, high = (commit_key(commit.ljust(2 * _HASH_BYTES, digit)) for digit in "0f")
        query = "SELECT position FROM commits WHERE hash BETWEEN ? AND ? AND position <= ? LIMIT 2"
        found = self._query(query, low, high, self.position).fetchall()
        return self.change(found[0][0]) if len(found) == 1 else None

    def main_line_position(self, commit: str) -> int:
        """That of the change which is this commit, or 0 if the main line has none."""
        query = """SELECT position FROM commits JOIN changes USING (position)
            WHERE commits.hash = ? AND changes.hash = ? AND on_main_line AND position <= ?"""
        found = self._query(query, commit_key(commit), bytes.fromhex(commit), self.position)
        return int((found.fetchone() or [0])[0])

    @property
    def people(self) -> People:
        return People(self._roster, self.position)

    def experience(self, signature: str) -> int:
        return self._roster.changes_by(signature, self.position)

    def _signed(self) -> Signed:
        """All that is older than a window counts as made at position 0."""
        signed = {each: [0] * count for each, count in self._query("SELECT * FROM earlier_authors")}
        query = "SELECT author, position FROM changes WHERE position > ? ORDER BY position"
        for signature, position in self._query(query, self.anchor):
            signed.setdefault(signature, []).append(position)
        return signed

    def _select_changes(self, condition: str, *values: object) -> list[Change]:
        query = f"SELECT * FROM changes WHERE {condition} ORDER BY position"
        rows = self._query(query, *values)
        return [self._with_experience(Change(row[0], row[1].hex(), *row[2:])) for row in rows]

    def _with_experience(self, change: Change) -> Change:
        before = self._roster.changes_by(change.author, change.position - 1)
        return Change._make((*change[:-1], before))

    def version(self, path: str, blob: str) -> Version | None:
        """The file with this content or, where history never shows it, its latest version."""
        if path not in self._latest_of_path:
            self._latest_of_path[path] = self._last_version("path = ?", encode_path(path))
        latest, wanted = self._latest_of_path[path], short_blob(blob)
        if latest is None or latest.blob == wanted:
            return latest
        return self._last_version("path = ? AND blob = ?", encode_path(path), wanted) or latest

    def origins(self, version: Version | None, blob: str) -> Origins:
        if not version or not blob:
            return no_origins()
        origins = self.origins_of(version)
        if version.holds(blob):
            return origins
        # Rare: a branch went on from a commit inside a pull request. Its other lines are known.
        return with_unknown_lines(origins, hunks_between(self.objects, version.blob_hash, blob))

    def origins_of(self, version: Version) -> Origins:
        return self._origins.of(version.id)

    def writers(self, origins: Iterable[int]) -> list[tuple[Change, int]]:
        """The changes that wrote these lines of code, and how many each wrote."""
        positions = Counter(origin >> POSITION_SHIFT for origin in origins if origin > 0)
        return [(self.change(position), lines) for position, lines in positions.items()]

    def past_of(self, version: Version | None) -> Past:
        return self.latest(version.file).past if version else Past()

    def latest(self, file: int) -> Version:
        """A file's last version on any branch, which holds all of its past."""
        if file not in self._latest_of_file:
            self._latest_of_file[file] = self._last_version("file = ?", file)  # type: ignore[assignment]
        return self._latest_of_file[file]

    def past_fixes(self, file: int) -> list[Change]:
        """The fixes that changed a file's code, newest first."""
        fixed = f"SELECT id >> {FILE_BITS} FROM versions WHERE file = ? AND id <= ? AND fixed"
        limit = last_version_id(self.position)
        return self._select_changes(f"position IN ({fixed})", file, limit)[::-1]

    def removals(self, origins: Collection[int]) -> list[Removal]:
        """What fixes took out next to these lines, and all that those which wrote them did."""
        lines = json.dumps(list(origins))
        versions = json.dumps(list({split_origin(origin)[0] for origin in origins}))
        among = "IN (SELECT value FROM json_each(?))"
        query = f"""SELECT * FROM removals
            WHERE (above {among} OR below {among} OR version {among}) AND +version <= ?"""
        rows = self._query(query, lines, lines, versions, last_version_id(self.position))
        return list(map(Removal._make, rows))

    def all_removals(self) -> list[Removal]:
        query = "SELECT * FROM removals WHERE version <= ?"
        return list(map(Removal._make, self._query(query, last_version_id(self.position))))

    def fixed_paths(self) -> dict[int, list[str]]:
        """The files whose code each fix changed, by the fix's position."""
        paths = defaultdict(list)
        query = "SELECT id, path FROM versions WHERE fixed AND id <= ?"
        for version, path in self._query(query, last_version_id(self.position)):
            paths[version >> FILE_BITS].append(decode_path(path))
        return paths

    def versions(self, first: int, last: int) -> list[Version]:
        """The versions that the changes at these positions made."""
        query = f"SELECT {_VERSION} FROM versions WHERE id BETWEEN ? AND ?"
        return [_version(row) for row in self._query(query, *self._ids(first, last))]

    def files_changed(self, first: int) -> list[tuple[int, int, str]]:
        """The position, file and path of each version from here on."""
        query = f"SELECT id >> {FILE_BITS}, file, path FROM versions WHERE id BETWEEN ? AND ?"
        rows = self._query(query, *self._ids(first, self.position))
        return [(position, file, decode_path(path)) for position, file, path in rows]

    def version_numbered(self, identity: int) -> Version:
        query = f"SELECT {_VERSION} FROM versions WHERE id = ?"
        return _version(self._query(query, identity).fetchone())

    def versions_with_pasts(
        self, first: int, every: bool = False
    ) -> Iterator[tuple[Version, Past]]:
        """Each version from here on that changed code, or `every` one, and the past before it."""
        before = ", ".join(f"earlier.{field}" for field in Past._fields)
        query = f"""SELECT {_VERSION}, {before} FROM versions
            LEFT JOIN versions AS earlier ON earlier.id = versions.previous
            WHERE versions.id BETWEEN ? AND ? AND (? OR versions.added + versions.deleted > 0)
            ORDER BY versions.id"""
        split = len(_VERSION_FIELDS)
        for row in self._query(query, *self._ids(first, self.position), every):
            yield _version(row[:split]), Past() if row[split] is None else Past(*row[split:])

    def _ids(self, first: int, last: int) -> tuple[int, int]:
        return version_id(first), last_version_id(min(last, self.position))

    def _last_version(self, condition: str, *values: object) -> Version | None:
        query = f"SELECT {_VERSION} FROM versions WHERE {condition} AND id <= ? ORDER BY id DESC"
        limit = last_version_id(self.position)
        row = self._query(query + " LIMIT 1", *values, limit).fetchone()
        return _version(row) if row else None

    def defects(self, first: int = 1, since: int = 0) -> list[Defect]:
        """What the fixes from this position and time on were traced to."""
        query = """SELECT position, time, origin, weight FROM defects JOIN changes USING (position)
            WHERE position BETWEEN ? AND ? AND time >= ? ORDER BY position, origin"""
        return [Defect(*row) for row in self._query(query, first, self.position, since)]

    def has_fix_marked(self, marks: Sequence[int]) -> bool:
        places = ",".join("?" * len(marks))
        query = f"SELECT 1 FROM fix_marks WHERE mark IN ({places}) AND position <= ?"
        return self._query(query, *marks, self.position).fetchone() is not None

    def missing(self) -> dict[str, str]:
        """The path of each blob that mining needed and the clone lacked."""
        query = "SELECT blob, path FROM missing WHERE position <= ?"
        rows = self._query(query, self.position)
        return {blob: decode_path(path) for blob, path in rows}


def commit_key(commit: str) -> bytes:
    return bytes.fromhex(commit[: 2 * _HASH_BYTES])


def _version(row: Sequence[Any]) -> Version:
    past = Past(*row[_PAST_START:])
    return Version._make((row[0], row[1], decode_path(row[2]), *row[3:_PAST_START], past))
