"""Rank a range: diff -> units -> features -> model -> budget -> reasons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from qa_gate.config import Config
from qa_gate.history.cache import key_of
from qa_gate.history.describe import describe
from qa_gate.history.diffs import CodeFile, Diff, FileDiff, diff_to_rank, pair_renames, sort_out
from qa_gate.history.duplicates import counted_once
from qa_gate.history.edits import digest_of
from qa_gate.history.history import History
from qa_gate.history.mainline import Step
from qa_gate.history.objects import REGULAR_MODES
from qa_gate.history.patches import PathChange
from qa_gate.history.ranges import Range
from qa_gate.history.rules import MiningRules
from qa_gate.ranking.adaptation import adaptation, risk_percentile
from qa_gate.ranking.features import (
    Subject,
    as_matrix,
    change_subjects,
    features_of_edit,
    tree_subject,
)
from qa_gate.ranking.models import DefaultModel, Model, TreeModel, train_forest
from qa_gate.ranking.network import StartingModel
from qa_gate.ranking.parsing import ParsedFile, Parser
from qa_gate.ranking.result import Ranking, SkippedFile
from qa_gate.ranking.selection import Terms, ranked_files
from qa_gate.ranking.stored import pack, unpack


@dataclass(frozen=True)
class Ranker:
    history: History
    """Up to the merge base or, for the whole tree, up to head."""
    rules: MiningRules
    parser: Parser
    start: StartingModel
    config: Config
    wanted: Callable[[str], bool]
    """The paths that share the budget. The others still describe the change."""

    def change(self, chosen: Range, step: Step, paths: list[PathChange]) -> Ranking:
        history = self.history
        diff = diff_to_rank(self.parser.objects, self.rules.paths, paths)
        described = describe(step, digest_of(diff), history, self.rules)
        change = counted_once(described, history, self.rules).change
        (parsed,) = self.parser.changes([diff.files])
        subjects = change_subjects(change, described.edits, parsed, history)
        skipped = self._skipped(diff) + [
            SkippedFile(file.file.path, _why_no_unit(file, found))
            for file, found in zip(diff.files, parsed, strict=True)
            if not found.units
        ]
        adapted = adaptation(history, self.start.edits, self.parser.cache)
        model = self._forest(whole_tree=False) or DefaultModel(self.start, adapted)
        authors = {commit.author.casefold() for commit in step.work}
        terms = Terms(history, self.config, change.time, authors, self.config.paths.critical)
        ranking = self._ranking(chosen, subjects, skipped, model, terms)
        edits = [
            features_of_edit(change, placed)
            for placed, file in zip(described.edits, parsed, strict=True)
            if file.units and self.wanted(placed.edit.diff.file.path)
        ]
        percentile, count = risk_percentile(edits, history, self.start.edits, adapted, self.wanted)
        return replace(ranking, risk_percentile=percentile, compared_changes=count)

    def tree(self, chosen: Range, paths: list[PathChange]) -> Ranking:
        """Scoring every function takes seconds even with none to parse, so the result is kept."""
        (diff,), (files,) = sort_out(self.parser.objects, self.rules.paths, [paths])
        wanted = [file.path for file in paths if self.wanted(file.path)]
        lacking = (diff.missing, self.history.missing())
        key = key_of("tree", self.history.key, chosen, self.config, wanted, lacking)
        return unpack(
            self.parser.cache.memoised(key, lambda: pack(self._tree(chosen, diff, files)))
        )

    def _tree(self, chosen: Range, diff: Diff, files: list[CodeFile]) -> Ranking:
        history = self.history
        subjects = []
        skipped = [SkippedFile(file.path, str(reason)) for file, reason in diff.skipped]
        for file, parsed in zip(files, self.parser.tree(files), strict=True):
            if parsed.units:
                subjects.append(tree_subject(file, parsed, history))
            else:
                skipped.append(SkippedFile(file.file.path, parsed.skipped or "holds no code"))
        rows = [row for subject in subjects for row in subject.features]
        model = self._forest(whole_tree=True) or TreeModel.fitted(
            self.start.tree, as_matrix(rows, self.start.tree.features), history
        )
        terms = Terms(history, self.config, history.change(history.position).time)
        return self._ranking(chosen, subjects, skipped, model, terms)

    def _forest(self, whole_tree: bool) -> Model | None:
        if self.config.model == "default":
            return None
        network = self.start.tree if whole_tree else self.start.units
        by_lines = self.config.effort == "lines"
        return train_forest(
            self.config.model, network, self.history, self.parser, by_lines, whole_tree
        )

    def _skipped(self, diff: Diff) -> list[SkippedFile]:
        """A renamed file is listed once, under its new path."""
        reasons = {file.path: str(reason) for file, reason in diff.skipped}
        files = [file for file, _ in diff.skipped]
        added = [file.blob for file in files if not file.old_blob and file.mode in REGULAR_MODES]
        gone = [file.old_blob for file in files if not file.blob and file.old_mode in REGULAR_MODES]
        if added and gone:
            sizes = self.parser.objects.sizes(added + gone)
            (files,) = pair_renames(self.parser.objects, [files], sizes)
        return [SkippedFile(file.path, reasons[file.path]) for file in files]

    def _ranking(
        self,
        chosen: Range,
        subjects: Sequence[Subject],
        skipped: list[SkippedFile],
        model: Model,
        terms: Terms,
    ) -> Ranking:
        subjects = [subject for subject in subjects if self.wanted(subject.path)]
        skipped = [file for file in skipped if self.wanted(file.path)]
        return Ranking(
            base=chosen.base,
            head=chosen.head,
            uncommitted=chosen.work_tree is not None,
            range=chosen.description,
            model=model.name,
            adapted=model.adapted,
            history_changes=self.history.position,
            history_fixes=self.history.count_fixes(),
            budget=self.config.budget,
            risk_percentile=None,
            compared_changes=0,
            changed_lines=sum(u.changed_lines for file in subjects for u in file.parsed.units),
            files=tuple(ranked_files(subjects, model, terms)),
            skipped=tuple(sorted(skipped, key=lambda file: file.path)),
            unread=tuple(sorted(set(self.history.missing().values()))),
        )


def _why_no_unit(diff: FileDiff, parsed: ParsedFile) -> str:
    file = diff.file
    if not file.blob:
        return "deleted"
    if parsed.skipped:
        return parsed.skipped
    if not file.old_blob:
        return "holds no new code"
    if diff.hunks:
        return "only comments, formatting, tests or moved code changed"
    return "only renamed" if file.path != file.old_path else "only its mode changed"
