"""What one run of the tests says of one file. A line that it omits is unknown, not untested."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

_MOST_BRANCHES = 10_000
"""Of one line. A larger count is a fault of the report."""


@dataclass
class Branches:
    """Those of one line, by the names that the report gives them."""

    named: set[Hashable] = field(default_factory=set)
    taken: set[Hashable] = field(default_factory=set)


@dataclass(eq=False)
class Measured:
    ran: dict[int, bool] = field(default_factory=dict)
    branches: dict[int, Branches] = field(default_factory=lambda: defaultdict(Branches))
    columns: dict[int, int] = field(default_factory=dict)
    """Where blocks start and end, if the report measures blocks and not lines."""
    marks_exceptions: bool = False
    """Whether the report told the compiler's exception edges apart. They are then left out."""

    def add_line(self, line: int, ran: bool) -> None:
        if line > 0:
            self.ran[line] = ran or self.ran.get(line, False)

    def add_branch(self, line: int, name: Hashable, taken: bool) -> None:
        self.branches[line].named.add(name)
        if taken:
            self.branches[line].taken.add(name)

    def add_counted_branches(self, line: int, taken: int, total: int) -> None:
        """Such a report does not say which were taken, so two may each have taken the other."""
        if 0 < total <= _MOST_BRANCHES:
            self.branches[line].named.update(range(total))
            self.branches[line].taken.update(object() for _ in range(min(taken, total)))

    def renumbered(self, new_numbers: Mapping[int, int]) -> Self:
        """For another version of the file, without the lines that it lacks."""
        kept = new_numbers.items()
        return replace(
            self,
            ran={new: self.ran[old] for old, new in kept if old in self.ran},
            branches={new: self.branches[old] for old, new in kept if old in self.branches},
            columns={},
        )


Report = dict[str, list[Measured]]
"""By the path that the report gives. A file that may be at several paths is under each."""
