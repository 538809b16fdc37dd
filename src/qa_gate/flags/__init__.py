"""Facts that a reviewer must not miss. Each kind has a file or a folder."""

from collections.abc import Sequence
from pathlib import Path

from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.flags.critical import critical_flags, idle_patterns
from qa_gate.flags.flag import Flag, Flagged

__all__ = ["Flag", "Flagged", "flags_of"]


def flags_of(scope: Scope, config: Config, coverage: Sequence[Path | str]) -> Flagged:
    change = scope.change
    if change.whole_tree:
        return Flagged([], [], [])
    # Imported here, since they compile many patterns that other commands never use.
    from qa_gate.flags.edits import edit_flags
    from qa_gate.flags.identity import identified
    from qa_gate.flags.ignoring import flag_filter

    ignored, notes, unmeasured = config.flags.ignore, list[str](), list[str]()
    is_wanted = flag_filter(config.flags, change)
    flags = edit_flags(change, is_wanted=is_wanted)
    gates_coverage = "untested" in config.flags.inspect
    if (coverage or gates_coverage) and "untested" not in ignored:
        from qa_gate.flags.untested.flagging import untested_code

        untested, notes, unmeasured = untested_code(scope, coverage, gates_coverage)
        flags += untested
    flags += critical_flags(change, config)
    notes += idle_patterns(scope.existing, config)
    return Flagged(list(filter(is_wanted, identified(flags, change))), notes, unmeasured)
