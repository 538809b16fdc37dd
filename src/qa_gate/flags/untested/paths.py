"""Map a report's paths to the repository's.

A path that starts in this clone, or in the package that holds the report, is taken at its word.
Other reports name files as another machine saw them, or by their module or package. Their paths
and the repository's end alike and start differently. Each pair of files with one name suggests a
move, from one start to another, and the moves that explain the most files are taken.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

Parts = tuple[str, ...]

INSTALLED = frozenset(("node_modules", "site-packages", "vendor"))
"""Folders that hold other projects."""
_NAMESAKES = 50
"""An ending that more files share, such as `index.js`, suggests nothing."""
_LEAST_SHARE = 0.5
"""Of the files in a folder of the report. With fewer in the repository, it is another project's."""


class _Move(NamedTuple):
    source: Parts
    """How paths start in the report."""
    target: Parts


class Mapped(NamedTuple):
    paths: dict[str, list[str]]
    """For a path of the repository, its names in the report."""
    ambiguous: set[str]
    """Paths of the repository that a name fits no better than it fits another."""


def is_absolute(name: str) -> bool:
    return bool(re.match(r"[/\\]|\w:|file:", name))


def map_paths(names: Collection[str], paths: set[str], report: Path, root: Path) -> Mapped:
    """`root` is the top of the clone."""
    place = report.resolve()
    is_inside = place.is_relative_to(root)
    # Of a report that is kept elsewhere, only its own name and its folder's say anything.
    home = place.relative_to(root).parts if is_inside else place.parts[-2:]
    top = f"{_normal(str(root))}/"
    here = {name: _normal(name)[len(top) :] for name in names if _normal(name).startswith(top)}
    # If none is the repository's own, the tests ran on a built or installed copy.
    placed = {} if paths.isdisjoint(here.values()) else here
    if is_inside:
        placed |= _in_package([name for name in names if not is_absolute(name)], paths, home)
    mapped = _by_moves([name for name in names if name not in placed], paths, home)
    for name, path in placed.items():
        if path in paths:
            mapped.paths[path].append(name)
    return mapped


def _in_package(names: Collection[str], paths: set[str], report: Parts) -> dict[str, str]:
    """Where relative names lead from the nearest folder above the report that has most of them."""
    known = paths | {posixpath.dirname(path) for path in paths}
    for depth in range(len(report) - 1, 0, -1):
        package = "/".join(report[:depth])
        placed = {name: _normal(f"{package}/{name}") for name in names}
        # A file that is generated, or since deleted, is still in one of the package's folders.
        at_home = sum(
            path in known
            or (posixpath.dirname(path) in known and posixpath.dirname(path) != package)
            for name, path in placed.items()
            if path in known or not _normal(name).startswith(f"{package}/")
        )
        if at_home > _LEAST_SHARE * len(names):
            return placed
    return {}


def _by_moves(names: Collection[str], paths: Iterable[str], home: Parts) -> Mapped:
    by_ending = _by_ending(paths, {_parts(name)[-1] for name in names})
    explained: dict[_Move, dict[str, str]] = defaultdict(dict)
    for name in names:
        for move, path in _moves(_parts(name), by_ending):
            explained[move][name] = path
    starts = Counter(_parts(name)[:end] for name in names for end in range(len(_parts(name))))
    words = {*home, *re.split(r"[\W_]+", "/".join(home))}

    def merit(move: _Move) -> tuple[int, ...]:
        return (
            len(explained[move]),
            -len(move.source),
            len(list(takewhile(bool, map(eq, home, move.target)))),
            # As in `coverage/api/lcov.info`, or an artifact called `coverage-api`.
            len(words.intersection(move.target)),
            not move.target,
            len(set(move.source).intersection(move.target)),
        )

    chosen: dict[str, _Move] = {}
    sources: set[Parts] = set()
    mapped = Mapped(defaultdict(list), set())
    for move in sorted(explained, key=lambda move: (merit(move), move), reverse=True):
        # A file that a better move would have placed, were it in the repository, is not in it.
        inside = any(move.source[:end] in sources for end in range(1, len(move.source)))
        if inside or not _is_likely(move, len(explained[move]), starts, explained[move]):
            continue
        for name, path in explained[move].items():
            if name not in chosen:
                chosen[name] = move
                sources.add(move.source)
                mapped.paths[path].append(name)
            elif merit(chosen[name]) == merit(move):
                mapped.ambiguous.update((path, explained[chosen[name]][name]))
    return mapped


def _is_likely(move: _Move, files: int, starts: Counter[Parts], names: Iterable[str]) -> bool:
    """Whether more than a chance likeness of names speaks for it."""
    shares_a_folder = any(len(_parts(name)) - len(move.source) > 1 for name in names)
    if not move.source or shares_a_folder:
        return True
    foreign = not INSTALLED.isdisjoint(move.source)
    return not foreign and files >= _LEAST_SHARE * starts[move.source]


def _normal(name: str) -> str:
    return posixpath.normpath(name.removeprefix("file://").replace("\\", "/"))


def _parts(name: str) -> Parts:
    return tuple(part for part in _normal(name).split("/") if part not in ("", "..")) or ("",)


def _by_ending(paths: Iterable[str], file_names: set[str]) -> dict[Parts, list[Parts]]:
    found = defaultdict(list)
    for path in paths:
        if path.rpartition("/")[2] in file_names:
            parts = tuple(path.split("/"))
            for start in range(len(parts)):
                found[parts[start:]].append(parts)
            found["", *parts].append(parts)
    return found


def _moves(name: Parts, by_ending: dict[Parts, list[Parts]]) -> Iterable[tuple[_Move, str]]:
    """One for each file that ends as this name does, with all that the two share left out."""
    seen = set()
    for start in range(len(name)):
        ending = name[start:]
        matches = by_ending.get(ending, [])
        for path in matches if len(matches) <= _NAMESAKES else by_ending.get(("", *ending), []):
            if path not in seen:
                seen.add(path)
                yield _Move(name[:start], path[: -len(ending)]), "/".join(path)
