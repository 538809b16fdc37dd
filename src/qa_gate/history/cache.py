"""The cache's files. They hold plain data, and losing them only costs time."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from qa_gate.history.seal import Seal
from qa_gate.source.functions import parser_versions

_CACHED_PACKAGES = ("source", "history", "ranking")
_KEPT_HISTORIES = 3
_MEMO_BYTES = 100 * 2**20
_WAIT_SECONDS = 600

_HISTORY_TABLES = """
CREATE TABLE IF NOT EXISTS changes (
    position INTEGER PRIMARY KEY, hash, on_main_line, role, time, author, experience, title,
    fix_reason, commits, files, added, deleted, tests_changed, conventions, person);
CREATE INDEX IF NOT EXISTS changes_by_person ON changes (person);
CREATE INDEX IF NOT EXISTS fixes ON changes (position, time) WHERE fix_reason IS NOT NULL;
CREATE TABLE IF NOT EXISTS commits (hash PRIMARY KEY, position) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS versions (
    id INTEGER PRIMARY KEY, file, path, blob, is_code, depth,
    lines, added, deleted, decisions, hunks, fixed,
    changes, fixes, lines_added, lines_deleted, born, last_changed, recent_changes, recent_fixes,
    previous, parent, origins);
CREATE INDEX IF NOT EXISTS versions_by_path ON versions (path);
CREATE INDEX IF NOT EXISTS versions_by_file ON versions (file);
CREATE TABLE IF NOT EXISTS defects (
    position, origin, weight, PRIMARY KEY (position, origin)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fix_marks (mark INTEGER PRIMARY KEY, position);
CREATE TABLE IF NOT EXISTS missing (position, path, blob);
"""
_MEMO_TABLE = "CREATE TABLE IF NOT EXISTS memo (key PRIMARY KEY, value);"


def key_of(*parts: object) -> str:
    """Every key also names the code, the shipped models and the parsers, so none outlives them."""
    return hashlib.sha256(_code_version() + ascii(parts).encode()).hexdigest()[:24]


@cache
def _code_version() -> bytes:
    digest = hashlib.sha256(parser_versions().encode())
    for package in _CACHED_PACKAGES:
        for file in sorted(Path(__file__).parent.with_name(package).glob("*.*")):
            digest.update(file.read_bytes())
    return digest.digest()


class Cache:
    """Without a folder, or with one that cannot be written, it lasts for one run."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._memo: sqlite3.Connection | None = None
        self._seals: list[Seal] = []

    def history(self, key: str) -> sqlite3.Connection:
        if self.folder:
            with suppress(OSError):
                files = sorted(self.folder.glob("history-*.sqlite"), key=_last_written)
                others = [file for file in files if file.name != f"history-{key}.sqlite"]
                _remove(others[: -(_KEPT_HISTORIES - 1)])
            seal = Seal(self.folder / f"history-{key}.sqlite")
            seal.verify()
            self._seals.append(seal)
        return self._connect(f"history-{key}.sqlite", _HISTORY_TABLES)

    def _connect(self, name: str, tables: str) -> sqlite3.Connection:
        path = ":memory:"
        if self.folder:
            with suppress(OSError):
                if not self.folder.is_dir():
                    self.folder.mkdir(parents=True, exist_ok=True)
                    # In a work tree, the next run would take the cache for uncommitted work.
                    (self.folder / ".gitignore").write_text("*\n")
                path = str(self.folder / name)
        database = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        # With a write-ahead log, a run keeps its view while another extends or rewinds the cache.
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -40000;"
            + tables
        )
        return database

    def _memo_database(self) -> sqlite3.Connection:
        if not self._memo:
            if self.folder:
                with suppress(OSError):
                    if (self.folder / "memo.sqlite").stat().st_size > _MEMO_BYTES:
                        _remove([self.folder / "memo.sqlite"])
            self._memo = self._connect("memo.sqlite", _MEMO_TABLE)
        return self._memo

    def recall(self, keys: Iterable[str]) -> dict[str, bytes]:
        database = self._memo_database()
        return {
            key: zlib.decompress(value)
            for key in keys
            for (value,) in database.execute("SELECT value FROM memo WHERE key = ?", (key,))
        }

    def remember(self, values: Mapping[str, bytes]) -> None:
        """Each key must name everything that its value depends on."""
        if not values:
            return
        rows = [(key, zlib.compress(value, 1)) for key, value in values.items()]
        with self._memo_database() as database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)

    def memoised(self, key: str, compute: Callable[[], bytes]) -> bytes:
        value = self.recall([key]).get(key)
        if value is None:
            self.remember({key: (value := compute())})
        return value

    def close(self) -> None:
        if self._memo:
            self._memo.close()
            self._memo = None
        while self._seals:
            self._seals.pop().renew()

    def discard(self) -> None:
        """Delete our files, and no others, and go on without the folder."""
        self.close()
        if self.folder:
            with suppress(OSError):
                _remove([*self.folder.glob("history-*.sqlite"), self.folder / "memo.sqlite"])
        self.folder = None


CACHE_FAULTS = (sqlite3.DatabaseError, zlib.error)


def _last_written(file: Path) -> float:
    return file.stat().st_mtime


def _remove(databases: Iterable[Path]) -> None:
    for database in databases:
        for suffix in ("-wal", "-shm", "-seal", ""):
            database.with_name(database.name + suffix).unlink(missing_ok=True)
