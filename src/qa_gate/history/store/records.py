"""What mining keeps about changes, files and lines."""

from datetime import UTC, date, datetime
from typing import Literal, NamedTuple, Self

DAY = 86_400
HORIZON = 365 * DAY
"""A defect is expected if a fix reveals it within this time."""
_HALF_LIFE = 180 * DAY
_LATELY = 200
"""A half-life in changes, so that a window of history holds nearly all of such a count."""

# An origin packs a change's position, a file's index in that change and a line into 63 bits.
# It is negative for a line that holds no code, and 0 where no change is to blame.
LINE_BITS = 21
FILE_BITS = 18
POSITION_SHIFT = LINE_BITS + FILE_BITS


def version_id(position: int, index: int = 0) -> int:
    return position << FILE_BITS | index


def last_version_id(position: int) -> int:
    return version_id(position + 1) - 1


def origin_of(version: int, line: int = 0) -> int:
    """Line 0 stands for the whole edit."""
    return version << LINE_BITS | line


def split_origin(origin: int) -> tuple[int, int]:
    """The version and the line."""
    return divmod(abs(origin), 1 << LINE_BITS)


def position_of(origin: int) -> int:
    return abs(origin) >> POSITION_SHIFT


class HistoryKey(NamedTuple):
    """All that a history depends on, besides its commits."""

    mining: str
    """Names the settings that it is mined with."""
    mailmap: str
    """The hash of its blob, or empty. It applies when reading, so an edit costs no mining."""


class Change(NamedTuple):
    position: int
    """Its place in the sequence of changes, from 1."""
    commit: str
    on_main_line: bool
    role: Literal["work", "sweep", "carrier"]
    """Only work can be a fix or an origin. A carrier merges in changes that count themselves."""
    time: int
    author: str
    """A signature, with its address. `History.people` has the name to show."""
    helpers: str
    """The signatures of its co-authors, reviewers and committers, one on each line."""
    title: str
    fix_reason: str | None
    commits: int
    files: int
    added: int
    deleted: int
    """Files and lines count only product code that really changed."""
    tests_changed: bool
    conventions: bytes
    """The style of the messages up to here, as packed floats."""
    experience: int = 0
    """The number of earlier changes by its author. It is counted when reading."""

    @property
    def hands(self) -> list[str]:
        return [self.author, *filter(None, self.helpers.split("\n"))]


class Past(NamedTuple):
    """A file's history up to some change, through its renames."""

    changes: int = 0
    fixes: int = 0
    lines_added: int = 0
    lines_deleted: int = 0
    born: int = 0
    last_changed: int = 0
    recent_changes: float = 0.0
    recent_fixes: float = 0.0
    """The recent counts halve every 180 days, and stand as of `last_changed`."""
    last_position: int = 0
    lately_changed: float = 0.0
    lately_fixed: float = 0.0
    """These halve with every 200 changes to the repository, and stand as of `last_position`."""

    @property
    def is_new(self) -> bool:
        return not (self.changes or self.born)

    def fading(self, time: int) -> float:
        return float(0.5 ** (max(0, time - self.last_changed) / _HALF_LIFE))

    def ebbing(self, position: int) -> float:
        return float(0.5 ** ((position - self.last_position) / _LATELY))

    def following(self, earlier: "Past") -> Self:
        """A past inside a window, together with the file's past before that."""
        time = self.last_changed if self.changes else earlier.last_changed
        fading = earlier.fading(time)
        return self._replace(
            changes=self.changes + earlier.changes,
            fixes=self.fixes + earlier.fixes,
            lines_added=self.lines_added + earlier.lines_added,
            lines_deleted=self.lines_deleted + earlier.lines_deleted,
            born=earlier.born,
            last_changed=time,
            recent_changes=self.recent_changes + fading * earlier.recent_changes,
            recent_fixes=self.recent_fixes + fading * earlier.recent_fixes,
        )

    def after(self, change: Change, fixed: bool, lines_added: int, lines_deleted: int) -> Self:
        time, fading, ebbing = change.time, self.fading(change.time), self.ebbing(change.position)
        return type(self)(
            self.changes + 1,
            self.fixes + fixed,
            self.lines_added + lines_added,
            self.lines_deleted + lines_deleted,
            time if self.is_new else self.born,
            time,
            self.recent_changes * fading + 1,
            self.recent_fixes * fading + fixed,
            change.position,
            self.lately_changed * ebbing + 1,
            self.lately_fixed * ebbing + fixed,
        )


class EditSize(NamedTuple):
    """How much one change did to one file, as its diff shows without parsing."""

    added: int
    deleted: int
    """Lines of code that really changed."""
    decisions: int
    hunks: int


class Version(NamedTuple):
    """A file as one change left it."""

    id: int
    file: int
    """The id of its first version, which follows it through renames."""
    path: str
    blob: int
    """The leading digits of the blob's hash."""
    is_code: bool
    """False when its content shows it to be generated or minified."""
    depth: int
    """How many versions must be replayed to get its origins."""
    lines: int
    added: int
    deleted: int
    decisions: int
    hunks: int
    fixed: bool
    past: Past
    """Up to and including this change."""

    @property
    def position(self) -> int:
        return self.id >> FILE_BITS

    @property
    def size(self) -> EditSize:
        return EditSize(self.added, self.deleted, self.decisions, self.hunks)

    @property
    def blob_hash(self) -> str:
        return f"{self.blob:015x}"

    def holds(self, blob: str) -> bool:
        return self.blob == short_blob(blob)


def short_blob(blob: str) -> int:
    return int(blob[:15], 16)


class Defect(NamedTuple):
    """One traced line's share of a defect."""

    fix: int
    """The position of the fix."""
    known: int
    """The fix's time."""
    origin: int
    weight: float

    @property
    def position(self) -> int:
        """That of the change to blame."""
        return position_of(self.origin)

    @property
    def version(self) -> int:
        return split_origin(self.origin)[0]

    @property
    def line(self) -> int:
        """In that version. It is 0 where the whole edit is to blame."""
        return split_origin(self.origin)[1]


class Removal(NamedTuple):
    """The code that one hunk of a fix took out of a file."""

    version: int
    """The one that the fix made."""
    line: int
    lines: int
    """Where the hunk starts in that version, and how many lines it has there."""
    above: int
    below: int
    """The origins of the nearest lines of code on each side, or 0."""
    code: bytes
    """One line for each that it took out, without comments or whitespace."""

    @property
    def fix(self) -> int:
        """The position of the fix."""
        return self.version >> FILE_BITS

    @property
    def replacement(self) -> range:
        """The origins of the lines that the fix wrote in its place."""
        first = origin_of(self.version, self.line)
        return range(first, first + self.lines)


def day_of(time: int) -> date:
    return datetime.fromtimestamp(time, UTC).date()
