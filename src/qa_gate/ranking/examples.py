"""Past changes as `rank` saw them, with the defects that later fixes traced to their units."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from qa_gate.history.describe import place
from qa_gate.history.diffs import changed_paths, diff_changes, sort_out, tree_paths
from qa_gate.history.edits import digest_of
from qa_gate.history.history import History
from qa_gate.history.records import HORIZON, Change, Defect, position_of, split_origin
from qa_gate.ranking.features import Features, Subject, change_subjects, tree_subject
from qa_gate.ranking.parsing import Parser

_BATCH = 100
LARGEST_CHANGE = 100
"""In files. A larger change is an import or a release, and would swamp all the others."""


@dataclass(frozen=True)
class Example:
    change: Change
    subjects: list[Subject]
    defects: list[float]
    """One for each unit, in the order of the subjects."""

    @property
    def features(self) -> list[Features]:
        return [row for subject in self.subjects for row in subject.features]

    def efforts(self, by_lines: bool) -> list[int]:
        return [effort for subject in self.subjects for effort in subject.efforts(by_lines)]


def is_reviewable(change: Change) -> bool:
    return change.role == "work" and 0 < change.files <= LARGEST_CHANGE and change.position > 1


def defects_by_change(history: History, first: int = 1) -> dict[int, list[Defect]]:
    """The defects revealed within the horizon, by the position of the change that brought them."""
    found = defaultdict(list)
    for defect in history.defects(first):
        position = position_of(defect.origin)
        if position >= first and defect.known - history.change(position).time <= HORIZON:
            found[position].append(defect)
    return dict(found)


def examples(changes: Sequence[Change], history: History, parser: Parser) -> Iterator[Example]:
    """Features come from what was known before each change, and labels from all of `history`."""
    defects = defects_by_change(history, min((change.position for change in changes), default=1))
    for start in range(0, len(changes), _BATCH):
        parser.progress("Replaying changes", start, len(changes))
        batch = changes[start : start + _BATCH]
        commits = "".join(f"{change.commit}\n" for change in batch).encode()
        listing = parser.objects.run("rev-list", "--no-walk", "--parents", "--stdin", stdin=commits)
        parents = {line[0]: line[:2] for line in map(str.split, listing.decode().splitlines())}
        paths = changed_paths(parser.objects, [parents[change.commit] for change in batch])
        diffs = diff_changes(parser.objects, parser.rules, paths)
        parsed = parser.quietly().changes([diff.files for diff in diffs])
        for change, diff, files in zip(batch, diffs, parsed, strict=True):
            before = history.at(change.position - 1)
            edits = [place(edit, before, parser.rules) for edit in digest_of(diff).edits]
            if subjects := change_subjects(change, edits, files, before):
                made = history.versions(change.position, change.position)
                paths_made = {version.id: version.path for version in made}
                blamed = defects.get(change.position, [])
                yield Example(change, subjects, _labels(subjects, paths_made, blamed))
    parser.progress("Replaying changes", len(changes), len(changes))


def _labels(subjects: list[Subject], paths: dict[int, str], defects: list[Defect]) -> list[float]:
    units = [(subject.path, unit) for subject in subjects for unit in subject.parsed.units]
    labels = [0.0] * len(units)
    for defect in defects:
        version, line = split_origin(defect.origin)
        shares = {
            number: 1 if line else unit.facts["added"] + unit.facts["deleted"]
            for number, (path, unit) in enumerate(units)
            if path == paths[version]
            and (not line or any(start <= line <= end for start, end in unit.added_spans))
        }
        for number, share in shares.items():
            labels[number] += defect.weight * share / (sum(shares.values()) or 1)
    return labels


def tree_example(change: Change, history: History, parser: Parser) -> Example:
    """The whole tree after a change, judged by the fixes of the following year."""
    paths = tree_paths(parser.objects, change.commit)
    _, (files,) = sort_out(parser.objects, parser.rules, [paths])
    then = history.at(change.position)
    subjects = [
        tree_subject(file, parsed, then)
        for file, parsed in zip(files, parser.tree(files), strict=True)
        if parsed.units
    ]
    weights: dict[int, float] = defaultdict(float)
    for defect in history.defects(change.position + 1):
        if defect.known - change.time <= HORIZON:
            weights[defect.origin] += defect.weight
    labels = [
        sum(weights.pop(origin, 0.0) for origin in _origins_in(subject, unit.old_spans))
        for subject in subjects
        for unit in subject.parsed.units
    ]
    return Example(change, subjects, labels)


def _origins_in(subject: Subject, spans: Iterable[Sequence[int]]) -> Iterator[int]:
    for start, end in spans:
        yield from subject.origins[start : end + 1]
