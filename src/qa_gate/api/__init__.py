"""The functions that the CLI and other programs call.

    from qa_gate import api

    ranking = api.rank(api.Project.open("."), base="main")

Each is imported when first used, so that no command pays for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qa_gate.api.backtesting import backtest as backtest
    from qa_gate.api.evaluation import evaluate as evaluate
    from qa_gate.api.fix_listing import fixes as fixes
    from qa_gate.api.gate import check as check
    from qa_gate.api.inspection import estimate_file as estimate_file
    from qa_gate.api.inspection import import_matrix as import_matrix
    from qa_gate.api.inspection import save_record as save_record
    from qa_gate.api.inspection import validate_folder as validate_folder
    from qa_gate.api.inspection_history import draft_record as draft_record
    from qa_gate.api.inspection_history import find_escapes as find_escapes
    from qa_gate.api.inspection_history import write_escapes as write_escapes
    from qa_gate.api.project import Project as Project
    from qa_gate.api.ranking import explain as explain
    from qa_gate.api.ranking import rank as rank
    from qa_gate.api.scaffolding import Initialised as Initialised
    from qa_gate.api.scaffolding import init as init
    from qa_gate.errors import InputError as InputError
    from qa_gate.errors import QaGateError as QaGateError
    from qa_gate.evaluation.backtest_summary import Backtest as Backtest
    from qa_gate.evaluation.protocol import Protocol as Protocol
    from qa_gate.evaluation.study import Study as Study
    from qa_gate.evaluation.tables import Columns as Columns
    from qa_gate.gate.verdict import Verdict as Verdict
    from qa_gate.history.fixes import Fix as Fix
    from qa_gate.inspection.escapes import Proposal as Proposal
    from qa_gate.inspection.estimate import Estimate as Estimate
    from qa_gate.inspection.records import Record as Record
    from qa_gate.inspection.validation import Validation as Validation
    from qa_gate.ranking.result import Explanation as Explanation
    from qa_gate.ranking.result import Ranking as Ranking
else:
    # Each name, under a module that defines or imports it.
    _EXPORTS = {
        "api.backtesting": ("backtest", "Backtest"),
        "api.evaluation": ("evaluate", "Columns", "Protocol", "Study"),
        "api.fix_listing": ("fixes", "Fix"),
        "api.gate": ("check", "Verdict"),
        "api.inspection": (
            *("estimate_file", "import_matrix", "save_record", "validate_folder"),
            *("Estimate", "Record", "Validation"),
        ),
        "api.inspection_history": ("draft_record", "find_escapes", "write_escapes", "Proposal"),
        "api.project": ("Project",),
        "api.ranking": ("explain", "rank", "Explanation", "Ranking"),
        "api.scaffolding": ("init", "Initialised"),
        "errors": ("InputError", "QaGateError"),
    }
    _MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"qa_gate.{_MODULES[name]}"), name)
