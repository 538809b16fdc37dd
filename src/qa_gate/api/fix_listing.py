"""List the fixes in history, or trace given commits as fixes."""

from bisect import bisect_left
from collections.abc import Sequence

from qa_gate.api.project import Project, surviving_cache_faults
from qa_gate.errors import InputError
from qa_gate.history.describe import describe
from qa_gate.history.diffs import diff_changes
from qa_gate.history.edits import digest_of
from qa_gate.history.fixes import Fix, list_fixes, trace_as_fix
from qa_gate.history.history import History
from qa_gate.history.ranges import Range
from qa_gate.history.repository import Repository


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
        fix = describe(change.step(repository, rules.mailmap), digest_of(diff), history, rules)
        traced[commit] = trace_as_fix(fix, history, repository.objects, references)

    # One history serves the main line and the long-lived branches that it merged.
    if tip_of_all := _first_to_reach(repository, main_line, list(parents.values())):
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


def _first_to_reach(repository: Repository, head: str, commits: list[str]) -> str | None:
    """The oldest commit of head's main line that reaches as many of these commits as head does."""

    def listed(*options: str, revisions: Sequence[str]) -> list[str]:
        lines = "\n".join(revisions).encode()
        return repository.objects.run("rev-list", *options, "--stdin", stdin=lines).decode().split()

    repository.require_history(head)
    merged = set(commits).difference(listed(revisions=[*commits, f"^{head}"]))
    if not merged:
        return None
    line = listed("--first-parent", "--reverse", revisions=[head])
    places = {commit: place for place, commit in enumerate(line)}
    aside = sorted(merged.difference(places))

    def reaches_all(tip: str) -> bool:
        return not aside or not listed("--max-count=1", revisions=[*aside, f"^{tip}"])

    first = max(places.get(commit, 0) for commit in merged)
    return line[bisect_left(line, True, first, len(line) - 1, key=reaches_all)]
