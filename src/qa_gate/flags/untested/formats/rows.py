"""What the formats share: how a count is read, and what becomes of a row that cannot be."""

import math


class DamagedError(Exception):
    """The report as a whole cannot be trusted. Its argument says why."""


class Rows:
    """Tools write the odd row with no line or no count. That row alone is passed over."""

    def __init__(self) -> None:
        self.passed_over = 0

    def __enter__(self) -> None:
        """Around the reading of one row."""

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        is_odd = isinstance(error, LookupError | TypeError | ValueError | OverflowError)
        self.passed_over += is_odd
        return is_odd


def ran(count: str | float) -> bool:
    """Counts overflow, and some tools write them as `1e+06`."""
    if math.isnan(number := float(count)):
        raise ValueError(count)
    return number != 0
