"""Fit the starting model's networks on many repositories.

The loss is Poisson's, with a level of its own for each repository, so that a network learns what
makes code risky and not which project reports more fixes. A second term asks only which unit of
a defective change is at fault, since that order is what a reviewer sees. A group lasso (Yuan and
Lin, 2006) pulls all the weights of a useless feature to zero together.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qa_gate.ranking.features import Floats
from qa_gate.ranking.models.network import Network, StartingModel

Integers = NDArray[np.intp]
Parameters = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Table:
    """One repository's rows. Those of one change stand together."""

    features: tuple[str, ...]
    values: Floats
    defects: Floats
    weights: Floats
    """How many of the repository's rows each one stands for."""
    changes: Integers

    def only(self, features: Sequence[str]) -> Self:
        columns = [self.features.index(name) for name in features]
        return replace(self, features=tuple(features), values=self.values[:, columns])


@dataclass(frozen=True)
class UnitTable(Table):
    """Changed units, with all that it takes to score an order of them."""

    late_defects: Floats
    """Those that took more than a year to show."""
    keyword_defects: Floats
    effort: Floats
    lines: Floats
    sunk: NDArray[np.bool_]
    corrections: Floats
    """What the repository's own history adds to the log of expected defects."""


@dataclass(frozen=True)
class Recipe:
    hidden: int = 24
    members: int = 4
    """Networks from different seeds, whose outputs are averaged."""
    order_weight: float = 1.0
    decay: float = 0.03
    lasso: float = 0.0
    dropout: float = 0.2
    steps: int = 1500
    batch: int = 2000
    rate: float = 0.01


LATE_WEIGHT = 0.25
"""A defect that took over a year to show is not one that we predict, but it tells of the same."""


def fit_units(tables: Sequence[UnitTable], recipe: Recipe) -> Network:
    taught = [replace(t, defects=t.defects + LATE_WEIGHT * t.late_defects) for t in tables]
    return _levelled(fit(taught, recipe), tables)


class _Rows:
    def __init__(self, tables: Sequence[Table]) -> None:
        logs = np.log1p(np.concatenate([table.values for table in tables]))
        self.ceiling = np.quantile(logs, 0.999, axis=0)
        logs = np.minimum(logs, self.ceiling)
        self.defects = np.concatenate([table.defects for table in tables])
        # A repository with four times the defects counts twice as much.
        self.weights = np.concatenate([t.weights / np.sqrt(t.weights @ t.defects) for t in tables])
        self.weights /= np.mean(self.weights * self.defects)
        self.centre = np.average(logs, axis=0, weights=self.weights)
        # The addend keeps a rare feature from being blown up.
        self.spread = logs.std(axis=0) + 0.1
        self.inputs = ((logs - self.centre) / self.spread).astype(np.float32)
        self.repository = np.repeat(np.arange(len(tables)), [len(t.defects) for t in tables])
        self.change = np.cumsum(
            np.concatenate([np.diff(t.changes, prepend=-1) != 0 for t in tables])
        )

    def batches(
        self, size: int, whole_changes: bool, chance: np.random.Generator
    ) -> Iterator[Integers]:
        while True:
            groups = self.change if whole_changes else np.arange(len(self.change))
            keys = chance.random(groups[-1] + 1)[groups]
            order = np.argsort(keys, kind="stable")
            cuts = np.unique(np.searchsorted(keys[order], keys[order[size::size]]))
            yield from (batch for batch in np.split(order, cuts) if len(batch))


def fit(tables: Sequence[Table], recipe: Recipe) -> Network:
    rows = _Rows(tables)
    members = [_fit_member(rows, recipe, seed) for seed in range(recipe.members)]

    def joined(name: str) -> Floats:
        return np.concatenate([member[name] for member in members], axis=-1).astype(float)

    network = Network(
        features=tables[0].features,
        centre=rows.centre,
        spread=rows.spread,
        ceiling=rows.ceiling,
        linear=np.mean([member["linear"] for member in members], axis=0, dtype=float),
        hidden=joined("hidden"),
        hidden_bias=joined("hidden_bias"),
        output=joined("output") / recipe.members,
        bias=0,
    )
    return _levelled(network, tables)


