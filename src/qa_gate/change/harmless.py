"""Decide which changed files are tests, examples or prose. A name alone is no evidence.

Such a file's place and content must agree, and the product must not import, load or ship it.
"""

import posixpath
from collections.abc import Sequence
from functools import cache, cached_property

from qa_gate.cache.databases import Cache
from qa_gate.change.usage import Usage
from qa_gate.git.blobs import Blobs
from qa_gate.git.objects import SUBMODULE_MODE, Entry, Objects
from qa_gate.git.patches import PathChange
from qa_gate.source.kinds import Kind, PathRules, is_test, names, prose
from qa_gate.source.kinds.content import uses_test_framework
from qa_gate.source.kinds.layout import Home, Layout, is_loaded_by_place
from qa_gate.source.kinds.references import words

_EXECUTABLE_MODE = "100755"
_TESTS_SAMPLED = 20
"""So many files of a folder are read to see whether it holds tests."""


class Evidence:
    def __init__(
        self,
        objects: Objects,
        results: Cache,
        rules: PathRules,
        base: Sequence[Entry],
        changed: Sequence[PathChange],
    ) -> None:
        self._objects, self._rules, self._changed = objects, rules, changed
        self._at_base = {entry.path: entry.blob for entry in base}
        self._at_head = self._at_base | {file.path: file.blob for file in changed if file.blob}
        self._layout = Layout(self._at_head)
        self._usage = Usage(objects, results, rules, self._layout, base, changed)
        self._tests_in, self._text_of = cache(self._find_tests), cache(self._read_all)

    def kinds(self) -> dict[str, Kind]:
        """The kind of each file whose path suggests that it is harmless."""
        return {file.path: self._kind(file) for file in self._candidates}

    @cached_property
    def _candidates(self) -> list[PathChange]:
        rules = self._rules
        return [
            file
            for file in self._changed
            if rules.kind(file.path) is not Kind.RECORD
            and not (rules.declared(file.path) or rules.included(file.path))
            and self._looks_harmless(file.path)
        ]

    def _looks_harmless(self, path: str) -> bool:
        kind = self._rules.kind(path)
        if kind in (Kind.VENDORED, Kind.GENERATED):
            return False
        return kind.harmless or bool(self._layout.home(path)) or names.speaks_of_tests(path)

    def _kind(self, file: PathChange) -> Kind:
        path, home = file.path, self._layout.home(file.path)
        # A submodule can hold anything, whatever its folder is called.
        is_opaque = SUBMODULE_MODE in (file.mode, file.old_mode)
        kind = None if is_opaque else self._by_place_and_content(file, home)
        if kind and not self._is_used(file, kind):
            return kind
        guess = self._rules.kind(path)
        return names.product_kind(path) if guess.harmless else guess

    def _is_used(self, file: PathChange, kind: Kind) -> bool:
        """A test goes with no folder, since nothing imports it along with the rest."""
        path, usage = file.path, self._usage
        if names.is_only_built_for_tests(path):
            return False
        if usage.names(path) or (usage.takes_in(path) and not self._defines_tests(file)):
            return True
        return kind is Kind.DOCS and usage.sweeps_up(path)

    def _by_place_and_content(self, file: PathChange, home: Home | None) -> Kind | None:
        path = file.path
        if home and home.kind is not Kind.DOCS and home.is_root:
            return home.kind
        if self._defines_tests(file) or self._serves_tests(file, home):
            return Kind.TEST
        if _EXECUTABLE_MODE in (file.mode, file.old_mode) and "." not in posixpath.basename(path):
            return None
        if home and home.is_root:
            return Kind.DOCS if prose.belongs_to_a_manual(path, self._sides(file)) else None
        is_prose = not is_loaded_by_place(path) and prose.stands_alone(path, self._sides(file))
        return Kind.DOCS if is_prose else None

    def _defines_tests(self, file: PathChange) -> bool:
        """At the base, so that a change cannot excuse itself by importing a test framework."""
        path = file.path
        if names.is_only_built_for_tests(path):
            return True
        return names.is_named_like_a_test(path) and is_test(path, self._sides(file)[-1])

    def _serves_tests(self, file: PathChange, home: Home | None) -> bool:
        path = file.path
        if not home:
            is_named = names.speaks_of_tests(path) and not is_loaded_by_place(path)
            return is_named and uses_test_framework(self._sides(file)[-1])
        if home.kind is not Kind.TEST:
            return False
        if uses_test_framework(self._sides(file)[-1]):
            return True
        is_code = names.kind_by_extension(path) in (Kind.CODE, Kind.UNKNOWN)
        # A change cannot excuse a file that was there by bringing a test for its folder.
        is_old = bool(file.old_blob)
        tests = self._tests_in(home, is_old)
        if not tests:
            return not is_code and not home.at_top and self._only_tests_load(path, home, is_old)
        if home.at_top or not is_code or self._is_test_project(home):
            return True
        # Inside the product, a file may be loaded by its place, and have its own test beside it.
        stem = "".join(words(posixpath.basename(path))[:1])
        if any(words(test)[:-1][: len(words(path)) - 1] == words(path)[:-1] for test in tests):
            return False
        is_blank = not any(side.strip() for side in self._sides(file))
        in_subfolder = names.folder_guesses(posixpath.dirname(path)[len(home.folder) :], {})
        return is_blank or Kind.TEST in in_subfolder or stem in self._text_of(tests, is_old)

    def _is_test_project(self, home: Home) -> bool:
        """Whether it is built apart from the product, by a project file of its own."""
        own = (path[len(home.folder) :] for path in self._layout.files_in(home))
        return any(name.endswith("proj") and "/" not in name for name in own)

    def _only_tests_load(self, path: str, home: Home, at_base: bool) -> bool:
        """Whether the tests beside its folder name this data, and no other file does."""
        beside = self._layout.by_folder.get(home.folder[: home.folder.rfind("/", 0, -1) + 1], [])
        tests = tuple(filter(names.is_named_like_a_test, beside))
        others = tuple(each for each in beside if not names.is_named_like_a_test(each))
        name = posixpath.basename(path).lower()
        return name in self._text_of(tests, at_base) and name not in self._text_of(others, False)

    def _read_all(self, paths: tuple[str, ...], at_base: bool) -> str:
        """In lower case."""
        return b"\n".join(self._read(paths, at_base).values()).decode(errors="replace").lower()

    def _read(self, paths: Sequence[str], at_base: bool) -> dict[str, bytes]:
        tree = self._at_base if at_base else self._at_head
        blobs = Blobs(self._objects, (tree[path] for path in paths if path in tree))
        return {path: blobs.read(tree[path]) or b"" for path in paths if path in tree}

    def _find_tests(self, home: Home, at_base: bool) -> tuple[str, ...]:
        """The files that are named like tests, if a sample shows that they are."""
        paths = [
            each for each in self._layout.files_in(home) if not at_base or each in self._at_base
        ]
        named = [
            p for p in paths if names.is_named_like_a_test(p) or names.file_guess(p) is Kind.TEST
        ]
        sample = self._read(
            (paths if home.at_top and not named else named)[:_TESTS_SAMPLED], at_base
        )
        found = [path for path, content in sample.items() if content and is_test(path, content)]
        return tuple(named or found) if found else ()

    def _sides(self, file: PathChange) -> list[bytes]:
        """Its content after and before, where it exists. What cannot be read looks binary."""
        contents = map(self._contents.read, file.blobs)
        return [b"\0" if content is None else content for content in contents] or [b"\0"]

    @cached_property
    def _contents(self) -> Blobs:
        return Blobs(self._objects, (blob for file in self._candidates for blob in file.blobs))
