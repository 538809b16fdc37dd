"""Why a file ranks where it does, as text and JSON."""

import textwrap
from collections.abc import Iterator
from typing import Any

from qa_gate.ranking.result import Explanation, RankedFile, RankedUnit
from qa_gate.report.ranking import data as ranking_data
from qa_gate.report.ranking.words import risk_share
from qa_gate.text import counted, printable

_UNITS_SHOWN = 10
_FIXES_SHOWN = 10
_NOTABLE = 1.1


def as_json(explanation: Explanation) -> dict[str, Any]:
    ranking = ranking_data.as_json(explanation.ranking)
    return {
        **{name: ranking[name] for name in ("schema", "base", "head", "range", "model")},
        **{name: value for name, value in vars(explanation).items() if name != "ranking"},
        "rank": explanation.place,
        "ranked_files": len(ranking["files"]),
        "file": next((file for file in ranking["files"] if file["path"] == explanation.path), None),
    }


def as_text(explanation: Explanation, width: int) -> str:
    lines = []
    for line in map(printable, _lines(explanation)):
        indent = " " * (len(line) - len(line.lstrip()) + 2 * line.startswith(" "))
        lines += textwrap.wrap(line, width, subsequent_indent=indent, break_on_hyphens=False) or [
            ""
        ]
    return "\n".join(lines)


def _lines(explanation: Explanation) -> Iterator[str]:
    ranking, path = explanation.ranking, explanation.path
    yield f"Range: {ranking.range}."
    if file := explanation.file:
        yield (
            f"{path} ranks {explanation.place} of {len(ranking.files)}, with "
            f"{file.expected_defects:.2g} expected defects ({risk_share(file, ranking)} of the "
            f"risk) for an effort of {file.effort}."
        )
        yield from _units(file)
    else:
        yield f"{path} is not ranked: {explanation.skipped}."
    if explanation.changes:
        yield ""
        yield (
            f"Its past: {counted(explanation.changes, 'change')} (+{explanation.lines_added:,} "
            f"-{explanation.lines_deleted:,} lines), with "
            f"{counted(len(explanation.fixes), 'fix', 'fixes')}."
        )
    for fix in explanation.fixes[:_FIXES_SHOWN]:
        yield f"  {fix.commit[:10]} {fix.date} {fix.subject}"
    if older := explanation.fixes[_FIXES_SHOWN:]:
        yield f"  and {len(older):,} older; --format json lists them all."


def _units(file: RankedFile) -> Iterator[str]:
    units = sorted(file.units, key=lambda unit: -unit.expected_defects)
    for unit in units[:_UNITS_SHOWN]:
        verdict = ", selected" if unit.selected else ", also read" if unit.beyond_budget else ""
        yield ""
        yield f"{unit.name or 'Outside functions'} ({unit.start_line}-{unit.end_line}){verdict}"
        yield f"  {unit.expected_defects:.2g} expected defects for an effort of {unit.effort}"
        yield f"  {'; '.join(unit.reasons)}"
        yield from _drivers(unit)
    if rest := units[_UNITS_SHOWN:]:
        yield ""
        yield f"And {counted(len(rest), 'unit')} with less risk; --format json lists them all."


def _drivers(unit: RankedUnit) -> Iterator[str]:
    """Each factor is against the same unit with typical values in that group."""
    ordered = sorted(unit.drivers, key=lambda driver: -driver[1])
    raised = [driver for driver in ordered if driver[1] >= _NOTABLE]
    lowered = [driver for driver in reversed(ordered) if driver[1] <= 1 / _NOTABLE]
    for label, drivers in (("raised by", raised), ("lowered by", lowered)):
        if drivers:
            yield f"  {label} " + ", ".join(f"{group} ×{factor:g}" for group, factor in drivers)
