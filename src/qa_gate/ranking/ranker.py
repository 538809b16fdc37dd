"""Rank an analysed change: features -> model -> budget -> reasons.

What only some runs need is imported where it is used.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from qa_gate.cache.keys import Stage
from qa_gate.change.scope import Scope, open_scope
from qa_gate.config import Config
from qa_gate.config.ranking import ModelName
from qa_gate.flags import flags_of
from qa_gate.flags.flag import Flag
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.ranking.features import measured
from qa_gate.ranking.features.subjects import FileEdit, subjects_of
from qa_gate.ranking.fix_rates import fix_rate
from qa_gate.ranking.models.adaptation import risk_percentile
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.models.scoring import DefaultModel, Model, default_model
from qa_gate.ranking.result import Ranking, SkippedFile
from qa_gate.ranking.selection import features_for, ranked_files
from qa_gate.ranking.sharing.team import team_of
from qa_gate.ranking.stored import pack, unpack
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
    coverage: Sequence[Path] = (),
    assign: Sequence[str] = (),
    code: bool = True,
) -> Ranking:
    """Rank the change from the merge base of `base` and `head`, or the range that is usually meant.

    `paths` are files, folders or globs from the top of the repository. They get the whole budget.
    `coverage` names reports of which lines the tests ran at head. `assign` names those who share
    the reading. Without `code` it is quicker, and the page and the diff show none.
    """
    config, team = project.configured(budget, model), team_of(assign)
    with open_scope(project, base, head, whole_tree, paths, model=model) as scope:
        ranking = rank_scope(scope, config, coverage)
        if code:
            from qa_gate.ranking.showing import with_excerpts

            ranking = with_excerpts(ranking, scope)
        if team:
            from qa_gate.ranking.sharing.assignment import Assigner

            assigner = Assigner(team, ranking, scope)
    if ranking.release:
        from qa_gate.ranking.release.undone import undone_within

        undone = undone_within(scope, project)
        flags = sorted((*undone, *ranking.flags), key=lambda flag: -flag.strength)
        # Beside single changes, every release is the riskiest.
        ranking = replace(ranking, risk_percentile=None, compared_changes=0)
        ranking = replace(
            ranking, flags=tuple(flags), excerpts=dict([*ranking.excerpts.items(), *undone.items()])
        )
    if code or ranking.release:
        ranking = replace(ranking, links=project.links())
    return assigner.assigned(ranking) if team else ranking


def rank_scope(scope: Scope, config: Config, coverage: Sequence[Path] = ()) -> Ranking:
    """A tree or a release takes seconds even with nothing to parse, so its ranking is kept."""
    chosen = scope.range
    if chosen.base and (not scope.provenance or chosen.work_tree or coverage):
        return _rank_with_flags(scope, config, coverage)
    tags = scope.release_points(config) if scope.provenance else {}
    key = Stage.RANKING.key("ranking", scope.identity(), tags, config)
    cache = scope.analyser.parser.cache
    return unpack(cache.memoised(key, lambda: pack(_rank_with_flags(scope, config, coverage))))


def _rank_with_flags(scope: Scope, config: Config, coverage: Sequence[Path]) -> Ranking:
    if not scope.range.base:
        return rank_without_flags(scope, config)
    flags, notes = flags_of(scope.change, config, coverage)
    if scope.provenance:
        from qa_gate.ranking.release.summary import with_its_change

        flags = [with_its_change(flag, scope.provenance) for flag in flags]
    ranking = rank_without_flags(scope, config)
    wanted = _untested_by_risk([flag for flag in flags if scope.wanted(flag.path)], ranking)
    return replace(ranking, flags=wanted, notes=(*notes, *_idle_patterns(scope, config)))


def _untested_by_risk(flags: list[Flag], ranking: Ranking) -> tuple[Flag, ...]:
    """The flags, with those for untested lines changing places so that the riskiest come first."""
    units = {file.path: file.units for file in ranking.files}

    def risk(flag: Flag) -> float:
        around = (
            u
            for u in units.get(flag.path, ())
            if any(a <= flag.line <= b for a, b in u.changed_lines)
        )
        return max((unit.expected_defects for unit in around), default=0)

    untested = iter(
        sorted((flag for flag in flags if flag.kind == "untested"), key=risk, reverse=True)
    )
    return tuple(next(untested) if flag.kind == "untested" else flag for flag in flags)


def _idle_patterns(scope: Scope, config: Config) -> Iterator[str]:
    for pattern in config.paths.critical:
        if not any(map(path_matcher([pattern.removeprefix("!")]), scope.existing)):
            yield f"paths.critical: {pattern} matches no file. Check its spelling."


def rank_without_flags(scope: Scope, config: Config) -> Ranking:
    change, history, start = scope.change, scope.analyser.history, starting_model()
    subjects = subjects_of(change)
    values = measured(subjects, features_for(change))
    model: Model = default_model(scope.analyser, values, change.whole_tree, bool(change.provenance))
    percentile, compared, rate = None, 0, None
    if isinstance(model, DefaultModel):
        edits = measured(_edits(scope), start.edits.features)
        percentile, compared = risk_percentile(
            edits, history, start.edits, model.adaptation, scope.wanted
        )
        # Past changes are like neither a release nor a part of a change.
        if scope.is_one_change and len(scope.files) == len(change.files):
            rate = fix_rate(edits, history, scope.analyser.parser.cache)
    if config.model != "default":
        from qa_gate.ranking.models.own_forests import train_forest

        by_lines = config.effort == "lines"
        model = train_forest(config.model, scope.analyser, by_lines, change.whole_tree) or model
    wanted = [number for number, of in enumerate(subjects) if scope.wanted(of.file.path)]
    subjects = [subjects[number] for number in wanted]
    skipped = [
        SkippedFile(file.path, scope.why_unranked(file), file.path in scope.product)
        for file in scope.files
        if not file.units
    ]
    files = ranked_files(change, subjects, values[wanted], model, config)
    release = None
    if change.provenance:
        from qa_gate.ranking.release.summary import release_of

        release = release_of(scope, change.provenance, subjects, files, config)
    return Ranking(
        base=scope.range.base,
        head=scope.range.head,
        uncommitted=scope.range.work_tree is not None,
        range=scope.range.description,
        model=model.name,
        adapted=model.adapted,
        history_changes=history.position - history.anchor,
        history_fixes=history.count_fixes(),
        budget=config.budget,
        risk_percentile=percentile,
        compared_changes=compared,
        changed_lines=sum(of.unit.changed_lines for of in subjects),
        files=tuple(files),
        skipped=tuple(sorted(skipped, key=lambda file: file.path)),
        fix_rate=rate,
        release=release,
        unread=tuple(sorted(set(history.missing().values()))),
    )


def _edits(scope: Scope) -> list[FileEdit]:
    """What may be the product and cannot be ranked adds to the risk by its size."""
    files = [file for file in scope.files if file.units or file.path in scope.product]
    record = scope.change.record
    for file in files:
        if not file.edit:
            added, deleted = (
                record.added + file.edit_size.added,
                record.deleted + file.edit_size.deleted,
            )
            record = record._replace(files=record.files + 1, added=added, deleted=deleted)
    return [FileEdit(record, file.past, file.lines, file.edit_size) for file in files]
