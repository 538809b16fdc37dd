"""A ranking for other programs: JSON and CSV."""

from dataclasses import fields
from typing import Any

from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedUnit, Ranking, Release
from qa_gate.text import csv_text

_CSV_COLUMNS = (
    "path name start_line end_line deleted effort effort_from expected_defects density risk_share "
    "past_defects selected beyond_budget reasons skipped lines priority declares "
    "mechanical written_by assignee readers"
)
_LISTS = ("reasons", "declares", "written_by", "readers")
_NOT_DATA = ("excerpts", "links", "repository")


def as_json(ranking: Ranking) -> dict[str, Any]:
    return {
        "schema": 1,
        **{f.name: getattr(ranking, f.name) for f in fields(ranking) if f.name not in _NOT_DATA},
        "release": ranking.release and _release(ranking.release, ranking),
        "effort": ranking.effort,
        "expected_defects": ranking.expected_defects,
        "small": ranking.small,
        "selected_effort_share": ranking.selected_effort_share,
        "selected_risk_share": ranking.selected_risk_share,
        "selected_lines_share": ranking.shares(ranking.selected).lines,
        "flags": list(map(_flag, ranking.flags)),
        "files": [vars(file) | {"units": list(map(_unit, file.units))} for file in ranking.files],
    }


def _release(release: Release, ranking: Ranking) -> dict[str, Any]:
    return {
        "changes": release.changes,
        "second_look": [change.commit for change in ranking.second_look],
        "risk": release.risk,
        "earlier": release.earlier,
    }


def _flag(flag: Flag) -> dict[str, Any]:
    names: tuple[str, ...] = (
        "kind",
        "path",
        "line",
        "message",
        "commit",
        "lines",
        "change",
        "assignee",
    )
    names += ("id", "accepted", "accepted_by")
    return {name: getattr(flag, name) for name in names}


def _unit(unit: RankedUnit) -> dict[str, Any]:
    values = vars(unit) | {"drivers": dict(unit.drivers), "assignee": unit.assignee}
    return {name: value for name, value in values.items() if name != "path"}


def as_csv(ranking: Ranking) -> str:
    """One row for each unit, with files in rank order; then one for each skipped file."""
    rows = [
        vars(file)
        | vars(unit)
        | {name: "; ".join(getattr(unit, name)) for name in _LISTS}
        | {"assignee": unit.assignee}
        for file in ranking.files
        for unit in file.units
    ]
    rows += [{"path": file.path, "skipped": file.reason} for file in ranking.skipped]
    columns = _CSV_COLUMNS.split()
    return csv_text(columns, (map(row.get, columns) for row in rows))
