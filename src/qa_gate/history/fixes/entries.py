"""What a change's own changelog entries declare it to be.

An entry is a line in a changelog, or a fragment: a small file that a tool such as towncrier adds to
the changelog at the next release.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from qa_gate.git.blobs import Blobs
from qa_gate.git.diffs import Diff
from qa_gate.git.objects import REGULAR_MODES, Objects
from qa_gate.git.patches import PathChange
from qa_gate.history.fixes.changelogs import Entry, added_entries, entries_in, type_named
from qa_gate.history.fixes.titles import DeclaredType
from qa_gate.patterns import regex
from qa_gate.source.kinds import Kind

_PROSE = r"(?:\.(?:md|mdx|markdown|rst|txt|adoc|rdoc))?"
_CHANGELOG = regex(
    r"(?:.*/)?(?:[\w-]+[-_.])?(?:change[-_ ]?log|changes|news|history|release[-_ ]?notes|releases"
    rf"|whats[-_]?new|unreleased)(?:[-_.](?:v?\d[\dx.]*|unreleased|next))?{_PROSE}"
)
_IN_FOLDER_OF_FRAGMENTS = regex(
    r"(?:.*/)?[._]?(?:(?:upcoming[-_])?change(?:log)?s?|news(?:fragments)?|release[-_]?notes"
    r"|unreleased|chloggen)(?:\.d)?/(?P<name>.+)"
)
_TOWNCRIER = regex(rf"(?:.*/)?(?P<name>[^/]+?)\.(?P<type>[a-z_-]+?)(?:\.\d+)?{_PROSE}")
_TYPE_FIRST = regex(r"(?:.*/)?(?P<type>fix|fixed|bugfix|new|feature|added)[-_/].*\.(?:md|rst|txt)")
_TYPE_INSIDE = regex(r".*\.(?:md|rst|txt|ya?ml|json)")
_TYPE_FIELD = regex(
    r"""(?im)^[ \t:`"]*(?:(?:change_)?type|kind|tags|release-note)"?: *["']?(\w+)"""
)
_NOT_THE_PROJECTS = (Kind.TEST, Kind.EXAMPLE, Kind.VENDORED)
_MOST_ENTRIES = 5
"""A change with more writes up the work of others, as before a release."""


class _Note(NamedTuple):
    """What a path says about its file."""

    is_changelog: bool = False
    entry: Entry | None = None
    """That of a fragment whose name gives its type. Other files have to be read."""


def notes_among(paths: Iterable[PathChange]) -> list[PathChange]:
    """The changelogs and fragments."""
    return [file for file in paths if _note(file.path)]


def notes_in(diff: Diff) -> list[PathChange]:
    skipped = [file for file, kind in diff.skipped if kind not in _NOT_THE_PROJECTS]
    return notes_among([*skipped, *(each.file for each in diff.files)])


@lru_cache(maxsize=1 << 15)
def _note(path: str) -> _Note | None:
    path = path.lower()
    inside = _IN_FOLDER_OF_FRAGMENTS.fullmatch(path)
    if named := _TOWNCRIER.fullmatch(path):
        kind = type_named(named["type"])
        # The folder is a setting of the tool, so a ticket's number and a plain type tell enough.
        is_numbered = named["name"].isdigit() or named["name"].startswith("+")
        if (inside and kind) or (is_numbered and kind in ("fix", "feat")):
            return _Note(entry=Entry(str(kind), named["type"]))
    if _CHANGELOG.fullmatch(path):
        return _Note(is_changelog=True)
    if inside and (named := _TYPE_FIRST.fullmatch(inside["name"])):
        return _Note(entry=Entry(str(type_named(named["type"])), named["type"]))
    return _Note() if inside and _TYPE_INSIDE.fullmatch(path) else None


def declared_types(
    objects: Objects, changes: Sequence[Sequence[PathChange]]
) -> list[DeclaredType | None]:
    """For each change's notes. Nothing is diffed, and a file's versions are read together."""
    unread = sorted(
        (file.path, number, file)
        for number, notes in enumerate(changes)
        if not _is_write_up(notes)
        for file in notes
    )
    wanted = [file for _, _, file in unread if not (_note(file.path) or _Note()).entry]
    blobs = Blobs(objects, (blob for file in wanted for blob in reversed(file.blobs)))
    entries: list[Counter[Entry]] = [Counter() for _ in changes]
    for _, number, file in unread:
        entries[number].update(_added_by(file, blobs))
    return list(map(_declared, entries))


def _is_write_up(notes: Sequence[PathChange]) -> bool:
    """A release moves the fragments into the changelog."""
    return len(notes) > _MOST_ENTRIES or any(not file.blob for file in notes)


def _added_by(file: PathChange, blobs: Blobs) -> Iterator[Entry]:
    note = _note(file.path) or _Note()
    if note.entry:
        # To edit a fragment is to amend the change that added it.
        if not file.old_blob:
            yield note.entry
        return
    old = blobs.read(file.old_blob) if file.old_blob else b""
    new = blobs.read(file.blob)
    if old is None or new is None or file.mode not in REGULAR_MODES:
        return
    if note.is_changelog or file.old_blob:
        yield from added_entries(old, new).elements()
    elif fields := _TYPE_FIELD.findall(new.decode(errors="replace")):
        yield from (Entry(type_named(word) or "other", word) for word in fields)
    else:
        yield from entries_in(new).elements()


def _declared(entries: Counter[Entry]) -> DeclaredType | None:
    """A fix may come with a chore. With a feature or anything else, the message decides."""
    types = {entry.type for entry in entries}
    types = types - {"chore"} or types
    if len(types) != 1 or types == {"other"} or entries.total() > _MOST_ENTRIES:
        return None
    entry = min(each for each in entries if each.type in types)
    return DeclaredType(entry.type, f'changelog entry "{entry.label}"')
