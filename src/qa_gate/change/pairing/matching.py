"""Find each statement's partner, from the surest evidence to the weakest.

As in GumTree (Falleri and others, ASE 2014), what is the same is matched from the top down, and
the rest from the bottom up. As in RefactoringMiner (Tsantalis and others, TSE 2022), whole
statements are matched, first exactly and then with some tokens replaced. A match that is unique
spreads to its neighbours, as in Heckel's diff (CACM 1978), which keeps the time near linear.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from qa_gate.change.pairing.likeness import (
    ALIKE_ELSEWHERE,
    ALIKE_IN_PLACE,
    DISTINCT_LETTERS,
    Criterion,
    Statements,
    by_key,
    by_name,
    by_text,
    has_one_token_changed,
    in_turn,
    is_alike_inside,
    is_same_construct,
    letters,
    likeness,
    longest_rising,
    same_branch,
    unique,
)
from qa_gate.change.pairing.runs import Runs
from qa_gate.source.statements import Statement

_SHORT = 12
"""In lines."""
_LOOKAHEAD = 12
"""How many of the statements in one place are compared with each other."""


class Matcher:
    def __init__(self) -> None:
        self._partners: dict[Statement, Statement] = {}
        self._identical: set[Statement] = set()
        """Those whose partner has the same text. What they enclose is paired only on demand."""
        self._unsettled: list[tuple[Statement, Statement]] = []
        """Partners whose children are yet to be matched exactly."""
        self._unedited: list[tuple[Statement, Statement]] = []
        """Partners whose children are yet to be matched by likeness."""
        self._searched: set[Statement] = set()
        self._digests: dict[Statement, tuple[int, int]] = {}
        self._in_order: dict[Statement, set[Statement]] = {}
        self._finished: set[Statement] = set()
        """The files in which nothing more is matched, so that no answer about one changes."""

    def partner(self, statement: Statement) -> Statement | None:
        if statement not in self._partners:
            for outer in reversed([*statement.ancestors()]):
                if outer in self._identical and outer.children[0] not in self._partners:
                    for one, other in zip(
                        outer.children, self._partners[outer].children, strict=False
                    ):
                        self._link(one, other)
        return self._partners.get(statement)

    def has_moved(self, old: Statement, new: Statement) -> bool:
        if not old.parent or not new.parent or old.parent in self._identical:
            return False
        if self._partners.get(old.parent) is not new.parent:
            return True
        if new.parent not in self._in_order:
            self._in_order[new.parent] = self._staying(old.parent, new.parent)
        return new not in self._in_order[new.parent]

    def differing(self, root: Statement) -> list[Statement]:
        """All in a file but for what is inside, or is, a statement whose text is the same."""
        found, pending = [], [root]
        while pending:
            if (statement := pending.pop()) not in self._identical:
                found.append(statement)
                pending += reversed(statement.children)
        return found

    def match_file(self, old: Statement, new: Statement) -> None:
        self._link(old, new)
        self._settle()
        gone, come = self._free(self.differing(old)), self._free(self.differing(new))
        self._searched.update(gone, come)
        if gone and come:
            for by in (self._digest, by_key):
                self._match_unique(gone, come, self._in_its_function(by, old))
            self._match_moved(gone, come)
            self._match_in_functions(gone, come)
        self._unedited.clear()
        self._finished.add(old)

    def match_across(self, gone: Statements, come: Statements) -> None:
        if gone and come:
            self._match_moved(gone, come)

    def _free(self, statements: Iterable[Statement]) -> list[Statement]:
        return [each for each in statements if self._is_free(each)]

    def _is_free(self, statement: Statement) -> bool:
        return statement not in self._partners

    def _link(self, old: Statement, new: Statement) -> None:
        self._partners[old], self._partners[new] = new, old
        # Once a statement has been searched, something in it may have a partner elsewhere.
        if old.text == new.text and self._searched.isdisjoint((old, new)):
            self._identical |= {old, new}
        else:
            self._unsettled.append((old, new))

    def _settle(self) -> None:
        """Match the children of new partners, where there is little doubt."""
        while self._unsettled:
            old, new = self._unsettled.pop()
            self._unedited.append((old, new))
            for by in (by_text, self._digest_if_small, by_key, by_name):
                if not (gone := self._free(old.children)) or not (come := self._free(new.children)):
                    break
                for pair in unique(gone, come, by):
                    self._link(*pair)
                for before, after in self._gaps(old, new):
                    self._match_ends(before, after, by)
            else:
                self._match_in_place(old, new)

    def _match_in_place(self, old: Statement, new: Statement) -> None:
        """One token changed between the same neighbours is likelier than a move to a far copy."""
        for before, after in self._gaps(old, new):
            if len(before) == len(after) and all(map(has_one_token_changed, before, after)):
                for pair in zip(before, after, strict=True):
                    self._link(*pair)

    def _match_ends(self, old: Statements, new: Statements, by: Criterion) -> None:
        """Match from each end of a gap, for as long as the two sides agree."""
        for pairs in (zip(old, new, strict=False), zip(old[::-1], new[::-1], strict=False)):
            for one, other in pairs:
                if not self._both_free(one, other) or by(one) is None or by(one) != by(other):
                    break
                self._link(one, other)

    def _both_free(self, old: Statement, new: Statement) -> bool:
        if old.root in self._finished and self._partners[old.root] is new.root:
            return False
        return self._is_free(old) and self._is_free(new)

    def _gaps(self, old: Statement, new: Statement) -> Iterator[tuple[Statements, Statements]]:
        """The free children of two partners that stand between the same matched ones."""
        runs: dict[Statement | None, tuple[list[Statement], list[Statement]]] = {}
        staying = self._staying(old, new, any_branch=True)
        for side, parent in enumerate((old, new)):
            anchor = None
            for child in parent.children:
                at_head = child if side else self._partners.get(child)
                if self._is_free(child):
                    runs.setdefault(anchor, ([], []))[side].append(child)
                elif at_head in staying:
                    anchor = at_head
        return (run for run in runs.values() if all(run))

    def _staying(self, old: Statement, new: Statement, any_branch: bool = False) -> set[Statement]:
        """The most children of the head that have kept their parent, branch and order."""
        branches = [sorted({child.slot for child in parent.children}) for parent in (old, new)]
        is_recut = old.key != new.key and len(branches[0]) != len(branches[1])
        kept = [
            (partner.index, child)
            for child in new.children
            if (partner := self._partners.get(child)) and partner.parent is old
            if any_branch or is_recut or same_branch(partner, child, *branches)
        ]
        return set(longest_rising(kept))

    def _match_unique(self, gone: Statements, come: Statements, by: Criterion) -> None:
        self._match_each(unique(self._free(gone), self._free(come), by))

    def _match_each(self, pairs: Iterable[tuple[Statement, Statement]]) -> None:
        for old, new in pairs:
            if self._both_free(old, new):
                self._link(old, new)
                self._settle()
                self._spread_up(old, new)

    def _match_moved(self, gone: Statements, come: Statements) -> None:
        """Code that is too long to turn up by chance: whole, and then its heading alone."""

        def whole(statement: Statement) -> Hashable:
            return self._digest(statement) if self._size(statement) >= DISTINCT_LETTERS else None

        def heading(statement: Statement) -> Hashable:
            return statement.key if letters(statement.tokens) >= DISTINCT_LETTERS else None

        for by in (whole, heading):
            self._match_unique(gone, come, by)
        # Of several copies, the right one is that whose neighbours came along.
        self._match_runs(gone, come)
        for by in (whole, heading):
            self._match_each(in_turn(self._free(gone), self._free(come), by))
        namesakes = unique(self._free(gone), self._free(come), by_name)
        self._match_each(pair for pair in namesakes if is_alike_inside(*pair))
        self._match_edited()
        self._match_neighbours(gone)
        self._match_runs(gone, come)
        self._match_edited()

    def _spread_up(self, old: Statement, new: Statement) -> None:
        """What moved may have taken along what enclosed it."""
        while old.parent and new.parent:
            old, new = old.parent, new.parent
            if not (self._both_free(old, new) and is_same_construct(old, new)):
                break
            self._link(old, new)
            self._settle()

    def _match_neighbours(self, gone: Statements) -> None:
        """What moved took its neighbours along, and they may have been edited."""
        for step, statements in ((-1, gone), (1, gone[::-1])):
            for old in filter(self._is_free, statements):
                anchor = _beside(old, step)
                heir = self._partners.get(anchor) if anchor else None
                new = _beside(heir, -step) if heir else None
                if new and self._is_free(new) and likeness(old, new) >= ALIKE_IN_PLACE:
                    self._match_each([(old, new)])

    def _match_edited(self) -> None:
        """Match the children of partners that are alike, and stand in the same place."""
        while self._unedited:
            for before, after in list(self._gaps(*self._unedited.pop())):
                self._match_alike(before, after, ALIKE_IN_PLACE)

    def _match_alike(self, gone: Statements, come: Statements, least: float) -> None:
        """The best matches first, each among the statements at about its own place."""
        scored = []
        for at, old in enumerate(gone):
            middle = at * len(come) // len(gone)
            for place in range(max(0, middle - _LOOKAHEAD), min(len(come), middle + _LOOKAHEAD)):
                if (score := likeness(old, come[place])) >= least:
                    scored.append((-score, abs(place - middle), at, place))
        for _, _, at, place in sorted(scored):
            if self._both_free(gone[at], come[place]):
                self._link(gone[at], come[place])
                self._settle()

    def _match_in_functions(self, gone: Statements, come: Statements) -> None:
        """What is edited as it goes into or out of a block of its function."""
        groups: dict[Statement | None, tuple[list[Statement], ...]] = defaultdict(lambda: ([], []))
        for old in self._free(gone):
            groups[self._partners.get(old.function)][0].append(old)
        for new in self._free(come):
            groups[new.function][1].append(new)
        for before, after in groups.values():
            self._match_alike(before, after, ALIKE_ELSEWHERE)
        self._match_edited()

    def _match_runs(self, gone: Statements, come: Statements) -> None:
        for run in Runs(self.partner).best_first(self._free(gone), self._free(come)):
            if self._both_free(*run[0]):
                for old, new in run:
                    self._link(old, new)
                self._settle()
                self._spread_up(*run[0])

    def _in_its_function(self, by: Criterion, old_root: Statement) -> Criterion:
        def criterion(statement: Statement) -> Hashable:
            function = statement.function
            at_head = self._partners.get(function) if function.root is old_root else function
            return (
                (at_head, by(statement))
                if at_head and (statement.names or statement.children)
                else None
            )

        return criterion

    def _digest_if_small(self, statement: Statement) -> Hashable:
        """A long statement is known by its heading, and reading all of it would cost too much."""
        return self._digest(statement) if len(statement.lines) <= _SHORT else None

    def _digest(self, statement: Statement) -> Hashable:
        """The same for two statements that differ only in layout, with all that they enclose."""
        return self._measured(statement)[0]

    def _size(self, statement: Statement) -> int:
        return self._measured(statement)[1]

    def _measured(self, statement: Statement) -> tuple[int, int]:
        if statement not in self._digests:
            for each in reversed(list(statement.walk())):
                inner = [self._digests[child] for child in each.children]
                size = letters(each.tokens) + sum(count for _, count in inner)
                self._digests[each] = hash((each.key, *inner)), size
        return self._digests[statement]


def _beside(statement: Statement, step: int) -> Statement | None:
    at = statement.index + step
    return statement.siblings[at] if 0 <= at < len(statement.siblings) else None
