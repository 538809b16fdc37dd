"""Where a tree keeps its tests, examples and documents, as opposed to its product."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.kinds import names
from qa_gate.source.kinds.kind import Kind

_MANIFEST = regex(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|go\.mod|Cargo\.toml|pom\.xml|Gemfile|mix\.exs"
    r"|build\.(?:gradle(?:\.kts)?|sbt)|composer\.json|Package\.swift|pubspec\.yaml|CMakeLists\.txt"
    r"|meson\.build|Makefile|manage\.py|.*\.(?:gemspec|slnx?)"
)
_BUILDS_ALL_BELOW = (".csproj", ".vbproj")
_TEST_ROOTS = ("test", "tests")
# Build tools and test runners keep these for tests, wherever they stand.
_RESERVED = regex(r"(?<![^/])(?:__(?:tests|mocks|fixtures|snapshots)__|testdata)/$")
_SOURCE_SET = regex(
    r"(?<![^/])src/(?:\w+Test|test)(?:[A-Z]\w*)?/(?=java|kotlin|scala|groovy|res|asse)"
)
_TEST_TARGET = regex(r"[a-z.]Tests$")
_TRIALS = regex(r"bench\w*|fuzz|playgrounds?")
"""Like examples, these use the product and are no part of it."""
_NOTES = regex(
    r"\.changes\w*|change(?:s|logs?|log\.d)|news(?:fragments)?|rel(?:ease)?-?notes|rfcs?"
)
_HOST_FOLDERS = (".github", ".gitlab")
# A framework serves or loads what lies here, so nothing needs to name it.
_LOADED_BY_PLACE = regex(
    r"(?<![^/])(?:src/(?:main|\w+Main)|public|static|wwwroot|templates|pages|content|assets)/"
)


class Home(NamedTuple):
    """A folder that is named as one of tests, examples or documents."""

    folder: str
    """With its final slash."""
    kind: Kind
    at_top: bool
    """Whether it stands beside the product, at the top of a project, and not inside it."""
    is_root: bool = False
    """Whether its place is evidence enough, since that is where projects keep this kind."""


class Layout:
    def __init__(self, paths: Collection[str]) -> None:
        self.paths = paths
        self._home_of_folder = cache(self._find_home)
        self.is_project = cache(self._is_project)

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        """The paths right in each folder, which ends in a slash unless it is the top."""
        found = defaultdict(list)
        for path in self.paths:
            found[path[: path.rfind("/") + 1]].append(path)
        return found

    def _is_project(self, folder: str) -> bool:
        """Whether it holds a manifest, and is not one in which all code is compiled."""
        own = [path[len(folder) :] for path in self.by_folder.get(folder, ())]
        has_manifest = not folder or any(map(_MANIFEST.fullmatch, own))
        return has_manifest and not any(name.endswith(_BUILDS_ALL_BELOW) for name in own)

    def home(self, path: str) -> Home | None:
        """The outermost folder of that sort on its path."""
        if source_set := _SOURCE_SET.search(path):
            outer = self._home_of_folder(path[: source_set.start()])
            return outer or Home(path[: source_set.end()], Kind.TEST, True, True)
        return self._home_of_folder(path[: path.rfind("/") + 1])

    def _find_home(self, folder: str) -> Home | None:
        if not folder:
            return None
        parent = folder[: folder.rfind("/", 0, -1) + 1]
        outer, own = self._home_of_folder(parent), self._own_home(parent, folder)
        if not (outer and own and own.is_root):
            return outer or own
        # The tests and examples of a manual, or a test root below a folder that proves nothing.
        is_in_a_manual = outer.kind is Kind.DOCS and own.kind is not Kind.DOCS
        return own if is_in_a_manual or not outer.is_root else outer

    def _own_home(self, parent: str, folder: str) -> Home | None:
        name, outer = folder[len(parent) : -1].lower(), self._home_of_folder(parent)
        at_top = self.is_project(parent) or bool(outer and outer.kind is Kind.DOCS)
        if not at_top and is_loaded_by_place(parent) and not name.startswith("__"):
            return None
        if _RESERVED.search(folder) or (at_top and name in _TEST_ROOTS):
            return Home(folder, Kind.TEST, at_top, True)
        if at_top and _TRIALS.fullmatch(name):
            return Home(folder, Kind.EXAMPLE, True, True)
        if at_top and (_NOTES.fullmatch(name) or name in _HOST_FOLDERS):
            return Home(folder, Kind.DOCS, True, True)
        kind = names.folder_guess(name, at_top)
        if kind is Kind.TEST or _TEST_TARGET.search(folder[:-1]):
            return Home(folder, Kind.TEST, at_top)
        return Home(folder, kind, at_top, at_top) if kind in (Kind.EXAMPLE, Kind.DOCS) else None

    def files_in(self, home: Home) -> list[str]:
        return self._by_home.get(home, [])

    @cached_property
    def _by_home(self) -> dict[Home | None, list[str]]:
        found: dict[Home | None, list[str]] = {}
        for paths in self.by_folder.values():
            found.setdefault(self.home(paths[0]), []).extend(paths)
        return found

    def is_product(self, home: Home) -> bool:
        """Whether it lies inside the product, and no file in it is named like a test."""
        return not (home.at_top or home.is_root) and home not in self._with_tests

    @cached_property
    def _with_tests(self) -> set[Home | None]:
        nested = (home for home in self._by_home if home and not (home.at_top or home.is_root))
        return {h for h in nested if any(map(names.is_named_like_a_test, self.files_in(h)))}

    def product_folders(self) -> Iterator[str]:
        """The homes that are the product, and hold code."""
        for home, paths in self._by_home.items():
            if home and self.is_product(home) and Kind.CODE in map(names.kind_by_extension, paths):
                yield home.folder


def is_loaded_by_place(path: str) -> bool:
    return bool(_LOADED_BY_PLACE.search(path))
