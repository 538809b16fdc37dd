"""An estimate in words."""

from qa_gate.inspection.estimate import Estimate, Remaining
from qa_gate.report.text import counted


def summary_line(estimate: Estimate) -> str:
    """What was found and what remains, without the decision. It holds no user's text."""
    inspection = estimate.inspection
    rounds = f" in {len(inspection.rounds)} rounds" if len(inspection.rounds) > 1 else ""
    unfixed = f", {inspection.unfixed:,} not yet fixed" if inspection.unfixed else ""
    team, found = counted(inspection.team_size, "reviewer"), counted(inspection.found, "defect")
    opening = f"{team} found {found}{rounds}{unfixed}."
    if estimate.remaining.estimate is None:
        return (
            f"{opening} Padberg's method gives no estimate: {estimate.methods['padberg'].reason}."
        )
    return f"{opening} {_remaining(estimate.remaining)}"


def _remaining(remaining: Remaining) -> str:
    kind = "Padberg's" if remaining.level is None else f"{remaining.level * 100:g}%"
    bounds = f"{remaining.low}–{remaining.high}"
    if remaining.high is None:
        bounds = f"{remaining.low} or more"
    amount = {0: "Probably none remains", 1: "About 1 remains"}.get(
        remaining.estimate or 0, f"About {remaining.estimate:,} remain"
    )
    return f"{amount} ({kind} interval {bounds})."
