"""Run a backtest, and sum up its trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qa_gate.change.analyser import open_analyser
from qa_gate.errors import InputError
from qa_gate.evaluation.backtest.baselines import OPTIMAL, OURS
from qa_gate.evaluation.backtest.flags import flag_records
from qa_gate.evaluation.backtest.found import Order, auc
from qa_gate.evaluation.backtest.replay import Replay, Trial
from qa_gate.evaluation.backtest.results import Backtest, Bin, Figure, Gating, MethodResult, Reading
from qa_gate.evaluation.measures import Measures, lift_curve, measure
from qa_gate.flags.edits import FINDERS
from qa_gate.git.releases import release_points
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.ranking.budget import select
from qa_gate.ranking.features import Floats
from qa_gate.workers import map_on_threads

FEWEST_UNITS = 3
"""In a change with fewer, order hardly matters."""
LONGEST_UNIT = 2000
"""In lines. A word list or a table would raise the limit on lines for all other changes."""
_RESAMPLES = 200
_CALIBRATION_BINS = 5


class _Bootstrap:
    """The same resamples for every figure, so that differences are paired."""

    def __init__(self, clusters: NDArray[np.intp], defects: Floats) -> None:
        self._clusters = clusters
        size = int(clusters.max()) + 1
        draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
        counts = np.vstack([np.ones(size, int), draws])
        self._counts = counts[counts @ np.bincount(clusters, defects) > 0]

    def ratio(self, part: Floats, whole: Floats) -> Floats:
        """For the sample itself, then for each resample. The arguments have one item a unit."""
        top, bottom = (self._counts @ np.bincount(self._clusters, each) for each in (part, whole))
        return np.asarray(top / np.where(bottom > 0, bottom, np.nan))

    def each(self, statistic: Callable[[Floats], float]) -> Floats:
        """`statistic` is told how often each unit was drawn."""
        return np.array(
            [statistic(counts[self._clusters].astype(float)) for counts in self._counts]
        )

    def measures(self, scores: Floats, defects: Floats, effort: Floats, budget: float) -> Floats:
        order = np.lexsort((effort, -scores))
        samples = (np.repeat(order, counts[self._clusters[order]]) for counts in self._counts)
        return np.array(
            [astuple(measure(scores[at], defects[at], effort[at], budget)) for at in samples]
        )


def _figure(values: Floats) -> Figure:
    """With nothing to measure, all is 0."""
    values = np.nan_to_num(values) if np.isnan(values[0]) else values
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return Figure(float(values[0]), float(low), float(high))


def summarise(
    trials: list[Trial], budget: float, whole_tree: bool, tags: Mapping[str, str] | None = None
) -> Backtest:
    """With `tags`, the trials are releases."""
    releases = tags if tags is None else {t.change.commit: tags[t.change.commit] for t in trials}
    if not any(trial.defects.any() for trial in trials):
        return Backtest(whole_tree, budget, trials, releases=releases)
    by_file = whole_tree or tags is not None
    pool = _Pool(trials, budget, whole_tree, by_file)
    expected = np.array([unit.expected_defects for trial in trials for unit in trial.units])
    names = sorted(trials[0].priorities, key=lambda name: (name != OURS, name == OPTIMAL))
    samples = dict(zip(names, map_on_threads(pool.samples, names), strict=True))
    return Backtest(
        whole_tree,
        budget,
        trials,
        told=pool.reading(lambda trial: trial.told),
        methods=tuple(pool.result(name, samples[name], samples[OURS]) for name in names),
        calibration=_figure(pool.bootstrap.ratio(expected, pool.defects)),
        bins=_bins(expected, pool.defects),
        gating={} if by_file else _gating(trials),
        releases=releases,
    )


class _Pool:
    """The units of all trials together."""

    def __init__(self, trials: list[Trial], budget: float, whole_tree: bool, by_file: bool) -> None:
        self._trials, self._budget = trials, budget
        self.defects = self._joined(lambda trial: trial.defects)
        self._effort = self._joined(lambda trial: trial.costs.effort)
        self._lines = self._joined(lambda trial: trial.costs.lines)
        self._counted = self._joined(
            lambda t: np.full(len(t.units), whole_tree or t.costs.lines.max() <= LONGEST_UNIT)
        )
        self._ordered = self._joined(lambda t: t.defects * (len(t.units) >= FEWEST_UNITS))
        clusters = [u.path if by_file else u.commit for trial in trials for u in trial.units]
        self.bootstrap = _Bootstrap(np.unique(clusters, return_inverse=True)[1], self.defects)

    def _joined(self, values: Callable[[Trial], NDArray[Any]]) -> Floats:
        return np.concatenate(list(map(values, self._trials)), dtype=float)

    def reading(self, choose: Callable[[Trial], Sequence[int]]) -> Reading:
        read = self._joined(lambda trial: np.bincount(choose(trial), minlength=len(trial.units)))
        wholes = (self.defects, self._effort, self._lines)
        return Reading(*(_figure(self.bootstrap.ratio(read * whole, whole)) for whole in wholes))

    def samples(self, name: str) -> dict[str, Floats]:
        """Each of a method's figures, for the sample itself and then for each resample."""
        budget, densities = self._budget, self._joined(lambda trial: trial.densities[name])
        by_priority = Order(self._joined(lambda t: t.priorities[name]), self._effort, self._lines)
        by_density = Order(densities, self._effort)

        def pooled(order: Order, whole: Floats, counted: Floats | float) -> Floats:
            def share(copies: Floats) -> float:
                weights = copies * counted * whole
                return float(
                    order.share_read(budget, copies * counted) @ weights / (weights.sum() or np.nan)
                )

            return self.bootstrap.each(share)

        def within(order: Callable[[Trial], Order], whole: Floats) -> Floats:
            # Only a change with a defect adds to the figure.
            read = self._joined(
                lambda t: order(t).share_read(budget) if t.defects.any() else t.defects
            )
            return self.bootstrap.ratio(read * whole, whole)

        columns = self.bootstrap.measures(densities, self.defects, self._effort, budget).T
        return dict(zip((field.name for field in fields(Measures)), columns, strict=True)) | {
            "lines": pooled(by_density, self._lines, 1),
            "found": pooled(by_priority, self.defects, self._counted),
            "found_within": within(
                lambda t: Order(t.priorities[name], *t.costs), self._ordered * self._counted
            ),
            "within": within(lambda t: Order(t.densities[name], t.costs.effort), self._ordered),
        }

    def result(self, name: str, own: dict[str, Floats], ours: dict[str, Floats]) -> MethodResult:
        def inside(key: str) -> tuple[Figure | None, Figure | None]:
            return (
                (None, None)
                if np.isnan(own[key][0])
                else (_figure(own[key]), _figure(ours[key] - own[key]))
            )

        densities = self._joined(lambda trial: trial.densities[name])
        return MethodResult(
            name,
            _figure(own["found"]),
            _figure(ours["found"] - own["found"]),
            *inside("found_within"),
            self.reading(lambda trial: select(trial.priorities[name], trial.costs, self._budget)),
            *inside("within"),
            pooled={
                key: _figure(own[key])
                for key in own
                if key not in ("found", "found_within", "within")
            },
            pooled_lead=_figure(ours["ddr"] - own["ddr"]),
            curve=lift_curve(densities, self.defects, self._effort),
        )


