"""The functions that the CLI and other programs call.

    from qa_gate import api

    ranking = api.rank(api.Project.open("."), base="main")

Each is imported when first used, so that no command pays for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qa_gate.agents.claude_hook import claude_hook as claude_hook
    from qa_gate.agents.git_hooks import HookResult as HookResult
    from qa_gate.agents.git_hooks import commit_hook as commit_hook
    from qa_gate.agents.git_hooks import push_hook as push_hook
    from qa_gate.agents.server import serve as serve
    from qa_gate.agents.setup import AgentSetup as AgentSetup
    from qa_gate.agents.setup import init_agents as init_agents
    from qa_gate.change.line_past import LinePast as LinePast
    from qa_gate.change.line_past import explain_lines as explain_lines
    from qa_gate.ci.job import Job as Job
    from qa_gate.ci.job import Request as Request
    from qa_gate.ci.job import run_job as run_job
    from qa_gate.ci.outputs import deliver as deliver
    from qa_gate.ci.outputs import exit_status as exit_status
    from qa_gate.ci.outputs import render_job as render_job
    from qa_gate.ci.outputs import shares_stream as shares_stream
    from qa_gate.ci.scaffolding import Initialised as Initialised
    from qa_gate.ci.scaffolding import init as init
    from qa_gate.config.ranking import parse_share as parse_share
    from qa_gate.errors import InputError as InputError
    from qa_gate.errors import QaGateError as QaGateError
    from qa_gate.evaluation.backtest.results import Backtest as Backtest
    from qa_gate.evaluation.backtest.summary import backtest as backtest
    from qa_gate.evaluation.period.summary import Report as Report
    from qa_gate.evaluation.period.summary import report as report
    from qa_gate.evaluation.tables.metrics import Columns as Columns
    from qa_gate.evaluation.tables.protocol import Protocol as Protocol
    from qa_gate.evaluation.tables.study import Study as Study
    from qa_gate.evaluation.tables.study import evaluate as evaluate
    from qa_gate.gate.checking import check as check
    from qa_gate.gate.verdict import Verdict as Verdict
    from qa_gate.history.fix_listing import Fix as Fix
    from qa_gate.history.fix_listing import fixes as fixes
    from qa_gate.history.project import Project as Project
    from qa_gate.hosts.review_import import Imported as Imported
    from qa_gate.hosts.review_import import import_merged as import_merged
    from qa_gate.hosts.review_import import record_from_pull_request as record_from_pull_request
    from qa_gate.inspection.escapes.proposals import Proposal as Proposal
    from qa_gate.inspection.escapes.search import find_escapes as find_escapes
    from qa_gate.inspection.escapes.search import write_escapes as write_escapes
    from qa_gate.inspection.estimators.estimate import Estimate as Estimate
    from qa_gate.inspection.folder import estimate_file as estimate_file
    from qa_gate.inspection.folder import validate_folder as validate_folder
    from qa_gate.inspection.importers.draft import draft_record as draft_record
    from qa_gate.inspection.importers.draft import new_record as new_record
    from qa_gate.inspection.importers.progress import TeamReading as TeamReading
    from qa_gate.inspection.importers.progress import import_progress as import_progress
    from qa_gate.inspection.importers.spreadsheet import import_matrix as import_matrix
    from qa_gate.inspection.records.files import record_schema as record_schema
    from qa_gate.inspection.records.files import save_record as save_record
    from qa_gate.inspection.records.record import Record as Record
    from qa_gate.inspection.validation.leave_one_out import Validation as Validation
    from qa_gate.ranking.explanation import explain as explain
    from qa_gate.ranking.pipeline import rank as rank
    from qa_gate.ranking.result import Explanation as Explanation
    from qa_gate.ranking.result import Ranking as Ranking
    from qa_gate.report.evaluation.backtest import render_backtest as render_backtest
    from qa_gate.report.evaluation.study import render_study as render_study
    from qa_gate.report.evaluation.study import study_charts as study_charts
    from qa_gate.report.fixes import render_fixes as render_fixes
    from qa_gate.report.inspection import render_estimate as render_estimate
    from qa_gate.report.inspection.charts import save_charts as save_charts
    from qa_gate.report.inspection.escapes import render_escapes as render_escapes
    from qa_gate.report.inspection.team_reading import render_team_reading as render_team_reading
    from qa_gate.report.inspection.validation import render_validation as render_validation
    from qa_gate.report.line_past import render_lines as render_lines
    from qa_gate.report.period import render_report as render_report
    from qa_gate.report.ranking import render_explanation as render_explanation
    from qa_gate.report.ranking import render_ranking as render_ranking
    from qa_gate.text import printable as printable
else:
    # A test holds this table to the imports above.
    _NAMES = {
        "agents.claude_hook": "claude_hook",
        "agents.git_hooks": "HookResult commit_hook push_hook",
        "agents.server": "serve",
        "agents.setup": "AgentSetup init_agents",
        "change.line_past": "LinePast explain_lines",
        "ci.job": "Job Request run_job",
        "ci.outputs": "deliver exit_status render_job shares_stream",
        "ci.scaffolding": "Initialised init",
        "config.ranking": "parse_share",
        "errors": "InputError QaGateError",
        "evaluation.backtest.results": "Backtest",
        "evaluation.backtest.summary": "backtest",
        "evaluation.period.summary": "Report report",
        "evaluation.tables.metrics": "Columns",
        "evaluation.tables.protocol": "Protocol",
        "evaluation.tables.study": "Study evaluate",
        "gate.checking": "check",
        "gate.verdict": "Verdict",
        "history.fix_listing": "Fix fixes",
        "history.project": "Project",
        "hosts.review_import": "Imported import_merged record_from_pull_request",
        "inspection.escapes.proposals": "Proposal",
        "inspection.escapes.search": "find_escapes write_escapes",
        "inspection.estimators.estimate": "Estimate",
        "inspection.folder": "estimate_file validate_folder",
        "inspection.importers.draft": "draft_record new_record",
        "inspection.importers.progress": "TeamReading import_progress",
        "inspection.importers.spreadsheet": "import_matrix",
        "inspection.records.files": "record_schema save_record",
        "inspection.records.record": "Record",
        "inspection.validation.leave_one_out": "Validation",
        "ranking.explanation": "explain",
        "ranking.pipeline": "rank",
        "ranking.result": "Explanation Ranking",
        "report.evaluation.backtest": "render_backtest",
        "report.evaluation.study": "render_study study_charts",
        "report.fixes": "render_fixes",
        "report.inspection": "render_estimate",
        "report.inspection.charts": "save_charts",
        "report.inspection.escapes": "render_escapes",
        "report.inspection.team_reading": "render_team_reading",
        "report.inspection.validation": "render_validation",
        "report.line_past": "render_lines",
        "report.period": "render_report",
        "report.ranking": "render_explanation render_ranking",
        "text": "printable",
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"qa_gate.{_MODULES[name]}"), name)
