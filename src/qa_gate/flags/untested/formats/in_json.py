"""The formats that are JSON: Istanbul's, coverage.py's and SimpleCov's."""

import json
from collections import defaultdict
from typing import Any

from qa_gate.flags.untested.formats.rows import DamagedError, Rows, ran
from qa_gate.flags.untested.measured import Measured, Report


def read_json(text: str, rows: Rows) -> Report | None:
    """None if it is JSON of another kind."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"this is not valid JSON ({error})") from None
    try:
        return _report(data, rows)
    except (AttributeError, KeyError, TypeError):
        return None


def _report(data: dict[str, Any], rows: Rows) -> Report:
    if "meta" in data and "files" in data:
        return {name: [_coverage_py(file, rows)] for name, file in data["files"].items()}
    # SimpleCov's result set has a run for each suite. Its JSON formatter writes their sum.
    runs = [data] if "coverage" in data else list(data.values())
    if not all("coverage" in run for run in runs):
        return {name: [_istanbul(file.get("data", file), rows)] for name, file in data.items()}
    report: Report = defaultdict(list)
    for run in runs:
        for name, file in run["coverage"].items():
            report[name].append(_simplecov({"lines": file} if type(file) is list else file, rows))
    return report


def _coverage_py(data: dict[str, Any], rows: Rows) -> Measured:
    file = Measured()
    for outcome in ("executed", "missing"):
        for line in data[f"{outcome}_lines"]:
            with rows:
                file.add_line(int(line), outcome == "executed")
        for jump in data.get(f"{outcome}_branches", ()):
            with rows:
                file.add_branch(int(jump[0]), jump[1], outcome == "executed")
    return file


def _istanbul(data: dict[str, Any], rows: Rows) -> Measured:
    file = Measured()
    for name, statement in data["statementMap"].items():
        with rows:
            file.add_line(int(statement["start"]["line"]), ran(data["s"][name]))
    for name, branch in data.get("branchMap", {}).items():
        with rows:
            line = int(branch["line"] if "line" in branch else branch["loc"]["start"]["line"])
            for arm, taken in enumerate([ran(count) for count in data["b"][name]]):
                file.add_branch(line, (name, str(arm)), taken)
    return file


def _simplecov(data: dict[str, Any], rows: Rows) -> Measured:
    file = Measured()
    for line, count in enumerate(data["lines"], 1):
        if count is not None:
            with rows:
                file.add_line(line, ran(count))
    branches = data.get("branches") or {}
    if isinstance(branches, list):
        for number, arm in enumerate(branches):
            with rows:
                file.add_branch(int(arm["start_line"]), number, ran(arm["coverage"]))
        return file
    for condition, arms in branches.items():
        for arm, count in arms.items():
            with rows:
                # Ruby names a condition `[:if, NUMBER, LINE, COLUMN, LAST LINE, LAST COLUMN]`.
                file.add_branch(int(condition.split(",")[2]), arm, ran(count))
    return file