def _gating(trials: list[Trial]) -> dict[str, Gating]:
    defects = np.array([trial.defects.sum() for trial in trials])
    if defects.all():
        return {}
    bootstrap = _Bootstrap(np.arange(len(trials)), defects)

    def gating(scores: Floats) -> Gating:
        order = Order(scores, np.ones(len(trials)))
        return Gating(
            _figure(bootstrap.each(lambda copies: auc(scores, np.sign(defects), copies))),
            _figure(
                bootstrap.each(
                    lambda copies: (
                        order.share_read(0.25, copies) @ (copies * defects) / (copies @ defects)
                    )
                )
            ),
        )

    orders = {
        "risk": [trial.risk for trial in trials],
        "expected defects": [sum(unit.expected_defects for unit in t.units) for t in trials],
        "added lines": [trial.change.added for trial in trials],
    }
    return {name: gating(np.array(scores, float)) for name, scores in orders.items()}


def _bins(expected: Floats, defects: Floats) -> tuple[Bin, ...]:
    """From the least risky units to the riskiest, in groups that expect equally many defects."""
    order = np.argsort(expected, kind="stable")
    running = np.cumsum(expected[order])
    cuts = np.searchsorted(running, np.linspace(0, running[-1], _CALIBRATION_BINS + 1)[1:-1])
    return tuple(
        Bin(len(group), float(expected[group].sum()), float(defects[group].sum()))
        for group in np.split(order, cuts)
        if len(group)
    )


@surviving_cache_faults
def backtest(
    project: Project,
    changes: int = 1000,
    head: str | None = None,
    whole_tree: bool = False,
    budget: float | None = None,
    forests: bool = True,
    releases: bool = False,
) -> Backtest:
    """Judge the last `changes` that are a year old, or the `releases` that hold them.

    With `whole_tree`, the last years' trees are judged.
    """
    if whole_tree and releases:
        raise InputError(
            "--all judges the whole tree, and --releases what changed. Drop one of them."
        )
    if changes < 1:
        raise InputError(f"A backtest needs at least one change, not {changes}.")
    config = project.configured(budget)
    tip = project.repository.resolve(head or "HEAD")
    tags = release_points(project.repository, tip, config.release_tags) if releases else None
    with open_analyser(project, tip) as analyser:
        by_lines = config.effort == "lines"
        kinds = tuple(
            kind
            for kind in FINDERS
            if kind not in config.flags.ignore and not (whole_tree or releases)
        )
        replay = Replay(
            analyser, by_lines, forests, whole_tree, config.budget, releases=releases, flags=kinds
        )
        trials = replay.trials(replay.latest(changes, tags or ()))
        flags = flag_records(trials, kinds, analyser.history)
    return replace(summarise(trials, config.budget, whole_tree, tags), flags=flags)
