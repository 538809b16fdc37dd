"""Decide which changed files are tests, examples or prose. A name alone is no evidence.

Such a file's place and content must agree, and the product must not import, load or ship it.
"""

import posixpath
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.git.blobs import Blobs
from qa_gate.git.objects import SUBMODULE_MODE, UNREAD, Entry, Objects
from qa_gate.git.patches import PathChange
from qa_gate.git.searching import lines_with
from qa_gate.source.kinds import Kind, PathRules, is_test, names, prose
from qa_gate.source.kinds.content import uses_test_framework
from qa_gate.source.kinds.layout import Home, Layout, is_loaded_by_place
from qa_gate.source.kinds.references import Reference, is_program, loader_of, references_in, words

_EXECUTABLE_MODE, _LINK_MODE = "100755", "120000"
_MAY_REFER = (Kind.CODE, Kind.CONFIG, Kind.DEPENDENCIES, Kind.UNKNOWN)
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
        self._objects, self._results, self._rules = objects, results, rules
        self._base, self._changed = base, changed
        self._edited = [file for file in changed if file.blob != file.old_blob]
        self._blobs = {entry.path: entry.blob for entry in base}
        self._blobs |= {file.path: file.blob for file in changed if file.blob}
        self._layout = Layout(self._blobs)
        self._tests_in = cache(self._find_tests)
        self._references_with = cache(self._find_references)
        self._leading_into = cache(self._find_leading_into)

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
        if kind and not self._is_used(file, home, kind):
            return kind
        guess = self._rules.kind(path)
        return names.product_kind(path) if guess.harmless else guess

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
        tests = self._tests_in(home)
        if not tests:
            return not is_code and not home.at_top and self._only_tests_load(path, home)
        if home.at_top or not is_code or self._is_test_project(home):
            return True
        # Inside the product, a file may be loaded by its place, and have its own test beside it.
        stem = words(posixpath.basename(path))[:1]
        if any(words(test)[:-1][: len(words(path)) - 1] == words(path)[:-1] for test in tests):
            return False
        is_blank = not any(side.strip() for side in self._sides(file))
        in_subfolder = names.folder_guesses(posixpath.dirname(path)[len(home.folder) :], {})
        return is_blank or Kind.TEST in in_subfolder or bool(self._naming(tests, *stem))

    def _is_test_project(self, home: Home) -> bool:
        """Whether it is built apart from the product, by a project file of its own."""
        own = (path[len(home.folder) :] for path in self._layout.files_in(home))
        return any(name.endswith("proj") and "/" not in name for name in own)

    def _only_tests_load(self, path: str, home: Home) -> bool:
        """Whether the tests beside its folder name this data, and no other file does."""
        parent, name = posixpath.dirname(home.folder[:-1]), posixpath.basename(path)
        beside = [each for each in self._blobs if posixpath.dirname(each) == parent]
        tests = set(filter(names.is_named_like_a_test, beside))
        return bool(self._naming(tests, name)) and not self._naming(set(beside) - tests, name)

    def _naming(self, paths: Iterable[str], word: str) -> list[tuple[str, str]]:
        return lines_with(self._objects, self._readable({p: self._blobs[p] for p in paths}), word)

    def _find_tests(self, home: Home) -> list[str]:
        """The files that are named like tests, if a sample shows that they are."""
        paths = self._layout.files_in(home)
        named = list(filter(names.is_named_like_a_test, paths))
        sample = (paths if home.at_top and not named else named)[:_TESTS_SAMPLED]
        contents = self._objects.read(self._blobs[path] for path in sample)
        found = [path for path in sample if is_test(path, contents.get(self._blobs[path], b"\0"))]
        return (named or found) if found else []

    def _sides(self, file: PathChange) -> list[bytes]:
        """Its content after and before, where it exists. What cannot be read looks binary."""
        contents = map(self._contents.read, file.blobs)
        return [b"\0" if content is None else content for content in contents] or [b"\0"]

    @cached_property
    def _contents(self) -> Blobs:
        return Blobs(self._objects, (blob for file in self._candidates for blob in file.blobs))

    def _is_used(self, file: PathChange, home: Home | None, kind: Kind) -> bool:
        """Whether the product names it, or a folder that holds it."""
        path = file.path
        if names.is_only_built_for_tests(path):
            return False
        place = home.folder if home else posixpath.splitext(path)[0]
        own = words(path)[len(words(place)) :]
        is_code = names.kind_by_extension(path) is Kind.CODE
        for reference, rest in self._leading_into(place):
            is_named = own in (rest[: len(own)], [*rest, own[-1]])
            # What the product imports may import the rest of its folder.
            takes_in = (is_code and reference.is_import) or own[: len(rest)] == rest
            if reference.is_mention:
                is_named, takes_in = False, bool(rest) and takes_in and not prose.is_markup(path)
            if is_named or (takes_in and not self._defines_tests(file)):
                return True
        if kind is not Kind.DOCS:
            loader = loader_of(path)
            return bool(loader and self._references_with(loader)) and not self._defines_tests(file)
        # A program that takes in a whole folder takes its documents too.
        folder = "" if home else posixpath.dirname(path)
        for reference, rest in self._leading_into(folder) if folder else ():
            if not rest and not reference.is_import and is_program(reference.source):
                return True
        extension = posixpath.splitext(path)[1].lower()
        patterns = self._references_with(extension) if extension else []
        return any(each.matches_by_extension(path) for each in patterns if not each.is_mention)

    def _find_leading_into(self, place: str) -> list[tuple[Reference, list[str]]]:
        last = "".join(words(place)[-1:])
        references = self._references_with(names.telling_word(place))
        found = ((each, each.below(place)) for each in references if last in each.target.lower())
        leading = [(each, rest) for each, rest in found if rest is not None]
        # Another folder of this name may be meant, so what it goes on to must be in this one.
        inside = (path[len(place) :] for path in self._blobs if path.startswith(place))
        known = {(), *(tuple(words(rest)[:1]) for rest in inside)} if leading else set()
        return [(each, rest) for each, rest in leading if tuple(rest[:1]) in known]

    def _find_references(self, word: str) -> list[Reference]:
        """Those of the product at head that hold a word. The base's are kept for the next push."""

        def search(blobs: dict[str, str]) -> list[Reference]:
            lines = lines_with(self._objects, self._readable(blobs), word) if blobs else []
            found = (each for path, line in lines for each in references_in(path, line))
            return [each for each in dict.fromkeys(found) if word in each.target.lower()]

        old, new, key = self._product
        kept = self._results.memoised(Stage.ANALYSIS.key(key, word), lambda: search(old))
        edited = {file.path for file in self._edited}
        return [
            *(Reference(*each) for each in kept if each[0] not in edited),
            *search(new),
            *self._links,
        ]

    @cached_property
    def _product(self) -> tuple[dict[str, str], dict[str, str], str]:
        """The blobs that may refer to others: at the base, and as the change writes them."""
        old = {path: blob for path, _, blob in self._base if self._may_refer(path)}
        new = {f.path: f.blob for f in self._edited if f.blob and self._may_refer(f.path)}
        return old, new, Stage.ANALYSIS.key("references", old)

    def _may_refer(self, path: str) -> bool:
        home, kind = self._layout.home(path), self._rules.kind(path)
        if home and home.kind is Kind.DOCS:  # code among documents is no document
            return not self._rules.declared(path) and names.product_kind(path) in _MAY_REFER
        is_settings = kind is Kind.DATA and path.endswith((".json", ".xml", ".props", ".targets"))
        if not (is_settings or kind in _MAY_REFER) or names.is_named_like_a_test(path):
            return False
        return not home or self._layout.is_product(home)

    @cached_property
    def _links(self) -> list[Reference]:
        """The product's symbolic links, each of which brings its target in."""
        modes = {path: mode for path, mode, _ in self._base}
        modes |= {file.path: file.mode for file in self._changed}
        links = [p for p, mode in modes.items() if mode == _LINK_MODE and is_loaded_by_place(p)]
        targets = self._objects.read(self._blobs[path] for path in links)
        return [
            Reference(path, targets.get(self._blobs[path], b"").decode(errors="replace"), False)
            for path in links
        ]

    @staticmethod
    def _readable(blobs: dict[str, str]) -> dict[str, str]:
        return {path: blob for path, blob in blobs.items() if blob != UNREAD}