def _levelled(network: Network, tables: Sequence[Table]) -> Network:
    """On its first day, a repository is taken to be the median one."""
    levels = [
        np.log(t.weights @ t.defects / (t.weights @ np.exp(network.log_expected(t.values))))
        for t in tables
    ]
    return replace(network, bias=network.bias + float(np.median(levels)))


def _fit_member(rows: _Rows, recipe: Recipe, seed: int) -> Parameters:
    """Adam (Kingma and Ba), with a rate that falls to nothing."""
    chance, inputs = np.random.default_rng(seed), rows.inputs.shape[1]
    level = np.log(np.average(rows.defects, weights=rows.weights))
    start = {
        "linear": np.zeros(inputs),
        "hidden": chance.normal(0, inputs**-0.5, (inputs, recipe.hidden)),
        "hidden_bias": np.zeros(recipe.hidden),
        "output": chance.normal(0, 0.02, recipe.hidden),
        "level": np.full(1, level - 0.5),
        "levels": np.zeros(rows.repository[-1] + 1),
    }
    parameters = {name: value.astype(np.float32) for name, value in start.items()}
    mean, square = ({name: value * 0 for name, value in parameters.items()} for _ in range(2))
    batches = rows.batches(recipe.batch, recipe.order_weight > 0, chance)
    for step, batch in zip(range(1, recipe.steps + 1), batches, strict=False):
        rate = recipe.rate * min(step / 50, 1 - step / recipe.steps)
        for name, slope in _gradient(parameters, rows, batch, recipe, chance).items():
            if name in ("linear", "hidden", "output"):
                slope = slope + recipe.decay * parameters[name]
            mean[name] += 0.1 * (slope - mean[name])
            square[name] += 0.01 * (slope**2 - square[name])
            parameters[name] -= (
                rate * mean[name] / (np.sqrt(square[name] / (1 - 0.99**step)) + 1e-8)
            )
    return parameters


def _gradient(
    parameters: Parameters,
    rows: _Rows,
    batch: Integers,
    recipe: Recipe,
    chance: np.random.Generator,
) -> Parameters:
    inputs, defects, repository = rows.inputs[batch], rows.defects[batch], rows.repository[batch]
    before = inputs @ parameters["hidden"] + parameters["hidden_bias"]
    kept = (before > 0) & (chance.random(before.shape, np.float32) >= recipe.dropout)
    gates = kept / np.float32(1 - recipe.dropout)
    hidden = before * gates
    log = inputs @ parameters["linear"] + hidden @ parameters["output"]
    expected = np.exp(np.minimum(log + parameters["level"] + parameters["levels"][repository], 4))
    change = np.cumsum(np.diff(rows.change[batch], prepend=rows.change[batch[0]]) != 0)
    shared_out = expected * (np.bincount(change, defects) / np.bincount(change, expected))[change]
    error = (expected - defects) + recipe.order_weight * (shared_out - defects)
    error = (rows.weights[batch] * error / recipe.batch).astype(np.float32)
    back = np.outer(error, parameters["output"]) * gates
    levels = np.bincount(repository, error, len(parameters["levels"]))
    pull = recipe.lasso / strengths(parameters["linear"], parameters["hidden"])
    return {
        "linear": error @ inputs + pull * parameters["linear"],
        "hidden": inputs.T @ back + pull[:, None] * parameters["hidden"],
        "hidden_bias": back.sum(axis=0),
        "output": error @ hidden,
        "level": error.sum(keepdims=True),
        "levels": levels.astype(np.float32),
    }


def strengths(linear: NDArray[np.floating], hidden: NDArray[np.floating]) -> Floats:
    """The length of each feature's weights. The addend keeps the lasso smooth at zero."""
    return np.asarray(np.sqrt(linear**2 + (hidden**2).sum(axis=1) + 1e-6))


def as_json(model: StartingModel) -> str:
    networks = {
        name: {
            key: value if key == "features" else np.round(value, 4).tolist()
            for key, value in vars(network).items()
        }
        for name, network in ((each.name, getattr(model, each.name)) for each in fields(model))
    }
    return json.dumps(networks, separators=(",", ":")) + "\n"
