"""The one way from a range to its ranking and flags. Every command takes it.

What only some runs need is imported where it is used.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from qa_gate.change.excerpts import Excerpt
from qa_gate.change.scope import Scope, open_scope, settle_extent
from qa_gate.change.work import RangeChooser, Staged, settle_work
from qa_gate.config import Config
from qa_gate.config.ranking import ModelName
from qa_gate.errors import InputError
from qa_gate.flags.accepting import with_trailers
from qa_gate.flags.flag import Flag
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.ranking.exposure import Exposure, exposure_of
from qa_gate.ranking.ranker import rank_scope
from qa_gate.ranking.result import Ranking
from qa_gate.ranking.sharing.team import team_of


@dataclass(frozen=True)
class Ranked:
    """A range with its history open. It is ranked when the ranking is first asked for."""

    project: Project
    scope: Scope
    config: Config
    """The project's, with the caller's budget and model."""
    coverage: Sequence[Path | str]
    undone: Mapping[Flag, Excerpt]
    """The flags of a release that its own diff does not show."""
    notes: Sequence[str] = ()

    @cached_property
    def ranking(self) -> Ranking:
        ranking = rank_scope(self.scope, self.config, self.coverage)
        if self.notes:
            ranking = replace(ranking, notes=(*self.notes, *ranking.notes))
        if ranking.release:
            ranking = self._with_undone(ranking)
        flags, notes = with_trailers(ranking.flags, self.scope)
        return replace(ranking, flags=flags, notes=(*ranking.notes, *notes))

    def _with_undone(self, ranking: Ranking) -> Ranking:
        flags = [*self.undone, *ranking.flags]
        # The ranking may be a cached one, and only this would analyse the release again.
        if self.undone and self.config.flags.ignore:
            from qa_gate.flags.ignoring import flag_filter

            flags = list(filter(flag_filter(self.config.flags, self.scope.change), flags))
        return replace(
            ranking,
            flags=tuple(sorted(flags, key=lambda flag: -flag.strength)),
            excerpts=dict(self.undone.items()),
            links=self.project.links(),
        )

    @cached_property
    def exposure(self) -> Exposure:
        return exposure_of(self.scope, self.ranking, self.config)


@contextmanager
def open_ranked(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    *,
    whole_tree: bool = False,
    paths: Sequence[str] = (),
    merging: bool = False,
    budget: float | None = None,
    model: ModelName | None = None,
    coverage: Sequence[Path | str] = (),
    work: RangeChooser | None = None,
) -> Iterator[Ranked]:
    """With `merging`, a long-lived branch is a change to the default branch, not a release.

    `work` chooses the range instead of `base` and `head`.
    """
    config, notes = project.configured(budget, model), list[str]()
    if work:
        project, extent, notes = settle_work(project, work, paths)
    else:
        extent = settle_extent(project, base, head, whole_tree, paths, merging)
    undone: Mapping[Flag, Excerpt] = {}
    if extent.provenance:
        from qa_gate.ranking.release.undone import undone_within

        # This reads history up to the head, so it must be over before the base's is opened.
        undone = undone_within(extent, project)
    with open_scope(project, extent, config.model) as scope:
        yield Ranked(project, scope, config, coverage, undone, notes)


@surviving_cache_faults
def rank(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    whole_tree: bool = False,
    paths: Sequence[str] = (),
    budget: float | None = None,
    model: ModelName | None = None,
    coverage: Sequence[Path | str] = (),
    assign: Sequence[str] = (),
    code: bool = True,
    staged: bool = False,
    readers: int = 1,
) -> Ranking:
    """Rank the change from the merge base of `base` and `head`, or the range that is usually meant.

    `paths` are files, folders or globs from the top of the repository. They get the whole budget.
    `coverage` names reports of which lines the tests ran, or globs of them. `assign` names those
    who share the reading. Without `code` it is quicker, and the page and the diff show none.
    With `staged`, the change is what is staged, on top of HEAD or of the branch since `base`.
    `readers` is how many of `assign` get each of the riskiest places.
    """
    if staged and (head or whole_tree):
        raise InputError("--staged ranks the index, so it takes no --head or --all. Drop one.")
    team = team_of(assign, readers)
    with open_ranked(
        project,
        base,
        head,
        whole_tree=whole_tree,
        paths=paths,
        budget=budget,
        model=model,
        coverage=coverage,
        work=Staged(base) if staged else None,
    ) as ranked:
        ranking = ranked.ranking
        if code:
            from qa_gate.ranking.showing import with_excerpts

            ranking = with_excerpts(ranking, ranked.scope)
            ranking = replace(ranking, links=project.links(), repository=project.name)
        if team:
            from qa_gate.ranking.sharing.assignment import Assigner

            ranking = Assigner(team, ranking, ranked.scope).assigned(ranking, readers)
    return ranking


@surviving_cache_faults
def rank_work(project: Project, work: RangeChooser) -> Ranking:
    """For agents, which are shown no code."""
    with open_ranked(project, work=work) as ranked:
        return ranked.ranking
