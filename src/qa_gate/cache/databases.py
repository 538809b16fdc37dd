"""The cache's files: databases of history for each set of settings, and one of results."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from qa_gate.cache.seal import Seal

_KEPT_OF_A_KIND = 3
_MEMO_BYTES = 100 * 2**20
_WAIT_SECONDS = 600

_MEMO_TABLE = "CREATE TABLE IF NOT EXISTS memo (key PRIMARY KEY, value);"


Job = TypeVar("Job")
Holding = Literal["history", "window", "line"]


class Cache:
    """Without a folder, or with one that cannot be written, it lasts for one run."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._memo: sqlite3.Connection | None = None
        self._seals: list[Seal] = []

    def database(self, kind: Holding, key: str, tables: str) -> sqlite3.Connection:
        """The one for these settings. Older ones of its kind make room for it."""
        name = f"{kind}-{key}.sqlite"
        if self.folder:
            with suppress(OSError):
                files = sorted(self.folder.glob(f"{kind}-*.sqlite"), key=_last_written)
                others = [file for file in files if file.name != name]
                _remove(others[: -(_KEPT_OF_A_KIND - 1)])
            seal = Seal(self.folder / name)
            seal.verify()
            self._seals.append(seal)
        return self._connect(name, tables)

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

    def each(
        self, jobs: Mapping[str, Job], compute: Callable[[list[Job]], Iterable[Any]]
    ) -> Iterator[Any]:
        """The result of each job, by its key: recalled, or else computed and remembered.

        `compute` gets the jobs that were not recalled, and gives a result for each. Results pass
        through JSON either way, so a warm run sees just what a cold one does.
        """
        database = self._memo_database()
        query = "SELECT value FROM memo WHERE key = ?"
        known = {key: value for key in jobs for (value,) in database.execute(query, (key,))}
        new = [key for key in jobs if key not in known]
        computed = iter(compute([jobs[key] for key in new]) if new else ())
        for key in jobs:
            if key in known:
                yield json.loads(zlib.decompress(known[key]))
                continue
            text = json.dumps(next(computed), separators=(",", ":")).encode()
            known[key] = zlib.compress(text, 1)
            if key == new[-1]:
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    rows = [(key, known[key]) for key in new]
                    database.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)
            yield json.loads(text)

    def memoised(self, key: str, compute: Callable[[], Any]) -> Any:
        return next(self.each({key: None}, lambda _: [compute()]))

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
                for pattern in ("memo", *(f"{kind}-*" for kind in get_args(Holding))):
                    _remove(list(self.folder.glob(f"{pattern}.sqlite")))
        self.folder = None


CACHE_FAULTS = (sqlite3.DatabaseError, zlib.error)


def _last_written(file: Path) -> float:
    return file.stat().st_mtime


def _remove(databases: Iterable[Path]) -> None:
    for database in databases:
        for suffix in ("-wal", "-shm", "-seal", ""):
            database.with_name(database.name + suffix).unlink(missing_ok=True)
