"""Choose what to read. Ranking and the backtest both use this rule."""

from collections.abc import Sequence

_ROUNDING = 1e-9


def select(densities: Sequence[float], efforts: Sequence[int], budget: float) -> list[int]:
    """The units to read: by falling density, passing over any that no longer fits.

    When nothing fits, the best unit alone, which is the only way to exceed the budget.
    """
    order = sorted(range(len(efforts)), key=lambda unit: (-densities[unit], efforts[unit]))
    left, chosen = budget * sum(efforts) + _ROUNDING, []
    for unit in order:
        if efforts[unit] <= left:
            chosen.append(unit)
            left -= efforts[unit]
    return chosen or order[:1]


def main_risks(expected: Sequence[float], chosen: Sequence[int], limit: int = 3) -> list[int]:
    """The units left out that have more expected defects than any chosen one, riskiest first."""
    most = max((expected[unit] for unit in chosen), default=0)
    larger = [unit for unit, defects in enumerate(expected) if defects > most]
    return sorted(larger, key=lambda unit: -expected[unit])[:limit]
