"""Choose what to read. Ranking and the backtest both use these rules."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.unit import Unit
from qa_gate.ranking.features import Floats

_COST_OF_A_LINE = 2
"""In units of effort. Chosen by cross-validation among the training repositories."""
_WEIGHTS_OF_EFFORT = (0.26, 0.14, 0.38, 0.5, 0.02, 0.62, 0.74, 0.86)
"""The first is about that of `combined`, and wins a tie."""
_USUAL_BUDGET = 0.2
"""An order must not depend on how far it is read."""
_ROUNDING = 1e-9
_SMALL_EFFORT, _SMALL_LINES = 15, 100

Amount = TypeVar("Amount", float, Floats)


class Costs(NamedTuple):
    """What it takes to read each unit, in the two ways that a budget limits."""

    effort: Floats
    lines: Floats

    @property
    def combined(self) -> Floats:
        """What expected defects are divided by, to give a priority."""
        return reading_cost(self.effort, self.lines)


def reading_cost(effort: Amount, lines: Amount) -> Amount:
    return effort + _COST_OF_A_LINE * lines


def costs_of(units: Sequence[tuple[AnalysedFile, Unit]], by_lines: bool) -> Costs:
    efforts = [file.effort(unit, by_lines) for file, unit in units]
    return Costs(np.array(efforts, float), np.array([u.changed_lines for _, u in units], float))


def balanced_cost(expected: Floats, costs: Costs) -> Floats:
    """A release's cost: the mix of effort and lines whose order reaches the most expected defects.

    With so many units, one limit would otherwise be spent while the other has room. The total
    stays that of `combined`, so that priorities can still be compared with those of a change.
    """
    shares = np.array([cost / cost.sum() for cost in costs])

    def reached(cost: Floats) -> float:
        order = np.argsort(-expected / cost, kind="stable")
        spent = np.cumsum(shares[:, order], axis=1).max(axis=0)
        return round(
            float(np.interp(_USUAL_BUDGET, [0, *spent], [0, *np.cumsum(expected[order])])), 6
        )

    mixes = (np.array([weight, 1 - weight]) @ shares for weight in _WEIGHTS_OF_EFFORT)
    return np.asarray(max(mixes, key=reached) * costs.combined.sum())


def is_small(effort: float, changed_lines: float) -> bool:
    """Whether a change is quicker to read whole than a list of its parts."""
    return effort <= _SMALL_EFFORT and changed_lines <= _SMALL_LINES


def select(
    priorities: Floats, costs: Costs, budget: float, passed_over: Collection[int] = ()
) -> list[int]:
    """The units to read: by falling priority, passing over any that no longer fits both limits.

    When nothing fits, the best unit alone, which is the only way to exceed the budget.
    """
    order = np.lexsort((costs.combined, -priorities)).tolist()
    order = [unit for unit in order if unit not in passed_over] or order
    effort, lines = (cost.tolist() for cost in costs)
    effort_left, lines_left = (budget * cost.sum() + _ROUNDING for cost in costs)
    chosen = []
    for unit in order:
        if effort[unit] <= effort_left and lines[unit] <= lines_left:
            chosen.append(unit)
            effort_left, lines_left = effort_left - effort[unit], lines_left - lines[unit]
    return chosen or order[:1]
