"""What a repository's own history adds to the starting model, from the diff stream alone."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qa_gate.history.cache import Cache, key_of
from qa_gate.history.history import History
from qa_gate.history.records import DAY, HORIZON, Change, Version, split_origin
from qa_gate.ranking.examples import defects_by_change, is_reviewable
from qa_gate.ranking.features import Features, Floats, as_matrix, features_of_version
from qa_gate.ranking.network import Network

_WINDOW = 2000
_HALF_LIFE = HORIZON
ENOUGH_DEFECTS = 5
_SLOPE_PRIOR = 200.0
_LEVEL_PRIOR = 6.0
_DISCOVERY_POWER = 0.25
_TIME_OF_A_CHANGE = 0.3 * DAY
_COMPARED = 200
_FEWEST_COMPARED = 20


class PastEdit(NamedTuple):
    change: Change
    version: Version
    features: Features


@dataclass(frozen=True)
class Adaptation:
    """A correction to the log of expected defects, linear in the edit's standardised features."""

    level: float = 0.0
    slopes: Sequence[float] = ()

    def correction(self, network: Network, values: Floats) -> Floats:
        if not self.slopes:
            return np.zeros(len(values))
        return np.asarray(self.level + network.standardised(values) @ np.array(self.slopes))


def checkpoint(position: int, spacing: int) -> int:
    """Training happens at fixed points, closer together while history is short."""
    spacing = min(spacing, max(8, 2 ** position.bit_length() // 4))
    return position - position % spacing


def past_edits(history: History, changes: int) -> list[PastEdit]:
    first = max(1, history.position - changes + 1)
    wanted = {change.position: change for change in history.changes(first) if is_reviewable(change)}
    return [
        PastEdit(change, version, features_of_version(change, version, past))
        for version, past in history.versions_with_pasts(first)
        if (change := wanted.get(version.position))
    ]


def defects_of(edits: Sequence[PastEdit], history: History) -> Floats:
    weights: dict[int, float] = defaultdict(float)
    for defects in defects_by_change(history, edits[0].change.position).values():
        for defect in defects:
            weights[split_origin(defect.origin)[0]] += defect.weight
    return np.array([weights[edit.version.id] for edit in edits], float)


def adaptation(history: History, network: Network, cache: Cache) -> Adaptation:
    known = history.at(checkpoint(history.position, 50))
    if not known.position:
        return Adaptation()
    commit = known.change(known.position).commit
    key = key_of("adaptation", known.key, commit)
    fitted = cache.memoised(key, lambda: json.dumps(vars(_fit(known, network))).encode())
    return Adaptation(**json.loads(fitted))


def _fit(history: History, network: Network) -> Adaptation:
    """Ridge Poisson regression, with the starting model as the offset."""
    edits = past_edits(history, _WINDOW)
    if not edits or (defects := defects_of(edits, history)).sum() < ENOUGH_DEFECTS:
        return Adaptation()
    values = as_matrix([edit.features for edit in edits], network.features)
    times = np.array([edit.change.time for edit in edits])
    # The median of the last few, so that one commit with a wrong clock does not set the date.
    ages = np.maximum(0, np.median(times[-5:]) - times)
    # A young change has shown only part of the defects that its first year will reveal. Later
    # changes age it too: an imported or rebased history has all its commits on one day.
    later = history.position + 10 - np.array([edit.change.position for edit in edits])
    exposed = np.maximum(ages, later * _TIME_OF_A_CHANGE)
    revealed = np.minimum(1, exposed / HORIZON) ** _DISCOVERY_POWER
    weights = 0.5 ** (ages / _HALF_LIFE)
    offset = np.exp(network.log_expected(values)) * revealed
    inputs = np.column_stack([np.ones(len(edits)), network.standardised(values)])
    prior = np.diag([_LEVEL_PRIOR] + [_SLOPE_PRIOR] * len(network.features))
    fitted = np.zeros(inputs.shape[1])
    for _ in range(30):
        expected = weights * offset * np.exp(inputs @ fitted)
        gradient = inputs.T @ (weights * defects - expected) - prior @ fitted
        step = np.linalg.solve((inputs.T * expected) @ inputs + prior, gradient)
        fitted += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    level, *slopes = np.round(fitted, 5).tolist()
    return Adaptation(level, slopes)


def risk_percentile(
    rows: Sequence[Features],
    history: History,
    network: Network,
    adapted: Adaptation,
    wanted: Callable[[str], bool],
) -> tuple[float | None, int]:
    """How many recent changes to the wanted paths were less risky, in percent, and out of how many.

    `rows` are the features of this change's edits.
    """

    def expected(features: Sequence[Features]) -> Floats:
        values = as_matrix(features, network.features)
        return np.exp(network.log_expected(values) + adapted.correction(network, values))

    for window in (2 * _COMPARED, _WINDOW):
        edits = [edit for edit in past_edits(history, window) if wanted(edit.version.path)]
        positions, owner = np.unique([edit.change.position for edit in edits], return_inverse=True)
        if len(positions) >= _COMPARED // 2:
            break
    if len(positions) < _FEWEST_COMPARED or not rows:
        return None, 0
    risks = np.bincount(owner, expected([edit.features for edit in edits]))[-_COMPARED:]
    return round(100 * float(np.mean(risks < expected(rows).sum())), 1), len(risks)
