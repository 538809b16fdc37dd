"""What a command was asked about: a range, and perhaps only some of its paths."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.analyser import Analyser, open_analyser
from qa_gate.change.product import product_paths
from qa_gate.change.provenance import Provenance
from qa_gate.config import Config
from qa_gate.config.ranking import ModelName
from qa_gate.errors import InputError
from qa_gate.git.diffs import sort_out
from qa_gate.git.fingerprints import Fingerprinted, fingerprinted
from qa_gate.git.objects import REGULAR_MODES, Entry
from qa_gate.git.patches import PathChange
from qa_gate.git.ranges import COMMITS_OF_A_RELEASE, Range, choose_range
from qa_gate.git.releases import release_points
from qa_gate.git.repository import Repository
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.project import Project
from qa_gate.source.kinds import Kind, PathRules, path_matcher
from qa_gate.source.languages import language_of

_TAGS_SEARCHED = 100
"""Patch releases of one branch can be many, and they share a point."""
_MOST_FOLLOWED = 100
"""With more files, following each takes longer than mining all of history."""


@dataclass(frozen=True)
class Extent:
    """What is settled before the history of the base is opened."""

    repository: Repository
    range: Range
    rules: MiningRules
    tree: list[Entry]
    """At the base."""
    paths: list[PathChange]
    existing: list[str]
    """Every path, at the base or at head."""
    wanted: Callable[[str], bool]
    """Whether the user asked about a path. The others still describe the change to the model."""
    provenance: Provenance | None
    """Only a release of several changes has one."""


@dataclass(frozen=True)
class Scope(Extent):
    analyser: Analyser

    @cached_property
    def _proving(self) -> Analyser:
        # A whole tree ranks only code, and passes no gate.
        paths = [file for file in self.paths if self.range.base or language_of(file.path)]
        return self.analyser.with_evidence(self.tree, paths)

    @cached_property
    def change(self) -> AnalysedChange:
        if self.range.base is None:
            return self._proving.tree(self.paths)
        step = self.range.step(self.repository)
        return self._proving.change(step, self.paths, self.provenance, self.range.base)

    @property
    def is_one_change(self) -> bool:
        return not self.range.is_release and self.change.record.commits <= COMMITS_OF_A_RELEASE

    @cached_property
    def files(self) -> list[AnalysedFile]:
        return [file for file in self.change.files if self.wanted(file.path)]

    @cached_property
    def product(self) -> set[str]:
        """The paths whose changes may alter the product. A whole tree has no changes."""
        return product_paths(self.change, self.analyser.parser.cache) if self.range.base else set()

    def why_unranked(self, file: AnalysedFile) -> str:
        sides = file.file
        if file.kind is not Kind.CODE:
            return str(file.kind)
        if not file.edit:
            return "holds no code"
        if not sides.blob:
            return "deleted"
        if not sides.old_blob:
            return "holds no new code"
        if sides.path != sides.old_path:
            return "renamed" if file.hunks else "only renamed"
        if sides.mode != sides.old_mode:
            return "its mode changed"
        if file.path in self.product:
            return "code moved, or spacing or a comment changed where that may matter"
        return "only comments, formatting, tests or moved code changed"

    @cached_property
    def fingerprinted(self) -> dict[str, Fingerprinted]:
        """By which a record knows each file's diff again. A whole tree has none."""
        base, head = self.range.base, None if self.range.work_tree else self.range.head
        return fingerprinted(self.repository, base, head) if base else {}

    def files_at(self, paths: Collection[str]) -> dict[str, AnalysedFile]:
        """Of a whole tree, only those files are analysed."""
        if self.range.base is None:
            files = self._proving.tree([file for file in self.paths if file.path in paths]).files
        else:
            files = self.files
        return {file.path: file for file in files if file.path in paths}

    def release_points(self, config: Config) -> dict[str, str]:
        """The last commits up to the base that releases were made from, with their tags."""
        return release_points(
            self.repository, self.range.base or self.range.head, config.release_tags, _TAGS_SEARCHED
        )

    def identity(self) -> tuple[object, ...]:
        """All that its analysis depends on, for the key of a cached result."""
        history, rules = self.analyser.history, self.analyser.rules
        (diff,), _ = sort_out(self.repository.objects, rules.paths, [self.paths])
        wanted = [file.path for file in self.paths if self.wanted(file.path)]
        return history.key, self.range, wanted, diff.missing, history.missing()


def settle_extent(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    whole_tree: bool = False,
    paths: Sequence[str] = (),
    merging: bool = False,
) -> Extent:
    chosen = choose_range(project.repository, project.config, base, head, whole_tree, merging)
    return extent_of(project, chosen, paths)


def extent_of(project: Project, chosen: Range, paths: Sequence[str] = ()) -> Extent:
    repository = project.repository
    known = chosen.base or chosen.head
    tree = repository.objects.tree(known)
    rules = MiningRules.read(repository.objects, tree, project.config, commit=known)
    changed = chosen.paths(repository)
    existing = [file.path for file in tree] + [file.path for file in changed]
    wanted = _path_filter(paths, existing)
    provenance = _provenance(project, chosen, changed, rules) if chosen.is_release else None
    return Extent(repository, chosen, rules, tree, changed, existing, wanted, provenance)


@contextmanager
def open_scope(project: Project, extent: Extent, model: ModelName) -> Iterator[Scope]:
    """`model` is the one that will rank it."""
    chosen = extent.range
    # The paper's forests learn from far back, and a release has mined everything already.
    needs_all = not chosen.base or extent.provenance or model != "default"
    only = None if needs_all else files_to_follow(extent.paths, extent.rules.paths)
    with open_analyser(project, chosen.base or chosen.head, extent.rules, only) as analyser:
        yield Scope(**vars(extent), analyser=analyser)


def files_to_follow(changed: Sequence[PathChange], rules: PathRules) -> dict[str, str] | None:
    """The blobs at the base that history may know, or None if they are too many to follow."""
    code = {
        file.old_path: file.old_blob
        for file in changed
        if file.old_mode in REGULAR_MODES and rules.kind(file.old_path) in (Kind.CODE, Kind.UNKNOWN)
    }
    return code if len(code) <= _MOST_FOLLOWED else None


def _provenance(
    project: Project, release: Range, paths: Sequence[PathChange], rules: MiningRules
) -> Provenance | None:
    if release.base in (None, release.head):
        return None
    step = release.step(project.repository)
    with open_analyser(project, release.head, rules) as analyser:
        provenance = analyser.provenance(step, paths)
    return provenance if len(provenance.changes) > 1 else None


def _path_filter(paths: Sequence[str], existing: Sequence[str]) -> Callable[[str], bool]:
    names = [posixpath.normpath(path) for path in paths]
    if not names or "." in names:
        return lambda _: True
    matchers = [_matcher(name, existing) for name in names]
    return lambda path: any(matches(path) for matches in matchers)


def _matcher(name: str, existing: Sequence[str]) -> Callable[[str], bool]:
    def is_inside(path: str) -> bool:
        return path == name or path.startswith(f"{name}/")

    # A name is taken literally first: `app/[id]` is a folder.
    if any(map(is_inside, existing)):
        return is_inside
    if set(name) & set("*?[") and any(map(glob := path_matcher([name]), existing)):
        return glob
    raise InputError(f"No file in the repository matches '{name}'. Check the path.")
