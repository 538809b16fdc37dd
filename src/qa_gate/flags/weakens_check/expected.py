"""Checks that are left out for an ordinary reason, which no reviewer needs to be told."""

from qa_gate.change.analysed import AnalysedChange
from qa_gate.flags.tables import decoded, fits, pattern, table
from qa_gate.source.kinds import Kind
from qa_gate.source.kinds.names import is_lock_file

_LONGEST = 200


def is_cosmetic(rule: str) -> bool:
    """Whether a linter's rule is only about layout, order or names."""
    return fits(table("weakens_check/suppressions")["cosmetic"], rule[:_LONGEST])


def upgrades_a_linter(change: AnalysedChange) -> bool:
    """Then what the change switches off may be a new rule, which the code never had to pass."""
    find = pattern(table("weakens_check/suppressions")["versions"]).findall
    for file in change.files:
        if file.kind in (Kind.DEPENDENCIES, Kind.CONFIG) and not is_lock_file(file.path):
            for hunk in file.hunks:
                old, new = find(decoded(hunk.old_text)), find(decoded(hunk.new_text))
                if old and set(new) - set(old):
                    return True
    return False
