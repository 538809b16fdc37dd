"""Rank a change or a tree, and explain one file's place in it."""

import posixpath
from collections.abc import Callable, Sequence

from qa_gate.api.project import Project, surviving_cache_faults
from qa_gate.config.ranking import ModelName
from qa_gate.errors import InputError
from qa_gate.history.ranges import choose_range
from qa_gate.history.records import Past
from qa_gate.history.rules import MiningRules
from qa_gate.ranking.network import starting_model
from qa_gate.ranking.parsing import Parser
from qa_gate.ranking.ranker import Ranker
from qa_gate.ranking.result import Explanation, Ranking
from qa_gate.ranking.selection import past_fix
from qa_gate.source.kinds import path_matcher


@surviving_cache_faults
def rank(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    whole_tree: bool = False,
    paths: Sequence[str] = (),
    budget: float | None = None,
    model: ModelName | None = None,
) -> Ranking:
    """Rank the change from the merge base of `base` and `head`, or the range that is usually meant.

    `paths` are files, folders or globs from the top of the repository. They get the whole budget.
    """
    repository, config = project.repository, project.configured(budget, model)
    chosen = choose_range(repository, config, base, head, whole_tree)
    known = chosen.base or chosen.head
    tree = repository.objects.tree(known)
    rules = MiningRules.read(repository.objects, tree, config)
    changed = chosen.paths(repository)
    wanted = _path_filter(paths, [file.path for file in tree] + [file.path for file in changed])
    parser = Parser(repository.objects, project.cache, rules.paths, project.progress)
    with project.history(known, rules) as history:
        ranker = Ranker(history, rules, parser, starting_model(), config, wanted)
        if chosen.base is None:
            return ranker.tree(chosen, changed)
        return ranker.change(chosen, chosen.step(repository, rules.mailmap), changed)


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
    ranking = rank(project, base, head, whole_tree, model=model)
    changed = [file.path for file in ranking.files] + [file.path for file in ranking.skipped]
    if ranking.base and path not in changed:
        ranking = rank(project, head=head, whole_tree=True, model=model)
    file = next((file for file in ranking.files if file.path == path), None)
    skipped = next((file.reason for file in ranking.skipped if file.path == path), None)
    if file is None and skipped is None:
        raise InputError(f"There is no file '{path}' at {ranking.head[:12]}. Check the path.")
    known = ranking.base or ranking.head
    with project.history(known) as history:
        entries = project.repository.objects.tree(known, (file and file.old_path) or path)
        version = history.version(entries[0].path, entries[0].blob) if entries else None
        past = history.latest(version.file).past if version else Past()
        fixes = history.past_fixes(version.file) if version else []
    return Explanation(
        ranking=ranking,
        path=path,
        file=file,
        skipped=skipped,
        changes=past.changes,
        lines_added=past.lines_added,
        lines_deleted=past.lines_deleted,
        fixes=tuple(map(past_fix, fixes)),
    )
