"""Whether a difference between small counts is more than chance."""

from math import sqrt

_STANDARD_ERRORS = 2
"""Chance alone goes this far about one time in twenty."""


def direction(difference: float, variance: float) -> int:
    """1 or -1 by the sign of the difference, and 0 if chance could explain it."""
    if abs(difference) <= _STANDARD_ERRORS * sqrt(variance):
        return 0
    return 1 if difference > 0 else -1


def against_share(count: int, total: int, share: float) -> int:
    """The direction in which a count differs from this share of the total."""
    return direction(count - share * total, total * share * (1 - share))
