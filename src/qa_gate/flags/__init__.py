"""Facts that a reviewer must not miss. Each kind has a file, and reads only the analysed change."""

from collections.abc import Sequence
from pathlib import Path

from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.flags.critical import critical_flags
from qa_gate.flags.flag import Flag, Flagged

__all__ = ["Flag", "Flagged", "flags_of"]


def flags_of(scope: Scope, config: Config, coverage: Sequence[Path | str]) -> Flagged:
    change = scope.change
    if change.whole_tree:
        return Flagged([], [], [])
    # Imported here, since they compile many patterns that other commands never use.
    from qa_gate.flags.edits import edit_flags

    ignored, notes, unmeasured = config.flags.ignore, list[str](), list[str]()
    flags = edit_flags(change, ignored)
    if (coverage or "untested" in config.flags.inspect) and "untested" not in ignored:
        from qa_gate.flags.untested import untested_code

        untested, notes, unmeasured = untested_code(change, coverage)
        flags += untested
        unmeasured = list(filter(scope.wanted, unmeasured))
    if "critical" not in ignored:
        flags += critical_flags(change, config)
    return Flagged(flags, notes, unmeasured)
