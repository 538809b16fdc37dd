"""What a repository's own history adds to the starting model, from the diff stream alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.history.store.history import History
from qa_gate.history.store.records import DAY, HORIZON, Version
from qa_gate.ranking.features import Floats, measured
from qa_gate.ranking.features.subjects import FileEdit
from qa_gate.ranking.models.labels import defects_by_change, is_reviewable
from qa_gate.ranking.models.network import Network

WINDOW = 1000
_HALF_LIFE = HORIZON
ENOUGH_DEFECTS = 5
_REFIT_SPACING = 50
# Ridge penalties: a repository moves the level readily, and the weight of a feature only slowly.
_SLOPE_PRIOR = 200.0
_LEVEL_PRIOR = 6.0
_DISCOVERY_POWER = 0.25
"""The share of a year's defects that is known grows as the share of that year, to this power."""
_TIME_OF_A_CHANGE = 0.3 * DAY
_COMPARED = 200
_ENOUGH_COMPARED, _FEWEST_COMPARED = 100, 20
_WINDOWS_COMPARED = (2 * _COMPARED, WINDOW)
"""The second is searched if the first holds too few changes to code."""


@dataclass
class PastEdit(FileEdit):
    version: Version


@dataclass(frozen=True)
class Adaptation:
    """A correction to the log of expected defects, linear in the edit's standardised features."""

    level: float = 0.0
    slopes: Sequence[float] = ()

    def correction(self, network: Network, values: Floats) -> Floats:
        if not self.slopes:
            return np.zeros(len(values))
        return np.asarray(self.level + network.standardised(values) @ np.array(self.slopes))

    def expected(self, network: Network, values: Floats) -> Floats:
        """The defects of each file's edit. Their sum is a change's risk, as the gate sees it."""
        return np.exp(network.log_expected(values) + self.correction(network, values))


def checkpoint(position: int, spacing: int) -> int:
    """Training happens at fixed points, closer together while history is short."""
    spacing = min(spacing, max(8, 2 ** position.bit_length() // 4))
    return position - position % spacing


def past_edits(history: History, changes: int) -> list[PastEdit]:
    first = max(history.anchor, history.position - changes) + 1
    wanted = {change.position: change for change in history.changes(first) if is_reviewable(change)}
    return [
        PastEdit(change, past, version.lines, version.size, version)
        for version, past in history.versions_with_pasts(first)
        if (change := wanted.get(version.position))
    ]


def defects_of(edits: Sequence[PastEdit], history: History) -> Floats:
    weights: dict[int, float] = defaultdict(float)
    for defects in defects_by_change(history, edits[0].record.position).values():
        for defect in defects:
            weights[defect.version] += defect.weight
    return np.array([weights[edit.version.id] for edit in edits], float)


def ages_of(edits: Sequence[PastEdit]) -> Floats:
    times = np.array([edit.record.time for edit in edits])
    # The median of the last few, so that one commit with a wrong clock does not set the date.
    return np.asarray(np.maximum(0, np.median(times[-5:]) - times))


def share_revealed(ages: Floats) -> Floats:
    """Of the defects that a change's first year will reveal."""
    return np.asarray(np.minimum(1, ages / HORIZON) ** _DISCOVERY_POWER)


def adaptation(history: History, network: Network, cache: Cache) -> Adaptation:
    known = history.at(checkpoint(history.position, _REFIT_SPACING))
    if not known.position:
        return Adaptation()
    commit = known.change(known.position).commit
    key = Stage.RANKING.key("adaptation", known.key, commit)
    return Adaptation(**cache.memoised(key, lambda: vars(_fit(known, network))))


def _fit(history: History, network: Network) -> Adaptation:
    """Ridge Poisson regression, with the starting model as the offset."""
    edits = past_edits(history, WINDOW)
    if not edits or (defects := defects_of(edits, history)).sum() < ENOUGH_DEFECTS:
        return Adaptation()
    values = measured(edits, network.features)
    ages = ages_of(edits)
    # A young change has shown only part of the defects that its first year will reveal. Later
    # changes age it too: an imported or rebased history has all its commits on one day.
    later = history.position + 10 - np.array([edit.record.position for edit in edits])
    revealed = share_revealed(np.maximum(ages, later * _TIME_OF_A_CHANGE))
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
    own: Floats,
    history: History,
    network: Network,
    adapted: Adaptation,
    wanted: Callable[[str], bool],
) -> tuple[float | None, int]:
    """How many recent changes to the wanted paths were less risky, in percent, and out of how many.

    `own` are the features of this change's edits.
    """
    for window in _WINDOWS_COMPARED:
        edits = [edit for edit in past_edits(history, window) if wanted(edit.version.path)]
        positions, owner = np.unique([edit.record.position for edit in edits], return_inverse=True)
        if len(positions) >= _ENOUGH_COMPARED:
            break
    if len(positions) < _FEWEST_COMPARED or not len(own):
        return None, 0
    risks = np.bincount(owner, adapted.expected(network, measured(edits, network.features)))
    return _percentile(adapted.expected(network, own).sum(), risks), min(len(risks), _COMPARED)


def past_percentiles(
    wanted: Collection[int], history: History, network: Network, cache: Cache
) -> dict[int, float]:
    """The percentile that each change at these positions had on its day, if it had one."""
    earliest = min(wanted, default=history.position) - 1 - WINDOW
    edits = past_edits(history, history.position - earliest)
    positions, starts = np.unique([edit.record.position for edit in edits], return_index=True)
    starts, values, found = np.append(starts, len(edits)), measured(edits, network.features), {}
    numbers = np.flatnonzero(np.isin(positions, list(wanted))).tolist()
    for known, group in groupby(
        numbers, lambda n: checkpoint(int(positions[n]) - 1, _REFIT_SPACING)
    ):
        own = list(group)
        first, end = max(0, own[0] - _COMPARED), own[-1] + 1
        adapted = adaptation(history.at(known), network, cache)
        expected = adapted.expected(network, values[starts[first] : starts[end]])
        risks = np.add.reduceat(expected, starts[first:end] - starts[first])
        for number in own:
            bounds = positions[number] - np.array(_WINDOWS_COMPARED)
            near, far = (number - np.searchsorted(positions, bounds)).tolist()
            count, place = near if near >= _ENOUGH_COMPARED else far, number - first
            if count >= _FEWEST_COMPARED:
                earlier = risks[:place][-count:]
                found[int(positions[number])] = _percentile(risks[place], earlier)
    return found


def _percentile(risk: float, earlier: Floats) -> float:
    return round(100 * float(np.mean(earlier[-_COMPARED:] < risk)), 1)
