"""Rank an analysed change: features -> model -> budget -> reasons.

What only some runs need is imported where it is used.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qa_gate.cache.keys import Stage
from qa_gate.change.account import Account
from qa_gate.change.scope import Scope
from qa_gate.change.settings import settings_size
from qa_gate.config import Config
from qa_gate.flags import flags_of
from qa_gate.flags.flag import Flag
from qa_gate.ranking.callers import with_callers
from qa_gate.ranking.features import measured
from qa_gate.ranking.features.subjects import FileEdit, subjects_of
from qa_gate.ranking.fix_rates import fix_rate
from qa_gate.ranking.models.adaptation import risk_percentile
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.models.scoring import DefaultModel, Model, default_model
from qa_gate.ranking.result import Ranking, SkippedFile
from qa_gate.ranking.selection import features_for, ranked_files
from qa_gate.ranking.stored import pack, unpack
from qa_gate.source.kinds import Kind

_CONTEXT = 3
"""The lines that a host shows around a hunk."""
_SETTINGS = (Kind.CONFIG, Kind.DEPENDENCIES, Kind.SHIPPED_TEXT)


def rank_scope(scope: Scope, config: Config, coverage: Sequence[Path | str]) -> Ranking:
    """A tree or a release takes seconds even with nothing to parse, so its ranking is kept."""
    chosen = scope.range
    if chosen.base and (not scope.provenance or chosen.work_tree or coverage):
        return _rank_with_flags(scope, config, coverage)
    tags = scope.release_points(config) if scope.provenance else {}
    key = Stage.RANKING.key("ranking", scope.identity(), tags, config)
    cache = scope.analyser.parser.cache
    return unpack(cache.memoised(key, lambda: pack(_rank_with_flags(scope, config, coverage))))


def _rank_with_flags(scope: Scope, config: Config, coverage: Sequence[Path | str]) -> Ranking:
    if not scope.range.base:
        return rank_without_flags(scope, config)
    flags, notes, unmeasured = flags_of(scope, config, coverage)
    if scope.provenance:
        from qa_gate.ranking.release.summary import with_its_change

        flags = [with_its_change(flag, scope.provenance) for flag in flags]
    ranking = rank_without_flags(scope, config)
    if ranking.is_change:
        ranking = with_callers(ranking, scope.change)
    asked = [f for f in flags if scope.wanted(f.path) or (f.cause and scope.wanted(f.cause))]
    wanted = _untested_by_risk([_in_diff(flag, scope) for flag in asked], ranking)
    return replace(ranking, flags=wanted, notes=tuple(notes), unmeasured=tuple(unmeasured))


def _in_diff(flag: Flag, scope: Scope) -> Flag:
    """With its line at the base, if a host's diff shows the place."""
    for file in scope.change.files:
        if file.path == flag.path and any(
            -_CONTEXT <= flag.line - hunk.new_start < hunk.new_count + _CONTEXT
            for hunk in file.hunks
        ):
            return replace(flag, base_line=file.base_line(flag.line))
    return flag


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


def rank_without_flags(scope: Scope, config: Config, sinks: bool = True) -> Ranking:
    change, history, start = scope.change, scope.analyser.history, starting_model()
    subjects = subjects_of(change)
    values = measured(subjects, features_for(change))
    sunk = [number for number, of in enumerate(subjects) if change.whole_tree and of.sinks]
    model: Model = default_model(
        scope.analyser, values, change.whole_tree, bool(change.provenance), sunk
    )
    percentile, compared, rate = None, 0, None
    # Beside single changes every release is the riskiest, so it gets no percentile.
    if isinstance(model, DefaultModel) and not change.provenance:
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
    files = ranked_files(change, subjects, values[wanted], model, config, sinks)
    account, release = _account(scope), None
    read = {file.path for file in change.product.files}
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
        mechanical=tuple(account.mechanical),
        diff_lines=account.lines,
        all_mechanical=account.is_all_mechanical
        and not any(file.product for file in skipped if file.path not in read),
        unread=tuple(sorted(set(history.missing().values()))),
    )


def _account(scope: Scope) -> Account:
    """Where only some paths are ranked, what is said of the rest would mislead."""
    change = scope.change
    return change.account if len(scope.files) == len(change.files) else Account([])


def _edits(scope: Scope) -> list[FileEdit]:
    """What may be the product and cannot be ranked adds to the risk by its size."""
    files = [file for file in scope.files if file.units or file.path in scope.product]
    settings = [file for file in files if file.kind in _SETTINGS]
    sized = [(file, file.edit_size) for file in files if file.kind not in _SETTINGS]
    # One bump may touch many files, so they are one edit. Beside code, a mere bump is none.
    if settings and ((size := settings_size(settings)).hunks or not sized):
        sized.append((settings[0], size._replace(added=size.added or 1, hunks=1)))
    record = scope.change.record
    for file, size in sized:
        if not file.edit:
            added, deleted = record.added + size.added, record.deleted + size.deleted
            record = record._replace(files=record.files + 1, added=added, deleted=deleted)
    return [FileEdit(record, file.past, file.lines, size) for file, size in sized]
