"""The ways in which two statements can be alike."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import ne

from qa_gate.source.statements import Statement

Criterion = Callable[[Statement], Hashable]
"""Statements match if it gives them the same value, other than None."""
Statements = Sequence[Statement]

ALIKE_IN_PLACE, ALIKE_ELSEWHERE = 0.55, 0.75
"""The share of tokens by which a statement is known again where it stood, and away from there."""
_ALIKE_INSIDE = 0.4
"""The share of words by which a definition is known again, if its name or its body is the same."""
DISTINCT_LETTERS = 20
"""Shorter code turns up by chance. It is git's own threshold for calling a block moved."""


def by_text(statement: Statement) -> Hashable:
    return statement.text


def by_key(statement: Statement) -> Hashable:
    return statement.key


def by_name(statement: Statement) -> Hashable:
    return statement.name or None


def by_first_half(statement: Statement) -> Hashable:
    return statement.tokens[: len(statement.tokens) // 2] or None


def by_second_half(statement: Statement) -> Hashable:
    return statement.tokens[len(statement.tokens) // 2 :] or None


def letters(tokens: Iterable[bytes]) -> int:
    return sum(len(token) for token in tokens if len(token) > 1 or token.isalnum())


def shared_letters(old: Statement, new: Statement) -> int:
    if old.tokens == new.tokens:
        return letters(old.tokens)
    return letters((Counter(old.tokens) & Counter(new.tokens)).elements())


def groups(gone: Statements, come: Statements, by: Criterion) -> Iterable[tuple[Statements, ...]]:
    found: dict[Hashable, tuple[list[Statement], ...]] = defaultdict(lambda: ([], []))
    for side, statements in enumerate((gone, come)):
        for statement in statements:
            found[by(statement)][side].append(statement)
    found.pop(None, None)
    return found.values()


def unique(gone: Statements, come: Statements, by: Criterion) -> list[tuple[Statement, Statement]]:
    return [(old[0], new[0]) for old, new in groups(gone, come, by) if len(old) == 1 == len(new)]


def in_turn(gone: Statements, come: Statements, by: Criterion) -> list[tuple[Statement, Statement]]:
    return [pair for old, new in groups(gone, come, by) for pair in zip(old, new, strict=False)]


def likeness(old: Statement, new: Statement) -> float:
    """From 0 to 1. The headings of two definitions are alike in any case, so their bodies tell."""
    if old.key == new.key:
        return 1
    if old.name != new.name and (old.children or new.children):
        return _likeness_inside(old, new) if old.name and new.name else 0
    shared = _shared(Counter(old.tokens), Counter(new.tokens))
    return max(ALIKE_IN_PLACE, shared) if _differ_in_one_token(old, new) else shared


def is_near(old: Statement, new: Statement) -> bool:
    """Whether it could be the other one, wherever it stands."""
    return has_one_token_changed(old, new) or likeness(old, new) >= ALIKE_ELSEWHERE


def has_one_token_changed(old: Statement, new: Statement) -> bool:
    """If that is the name of a definition, its body must be alike too."""
    return _differ_in_one_token(old, new) and likeness(old, new) >= ALIKE_IN_PLACE


def _differ_in_one_token(old: Statement, new: Statement) -> bool:
    return len(old.tokens) == len(new.tokens) and sum(map(ne, old.tokens, new.tokens)) == 1


def is_alike_inside(old: Statement, new: Statement) -> bool:
    return _likeness_inside(old, new) >= _ALIKE_INSIDE


def _likeness_inside(old: Statement, new: Statement) -> float:
    return _shared(old.words_inside, new.words_inside)


def _shared(old: Counter[bytes], new: Counter[bytes]) -> float:
    """Dice's coefficient."""
    return 2 * (old & new).total() / max(1, old.total() + new.total())


def is_same_construct(old: Statement, new: Statement) -> bool:
    """Whether two statements that enclose the same code are one, however its heading changed."""
    if old.name or new.name:
        return likeness(old, new) >= _ALIKE_INSIDE
    return old.tokens[:1] == new.tokens[:1] or likeness(old, new) >= ALIKE_IN_PLACE


def same_branch(old: Statement, new: Statement, before: list[int], after: list[int]) -> bool:
    if old.parent and new.parent and old.parent.key == new.parent.key:
        return old.slot == new.slot
    return before.index(old.slot) == after.index(new.slot)


def longest_rising(items: Sequence[tuple[int, Statement]]) -> Iterator[Statement]:
    """The longest run of them, not all side by side, whose numbers rise. It is patience sorting."""
    tops: list[int] = []
    ends: list[int] = []
    previous: list[int | None] = []
    for at, (number, _) in enumerate(items):
        pile = bisect_left(tops, number)
        tops[pile : pile + 1], ends[pile : pile + 1] = [number], [at]
        previous.append(ends[pile - 1] if pile else None)
    last = ends[-1] if ends else None
    while last is not None:
        yield items[last][1]
        last = previous[last]
