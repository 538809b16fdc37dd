"""How many lines the latest changes added to each folder and type of file, and how many defects."""

from collections import defaultdict
from dataclasses import dataclass

from qa_gate.git.paths import decode_path
from qa_gate.history.store.history import History
from qa_gate.history.store.records import FILE_BITS, LINE_BITS, last_version_id

_CHANGES = 800
"""As many as a window of history usually holds."""
_HALF_LIFE = 200
"""In changes."""
_EDITS = """SELECT id, path, added FROM versions
    WHERE id > ? AND id <= ? AND added + deleted > 0 ORDER BY id"""
_TRACED = f"""SELECT abs(origin) >> {LINE_BITS}, sum(weight) FROM defects
    WHERE position > ? AND position <= ? GROUP BY 1"""


@dataclass(slots=True)
class Activity:
    """Sums over edits to files, in which older ones count for less."""

    added: float = 0
    defects: float = 0
    """Those that have been traced to the edits so far."""


class RecentActivity:
    def __init__(self, history: History) -> None:
        self.everywhere = Activity()
        self._folders: dict[str, Activity] = defaultdict(Activity)
        self._types: dict[str, Activity] = defaultdict(Activity)
        for path, own in _by_path(history).items():
            for wider in (self.everywhere, self.in_folder_of(path), self.in_type_of(path)):
                wider.added += own.added
                wider.defects += own.defects

    def in_folder_of(self, path: str) -> Activity:
        return self._folders[path.rpartition("/")[0]]

    def in_type_of(self, path: str) -> Activity:
        """That of the files with the same extension."""
        return self._types[path.rpartition(".")[2]]


def _by_path(history: History) -> dict[str, Activity]:
    last = history.position
    before = max(history.anchor, last - _CHANGES)
    traced = dict(history.database.execute(_TRACED, (before, last)))
    edits = history.database.execute(_EDITS, (last_version_id(before), last_version_id(last)))
    found: dict[bytes, Activity] = defaultdict(Activity)
    for version, path, added in edits:
        weight = 0.5 ** ((last - (version >> FILE_BITS)) / _HALF_LIFE)
        found[path].added += weight * added
        found[path].defects += weight * traced.get(version, 0)
    return {decode_path(path): own for path, own in found.items()}
