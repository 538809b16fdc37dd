"""What the MCP server's tools answer. Each reads one repository, and nothing outside it."""

from pathlib import Path

from qa_gate.change.line_past import explain_lines
from qa_gate.errors import InputError
from qa_gate.git.work import Current
from qa_gate.history.project import Project
from qa_gate.inspection.folder import estimate_file
from qa_gate.inspection.records.files import record_paths
from qa_gate.inspection.records.record import RECORDS_FOLDER
from qa_gate.ranking.pipeline import rank, rank_work
from qa_gate.report.formats.quoting import as_data, with_notice
from qa_gate.report.inspection import render_estimate
from qa_gate.report.line_past import render_lines
from qa_gate.report.ranking import brief

_MOST_FLAGS = 20
"""An answer takes up the agent's context, and the strongest flags come first."""


def review(project: Project, base: str | None, head: str | None, staged: bool) -> str:
    if base or head or staged:
        ranking = rank(project, base or None, head or None, code=False, staged=staged)
    else:
        ranking = rank_work(project, Current())
    lines = brief.render(ranking, as_data, _MOST_FLAGS)
    return with_notice("\n".join([brief.summary(ranking), *ranking.warnings, lines]).strip())


def why(project: Project, path: str, line: int, end_line: int | None) -> str:
    past = explain_lines(project, _inside(project, path), line, end_line)
    return with_notice(render_lines(past, quote=as_data))


def riskiest(project: Project, paths: list[str], limit: int) -> str:
    wanted = [_inside(project, path) for path in paths]
    ranking = rank(project, whole_tree=True, paths=wanted, code=False)
    return with_notice(brief.riskiest_files(ranking, limit, as_data) or "There is no code to rank.")


def estimate(project: Project, record: str) -> str:
    records = record_paths(project.repository.root / RECORDS_FOLDER)
    for file in records:
        _inside(project, str(file))
    for file in records:
        if record in (file.stem, file.name, f"{RECORDS_FOLDER}/{file.name}", str(file)):
            # It names reviewers and defects throughout.
            return with_notice(as_data(render_estimate(estimate_file(file)).strip()))
    latest = ", ".join(as_data(file.stem) for file in records[-5:]) or "none"
    raise InputError(f"{RECORDS_FOLDER} has no record of that name. Some that it has: {latest}.")


def _inside(project: Project, path: str) -> str:
    """As the repository names it. A link counts as what it leads to."""
    root = project.repository.root
    if "\0" in path or not (file := Path(root, path).resolve()).is_relative_to(root):
        raise InputError("That path leads out of the repository. Give one from its top.")
    return file.relative_to(root).as_posix()
