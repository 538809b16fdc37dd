"""The fixes in a history, and what introduced each one's defect."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from qa_gate.errors import InputError
from qa_gate.git.blame import blame, newest_blamed
from qa_gate.git.commits import first_to_reach, parents_of
from qa_gate.git.diffs import diff_changes
from qa_gate.git.objects import Objects
from qa_gate.git.ranges import Range
from qa_gate.git.repository import Repository
from qa_gate.history.edits import digest_of
from qa_gate.history.fixes.messages import named_commits
from qa_gate.history.mining.placing import PlacedChange, place_change
from qa_gate.history.mining.tracing import trace
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change, day_of, position_of, split_origin


@dataclass(frozen=True)
class Fix:
    commit: str
    date: date
    """The day on which the defect became known."""
    subject: str
    reason: str
    files: tuple[str, ...]
    introduced_by: tuple[str, ...]
    """The one most to blame comes first."""


def list_fixes(history: History) -> list[Fix]:
    """Newest first. A merged pull request stands for its commits, as a fix and as an origin."""
    commits = {change.position: change.commit for change in history.changes()}
    shares: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for defect in history.defects():
        shares[defect.fix][commits[defect.position]] += defect.weight
    files = history.fixed_paths()
    return [
        Fix(
            fix.commit,
            day_of(fix.time),
            fix.title,
            fix.fix_reason or "",
            tuple(files.get(fix.position, ())),
            _heaviest_first(shares[fix.position]),
        )
        for fix in reversed(history.fixes())
    ]


def trace_as_fix(fix: PlacedChange, history: History, objects: Objects, references: bool) -> Fix:
    """Trace as mining would, then look inside merged branches for the exact commits."""
    files = tuple(placed.edit.diff.file.path for placed in fix.edits if placed.changes_code)
    lines: dict[int, dict[int, float]] = defaultdict(dict)
    for origin, weight in trace(fix, history, references).items():
        lines[position_of(origin)][origin] = weight
    messages = [commit.message for commit in (fix.step.commit, *fix.step.merged)]
    named = [name for message in messages for name in named_commits(message)] if references else []
    causes: list[str] = []
    for position, weights in lines.items():
        cause = history.change(position)
        if inside := [name for name in named if history.change_of(name) == cause]:
            causes += [full for name in inside for full in parents_of(objects, [name])]
        else:
            causes.append(_exact_commit(cause, weights, history, objects))
    if not causes and not files:
        causes = newest_blamed(fix.step.commit, objects)
    change = fix.change
    reason = change.fix_reason or "given on the command line"
    return Fix(
        change.commit,
        day_of(change.time),
        change.title,
        reason,
        files,
        tuple(dict.fromkeys(causes)),
    )


def _exact_commit(
    change: Change, weights: Mapping[int, float], history: History, objects: Objects
) -> str:
    """Of the commits that a change merged, the one that wrote the most weight of these origins."""
    parents = parents_of(objects, [change.commit])[change.commit]
    if len(parents) < 2:
        return change.commit
    lines: dict[int, dict[int, float]] = defaultdict(dict)
    for origin, weight in weights.items():
        version, line = split_origin(origin)
        if line:
            lines[version][line] = weight
    paths = {made.id: made.path for made in history.versions(change.position, change.position)}
    shares: dict[str, float] = defaultdict(float)
    for version, by_line in lines.items():
        ranges = [(line, 1) for line in by_line]
        written = blame(objects, f"{parents[0]}..{change.commit}", paths[version], ranges)
        for line, commit in written.items():
            # A line from before the branch is one that the whole merge's diff aligned differently.
            if history.change_of(commit) == change:
                shares[commit] += by_line[line]
    return max(shares, key=shares.__getitem__, default=change.commit)


def _heaviest_first(shares: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(sorted(shares, key=lambda commit: -shares[commit]))


@surviving_cache_faults
def fixes(
    project: Project, revisions: Sequence[str] = (), references: bool = True, head: str = "HEAD"
) -> list[Fix]:
    """Without revisions, every fix up to head, newest first.

    Without `references`, hashes that messages name as the cause are ignored.
    """
    repository = project.repository
    if not revisions:
        tip = repository.resolve(head)
        with project.history(tip, project.rules(tip, references)) as history:
            return list_fixes(history)
    commits = list(dict.fromkeys(repository.resolve(revision) for revision in revisions))
    parents = {commit: _first_parent(repository, commit) for commit in commits}
    main_line = repository.find(head) or commits[0]
    rules = project.rules(main_line, references)
    traced: dict[str, Fix] = {}

    def trace(commit: str, history: History) -> None:
        project.progress("Tracing", len(traced), len(commits))
        change = Range(parents[commit], commit, "")
        (diff,) = diff_changes(repository.objects, rules.paths, [change.paths(repository)])
        fix = place_change(change.step(repository), digest_of(diff), history, rules)
        traced[commit] = trace_as_fix(fix, history, repository.objects, references)

    # One history serves the main line and the long-lived branches that it merged.
    repository.require_history(main_line)
    if tip_of_all := first_to_reach(repository.objects, main_line, list(parents.values())):
        with project.history(tip_of_all, rules) as history:
            for commit, parent in parents.items():
                if (before := history.change_of(parent)) and before.commit == parent:
                    trace(commit, history.at(before.position))
    # For the rest, such as a fix inside a pull request, its own branch is mined as the main line.
    for commit, parent in parents.items():
        if commit not in traced:
            with project.history(parent, rules) as history:
                trace(commit, history)
    return [traced[commit] for commit in commits]


def _first_parent(repository: Repository, commit: str) -> str:
    repository.require_history(commit)
    parents = repository.parents(commit)
    if not parents:
        raise InputError(f"{commit[:12]} is a first commit, so it fixed nothing.")
    return parents[0]
