"""Turn the pairing of some files into one finding for each statement that differs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from qa_gate.change.account import errors, whole
from qa_gate.change.account.checks import rewritten_checks
from qa_gate.change.account.copies import Originals
from qa_gate.change.account.edited import swaps_of
from qa_gate.change.account.moves import Moves
from qa_gate.change.account.quoting import holder, is_function, label, own_lines, target
from qa_gate.change.account.records import Swap, Verb, Weight
from qa_gate.change.account.renames import renames
from qa_gate.change.account.replacements import with_replacements
from qa_gate.change.account.routine import only_types_change
from qa_gate.change.account.survival import Survival
from qa_gate.change.pairing import Fate, Pair, Pairing
from qa_gate.git.patches import Hunk
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import is_name, names_in
from qa_gate.source.statements import Statement
from qa_gate.text import quoted

Line = tuple[Statement, int]
"""A version of a file, and a line of it."""

_START = 3
"""In tokens."""
_SHORT_CLOSURE = 4
"""In lines."""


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


class Finder:
    def __init__(self, files: Sequence[File], pairing: Pairing, moves: Moves) -> None:
        self._files, self._pairing, self._partner = files, pairing, pairing.partner
        self._moves, self._file_of = moves, {s.root: file for file in files for s in file.documents}
        pairs = dict.fromkeys(pair for file in files for pair in pairing.changes(file.path))
        own = [pair for pair in pairs if not self._is_test(pair.statement)]
        self._pairs = with_replacements(own, self._partner)
        self._survival = Survival(self._pairs, self._partner)
        self._starts: dict[Statement, Counter[tuple[bytes, ...]]] = {}
        self._originals = {
            file.documents[1].root: Originals(file.documents[1], file.hunks) for file in files
        }

    def all(self) -> list[Found]:
        found = [*self._edits(), *self._comings_and_goings(), *self._shifts()]
        self._add_surprises(found)
        self._tell_errors(found)
        return found

    @property
    def in_new_functions(self) -> set[bytes]:
        return self._survival.in_new_functions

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
            is_turned = self._moves.is_inverted(swaps, old, new)
            untold = {swap.message for swap in swaps if is_turned or self._is_moot(swap, pair)}
            swaps = [s._replace(weight=Weight.NONE) if s.message in untold else s for s in swaps]
            spots = [
                (side.root, line)
                for a, b, c, d in runs or [(0, 1, 0, 1)]
                for side, start, stop in ((old, a, b), (new, c, d))
                for line in own_lines(side, min(start, len(side.tokens) - 1), max(stop, start + 1))
            ]
            yield Found(pair, self._verb(pair, "edited"), swaps, [pair], spots)

    def _is_moot(self, swap: Swap, pair: Pair) -> bool:
        """Whether telling it would suggest a change of behaviour that the pairing cannot show."""
        old, new = pair.old, pair.new
        assert old and new
        # Of several statements that set one name, any two look alike.
        is_guess = pair.has_moved and self._has_like(old) and len(swap.new.split()) > 1
        return (
            is_guess
            or _is_recast(old, new)
            or not (_is_alike(old, new) or self._is_anchored(old, new))
            or self._is_other_branch(old, new)
            or self._survival.only_names(old, new)
            or self._survival.is_kept_elsewhere(swap, new)
        )

    def _is_anchored(self, old: Statement, new: Statement) -> bool:
        """Whether it stands between the same statements as before."""
        before, after = (
            [side.siblings[at].key for at in (side.index - 1, side.index + 1) if _holds(side, at)]
            for side in (old, new)
        )
        return before == after and self._partner(old.parent or old) is new.parent

    def _has_like(self, old: Statement) -> bool:
        """Whether its function has another statement that starts in the same way."""
        home = holder(old)
        if home not in self._starts:
            inner = home.walk() if home.parent else ()
            self._starts[home] = Counter(each.tokens[:_START] for each in inner)
        return self._starts[home][old.tokens[:_START]] > 1

    def _is_other_branch(self, old: Statement, new: Statement) -> bool:
        """In a chain of like tests, a heading may be paired with one whose body went elsewhere."""
        if not (old.branches and new.branches) or old.name or not old.has("if", "label"):
            return False
        heirs = [heir for each in old.branches[0] if (heir := self._partner(each))]
        own = set(new.branches[0])
        return bool(heirs) and all(own.isdisjoint((heir, *heir.ancestors())) for heir in heirs)

    def _comings_and_goings(self) -> Iterator[Found]:
        """A statement speaks for all that comes or goes inside it, but for functions."""
        tops: dict[Statement, Found] = {}
        for pair in (each for each in self._pairs if not (each.old and each.new)):
            statement = pair.statement
            top = tops.get(statement.parent) if statement.parent else None
            if not top or is_function(statement) or self._is_beside_old_code(statement):
                top = Found(pair, self._verb(pair, "added" if pair.new else "deleted"), [], [])
                top.swaps.append(self._whole_swap(pair))
                yield top
            tops[statement] = top
            top.parts.append(pair)
            top.spots += [(statement.root, line) for line in own_lines(statement)]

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
        if self._is_heading_kept(statement, staying):
            return swap._replace(weight=Weight.NONE)
        if self._survival.is_said_otherwise(statement, is_new=bool(pair.new)):
            return swap._replace(weight=Weight.NONE)
        if not statement.content.phrases:  # a line that no grammar reads
            return swap._replace(weight=min(swap.weight, Weight.PLAIN))
        if not pair.new and self._joins_a_neighbour(statement):
            return swap._replace(weight=Weight.NONE)
        if not pair.new and self._is_spare_variable(statement):
            return swap._replace(weight=min(swap.weight, Weight.PLAIN))
        # The edit of a call tells of the short closure that it passes.
        parent = statement.parent
        is_part = parent and parent.has("closure") and len(parent.lines) <= _SHORT_CLOSURE
        if is_part and parent and self._pairing.pair(parent).fate is Fate.EDITED:
            return swap._replace(weight=Weight.NONE)
        return swap

    def _is_heading_kept(self, block: Statement, staying: Sequence[Statement]) -> bool:
        """Whether what it encloses stands under the same heading in the other version."""
        others = filter(None, map(self._partner, staying))
        return any(each.parent and each.parent.key == block.key for each in others)

    def _joins_a_neighbour(self, gone: Statement) -> bool:
        """Whether a statement near it, about the same name, gains a call that may do its work."""
        for near in gone.siblings[max(0, gone.index - 2) : gone.index + 3]:
            heir = self._partner(near)
            if heir and set(heir.callees) - set(near.callees) and gone.names & near.names:
                return True
        return False

    def _is_spare_variable(self, gone: Statement) -> bool:
        """Whether it set a name that its function no longer has."""
        name, home = target(gone), self._partner(holder(gone))
        if not (home and home.parent and is_name(name)):
            return False
        return name not in home.words_inside

    def _of_new_function(self, function: Statement) -> str:
        if forerunner := self._survival.forerunner(function):
            if forerunner != label(function):
                return f"takes over code of {quoted(forerunner)}"
            old = self._file_of[function.root].documents[0]
            return "rewritten" if forerunner.encode() in old.content else "new"
        return self._originals[function.root].of(function) or "new"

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
                is_told = is_entry and new.content.phrases and not new.has("import")
                weight = Weight.USUAL if is_told else Weight.NONE
                swap = Swap("", "", message, "order", weight)
                yield Found(pair, "shifted", [swap], [pair])
        for (other, is_ahead, is_block), pairs in together.items():
            what = whole.some([pair.statement for pair in pairs])
            runs = "runs" if len(pairs) == 1 else "run"
            old, new, _ = pairs[0]
            if old and new and self._partner(old.function) is not new.function:
                swap = Swap("", "", "goes into or out of a closure", "block", Weight.NONE)
                yield Found(pairs[0], "shifted", [swap], pairs)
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
            if is_block and _slips(pairs, other, self._file_of[other.root].hunks):
                found.surprise = swap.message
            yield found

    def _tell_errors(self, found: Sequence[Found]) -> None:
        """Callers see what a function raises, however else it is reworked."""
        for each in found:
            raising = (side for pair in each.parts for side in pair[:2] if side)
            for statement in (side for side in raising if side.has("raise")):
                is_new = statement.root is self._file_of[statement.root].documents[1].root
                if message := errors.told(statement, is_new, self._partner, self._survival):
                    swap = each.swaps[0]
                    if swap.aspect == "exit" and swap.weight >= Weight.USUAL:
                        message = swap.message  # it quotes the statement, with its condition
                    each.swaps = [
                        s._replace(message=message, weight=Weight.SUBTLE) for s in each.swaps
                    ]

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


def _holds(statement: Statement, sibling: int) -> bool:
    return 0 <= sibling < len(statement.siblings)


def _is_alike(old: Statement, new: Statement) -> bool:
    """Whether they share half of their names, or set or define the same one."""
    if (target(old) and target(old) == target(new)) or (old.name and new.name):
        return True
    return 2 * len(old.names & new.names) >= max(len(old.names), len(new.names))


def _is_recast(old: Statement, new: Statement) -> bool:
    """Whether the two are different kinds of statement, which only share some tokens."""
    if old.has("closure") or new.has("closure"):
        return False
    return bool(old.children) != bool(new.children) or any(
        old.has(role) != new.has(role) for role in ("if", "else", "loop")
    )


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
