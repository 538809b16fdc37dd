"""The miner's side of history: adding one change at a time."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from qa_gate.git.objects import Objects
from qa_gate.git.paths import encode_path
from qa_gate.history.store.history import History, commit_key
from qa_gate.history.store.origins import Origins, pack_whole
from qa_gate.history.store.records import (
    Change,
    HistoryKey,
    Removal,
    Version,
    last_version_id,
    origin_of,
    version_id,
)

_ROWS_HELD = 5000


class GrowingHistory(History):
    """Rows are written in bulk, which is several times as fast, and before any query."""

    def __init__(
        self,
        database: sqlite3.Connection,
        objects: Objects,
        key: HistoryKey,
        position: int,
        anchor: int = 0,
    ) -> None:
        super().__init__(database, objects, key, position, anchor)
        self._unwritten: dict[str, list[Sequence[object]]] = defaultdict(list)
        self._stored = History(database, objects, key, position)
        self._new_marks: set[int] = set()

    def add_change(self, change: Change, commits: Iterable[str]) -> None:
        if len(self._unwritten["changes"]) >= _ROWS_HELD:
            self.write()
        self.position = position = change.position
        self._changes[position] = change
        row = (position, bytes.fromhex(change.commit), *change[2:-1])
        self._unwritten["changes"].append(row)
        self._unwritten["commits"] += [(commit_key(commit), position) for commit in commits]

    def add_version(self, version: Version, origins: Origins, parent: int, packed: bytes) -> None:
        previous = self.latest(version.file).id if version.file != version.id else 0
        facts = (*version[:2], encode_path(version.path), *version[3:-1], *version.past)
        self._unwritten["versions"].append((*facts, previous, parent, packed))
        self._latest_of_path[version.path] = self._latest_of_file[version.file] = version
        self._origins.hold(version.id, origins)

    def add_earlier_authors(self, changes: Mapping[str, int]) -> None:
        self._unwritten["earlier_authors"] += changes.items()

    def unseen(self, paths: Iterable[str]) -> list[str]:
        """Those of which there is no version yet."""
        doubtful = [path for path in dict.fromkeys(paths) if not self._latest_of_path.get(path)]
        return [path for path in doubtful if not self._last_version("path = ?", encode_path(path))]

    def next_inherited(self) -> int:
        """The id for the next version that a window takes over from before it."""
        query = "SELECT coalesce(max(version) + 1, ?) FROM inherited"
        return int(self._query(query, version_id(self.anchor)).fetchone()[0])

    def add_inherited(self, version: Version, is_code: bytes) -> None:
        """For the change that is about to be added. `is_code` has a 1 or a 0 for each line."""
        marked = enumerate(is_code, origin_of(version.id, 1))
        origins = array("q", [0, *[own if code else -own for own, code in marked]])
        self.add_version(version, origins, 0, pack_whole(is_code))
        self._unwritten["inherited"].append((version.id, self.position + 1))

    def add_fix(self, marks: Sequence[int], weights: dict[int, float]) -> None:
        self._new_marks.update(marks)
        self._unwritten["fix_marks"] += [(mark, self.position) for mark in marks]
        self._unwritten["defects"] += [(self.position, *share) for share in weights.items()]

    def add_removals(self, removals: Iterable[Removal]) -> None:
        self._unwritten["removals"] += removals

    def add_missing(self, paths: dict[str, str]) -> None:
        rows = [(self.position, encode_path(path), blob) for blob, path in paths.items()]
        self._unwritten["missing"] += rows

    def experience(self, signature: str) -> int:
        """Mining tells no people apart."""
        return 0

    def _with_experience(self, change: Change) -> Change:
        return change

    def has_fix_marked(self, marks: Sequence[int]) -> bool:
        in_stored = self._stored.position and self._stored.has_fix_marked(marks)
        return bool(in_stored) or not self._new_marks.isdisjoint(marks)

    def rewind(self) -> None:
        """Forget the changes after this one."""
        inherited = "SELECT version FROM inherited WHERE position > ?"
        self._query(f"DELETE FROM versions WHERE id IN ({inherited})", self.position)
        for table in ("changes", "commits", "defects", "fix_marks", "inherited", "missing"):
            self._query(f"DELETE FROM {table} WHERE position > ?", self.position)
        self._query("DELETE FROM versions WHERE id > ?", last_version_id(self.position))
        self._query("DELETE FROM removals WHERE version > ?", last_version_id(self.position))

    def write(self) -> None:
        for table, rows in self._unwritten.items():
            if rows:
                places = ",".join("?" * len(rows[0]))
                self.database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)
        self._unwritten.clear()

    def _query(self, query: str, *values: object) -> sqlite3.Cursor:
        self.write()
        return super()._query(query, *values)
