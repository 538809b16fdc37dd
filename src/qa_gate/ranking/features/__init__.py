"""What the models see. Ranking, the backtest and training all take their features from here.

To add one, declare it in a group, and fit the starting model again.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from qa_gate.ranking.features import code, context, edits, past, release
from qa_gate.ranking.features.subjects import FileState

Floats = NDArray[np.float64]

GROUPS = (*past.GROUPS, *edits.GROUPS, *code.GROUPS, *context.GROUPS, *release.GROUPS)
FEATURES = {feature.name: feature for group in GROUPS for feature in group.features}


def measured(subjects: Iterable[FileState], names: Sequence[str]) -> Floats:
    """A row for each subject, and a column for each name."""
    measures = [FEATURES[name].measure for name in names]
    rows = [[measure(subject) for measure in measures] for subject in subjects]
    return np.array(rows, float).reshape(-1, len(names))
