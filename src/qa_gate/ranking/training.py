"""Fit the starting model's networks on many repositories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from qa_gate.ranking.features import Floats
from qa_gate.ranking.network import Network, StartingModel


@dataclass(frozen=True)
class Table:
    """One repository's rows."""

    features: tuple[str, ...]
    values: Floats
    defects: Floats
    weights: Floats
    """How many rows of the repository each one stands for."""
    changes: NDArray[np.int64]


def fit(tables: Sequence[Table], hidden: int = 0, penalty: float = 20.0) -> Network:
    logs = np.log1p(np.concatenate([table.values for table in tables]))
    defects = np.concatenate([table.defects for table in tables])
    weights = np.concatenate([table.weights for table in tables])
    centre, spread = logs.mean(0), logs.std(0) + 0.05
    inputs = (logs - centre) / spread

    def loss(parameters: Floats) -> tuple[float, Floats]:
        log = inputs @ parameters[1:] + parameters[0]
        error = weights * (np.exp(log) - defects)
        value = weights @ (np.exp(log) - defects * log) + penalty * (parameters[1:] ** 2).sum() / 2
        return value, np.append(error.sum(), inputs.T @ error + penalty * parameters[1:])

    found = minimize(loss, np.append(-4, np.zeros(len(centre))), jac=True, method="L-BFGS-B").x
    none = np.zeros(1)
    return Network(
        tables[0].features,
        centre,
        spread,
        logs.max(0),
        found[1:],
        np.zeros((len(centre), 1)),
        none,
        none,
        found[0],
    )


def fit_starting_model(
    units: Sequence[Table], edits: Sequence[Table], trees: Sequence[Table]
) -> StartingModel:
    return StartingModel(fit(units), fit(edits), fit(trees))
