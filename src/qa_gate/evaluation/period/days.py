"""A run of whole days, in UTC."""

from datetime import date, timedelta
from typing import NamedTuple, Self

from qa_gate.history.store.records import day_of


class Days(NamedTuple):
    since: date
    until: date
    """Both are included."""

    @property
    def length(self) -> int:
        return (self.until - self.since).days + 1

    def holds(self, time: int) -> bool:
        return self.since <= day_of(time) <= self.until

    def earlier(self, periods: int = 1) -> Self:
        """As many days, so many periods before. The calendar's start cuts them short."""
        shift = timedelta(min(periods * self.length, (self.since - date.min).days))
        return type(self)(self.since - shift, self.until - shift)
