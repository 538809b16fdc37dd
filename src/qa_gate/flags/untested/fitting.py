"""Tell whether a report was measured on a version of a file.

A report of other code shows two signs at once: strays, which are rows where there is no code, and
gaps, which are statements with no row. Either alone is usual in a fresh report. Tools count
comments and inlined code, and pass over what a hint tells them to ignore.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from qa_gate.flags.untested.lines import Lines
from qa_gate.flags.untested.measured import Measured

_STRAY_SHARE = 0.03
"""Of the rows. Where they have all shifted, about a tenth stray."""
_STRAYS_FOR_A_GAP = 4
"""Rows that have shifted leave about one gap for each stray. Far fewer gaps are a coincidence."""


class Fit:
    def __init__(self, runs: Sequence[Measured], version: Lines) -> None:
        self._rows = {line for run in runs for line in run.ran}
        self._columns = {line: column for run in runs for line, column in run.columns.items()}
        self._version = version

    def is_of_other_code(self, others: Iterable["Fit"]) -> bool:
        """`others` are its fits to versions that lack the change, such as the base."""
        if self.has_another_length:
            return True
        if any(other.is_exact and self._has_shifted_from(other) for other in others):
            return True
        if self.strays <= max(1, _STRAY_SHARE * len(self._columns or self._rows)):
            return False
        # A block covers every line up to its end, so it leaves few gaps even where it has shifted.
        if self._columns or self.gaps is None:
            return True
        return self.gaps * _STRAYS_FOR_A_GAP >= self.strays

    def _has_shifted_from(self, other: "Fit") -> bool:
        """If the last rows lie on the same code in both, a better fit has another cause."""
        last_rows = sorted(self._rows)[-2:]
        differs = any(self._version.text(line) != other._version.text(line) for line in last_rows)
        return differs and other.misfit < self.misfit

    @property
    def misfit(self) -> int:
        return self.strays + (self.gaps or 0) + self.has_another_length

    @property
    def is_exact(self) -> bool:
        return not self.strays and not self.has_another_length

    @cached_property
    def has_another_length(self) -> bool:
        """V8's tools name every line, blank or not, up to the last one that holds anything."""
        version, last = self._version, max(self._rows, default=0)
        within = range(1, min(last, version.length) + 1)
        if self._columns or len(self._rows) != last or all(map(version.holds_code, within)):
            return False
        is_cut_short = any(map(version.holds_code, range(last + 1, version.length + 1)))
        # Some count the empty line after the last line end.
        return last > version.length + 1 or (is_cut_short and not version.may_be_a_hint(last))

    @cached_property
    def strays(self) -> int:
        version, rows = self._version, self._rows
        if self._columns:
            return sum(
                not version.holds_code(line) or column > len(version.text(line)) + 1
                for line, column in self._columns.items()
            )
        # Some tools name every line of a function, so only the ends of a run of rows must be code.
        ends = (line for line in rows if line - 1 not in rows or line + 1 not in rows)
        return sum(line > version.length for line in rows) + sum(
            1 < line < version.length and not version.holds_code(line) for line in ends
        )

    @cached_property
    def gaps(self) -> int | None:
        """Those that no hint can explain. None if the file cannot be parsed."""
        version, lines = self._version, range(1, self._version.length + 1)
        if (statements := version.statements(lines)) is None:
            return None
        hinted, is_hinted = set(), False
        for line in lines:
            is_hinted = version.may_be_a_hint(line) or (is_hinted and line not in self._rows)
            if is_hinted:
                hinted.add(line)
        bare = (each for each in statements if each.acts and self._rows.isdisjoint(each.whole))
        return sum(each.first not in hinted for each in bare)
