"""A ranking for other programs: JSON and CSV."""

from typing import Any

from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.text import csv_text

_CSV_COLUMNS = (
    "path name start_line end_line deleted effort effort_from expected_defects density risk_share "
    "past_defects selected beyond_budget reasons skipped"
)


def as_json(ranking: Ranking) -> dict[str, Any]:
    return {
        "schema": 1,
        **vars(ranking),
        "effort": ranking.effort,
        "expected_defects": ranking.expected_defects,
        "small": ranking.small,
        "selected_effort_share": ranking.selected_effort_share,
        "selected_risk_share": ranking.selected_risk_share,
        "files": [_file(file) for file in ranking.files],
        "skipped": [dict(vars(file)) for file in ranking.skipped],
        "unread": list(ranking.unread),
    }


def _file(file: RankedFile) -> dict[str, Any]:
    return vars(file) | {
        "past_fixes": [vars(fix) | {"date": fix.date.isoformat()} for fix in file.past_fixes],
        "experts": list(file.experts),
        "reasons": list(file.reasons),
        "units": [_unit(unit) for unit in file.units],
    }


def _unit(unit: RankedUnit) -> dict[str, Any]:
    return {name: value for name, value in vars(unit).items() if name != "path"} | {
        "changed_lines": [list(span) for span in unit.changed_lines],
        "reasons": list(unit.reasons),
        "drivers": dict(unit.drivers),
    }


def as_csv(ranking: Ranking) -> str:
    """One row for each unit, with files in rank order; then one for each skipped file."""
    rows = [
        vars(file) | vars(unit) | {"reasons": "; ".join(unit.reasons)}
        for file in ranking.files
        for unit in file.units
    ]
    rows += [{"path": file.path, "skipped": file.reason} for file in ranking.skipped]
    columns = _CSV_COLUMNS.split()
    return csv_text(columns, (map(row.get, columns) for row in rows))
