"""Give each path its kind, by the config, the repository's attributes, evidence and its name."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from qa_gate.source.kinds import names
from qa_gate.source.kinds.attributes import linguist_settings
from qa_gate.source.kinds.kind import Kind
from qa_gate.source.languages import PLAIN_TEXT, Language, language_of

_LINGUIST = (Kind.VENDORED, Kind.GENERATED, Kind.DOCS)


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match paths as .gitignore does."""
    if not patterns:
        return lambda _: False
    if patterns == ["*"]:
        return lambda _: True
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


@dataclass(eq=False)
class PathRules:
    include: Sequence[str]
    exclude: Sequence[str]
    attributes: Mapping[str, bytes]
    """The content of each .gitattributes, by its path."""
    vendored: Mapping[str, bool] = field(default_factory=dict)
    """The folders of which evidence says otherwise than their path does."""
    product_folders: tuple[str, ...] = ()
    """Those that are named like tests or examples, and lie inside the product."""
    proven: Mapping[str, Kind] = field(default_factory=dict)
    """The kinds that evidence gives to the files of one change."""

    def __post_init__(self) -> None:
        self._includes, self._excludes = path_matcher(self.include), path_matcher(self.exclude)
        self._settings = linguist_settings(self.attributes)
        self._matchers = [
            (re.compile(glob).fullmatch, Kind(kind), on) for glob, kind, on in self._settings
        ]
        self._kinds = dict(self.proven)
        self._folders: dict[str, tuple[Kind, ...]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process compiles its own matchers."""
        given = (self.include, self.exclude, self.attributes, self.vendored, self.product_folders)
        return PathRules, (*given, self.proven)

    @cached_property
    def fingerprint(self) -> str:
        config = (list(self.include), list(self.exclude), self._settings)
        state = (*config, sorted(self.vendored.items()), self.product_folders)
        return hashlib.sha256(ascii(state).encode()).hexdigest()[:16]

    def with_evidence(self, proven: Mapping[str, Kind]) -> Self:
        if proven == self.proven:
            return self
        other = replace(self, proven=proven)
        unproven = {path: kind for path, kind in self._kinds.items() if path not in self.proven}
        other._kinds, other._folders = unproven | other._kinds, self._folders
        return other

    def kind(self, path: str) -> Kind:
        """`UNKNOWN` means that only a shebang can tell."""
        if path not in self._kinds:
            self._kinds[path] = self._classify(path)
        return self._kinds[path]

    def included(self, path: str) -> bool:
        """Whether the config forces the file in, even if its content looks generated."""
        return self._includes(path) and not self._excludes(path)

    def declared(self, path: str) -> bool:
        """Whether the config or .gitattributes, and no guess of ours, says that it is not code."""
        kind = self.kind(path)
        return kind is Kind.EXCLUDED or bool(self._attributes(path).get(kind))

    def may_be_test(self, path: str) -> bool:
        """Whether code is named like a test, so that `is_test` must tell from its content."""
        return names.may_be_test(path) and not self.included(path) and path not in self.proven

    def language(self, path: str) -> Language:
        return language_of(path) or PLAIN_TEXT

    def _attributes(self, path: str) -> dict[Kind, bool | None]:
        return {kind: on for matches, kind, on in self._matchers if matches(path)}

    def _classify(self, path: str) -> Kind:
        if self._excludes(path):
            return Kind.EXCLUDED
        if names.is_record(path):
            return Kind.RECORD
        if self._includes(path):
            return Kind.CODE
        declared = self._attributes(path)
        for kind in _LINGUIST:
            if declared.get(kind):
                return kind
        for guess in (*self._folder_guesses(path.rpartition("/")[0]), names.file_guess(path)):
            if guess and declared.get(guess) is not False:
                return guess
        return names.kind_by_extension(path)

    def _folder_guesses(self, folder: str) -> tuple[Kind, ...]:
        if folder not in self._folders:
            guesses = names.folder_guesses(folder, self.vendored)
            if f"{folder}/".startswith(self.product_folders):
                guesses = tuple(guess for guess in guesses if not guess.harmless)
            self._folders[folder] = guesses
        return self._folders[folder]
