"""The functions that the CLI and other programs call.

    from qa_gate import api

    ranking = api.rank(api.Project.open("."), base="main")

Each is imported when first used, so that no command pays for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qa_gate.api.project import Project as Project
    from qa_gate.api.ranking import explain as explain
    from qa_gate.api.ranking import rank as rank

_MODULES = {"Project": "project", "explain": "ranking", "rank": "ranking"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
