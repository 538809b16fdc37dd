"""Mine now what the next pull requests are likely to need."""

from collections import Counter

from qa_gate.history.project import Project, surviving_cache_faults

_FILES = 30
"""Those that change most have the longest past, and are the likeliest to change again."""


@surviving_cache_faults
def mine_ahead(project: Project, commit: str) -> None:
    """History up to a commit, given by its full hash, and the past of its busiest files."""
    rules = project.rules(commit)
    with project.history(commit, rules, only={}) as window:
        if not window.anchor:  # all of a short history is mined at once
            return
        changed = [path for _, _, path in window.files_changed(window.anchor + 1)]
    blobs = {path: blob for path, _, blob in project.repository.objects.tree(commit)}
    busiest = Counter(path for path in changed if path in blobs).most_common(_FILES)
    with project.history(commit, rules, only={path: blobs[path] for path, _ in busiest}):
        pass
