"""Run a backtest, and sum up its trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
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
from qa_gate.evaluation.measures import Measures, measure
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
_STEPS = 50
_PAPERS_MEASURES = tuple(field.name for field in fields(Measures))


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

    def measures(
        self, scores: Floats, defects: Floats, effort: Floats, budget: float
    ) -> list[Measures]:
        order = np.lexsort((effort, -scores))
        samples = (np.repeat(order, counts[self._clusters[order]]) for counts in self._counts)
        return [measure(scores[at], defects[at], effort[at], budget) for at in samples]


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
    names = sorted(trials[0].priorities, key=lambda name: (name != OURS, name == OPTIMAL))
    samples = dict(zip(names, map_on_threads(pool.samples, names), strict=True))
    gating, risk_lead = ({}, None) if by_file else _gating(trials)
    result = Backtest(
        whole_tree,
        budget,
        trials,
        told=pool.reading(lambda trial: trial.told),
        methods=tuple(pool.result(name, samples[name], samples[OURS]) for name in names),
        whole_files=pool.whole_files() if whole_tree else None,
        calibration=_figure(pool.bootstrap.ratio(pool.expected, pool.defects)),
        bins=_bins(pool.expected, pool.defects),
        gating=gating,
        risk_lead=risk_lead,
        releases=releases,
    )
    charted = (OURS, result.headline.rival) if result.headline else ()
    return replace(result, curves={n: pool.curve(n, result.is_judged_inside) for n in charted})


class _Pool:
    """The units of all trials together."""

    def __init__(self, trials: list[Trial], budget: float, whole_tree: bool, by_file: bool) -> None:
        self._trials, self._budget = trials, budget
        self.defects = self._joined(lambda trial: trial.defects)
        self.expected = np.array([u.expected_defects for trial in trials for u in trial.units])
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

    def _pooled(self, order: Order, whole: Floats, budget: float, copies: Floats) -> float:
        weights = copies * whole
        return float(order.share_read(budget, copies) @ weights / (weights.sum() or np.nan))

    def _found(self, order: Order) -> Floats:
        return self.bootstrap.each(
            lambda copies: self._pooled(order, self.defects, self._budget, copies * self._counted)
        )

    def _order(self, name: str) -> Order:
        return Order(self._joined(lambda t: t.priorities[name]), self._effort, self._lines)

    def _found_within(self, name: str, budgets: Sequence[float]) -> list[Floats]:
        """For each budget. Only a change with a defect adds to the figure."""
        orders = [
            (Order(t.priorities[name], *t.costs) if t.defects.any() else None, t.defects)
            for t in self._trials
        ]
        whole = self._ordered * self._counted
        reads = (
            [order.share_read(b) if order else none for order, none in orders] for b in budgets
        )
        return [self.bootstrap.ratio(np.concatenate(read) * whole, whole) for read in reads]

    def samples(self, name: str) -> dict[str, Floats]:
        """Each of a method's figures, for the sample itself and then for each resample."""
        budget, densities = self._budget, self._joined(lambda trial: trial.densities[name])
        by_density = Order(densities, self._effort)
        measures = self.bootstrap.measures(densities, self.defects, self._effort, budget)
        return {key: np.array([getattr(m, key) for m in measures]) for key in _PAPERS_MEASURES} | {
            "lines": self.bootstrap.each(partial(self._pooled, by_density, self._lines, budget)),
            "found": self._found(self._order(name)),
            "found_within": self._found_within(name, [budget])[0],
            "within": self._ddr_within(name),
        }

    def _ddr_within(self, name: str) -> Floats:
        def read(trial: Trial) -> Floats:
            if not trial.defects.any():
                return trial.defects
            return Order(trial.densities[name], trial.costs.effort).share_read(self._budget)

        return self.bootstrap.ratio(self._joined(read) * self._ordered, self._ordered)

    def result(self, name: str, own: dict[str, Floats], ours: dict[str, Floats]) -> MethodResult:
        def with_lead(key: str) -> tuple[Figure | None, Figure | None]:
            if np.isnan(own[key][0]):
                return None, None
            return _figure(own[key]), _figure(ours[key] - own[key])

        return MethodResult(
            name,
            _figure(own["found"]),
            _figure(ours["found"] - own["found"]),
            *with_lead("found_within"),
            self.reading(lambda trial: select(trial.priorities[name], trial.costs, self._budget)),
            *with_lead("within"),
            pooled={key: _figure(own[key]) for key in (*_PAPERS_MEASURES, "lines")},
            pooled_lead=_figure(ours["ddr"] - own["ddr"]),
        )

    def curve(self, name: str, inside: bool) -> dict[float, float]:
        """The headline measure at each budget."""
        budgets = sorted({step / _STEPS for step in range(_STEPS + 1)} | {self._budget})
        if inside:
            found = [float(each[0]) for each in self._found_within(name, budgets)]
        else:
            order = self._order(name)
            found = [self._pooled(order, self.defects, each, self._counted) for each in budgets]
        return dict(zip(budgets, np.nan_to_num(found).tolist(), strict=True))

    def whole_files(self) -> Figure:
        """A file's units get its risk and equal parts of its costs, so that they tie."""
        places = [f"{unit.commit}{unit.path}" for trial in self._trials for unit in trial.units]
        _, file, units = np.unique(places, return_inverse=True, return_counts=True)
        costs = ((np.bincount(file, cost) / units)[file] for cost in (self._effort, self._lines))
        return _figure(self._found(Order(np.bincount(file, self.expected)[file], *costs)))


def _gating(trials: list[Trial]) -> tuple[dict[str, Gating], Figure | None]:
    """For each order of whole changes; and the lead of risk over size."""
    defects = np.array([trial.defects.sum() for trial in trials])
    if defects.all():
        return {}, None
    bootstrap = _Bootstrap(np.arange(len(trials)), defects)
    orders = {
        "risk": [trial.risk for trial in trials],
        "expected defects": [sum(unit.expected_defects for unit in t.units) for t in trials],
        "added lines": [trial.change.added for trial in trials],
    }

    def top_quarter(order: Order, copies: Floats) -> float:
        return float(order.share_read(0.25, copies) @ (copies * defects) / (copies @ defects))

    gating, quarters = {}, {}
    for name, values in orders.items():
        scores = np.array(values, float)
        quarters[name] = bootstrap.each(partial(top_quarter, Order(scores, np.ones(len(trials)))))
        aucs = bootstrap.each(partial(auc, scores, np.sign(defects)))
        gating[name] = Gating(_figure(aucs), _figure(quarters[name]))
    return gating, _figure(quarters["risk"] - quarters["added lines"])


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
    result = summarise(trials, config.budget, whole_tree, tags)
    return replace(result, flags=flags, repository=project.name)
