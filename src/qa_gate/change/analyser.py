"""Analyse a new change, past changes or a whole tree: diff it, place it in history and parse it."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Self

from qa_gate.cache.databases import Cache
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analysed_file import AnalysedFile, Contents, Sources
from qa_gate.change.harmless import Evidence
from qa_gate.change.parsing import ParsedFile, Parser
from qa_gate.change.provenance import Provenance
from qa_gate.git.commits import authors_of, parents_of, read_commits
from qa_gate.git.diffs import (
    Diff,
    changed_paths,
    diff_changes,
    diff_to_rank,
    pair_renames,
    sort_out,
    tree_paths,
)
from qa_gate.git.mainline import Step, merged_into
from qa_gate.git.objects import REGULAR_MODES, Entry
from qa_gate.git.patches import PathChange
from qa_gate.history.edits import digest_of
from qa_gate.history.mining.duplicates import counted_once
from qa_gate.history.mining.placing import PlacedEdit, place_change, place_edit
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.project import Project
from qa_gate.history.store.history import TABLES, History
from qa_gate.history.store.records import Change
from qa_gate.progress import no_progress
from qa_gate.source.kinds import Kind

_CHANGES_AT_ONCE = 100
_PARSED_AT_ONCE = 8
"""So few that their syntax trees are still kept when their statements are read."""


@dataclass(frozen=True)
class Analyser:
    history: History
    rules: MiningRules
    parser: Parser

    def at(self, position: int) -> Self:
        """As it would have been earlier in history."""
        return replace(self, history=self.history.at(position))

    def with_evidence(self, base: Sequence[Entry], paths: Sequence[PathChange]) -> Self:
        """One that does not go by the names of these files. Past changes are too many for that."""
        objects, rules = self.parser.objects, self.rules.paths
        proven = Evidence(objects, self.parser.cache, rules, base, paths).kinds()
        return replace(self, rules=replace(self.rules, paths=rules.with_evidence(proven)))

    def change(
        self,
        step: Step,
        paths: Sequence[PathChange],
        provenance: Provenance | None = None,
        base: str | None = None,
    ) -> AnalysedChange:
        """A change on top of history or, with its provenance, a release.

        A blank history cannot tell the commit that is its `base`.
        """
        diff = diff_to_rank(self.parser.objects, self.rules.paths, paths)
        placed = place_change(step, digest_of(diff), self.history, self.rules)
        record = counted_once(placed, self.history, self.rules).change
        (parsed,) = self.parser.changes([diff.files])
        diff.skipped = self._with_renames(diff)
        base = base or self.history.change(self.history.position).commit
        sources = self._sources(Contents(self.parser.objects, [diff]), base)
        files = _files(diff, placed.edits, parsed, sources)
        # Nearly everyone who knows the code has a hand in a release.
        signatures = [] if provenance else [by for each in step.work for by in authors_of(each)]
        authors = frozenset(map(str.casefold, self.history.people.names_of(signatures).values()))
        cache = self.parser.cache
        return AnalysedChange(record, files, authors, provenance=provenance, cache=cache)

    def provenance(self, release: Step, paths: Sequence[PathChange]) -> Provenance:
        """That of the release with which history ends."""
        objects = self.parser.objects
        _, (code,) = sort_out(objects, self.rules.paths, [paths])
        return Provenance.read(self.history, objects, release, code)

    def past_release(self, start: Change, end: Change) -> AnalysedChange:
        """All that came after one change of the main line, up to another."""
        objects = self.parser.objects
        commits = read_commits(objects, end.commit, f"^{start.commit}")
        release = merged_into(start.commit, end.commit, commits)
        (paths,) = changed_paths(objects, [[end.commit, start.commit]])
        provenance = self.at(end.position).provenance(release, paths)
        return self.at(start.position).change(release, paths, provenance)

    def past_changes(
        self, records: Sequence[Change], units: bool = True
    ) -> Iterator[AnalysedChange]:
        """Changes in history, each seen from just before it. Without `units`, nothing is parsed.

        The statements of each are freed when the next is asked for.
        """
        objects, rules, progress = self.parser.objects, self.rules.paths, self.parser.progress
        for start in range(0, len(records), _CHANGES_AT_ONCE):
            batch = records[start : start + _CHANGES_AT_ONCE]
            parents = parents_of(objects, (record.commit for record in batch))
            commits = [[record.commit, *parents[record.commit][:1]] for record in batch]
            diffs = diff_changes(objects, rules, changed_paths(objects, commits))
            contents = Contents(objects, diffs)
            bare = ([ParsedFile([])] * len(diff.files) for diff in diffs)
            all_parsed = self._parsed_in_turn(diffs) if units else bare
            for record, diff, parsed in zip(batch, diffs, all_parsed, strict=True):
                then = self.at(record.position - 1)
                edits = [place_edit(edit, then.history, rules) for edit in digest_of(diff).edits]
                sources = then._sources(contents, next(iter(parents[record.commit]), ""))
                files = _files(diff, edits, parsed, sources)
                yield AnalysedChange(record, files)
                for file in files:
                    file.free()
                gc.collect(0)  # what is left of it, while that is in the processor's cache
            gc.collect(1)
            progress("Replaying changes", start + len(batch), len(records))

    def _parsed_in_turn(self, diffs: Sequence[Diff]) -> Iterator[list[ParsedFile]]:
        parser = replace(self.parser, progress=no_progress)
        for start in range(0, len(diffs), _PARSED_AT_ONCE):
            yield from parser.changes(
                [diff.files for diff in diffs[start : start + _PARSED_AT_ONCE]]
            )

    def tree(self, paths: Sequence[PathChange] | None = None) -> AnalysedChange:
        """The tree at the end of history, or these paths of it."""
        history, objects = self.history, self.parser.objects
        record = history.change(history.position)
        paths = tree_paths(objects, record.commit) if paths is None else paths
        (diff,), (code,) = sort_out(objects, self.rules.paths, [paths])
        sources = self._sources(
            Contents(objects, [diff], (file for file, _ in code)), record.commit
        )
        files = []
        for (file, language), parsed in zip(code, self.parser.tree(code), strict=True):
            version = history.version(file.path, file.blob)
            files.append(AnalysedFile(file, parsed, sources, language, version))
            # Read now, while workers parse the next files, and not after them on one core.
            history.writers(files[-1].origins)
        return AnalysedChange(record, files + _skipped(diff, sources), whole_tree=True)

    def _sources(self, contents: Contents, base: str) -> Sources:
        objects, cache = self.parser.objects, self.parser.cache
        return Sources(self.history, objects, self.rules.paths, contents, base, cache)

    def _with_renames(self, diff: Diff) -> list[tuple[PathChange, Kind]]:
        """The skipped files, with a renamed one listed once, under its new path."""
        kinds = {file.path: kind for file, kind in diff.skipped}
        files = [file for file, _ in diff.skipped]
        added = [file.blob for file in files if not file.old_blob and file.mode in REGULAR_MODES]
        gone = [file.old_blob for file in files if not file.blob and file.old_mode in REGULAR_MODES]
        if added and gone:
            objects = self.parser.objects
            (files,) = pair_renames(objects, [files], objects.sizes(added + gone))
        return [(file, kinds[file.path]) for file in files]


def _files(
    diff: Diff, edits: list[PlacedEdit], parsed: list[ParsedFile], sources: Sources
) -> list[AnalysedFile]:
    code = [
        AnalysedFile(file, own, sources, language, placed.parent, placed.edit)
        for (file, language, _), placed, own in zip(diff.files, edits, parsed, strict=True)
    ]
    return code + _skipped(diff, sources)


def _skipped(diff: Diff, sources: Sources) -> list[AnalysedFile]:
    return [
        AnalysedFile(file, ParsedFile([], kind), sources, sources.rules.language(file.path))
        for file, kind in diff.skipped
    ]


@contextmanager
def open_blank_analyser(project: Project, rules: MiningRules) -> Iterator[Analyser]:
    """One that knows no history, and so waits for no mining."""
    objects = project.repository.objects
    with closing(project.cache), closing(Cache(None).database("history", "", TABLES)) as database:
        parser = Parser(objects, project.cache, rules.paths, project.progress)
        yield Analyser(History(database, objects, rules.key, 0), rules, parser)


@contextmanager
def open_analyser(
    project: Project,
    commit: str,
    rules: MiningRules | None = None,
    only: Mapping[str, str] | None = None,
) -> Iterator[Analyser]:
    """One that knows history up to a commit, given by its full hash. See `Project.history`."""
    rules = rules or project.rules(commit)
    parser = Parser(project.repository.objects, project.cache, rules.paths, project.progress)
    with project.history(commit, rules, only) as history:
        yield Analyser(history, rules, parser)
