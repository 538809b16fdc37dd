"""Turn scored units into ranked files: what to read, why, and who knows it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Literal

import numpy as np

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.unit import Unit
from qa_gate.config import Config
from qa_gate.history.store.records import Change, day_of
from qa_gate.ranking.budget import Costs, costs_of, select
from qa_gate.ranking.drivers import drivers_of
from qa_gate.ranking.experts import Experts
from qa_gate.ranking.features import Floats
from qa_gate.ranking.features.subjects import ReleasedUnit, UnitState
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.models.scoring import Model, Scores
from qa_gate.ranking.reasons import reasons_for
from qa_gate.ranking.result import PastFix, RankedFile, RankedUnit

_PAST_FIXES_SHOWN = 3


def features_for(change: AnalysedChange) -> tuple[str, ...]:
    start = starting_model()
    return (start.for_release if change.provenance else start.for_scope(change.whole_tree)).features


def choose(
    units: Sequence[Unit],
    trivial: Sequence[bool],
    scores: Scores,
    costs: Costs,
    budget: float,
    sunk: Collection[int] = (),
) -> tuple[set[int], int]:
    """The units that the budget selects, and the main risk, which is listed in any case."""
    passed_over = {number for number, unit in enumerate(units) if unit.only_imports}.union(sunk)
    riskiest = min(range(len(units)), key=lambda n: (n in sunk or trivial[n], -scores.expected[n]))
    return set(select(scores.priority, costs, budget, passed_over)), riskiest


def ranked_files(
    change: AnalysedChange,
    subjects: Sequence[UnitState],
    values: Floats,
    model: Model,
    config: Config,
    sinks: bool,
) -> list[RankedFile]:
    """`subjects` are the units that share the budget, and `values` their features."""
    if not subjects:
        return []
    costs = costs_of([(of.file, of.unit) for of in subjects], config.effort == "lines")
    plain = [of.unit for of in subjects]
    trivial = [of.trivial for of in subjects]
    sunk = {number for number, of in enumerate(subjects) if sinks and of.sinks}
    scores = model.score(values, costs).sinking(sunk).rounded()
    drivers = drivers_of(model, values, costs)
    selected, riskiest = choose(plain, trivial, scores, costs, config.budget, sunk)
    critical = {
        file.path for file in change.matching(() if change.whole_tree else config.paths.critical)
    }
    expected, densities, priorities = (column.tolist() for column in scores)
    total = sum(expected) or 1

    def ranked_unit(number: int) -> RankedUnit:
        subject = subjects[number]
        file, unit = subject.file, subject.unit
        released = subject if isinstance(subject, ReleasedUnit) else None
        reasons = reasons_for(subject, change.account)
        beyond: Literal["main risk", "critical"] | None = None
        if number not in selected and (number == riskiest or file.path in critical):
            beyond = "critical" if file.path in critical else "main risk"
        return RankedUnit(
            path=file.path,
            name=unit.name,
            start_line=unit.start_line,
            end_line=unit.end_line,
            changed_lines=tuple((start, end) for start, end in unit.changed_spans),
            deleted=unit.deleted,
            effort=int(costs.effort[number]),
            expected_defects=expected[number],
            density=densities[number],
            risk_share=expected[number] / total,
            selected=number in selected,
            beyond_budget=beyond,
            reasons=reasons.clauses,
            edits=reasons.edits,
            drivers=tuple(drivers[number].items()),
            lines=unit.changed_lines,
            priority=priorities[number],
            declares=tuple(unit.declares),
            trivial=trivial[number],
            base_line=file.base_line(max(unit.changed_spans[0][0], unit.after_imports))
            if unit.changed_spans
            else None,
            after_imports=unit.after_imports,
            cited_fix=reasons.fix,
            recent_fixes=len(subject.recent_fixes),
            mechanical=subject.mechanical,
            written_by=tuple(by.commit for by, _ in released.authorship.writers)
            if released
            else (),
        )

    files, experts, combined = [], Experts(change), costs.combined
    for _, group in groupby(range(len(subjects)), lambda number: subjects[number].file.path):
        numbers = list(group)
        file, units = subjects[numbers[0]].file, list(map(ranked_unit, numbers))
        priority = float(np.average(scores.priority[numbers], weights=combined[numbers]))
        files.append(_ranked_file(file, units, priority, experts.of(file), config))
    return sorted(files, key=lambda file: (-file.density, file.effort, file.path))


def _ranked_file(
    file: AnalysedFile,
    units: list[RankedUnit],
    priority: float,
    experts: Mapping[str, float],
    config: Config,
) -> RankedFile:
    effort = sum(unit.effort for unit in units)
    reasons = max(units, key=lambda unit: unit.expected_defects).reasons
    if file.parsed.problem:
        reasons += (f"its functions could not be told apart: {file.parsed.problem}",)
    return RankedFile(
        path=file.path,
        old_path=file.file.old_path if file.file.old_path != file.path else None,
        effort=effort,
        effort_from=config.effort if file.language.measured else "lines",
        expected_defects=sum(unit.expected_defects for unit in units),
        density=sum(unit.density * unit.effort for unit in units) / effort,
        risk_share=sum(unit.risk_share for unit in units),
        past_defects=file.past.fixes,
        past_fixes=tuple(map(past_fix, file.past_fixes[:_PAST_FIXES_SHOWN])),
        experts=tuple(experts),
        expertise=tuple(experts.values()),
        selected=any(unit.selected for unit in units),
        reasons=reasons,
        deleted=not file.file.blob,
        lines=sum(unit.lines for unit in units),
        priority=priority,
        units=tuple(sorted(units, key=lambda unit: (-unit.priority, unit.effort))),
    )


def past_fix(fix: Change) -> PastFix:
    return PastFix(fix.commit, day_of(fix.time), fix.title)
