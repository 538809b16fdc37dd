"""The form of the starting model: a log-linear model plus one hidden layer, as plain arrays."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from qa_gate.ranking.features import Floats

STARTING_MODEL = Path(__file__).with_name("starting_model.json")


@dataclass(frozen=True)
class Network:
    features: tuple[str, ...]
    centre: Floats
    spread: Floats
    ceiling: Floats
    """Of log(1 + feature) in training. Beyond the ceiling the model knows nothing new."""
    linear: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    bias: float

    def standardised(self, values: Floats) -> Floats:
        return (np.minimum(np.log1p(values), self.ceiling) - self.centre) / self.spread

    def log_expected(self, values: Floats) -> Floats:
        inputs = self.standardised(values)
        hidden = np.maximum(0, inputs @ self.hidden + self.hidden_bias)
        return np.asarray(inputs @ self.linear + hidden @ self.output + self.bias)

    @property
    def typical(self) -> Floats:
        return np.expm1(self.centre)

    def times(self, other: "Network") -> "Network":
        """The product of their expectations, on the features of both."""
        hidden = np.block(
            [
                [self.hidden, np.zeros((len(self.features), len(other.output)))],
                [np.zeros((len(other.features), len(self.output))), other.hidden],
            ]
        )
        names = ("centre", "spread", "ceiling", "linear", "hidden_bias", "output")
        joined = {name: np.append(getattr(self, name), getattr(other, name)) for name in names}
        return Network(
            self.features + other.features, hidden=hidden, bias=self.bias + other.bias, **joined
        )

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        arrays = {name: np.array(data[name], float) for name in data if name != "features"}
        return cls(tuple(data["features"]), bias=float(arrays.pop("bias")), **arrays)


@dataclass(frozen=True)
class StartingModel:
    units: Network
    """The defects that a changed unit brings."""
    edits: Network
    """The same for a file's whole edit, from the diff stream alone."""
    tree: Network
    """The defects that the coming year will reveal in a unit as it stands."""
    releases: Network
    """The factor by which a unit's way through a release changes the defects that are left."""

    def for_scope(self, whole_tree: bool) -> Network:
        return self.tree if whole_tree else self.units

    @cached_property
    def for_release(self) -> Network:
        return self.units.times(self.releases)


@cache
def starting_model() -> StartingModel:
    networks = json.loads(STARTING_MODEL.read_bytes())
    return StartingModel(**{name: Network.from_data(data) for name, data in networks.items()})
