"""List the fixes in history, or trace given commits as fixes."""

from collections.abc import Sequence

from qa_gate.api.project import Project, surviving_cache_faults
from qa_gate.errors import InputError
from qa_gate.history.describe import describe
from qa_gate.history.diffs import start_diffs
from qa_gate.history.fixes import Fix, list_fixes, trace_as_fix
from qa_gate.history.ranges import Range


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
    commits = [repository.resolve(revision) for revision in revisions]
    # In order of time, each one's history extends the last one's. One set of rules serves all.
    listing = repository.objects.run("rev-list", "--no-walk", "--reverse", *commits, "--")
    in_order = listing.decode().split()
    rules = project.rules(repository.find(head) or in_order[-1], references)
    traced = {}
    for done, commit in enumerate(in_order):
        project.progress("Tracing", done, len(in_order))
        repository.require_history(commit)
        parents = repository.parents(commit)
        if not parents:
            raise InputError(f"{commit[:12]} is a first commit, so it fixed nothing.")
        change = Range(parents[0], commit, "")
        with project.history(parents[0], rules) as history:
            (diff,) = start_diffs(
                repository.objects, rules.paths, [change.paths(repository)]
            ).parse()
            fix = describe(change.step(repository, rules.mailmap), diff, history, rules)
            traced[commit] = trace_as_fix(fix, history, repository.objects, references)
    return [traced[commit] for commit in dict.fromkeys(commits)]
