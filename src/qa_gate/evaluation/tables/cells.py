"""Read a column's cells as numbers, in the ways that people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gate.patterns import regex
from qa_gate.ranking.features import Floats

_MISSING = {"", "?", "-", "–", "—", "na", "n/a", "nan", "null", "none"}
_MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "inf", "-inf", "infinity", "-infinity"}
_WORDS = (
    dict.fromkeys(_MISSING, math.nan)
    | dict.fromkeys(("true", "yes", "y", "buggy", "defective"), 1.0)
    | dict.fromkeys(("false", "no", "n", "clean"), 0.0)
)
_NUMBERS = {
    mark: regex(
        rf"([-+−]?)([1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|\d*)(?:[{mark}](\d*))?"
        r"(?:[eE]([-+]?\d{1,3}))?\s?(%?)"
    )
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    readings: dict[str, dict[str, float | None]]
    """For each decimal mark, what each distinct cell means: None for text, NaN if it is missing."""

    @classmethod
    def read(cls, name: str, cells: Sequence[str]) -> "Column":
        distinct = set(cells)
        readings = {mark: {cell: _number(cell, mark) for cell in distinct} for mark in _NUMBERS}
        return cls(name, cells, readings)

    def values(self, mark: str) -> Floats:
        """NaN stands for both text and missing values."""
        return np.array([*map(self.readings[mark].get, self.cells)], dtype=float)

    def text_rows(self, mark: str) -> list[int]:
        reading = self.readings[mark]
        return [row for row, cell in enumerate(self.cells) if reading[cell] is None]

    def ambiguous_rows(self) -> list[int]:
        """Where the decimal mark changes the number, as in 1,234."""
        point, comma = self.readings.values()
        unclear = {cell for cell in point if str(point[cell]) != str(comma[cell])}
        return [row for row, cell in enumerate(self.cells) if cell in unclear]


def decimal_mark(columns: Iterable[Column]) -> str | None:
    """The mark with which more of the cells are numbers, if there is one."""
    texts = dict.fromkeys(_NUMBERS, 0)
    for column in columns:
        for mark, reading in column.readings.items():
            texts[mark] += list(reading.values()).count(None)
    return None if texts["."] == texts[","] else min(texts, key=texts.__getitem__)


def _number(cell: str, mark: str) -> float | None:
    match = _NUMBERS[mark].fullmatch(cell)
    if not match or not (match[2] or match[3]):
        return _WORDS.get(cell.lower())
    sign, whole, fraction, exponent, percent = match.groups("")
    digits = whole if whole.isdecimal() else re.sub(r"\D", "", whole)
    power = int(exponent or 0) - 2 * len(percent)
    return float(f"{sign.replace('−', '-')}{digits}.{fraction}e{power}")
