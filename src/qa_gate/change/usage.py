"""Whether the product imports, loads or ships a file that looks harmless."""

import hashlib
import posixpath
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.git.blobs import Blobs
from qa_gate.git.objects import Entry, Objects
from qa_gate.git.patches import PathChange
from qa_gate.git.searching import lines_with
from qa_gate.source.kinds import Kind, PathRules, names, prose
from qa_gate.source.kinds.layout import Layout, is_loaded_by_place
from qa_gate.source.kinds.references import Reference, is_program, loader_of, references_in, words

_LINK_MODE = "120000"
_MAY_REFER = (Kind.CODE, Kind.CONFIG, Kind.DEPENDENCIES, Kind.UNKNOWN)


class Usage:
    """The tree at head is searched with git, and only for the words in the change's own paths."""

    def __init__(
        self,
        objects: Objects,
        results: Cache,
        rules: PathRules,
        layout: Layout,
        base: Sequence[Entry],
        changed: Sequence[PathChange],
    ) -> None:
        self._objects, self._results, self._rules, self._layout = objects, results, rules, layout
        self._base, self._edited = base, [file for file in changed if file.blob != file.old_blob]
        self._references_with = cache(self._find_references)
        self._leading_into = cache(self._find_leading_into)

    def names(self, path: str) -> bool:
        """Whether the product names this very file."""
        own, references = self._leading_towards(path)
        stems = (own, own[:-1])
        return any(rest[: len(own)] in stems and not each.is_mention for each, rest in references)

    def takes_in(self, path: str) -> bool:
        """Whether the product uses a folder that holds it, or its settings name it."""
        own, references = self._leading_towards(path)
        is_code = names.kind_by_extension(path) is Kind.CODE
        home = self._layout.home(path)
        is_test_root = bool(home and home.is_root and home.kind is Kind.TEST)
        for reference, rest in references:
            if is_test_root and not rest and reference.target.startswith("**/"):
                continue  # a pattern for all tests, wherever they are, is how a program skips them
            is_inside = own[: len(rest)] == rest
            if reference.is_mention:
                is_inside = is_inside and bool(rest) and not prose.is_markup(path)
            # What the product imports may import the rest of its folder.
            if is_inside or (is_code and reference.is_import):
                return True
        loader = loader_of(path)
        return bool(loader) and any(each.target == loader for each in self._references_with(loader))

    def sweeps_up(self, document: str) -> bool:
        """Whether a program takes in all of the folder around it, or all with its extension."""
        folder, extension = posixpath.dirname(document), posixpath.splitext(document)[1].lower()
        if folder and not self._layout.home(document) and not self._layout.is_project(f"{folder}/"):
            for reference, rest in self._leading_into(folder):
                if not rest and not reference.is_import and is_program(reference.source):
                    return True
        patterns = self._references_with(extension) if extension else []
        return any(each.matches_by_extension(document) for each in patterns if not each.is_mention)

    def _leading_towards(self, path: str) -> tuple[list[str], list[tuple[Reference, list[str]]]]:
        """The words of a path below its home, and of each reference that leads into that."""
        home = self._layout.home(path)
        place = home.folder if home else posixpath.splitext(path)[0]
        return words(path)[len(words(place)) :], self._leading_into(place)

    def _find_leading_into(self, place: str) -> list[tuple[Reference, list[str]]]:
        last = "".join(words(place)[-1:])
        references = self._references_with(names.telling_word(place))
        found = ((each, each.below(place)) for each in references if last in each.target.lower())
        leading = [(each, rest) for each, rest in found if rest is not None]
        # Another folder of this name may be meant, so what it goes on to must be in this one.
        inside = (path[len(place) :] for path in self._layout.paths if path.startswith(place))
        known = {(), *(tuple(words(rest)[:1]) for rest in inside)} if leading else set()
        return [(each, rest) for each, rest in leading if tuple(rest[:1]) in known]

    def _find_references(self, word: str) -> list[Reference]:
        """Those of the product at head that hold a word. The base's are kept for the next push."""

        def search_the_base() -> list[Reference]:
            blobs = {path: blob for path, _, blob in self._base if self._may_hold_references(path)}
            return _references(lines_with(self._objects, blobs, word) if blobs else [], word)

        kept = self._results.memoised(Stage.ANALYSIS.key(self._base_key, word), search_the_base)
        edited = {file.path for file in self._edited}
        found = [Reference(*each) for each in kept if each[0] not in edited]
        lines = ((path, line) for path, own in self._written.items() for line in own)
        found += _references((each for each in lines if word in each[1].lower()), word)
        return [each for each in found if self._may_refer(each.source)] + self._links

    @cached_property
    def _base_key(self) -> str:
        entries = "\0".join(chain.from_iterable(self._base)).encode(errors="replace")
        return f"references {self._rules.fingerprint} {hashlib.sha256(entries).hexdigest()}"

    @cached_property
    def _written(self) -> dict[str, list[str]]:
        """The lines of the product's files that the change edits, which may not be committed."""
        files = [file for file in self._edited if file.blob and self._may_refer(file.path)]
        blobs = Blobs(self._objects, (file.blob for file in files))
        texts = {file.path: blobs.read(file.blob) or b"" for file in files}
        return {path: text.decode(errors="replace").split("\n") for path, text in texts.items()}

    def _may_hold_references(self, path: str) -> bool:
        kind = self._rules.kind(path)
        if kind is Kind.DOCS and not self._rules.declared(path):  # it may be code among documents
            kind = names.product_kind(path)
        is_settings = kind is Kind.DATA and path.endswith((".json", ".xml", ".props", ".targets"))
        return (is_settings or kind in _MAY_REFER) and not names.is_named_like_a_test(path)

    def _may_refer(self, path: str) -> bool:
        home = self._layout.home(path)
        is_product = not home or home.kind is Kind.DOCS or self._layout.is_product(home)
        return is_product and self._may_hold_references(path)

    @cached_property
    def _links(self) -> list[Reference]:
        """The product's symbolic links, each of which brings its target in."""
        entries = (*self._base, *(Entry(file.path, file.mode, file.blob) for file in self._edited))
        links = [
            each for each in entries if each.mode == _LINK_MODE and is_loaded_by_place(each.path)
        ]
        targets = self._objects.read(link.blob for link in links)
        return [
            Reference(path, targets.get(blob, b"").decode(errors="replace"), False)
            for path, _, blob in links
        ]


def _references(lines: Iterable[tuple[str, str]], word: str) -> list[Reference]:
    found = (each for path, line in lines for each in references_in(path, line))
    return [each for each in dict.fromkeys(found) if word in each.target.lower()]
