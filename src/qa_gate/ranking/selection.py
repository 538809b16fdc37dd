"""Turn scored units into ranked files: what to read, why, and who knows it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gate.config import Config
from qa_gate.history.fixes import day_of
from qa_gate.history.history import History
from qa_gate.history.records import HORIZON, Change
from qa_gate.ranking.budget import main_risks, select
from qa_gate.ranking.features import Subject, as_matrix, lines_by_change
from qa_gate.ranking.models import Model
from qa_gate.ranking.reasons import Evidence, reasons_for, scores_and_drivers
from qa_gate.ranking.result import PastFix, RankedFile, RankedUnit
from qa_gate.source.kinds import path_matcher

_PAST_FIXES_SHOWN = 3
_EXPERTS_SHOWN = 3


@dataclass(frozen=True)
class Terms:
    """What files are ranked under."""

    history: History
    config: Config
    time: int
    authors: Collection[str] = ()
    """Those of the change, in lower case."""
    critical: Sequence[str] = ()
    """Patterns of paths whose changes must be read."""

    @property
    def by_lines(self) -> bool:
        return self.config.effort == "lines"


def ranked_files(subjects: Sequence[Subject], model: Model, terms: Terms) -> list[RankedFile]:
    efforts = [effort for subject in subjects for effort in subject.efforts(terms.by_lines)]
    if not efforts:
        return []
    rows = [row for subject in subjects for row in subject.features]
    values = as_matrix(rows, model.network.features)
    scores, drivers = scores_and_drivers(model, values, np.array(efforts, float))
    expected, densities = (rounded(column.tolist()) for column in scores)
    chosen = select(densities, efforts, terms.config.budget)
    selected, too_large = set(chosen), set(main_risks(expected, chosen))
    total, numbers = sum(expected) or 1, iter(range(len(efforts)))
    files, is_critical = [], path_matcher(terms.critical)
    for subject in subjects:
        fixes = terms.history.past_fixes(subject.version.file) if subject.version else []
        this_year = [fix for fix in fixes if terms.time - fix.time <= HORIZON]
        critical = is_critical(subject.path)
        units = []
        for unit, number in zip(subject.parsed.units, numbers, strict=False):
            beyond: Literal["main risk", "critical"] | None = None
            if number in too_large or (critical and number not in selected):
                beyond = "main risk" if number in too_large else "critical"
            units.append(
                RankedUnit(
                    path=subject.path,
                    name=unit.name,
                    start_line=unit.start_line,
                    end_line=unit.end_line,
                    changed_lines=tuple((start, end) for start, end in unit.changed_spans),
                    deleted=unit.deleted,
                    effort=efforts[number],
                    expected_defects=expected[number],
                    density=densities[number],
                    risk_share=expected[number] / total,
                    selected=number in selected,
                    beyond_budget=beyond,
                    reasons=reasons_for(Evidence(unit, rows[number], this_year), drivers[number]),
                    drivers=tuple(drivers[number].items()),
                )
            )
        files.append(_ranked_file(subject, units, fixes, terms))
    return sorted(files, key=lambda file: (-file.density, file.effort, file.path))


def rounded(scores: list[float]) -> list[float]:
    """The last digits of a matrix product vary with the machine and with the rows beside it."""
    return [float(f"{score:.7g}") for score in scores]


def _ranked_file(
    subject: Subject, units: list[RankedUnit], fixes: list[Change], terms: Terms
) -> RankedFile:
    effort = sum(unit.effort for unit in units)
    reasons = max(units, key=lambda unit: unit.expected_defects).reasons
    if subject.parsed.problem:
        reasons += (f"its functions could not be told apart: {subject.parsed.problem}",)
    return RankedFile(
        path=subject.path,
        old_path=subject.old_path if subject.old_path != subject.path else None,
        effort=effort,
        effort_from="lines" if terms.by_lines or not subject.language.measured else "complexity",
        expected_defects=sum(unit.expected_defects for unit in units),
        density=sum(unit.density * unit.effort for unit in units) / effort,
        risk_share=sum(unit.risk_share for unit in units),
        past_defects=subject.past.fixes,
        past_fixes=tuple(map(past_fix, fixes[:_PAST_FIXES_SHOWN])),
        experts=_experts(subject, terms),
        selected=any(unit.selected for unit in units),
        reasons=reasons,
        units=tuple(sorted(units, key=lambda unit: (-unit.density, unit.effort))),
    )


def past_fix(fix: Change) -> PastFix:
    return PastFix(fix.commit, day_of(fix.time), fix.title)


def _experts(subject: Subject, terms: Terms) -> tuple[str, ...]:
    """Those who wrote most of the code around the change, with old lines counting for less."""
    spans = [span for unit in subject.parsed.units for span in unit.old_spans]
    knowledge: dict[str, float] = defaultdict(float)
    for change, lines in lines_by_change(subject.origins, spans, terms.history):
        if change.author.casefold() not in terms.authors and "[bot]" not in change.author:
            knowledge[change.author] += lines * 0.5 ** (max(0, terms.time - change.time) / HORIZON)
    return tuple(sorted(knowledge, key=lambda name: (-knowledge[name], name))[:_EXPERTS_SHOWN])
