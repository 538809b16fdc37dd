"""Turn the pairing of some files into one finding for each statement that differs."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from qa_gate.change.account import whole
from qa_gate.change.account.certainty import is_same_statement
from qa_gate.change.account.checks import rewritten_checks
from qa_gate.change.account.copies import Originals
from qa_gate.change.account.edited import swaps_of
from qa_gate.change.account.moves import Moves
from qa_gate.change.account.quoting import holder, is_function, label, own_lines
from qa_gate.change.account.records import Swap, Verb, Weight
from qa_gate.change.account.renames import renames
from qa_gate.change.account.replacements import with_replacements
from qa_gate.change.account.routine import only_types_change
from qa_gate.change.comparison import new_lines, old_lines
from qa_gate.change.pairing import Fate, Pair, Pairing
from qa_gate.git.patches import Hunk
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import names_in
from qa_gate.source.statements import Statement
from qa_gate.text import quoted

Line = tuple[Statement, int]
"""A version of a file, and a line of it."""

_START = 3
"""In tokens."""
_FEWEST_NAMES = 4
"""Any two functions of a project share fewer."""


class File(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def documents(self) -> tuple[Document, Document]: ...
    @property
    def hunks(self) -> Sequence[Hunk]: ...


@dataclass
class Found:
    pair: Pair
    verb: Verb
    swaps: list[Swap]
    parts: list[Pair]
    """With those of the statements that come or go with it."""
    spots: list[Line] = field(default_factory=list)
    """Where the tokens that differ are."""
    lines: int = 0
    surprise: str = ""
    is_certain: bool = True


class Finder:
    def __init__(self, files: Sequence[File], pairing: Pairing, moves: Moves) -> None:
        self._files, self._pairing, self._partner = files, pairing, pairing.partner
        self._moves, self._file_of = moves, {s.root: file for file in files for s in file.documents}
        pairs = dict.fromkeys(pair for file in files for pair in pairing.changes(file.path))
        own = [pair for pair in pairs if not self._is_test(pair.statement)]
        self._pairs = with_replacements(own, self._partner)
        self._starts: dict[Statement, Counter[tuple[bytes, ...]]] = {}
        self._originals = {
            file.documents[1].root: Originals(file.documents[1], file.hunks) for file in files
        }

    def all(self) -> list[Found]:
        found = [*self._edits(), *self._comings_and_goings(), *self._shifts()]
        self._add_surprises(found)
        return found

    def _is_test(self, statement: Statement) -> bool:
        old, new = self._file_of[statement.root].documents
        return statement.line in (old if statement.root is old.root else new).inline_tests

    @cached_property
    def _one_sided(self) -> set[str]:
        """The names that only one version of the files has."""
        sides = zip(*(file.documents for file in self._files), strict=True)
        old, new = (names_in([each.stripped for each in side]).keys() for side in sides)
        return {name.decode() for name in old ^ new}

    def _edits(self) -> Iterator[Found]:
        for pair in self._pairs:
            old, new = pair.old, pair.new
            if not old or not new or old.key == new.key:
                continue
            runs = pair.runs
            swaps = [
                swap._replace(
                    renames=renames(swap, old, new),
                    is_forced=self._moves.forces(swap, old, new),
                    fresh=tuple(
                        word
                        for word in f"{swap.old} {swap.new}".replace("$", "").split()
                        if word in self._one_sided
                    ),
                )
                for swap in swaps_of(old, new, runs)
            ]
            spots = [
                (side.root, line)
                for a, b, c, d in runs or [(0, 1, 0, 1)]
                for side, start, stop in ((old, a, b), (new, c, d))
                for line in own_lines(side, min(start, len(side.tokens) - 1), max(stop, start + 1))
            ]
            is_certain = is_same_statement(old, new, self._partner)
            yield Found(
                pair, self._verb(pair, "edited"), swaps, [pair], spots, is_certain=is_certain
            )

    def _has_like(self, old: Statement) -> bool:
        """Whether its function has another statement that starts in the same way."""
        home = holder(old)
        if home not in self._starts:
            inner = home.walk() if home.parent else ()
            self._starts[home] = Counter(each.tokens[:_START] for each in inner)
        return self._starts[home][old.tokens[:_START]] > 1

    def _comings_and_goings(self) -> Iterator[Found]:
        """A statement speaks for all that comes or goes inside it, but for functions."""
        tops: dict[Statement, Found] = {}
        for pair in (each for each in self._pairs if not (each.old and each.new)):
            statement = pair.statement
            top = tops.get(statement.parent) if statement.parent else None
            if not top or is_function(statement) or self._is_beside_old_code(statement):
                top = Found(pair, self._verb(pair, "added" if pair.new else "deleted"), [], [])
                top.swaps.append(self._whole_swap(pair))
                top.is_certain = self._is_in_diff(pair)
                yield top
            tops[statement] = top
            top.parts.append(pair)
            top.spots += [(statement.root, line) for line in own_lines(statement)]

    def _is_in_diff(self, pair: Pair) -> bool:
        """When a function is split or renamed, a line that git leaves alone may find no partner."""
        statement, side = pair.statement, new_lines if pair.new else old_lines
        hunks = self._file_of[statement.root].hunks
        at = bisect_right(hunks, statement.lines[-1], key=lambda hunk: side(hunk).start)
        return bool(at) and side(hunks[at - 1]).stop > statement.lines.start

    def _is_beside_old_code(self, statement: Statement) -> bool:
        siblings = statement.siblings
        return any(map(self._partner, siblings[max(0, statement.index - 1) : statement.index + 2]))

    def _whole_swap(self, pair: Pair) -> Swap:
        statement, home = pair.statement, holder(pair.statement)
        staying = [
            each
            for child in statement.children
            for each in (child.children if child.is_a("else") else [child])
            if (other := self._partner(each)) and self._partner(holder(other)) is home
        ]
        swap = (whole.added if pair.new else whole.deleted)(statement, staying)
        if pair.new and is_function(statement):
            return swap._replace(message=self._of_new_function(statement), weight=Weight.USUAL)
        if not statement.content.phrases:  # a line that no grammar reads
            return swap._replace(weight=min(swap.weight, Weight.PLAIN))
        return swap

    @cached_property
    def _lost(self) -> dict[Statement, set[bytes]]:
        """For each function at the base, the names in the code that it loses."""
        lost: dict[Statement, set[bytes]] = defaultdict(set)
        for old, new, _ in self._pairs:
            if not old or (new and is_function(old)):
                continue
            home = old if is_function(old) else holder(old)
            if not new:
                lost[home] |= old.names
            elif self._partner(home) is holder(new):
                lost[home] |= old.names - new.names
            else:
                lost[home] |= whole.names_inside(old)
        return lost

    def _of_new_function(self, function: Statement) -> str:
        """Code that is edited as it moves may not be paired, but it keeps most of its names."""
        for old in self._lost:
            if _bare_name(old) == _bare_name(function) and not self._partner(old):
                path = self._file_of[old.root].path
                return f"takes the place of {self._named(old)} in {quoted(path)}"
        names = whole.names_inside(function)
        origin = max(self._lost, key=lambda old: len(names & self._lost[old]), default=None)
        if origin and len(names & self._lost[origin]) >= max(_FEWEST_NAMES, len(names) / 2):
            return f"takes over code of {self._named(origin)}"
        moved = filter(None, (self._partner(new) for new in function.walk() if new.callees))
        for origin, count in Counter(map(holder, moved)).most_common(1):
            if count > 1:
                return f"partly new, with code of {self._named(origin)}"
        return self._originals[function.root].of(function) or "new"

    def _named(self, function: Statement) -> str:
        return quoted(label(function) or self._file_of[function.root].path)

    def _verb(self, pair: Pair, usual: Verb) -> Verb:
        statement = pair.statement
        around = (statement, *statement.ancestors())
        if any(each.has("import") and not each.has("function") for each in around[:-1]):
            return "import"
        if only_types_change(pair):
            return "hint"
        return "scaffold" if self._moves.is_scaffold(pair) else usual

    def _shifts(self) -> Iterator[Found]:
        """Statements that stay in their function, but in another block or order."""
        together: dict[tuple[Statement, bool, bool], list[Pair]] = defaultdict(list)
        for pair in self._pairs:
            old, new = pair.old, pair.new
            if not (old and new and pair.has_moved and self._moves.is_shifted(old, new)):
                continue
            # An entry of a list or a field does not run.
            runs_once = whole.is_run(new) and (bool(new.children) or not self._has_like(old))
            if runs_once and (crossed := whole.crossing(old, new, self._partner)):
                together[*crossed, True].append(pair)
            elif runs_once and (passed := whole.overtaken(old, new, self._partner)):
                together[*passed, False].append(pair)
            elif (
                old.parent
                and self._partner(old.parent)
                and new.parent
                and self._partner(new.parent)
            ):
                # Its place may be its value, as in an enumeration.
                is_entry = not whole.is_run(new) and self._partner(old.parent) is new.parent
                message = f"{whole.some([new])} changes its place in the list"
                is_told = is_entry and bool(new.content.phrases) and not new.has("import")
                swap = Swap("", "", message, "order")
                yield Found(pair, "shifted", [swap], [pair], is_certain=is_told)
        for (other, is_ahead, is_block), pairs in together.items():
            what = whole.some([pair.statement for pair in pairs])
            runs = "runs" if len(pairs) == 1 else "run"
            old, new, _ = pairs[0]
            if old and new and self._partner(old.function) is not new.function:
                swap = Swap("", "", "goes into or out of a closure", "block")
                yield Found(pairs[0], "shifted", [swap], pairs, is_certain=False)
                continue
            if is_block:
                where = f"{'inside' if is_ahead else 'outside'} {whole.block_name(other)}"
                swap = Swap("", "", f"{what} now {runs} {where}", "block", Weight.SUBTLE)
            else:
                where = f"{'before' if is_ahead else 'after'} {whole.some([other])}"
                is_related = any(whole.are_related(pair.statement, other) for pair in pairs)
                weight = Weight.HIGH if is_related else Weight.PLAIN
                swap = Swap("", "", f"{what} now {runs} {where}", "order", weight)
            found = Found(pairs[0], "shifted", [swap], pairs)
            # One that is edited on its way may be another statement.
            found.is_certain = all(pair.fate is Fate.MOVED for pair in pairs)
            if is_block and _slips(pairs, other, self._file_of[other.root].hunks):
                found.surprise = swap.message
            yield found

    def _add_surprises(self, found: Sequence[Found]) -> None:
        owners = {p.new: each for each in found if each.verb != "shifted" for p in each.parts}
        sides: dict[Statement | None, tuple[list[Statement], ...]] = defaultdict(lambda: ([], []))
        for pair in (p for each in found if each.verb != "shifted" for p in each.parts):
            if pair.old:
                sides[self._partner(holder(pair.old))][0].append(pair.old)
            if pair.new:
                sides[holder(pair.new)][1].append(pair.new)
        for old, new in filter(all, sides.values()):
            for statement, message in rewritten_checks(old, new):
                owners[statement].surprise = message


def _bare_name(function: Statement) -> str:
    """Case and underscores often say only who may call it."""
    return label(function).lower().replace("_", "") or label(function)


def _slips(pairs: Sequence[Pair], block: Statement, hunks: Sequence[Hunk]) -> bool:
    """Whether statements cross the edge of a block in a way that is easy to miss."""
    old, new, _ = pairs[0]
    assert old and new
    is_clause = new.has("else", "handler") or new.tokens[:1] in ((b"elif",), (b"elseif",))
    calls = any(each.callees for pair in pairs for each in pair.statement.walk())
    # One that is edited is read anyway, and may be another statement.
    if is_clause or not calls or old.key != new.key or new.is_a("exit"):
        return False
    if block.has("lock"):
        return True
    # Only the indentation or a brace has changed, under a heading that the diff does not show.
    return not any(0 <= block.line - hunk.new_start < hunk.new_count for hunk in hunks) and any(
        0 <= old.line - hunk.old_start < hunk.old_count
        and 0 <= new.line - hunk.new_start < hunk.new_count
        for hunk in hunks
    )
