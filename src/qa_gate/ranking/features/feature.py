"""How a feature is declared: its name, what it measures, and its group."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from qa_gate.ranking.features.subjects import FileState

Subject = TypeVar("Subject", bound=FileState)


@dataclass(frozen=True, eq=False)
class Feature(Generic[Subject]):
    name: str
    subject: type[Subject]
    """The least that must be known to measure it, which decides the models that can use it."""
    measure: Callable[[Subject], float]
    """Never negative."""
    in_forests: bool = False
    """The paper's forests get only these. They are baselines, so the set stays as it is."""


class Group:
    """Features that `explain` credits together."""

    def __init__(self, name: str, *features: Feature[Any]) -> None:
        self.name, self.features = name, features
