"""Group the statements that are as before by what the change did to them."""

import re
from collections import Counter
from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from qa_gate.change.account.quoting import holder, label, own_lines
from qa_gate.change.account.records import MoveKind, Sameness, Swap
from qa_gate.change.pairing import Pair, Pairing
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement
from qa_gate.text import quoted

_QUALIFIER = regex(r"(?:(?:[\w$@]+ )?(?:\( \) )?(?:\.|::|->|\\) ?)*[&*]?(?: mut)?|(?:\.|::|->) \w+")
_SCAFFOLDING = frozenset(
    """static export pub public private protected internal const let var mut return if else elif
    elsif elseif case yield then do end { } ( ) :""".split()
)
_LOOKS_THE_SAME = "stands among lines that mostly just move or are laid out anew"


class _Move(NamedTuple):
    old: Statement
    new: Statement
    """A definition that moves, or else the functions between which statements do."""
    is_definition: bool = False
    has_moved: bool = True


class Moves:
    def __init__(self, pairing: Pairing, paths: Mapping[Statement, str]) -> None:
        """`paths` has the path of each version of a file."""
        self._pairing, self._partner, self._paths = pairing, pairing.partner, paths
        self._lines: Counter[_Move] = Counter()
        self._numbers: dict[_Move, int] = {}
        self._carriers: dict[Statement, _Move | None] = {}
        self._callees: dict[Statement, set[bytes]] = {}
        self._extracted: dict[bytes, _Move] = {}
        for path in dict.fromkeys(paths.values()):
            for pair in pairing.changes(path):
                move = self._move_of(pair.statement) if pair.has_moved else None
                if move and self._kind(move) == "extraction":
                    self._extracted[label(move.new).encode()] = move

    def count(self, statement: Statement, is_apart: bool) -> None:
        """Add a changed line of this statement to its move, if it has one.

        `is_apart` tells that hardly anything differs in its hunk.
        """
        old, new, _ = self._pairing.pair(statement)
        if not (old and new and new.content.phrases):  # a line that no grammar reads
            return
        move = self._move_of(new)
        if not move and is_apart and _is_laid_out_anew(old, new):
            move = _Move(old.root, new.root, has_moved=False)
        if move:
            self._numbers.setdefault(move, len(self._numbers))
            self._lines[move] += 1

    def samenesses(self) -> list[Sameness]:
        found = []
        for move in self._numbers:
            kind = self._kind(move)
            if kind in ("extraction", "inlining") and not self._is_whole(move):
                kind = "transfer"
            found.append(Sameness(kind, label(move.new), *self._ends(move), self._lines[move]))
        return found

    def around(self, pair: Pair) -> tuple[int, str, bool]:
        """The number of the move that a statement is in, its words, and whether it goes far."""
        move = self._served_by(pair) or self._move_near(pair)
        if not move:
            return -1, _LOOKS_THE_SAME, False
        number, origin = self._numbers.setdefault(move, len(self._numbers)), self._ends(move)[0]
        if self._kind(move) == "indentation":
            return number, _LOOKS_THE_SAME, False
        words = f"moved from {quoted(origin)}" if origin else "moved"
        if move.is_definition:
            words += f" with {quoted(label(move.new))}"
        return number, words, True

    def is_shifted(self, old: Statement, new: Statement) -> bool:
        """Whether it stays in its function, and is no definition."""
        return not _is_definition(new) and self._partner(holder(old)) is holder(new)

    def is_scaffold(self, pair: Pair) -> bool:
        return bool(self._served_by(pair))

    def _served_by(self, pair: Pair) -> _Move | None:
        """The extraction whose heading, call or last `return` this new statement is."""
        new = pair.new
        if pair.old or not new:
            return None
        if not new.children and len(new.callees) == 1:
            return self._extracted.get(new.callees[0])
        is_last = not new.children and new is new.siblings[-1] and len(new.tokens) <= 2
        function = new.parent if is_last and new.is_a("exit") else new
        return next((move for move in self._extracted.values() if move.new is function), None)

    def forces(self, swap: Swap, old: Statement, new: Statement) -> bool:
        """Whether code cannot move without such an edit."""
        sides = (swap.old, swap.new)
        if all(_QUALIFIER.fullmatch(side) for side in sides) or set(sides) == {"=", ":="}:
            return True
        if swap.old.lower().strip("_") == swap.new.lower().strip("_") or set(sides) == {".", "->"}:
            return True
        if _SCAFFOLDING.issuperset(" ".join(sides).split()):
            return True
        is_recast = old.has("if", "loop") and old.tokens[:1] != new.tokens[:1]
        if is_recast or bool(old.children) != bool(new.children):
            return True
        home = holder(new)
        if self._partner(holder(old)) is home:
            return False
        # In another function, values come in by other names and go out by other ways.
        is_passed_in = any(
            is_name(name) and name in home.tokens for name in swap.new.encode().split()
        )
        leaves_anew = (old.is_a("exit") or new.is_a("exit")) and len(old.tokens) <= 2
        leaves_anew |= old.has("exit") != new.has("exit")
        is_at_hand = re.search(rb"\b%b\b" % re.escape(swap.old.encode()), home.text)
        return (is_passed_in and not (swap.old and is_at_hand)) or leaves_anew

    def _move_near(self, pair: Pair) -> _Move | None:
        """Its own or, if it is new or gone, that of what stands around it."""
        statement = pair.statement
        if pair.old and pair.new:
            return self._move_of(pair.new)
        at, siblings = statement.index, statement.siblings
        # One at the edge of a move is only beside it.
        between = {self._move_at(each) for each in siblings[max(0, at - 1) : at + 2 : 2]}
        if 0 < at < len(siblings) - 1 and len(between) == 1 and None not in between:
            return between.pop()
        outer = (each for each in statement.ancestors() if self._partner(each))
        return next(map(self._move_at, outer), None)

    def _move_at(self, statement: Statement) -> _Move | None:
        """Of either version."""
        old, new, _ = self._pairing.pair(statement)
        return self._move_of(new) if old and new else None

    def _is_whole(self, move: _Move) -> bool:
        """Whether statements fill the new function that they go to, or empty the old one."""
        function = move.new if self._kind(move) == "extraction" else move.old
        inner = (each for each in function.walk() if each is not function)
        return all(
            self._partner(each) or self._served_by(self._pairing.pair(each)) for each in inner
        )

    def _move_of(self, new: Statement) -> _Move | None:
        """That of the outermost statement around it that has moved."""
        if new not in self._carriers:
            old, _, has_moved = self._pairing.pair(new)
            move = None
            if old and new.parent:
                move = self._move_of(new.parent)
                is_own = not move or self._partner(holder(old)) is not holder(new)
                if has_moved and is_own:
                    is_definition = _is_definition(new) and label(old) == label(new)
                    move = (
                        _Move(old, new, True) if is_definition else _Move(holder(old), holder(new))
                    )
            self._carriers[new] = move
        return self._carriers[new]

    def _kind(self, move: _Move) -> MoveKind:
        old, new = move.old, move.new
        if not move.has_moved or move.is_definition:
            return "move" if move.is_definition else "layout"
        if self._partner(old) is new:
            return "indentation"
        heir, forerunner = self._partner(old), self._partner(new)
        if heir and not forerunner and label(new).encode() in self._called_by(heir):
            return "extraction"
        if forerunner and not heir and label(old).encode() in self._called_by(forerunner):
            return "inlining"
        return "transfer"

    def _called_by(self, function: Statement) -> set[bytes]:
        if function not in self._callees:
            self._callees[function] = {name for each in function.walk() for name in each.callees}
        return self._callees[function]

    def _ends(self, move: _Move) -> tuple[str, str]:
        """Where it was and is, in the fewest words that tell the two apart. Empty if the same."""
        old, new = move.old, move.new
        paths = self._paths[old.root], self._paths[new.root]
        if not move.is_definition and (label(old) != label(new) or paths[0] == paths[1]):
            return label(old) or paths[0], label(new) or paths[1]
        if paths[0] != paths[1]:
            names = basename(paths[0]), basename(paths[1])
            return names if names[0] != names[1] else paths
        homes = [next(filter(None, map(label, side.ancestors())), "") for side in (old, new)]
        if homes[0] == homes[1]:
            return "", ""
        return homes[0] or basename(paths[0]), homes[1] or basename(paths[1])


def _is_definition(statement: Statement) -> bool:
    return bool(statement.name or (label(statement) and not statement.has("if", "loop")))


def _is_laid_out_anew(old: Statement, new: Statement) -> bool:
    """Whether its own lines differ. git may also show lines that are the same."""
    is_sound = not (old.has_error or new.has_error)
    return is_sound and old.key == new.key and _as_written(old) != _as_written(new)


def _as_written(statement: Statement) -> list[bytes]:
    start, end = statement.span
    start, end = statement.source.rfind(b"\n", 0, start) + 1, statement.source.find(b"\n", end)
    lines = statement.source[start : end if end >= 0 else None].split(b"\n")
    return [lines[at - statement.lines.start] for at in sorted(own_lines(statement))]
