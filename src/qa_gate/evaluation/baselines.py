"""The orders that need no model. Each gets the same units and effort as qa-gate."""

import numpy as np

from qa_gate.ranking.examples import Example
from qa_gate.ranking.features import Floats

OURS = "qa-gate"
OPTIMAL = "optimal"


def simple_baselines(example: Example, effort: Floats) -> dict[str, Floats]:
    """Each one's scores; higher is read sooner. Recent counts halve every 180 days."""
    rows = example.features

    def column(name: str) -> Floats:
        return np.array([row[name] for row in rows], float)

    # In a whole tree nothing is added, so all lines count.
    lines = "added" if "added" in rows[0] else "size"
    return {
        "random": np.random.default_rng(int(example.change.commit[:12], 16)).random(len(rows)),
        "smallest first": -effort,
        "lines / effort": column(lines) / effort,
        "past fixes": column("recent_fixes"),
        "hotspots": column("recent_changes") * column("complexity"),
        OPTIMAL: np.array(example.defects) / effort,
    }
