"""Explain one file's place in a ranking."""

import posixpath

from qa_gate.config.ranking import ModelName
from qa_gate.errors import InputError
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.ranking.pipeline import open_ranked
from qa_gate.ranking.result import Explanation
from qa_gate.ranking.selection import past_fix


@surviving_cache_faults
def explain(
    project: Project,
    path: str,
    base: str | None = None,
    head: str | None = None,
    whole_tree: bool = False,
    model: ModelName | None = None,
) -> Explanation:
    """A file's place in the change or, if the change does not touch it, in the whole tree."""
    path = posixpath.normpath(path)
    with open_ranked(project, base, head, whole_tree=whole_tree, model=model) as ranked:
        scope = ranked.scope
        if file := scope.files_at([path]).get(path):
            return Explanation(
                ranking=ranked.ranking,
                path=path,
                file=ranked.ranking.by_path.get(path),
                skipped=None if file.units else scope.why_unranked(file),
                changes=file.past.changes,
                lines_added=file.past.lines_added,
                lines_deleted=file.past.lines_deleted,
                fixes=tuple(map(past_fix, file.past_fixes)),
            )
    if scope.range.base is None:
        raise InputError(f"There is no file '{path}' at {scope.range.head[:12]}. Check the path.")
    return explain(project, path, head=head, whole_tree=True, model=model)
