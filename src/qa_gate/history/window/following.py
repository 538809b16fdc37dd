"""Find the steps before a window that touched a file, back through its renames to its birth."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from qa_gate.git.commits import parents_of
from qa_gate.git.diffs import changed_paths, changes_to, sort_out
from qa_gate.git.objects import Objects
from qa_gate.git.patches import PathChange
from qa_gate.history.window.line import Entry, Line
from qa_gate.source.kinds import PathRules

_SMALLEST_STRETCH = 3000
_STRETCHES = 8
"""History is searched from its end, in stretches, so that a young file is done with early."""

Touches = dict[int, PathChange]
"""What each step did to one file, by its position."""


class _Trail(NamedTuple):
    file: str
    """Its path at the anchor."""
    path: str
    """Its path at the time."""


def follow(
    files: Sequence[str], line: Line, objects: Objects, rules: PathRules
) -> dict[str, Touches]:
    """What is found for one file does not depend on which others are followed with it."""
    touches: dict[str, Touches] = {file: {} for file in files}
    # The position from which each trail is still to be searched, downwards.
    trails = {_Trail(file, file): line.end.position for file in files}
    renamed: list[tuple[_Trail, int]] = []
    stretch = max(_SMALLEST_STRETCH, line.end.position // _STRETCHES)
    while trails:
        last = max(trails.values())
        first = max(1, last - stretch + 1)
        open_trails = {
            trail: trails.pop(trail) for trail, at in list(trails.items()) if at >= first
        }
        found = _search(objects, dict(zip(line.commits(first, last), count(first))), open_trails)
        births = []
        for trail, top in open_trails.items():
            own = _down_to_birth(
                {at: file for at, file in found[trail.path].items() if at <= top}, line
            )
            touches[trail.file] |= own
            births += [(trail, at) for at, file in own.items() if _is_birth(file, line.entry(at))]
            if first > 1 and not any(_ends_trail(file, line.entry(at)) for at, file in own.items()):
                trails[trail] = first - 1
        for trail, position, rename in _renames(births, line, objects, rules):
            touches[trail.file][position] = rename
            earlier = _Trail(trail.file, rename.old_path)
            trails[earlier] = max(position - 1, trails.get(earlier, 0))
            renamed.append((earlier, position))
    _add_later_edits(renamed, touches, line, objects)
    return {file: dict(sorted(own.items())) for file, own in touches.items()}


def _search(
    objects: Objects, positions: Mapping[str, int], trails: Iterable[_Trail]
) -> dict[str, Touches]:
    """By path."""
    found: dict[str, Touches] = defaultdict(dict)
    paths = sorted({trail.path for trail in trails})
    for commit, files in changes_to(objects, list(positions), paths).items():
        for file in files:
            found[file.path][positions[commit]] = file
    return found


def _is_birth(file: PathChange, entry: Entry) -> bool:
    return not file.old_blob and not entry.only_carries


def _ends_trail(file: PathChange, entry: Entry) -> bool:
    """A file that a branch adds may have been added on the main line too."""
    return _is_birth(file, entry) and entry.on_main_line


def _down_to_birth(touches: Touches, line: Line) -> Touches:
    birth = max(
        (at for at, file in touches.items() if _ends_trail(file, line.entry(at))), default=0
    )
    return {at: file for at, file in touches.items() if at >= birth and file.blob}


def _renames(
    births: Sequence[tuple[_Trail, int]], line: Line, objects: Objects, rules: PathRules
) -> Iterator[tuple[_Trail, int, PathChange]]:
    """The births that mining all of history would take for renames."""
    commits = {position: line.entry(position).commit for _, position in births}
    parents = parents_of(objects, commits.values()) if commits else {}
    lines = {at: [commit, parents[commit][0]] for at, commit in commits.items() if parents[commit]}
    candidates = [
        (
            [file for file in files if len(file.blobs) == 1]
            if any(not file.blob for file in files)
            else []
        )
        for files in changed_paths(objects, list(lines.values()))
    ]
    paired = dict(zip(lines, sort_out(objects, rules, candidates)[1], strict=True))
    for trail, position in births:
        for file, _ in paired.get(position, ()):
            if file.path == trail.path != file.old_path:
                yield trail, position, file


def _add_later_edits(
    renamed: Sequence[tuple[_Trail, int]], touches: dict[str, Touches], line: Line, objects: Objects
) -> None:
    """A long-lived branch goes on editing a file under its old name."""
    first = min((position for _, position in renamed), default=None)
    later = (
        {each.commit: each.position for each in line.side_steps if each.position > first}
        if first
        else {}
    )
    found = _search(objects, later, (trail for trail, _ in renamed))
    for trail, position in renamed:
        for at, file in found[trail.path].items():
            if at > position and len(file.blobs) == 2:
                touches[trail.file].setdefault(at, file)
