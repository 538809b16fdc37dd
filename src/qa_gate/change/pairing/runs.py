"""Find statements that moved together, though each may be too short or too edited to tell alone.

A run grows from a likely pair in both directions through the text, as BLAST extends a seed
(Altschul and others, 1990). No pair is read twice, which keeps the time near linear.
"""

from collections.abc import Callable, Iterator
from itertools import product

from qa_gate.change.pairing.likeness import (
    DISTINCT_LETTERS,
    Statements,
    by_first_half,
    by_key,
    by_second_half,
    groups,
    is_near,
    shared_letters,
)
from qa_gate.source.statements import Statement

Match = tuple[Statement, Statement]

_MOST_SEEDS = 36
"""Statements that could be paired in more ways are common, and start no run."""


class Runs:
    def __init__(self, partner: Callable[[Statement], Statement | None]) -> None:
        self._partner = partner
        self._seen: set[Match] = set()

    def best_first(self, gone: Statements, come: Statements) -> Iterator[list[Match]]:
        """The caller links each run before it takes the next, which loses what is then taken."""
        seeds = (
            seed
            for by in (by_key, by_first_half, by_second_half)
            for old, new in groups(gone, come, by)
            if len(old) * len(new) <= _MOST_SEEDS
            for seed in product(old, new)
        )
        runs = [run for seed in seeds if (run := self._grown(seed))]
        for run in sorted(runs, key=self._evidence, reverse=True):
            left = list(filter(self._is_free, run))
            if left and self._evidence(left) >= DISTINCT_LETTERS:
                yield left

    def _grown(self, seed: Match) -> list[Match]:
        if not self._joins(seed):
            return []
        return [*reversed([*self._along(seed, _before)]), seed, *self._along(seed, _after)]

    def _along(self, match: Match, step: Callable[[Statement], Statement]) -> Iterator[Match]:
        while self._joins(match := (step(match[0]), step(match[1]))):
            yield match

    def _joins(self, match: Match) -> bool:
        if match in self._seen or not self._is_free(match):
            return False
        self._seen.add(match)
        return is_near(*match)

    def _is_free(self, match: Match) -> bool:
        return not any(map(self._partner, match))

    def _evidence(self, run: list[Match]) -> int:
        """In letters. Each partner around it counts as half of what is needed."""
        (old, new), (last_old, last_new) = run[0], run[-1]
        around = {
            (_before(old), _before(new)),
            (_after(last_old), _after(last_new)),
            (old.function, new.function),
        }
        agreeing = sum(bool(one.parent) and self._partner(one) is other for one, other in around)
        return sum(shared_letters(*match) for match in run) + agreeing * DISTINCT_LETTERS // 2


def _before(statement: Statement) -> Statement:
    """In the order of the text. The whole file stands before its first and after its last."""
    if not statement.index:
        return statement.parent or statement
    before = statement.siblings[statement.index - 1]
    while before.children:
        before = before.children[-1]
    return before


def _after(statement: Statement) -> Statement:
    if statement.children:
        return statement.children[0]
    while statement.parent and statement is statement.siblings[-1]:
        statement = statement.parent
    return statement.siblings[statement.index + 1] if statement.parent else statement
