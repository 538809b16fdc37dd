"""Ask the pairing of some files what is the same, and what differs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from qa_gate.change.account import whole
from qa_gate.change.account.checks import rewritten_checks
from qa_gate.change.account.copies import Originals
from qa_gate.change.account.edited import swaps_of
from qa_gate.change.account.moves import Moves
from qa_gate.change.account.quoting import holder, label, own_lines
from qa_gate.change.account.records import Difference, Reading, Swap, Verb, Weight
from qa_gate.change.account.renames import renames
from qa_gate.change.account.replacements import with_replacements
from qa_gate.change.account.routine import computes, is_routine_edit, only_types_change
from qa_gate.change.account.variables import Variables
from qa_gate.change.pairing import Fate, Pair, Pairing
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import old_line_of
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import names_in
from qa_gate.source.statements import Statement

Line = tuple[Statement, int]
"""A version of a file, and a line of it."""

_NEARBY = 6
"""In lines, above and below."""
_SHORT_CLOSURE = 4
"""In lines."""
_FEWEST_SAME = 2
"""An edit is lost among at least so many lines that the diff shows and that are as before."""


class File(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def documents(self) -> tuple[Document, Document]: ...
    @property
    def hunks(self) -> Sequence[Hunk]: ...


@dataclass
class _Found:
    pair: Pair
    verb: Verb
    swaps: list[Swap]
    parts: list[Pair]
    """With those of the statements that come or go with it."""
    spots: list[Line] = field(default_factory=list)
    """Where the tokens that differ are."""
    lines: int = 0
    surprise: str = ""


def read_files(files: Sequence[File], pairing: Pairing) -> Reading:
    return _Reader(files, pairing).reading()


class _Reader:
    def __init__(self, files: Sequence[File], pairing: Pairing) -> None:
        self._files, self._pairing, self._partner = files, pairing, pairing.partner
        self._file_of = {side.root: file for file in files for side in file.documents}
        self._changed = {line for file in files for line in _changed_lines(file)}
        pairs = dict.fromkeys(pair for file in files for pair in pairing.changes(file.path))
        own = [pair for pair in pairs if not self._is_test(pair.statement)]
        self._pairs = with_replacements(own, self._partner)
        self._moves = Moves(pairing, {root: file.path for root, file in self._file_of.items()})
        self._variables = Variables(self._pairs)
        self._originals = {
            head.root: Originals(head, {at for root, at in self._changed if root is head.root})
            for _, head in (file.documents for file in files)
        }
        self._written: dict[Statement | None, set[bytes]] = defaultdict(set)
        """The tokens that each function of the head gains. New functions are under None."""
        for pair in self._pairs:
            if new := pair.new:
                home = holder(new)
                inner = new.walk() if pair.has_moved else [new]
                written = self._written[home if self._partner(home) else None]
                written.update(token for each in inner for token in each.tokens)

    def _is_test(self, statement: Statement) -> bool:
        old, new = self._file_of[statement.root].documents
        return statement.line in (old if statement.root is old.root else new).inline_tests

    def reading(self) -> Reading:
        found = [*self._edits(), *self._comings_and_goings(), *self._shifts()]
        self._add_surprises(found)
        same = self._share_out_lines(found)
        differing = {spot: each for each in found for spot in each.spots}
        differences = [self._difference(each, same, differing) for each in found]
        unread = [f.path for f in self._files if not all(side.tree for side in f.documents)]
        in_order = sorted(differences, key=lambda each: (each.path, each.line))
        return Reading(
            in_order, self._moves.samenesses(), len(self._changed), unread, self._names()
        )

    def _names(self) -> dict[str, int]:
        net = Counter[bytes]()
        for file in self._files:
            old, new = ([side.code[at] for at in _lines_of(file, side)] for side in file.documents)
            net.update(names_in(new))
            net.subtract(names_in(old))
        return {name.decode(): count for name, count in sorted(net.items()) if count}

    @cached_property
    def _one_sided(self) -> set[str]:
        """The names that only one version of the files has."""
        sides = zip(*(file.documents for file in self._files), strict=True)
        old, new = (names_in([each.stripped for each in side]).keys() for side in sides)
        return {name.decode() for name in old ^ new}

    def _edits(self) -> Iterator[_Found]:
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
            is_inverted = len(swaps) == 1 and self._moves.is_inverted(swaps[0], old, new)
            if is_inverted or self._is_other_branch(old, new) or self._variables.explain(old, new):
                swaps = [swap._replace(weight=Weight.NONE) for swap in swaps]
            spots = [
                (side.root, line)
                for a, b, c, d in runs or [(0, 1, 0, 1)]
                for side, start, stop in ((old, a, b), (new, c, d))
                for line in own_lines(side, min(start, len(side.tokens) - 1), max(stop, start + 1))
            ]
            yield _Found(pair, self._verb(pair, "edited"), swaps, [pair], spots)

    def _is_other_branch(self, old: Statement, new: Statement) -> bool:
        """In a chain of like tests, a heading may be paired with one whose body went elsewhere."""
        if not (old.branches and new.branches) or old.name or not old.has("if", "label"):
            return False
        heirs = [heir for each in old.branches[0] if (heir := self._partner(each))]
        return bool(heirs) and not any(new in heir.ancestors() for heir in heirs)

    def _comings_and_goings(self) -> Iterator[_Found]:
        """A statement speaks for all that comes or goes inside it, but for functions."""
        tops: dict[Statement, _Found] = {}
        for pair in (each for each in self._pairs if not (each.old and each.new)):
            statement = pair.statement
            top = tops.get(statement.parent) if statement.parent else None
            if not top or _is_function(statement) or self._is_beside_old_code(statement):
                top = _Found(pair, self._verb(pair, "added" if pair.new else "deleted"), [], [])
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
        if pair.new:
            swap = whole.added(statement, staying)
            if _is_function(statement) and (copy := self._originals[statement.root].of(statement)):
                return swap._replace(message=copy, weight=Weight.USUAL)
        else:
            written = self._written[self._partner(home)] | self._written[None]
            swap = whole.deleted(statement, staying, written)
        if not statement.content.phrases:  # a line that no grammar reads
            return swap._replace(weight=min(swap.weight, Weight.PLAIN))
        # The edit of a call tells of the short closure that it passes.
        parent = statement.parent
        is_part = parent and parent.has("closure") and len(parent.lines) <= _SHORT_CLOSURE
        if is_part and parent and self._pairing.pair(parent).fate is Fate.EDITED:
            return swap._replace(weight=Weight.NONE)
        return swap

    def _verb(self, pair: Pair, usual: Verb) -> Verb:
        statement = pair.statement
        around = (statement, *statement.ancestors())
        if any(each.has("import") and not each.has("function") for each in around[:-1]):
            return "import"
        if only_types_change(pair):
            return "hint"
        return "scaffold" if self._moves.is_scaffold(pair) else usual

    def _shifts(self) -> Iterator[_Found]:
        """Statements that stay in their function, but in another block or order."""
        together: dict[tuple[Statement, bool, bool], list[Pair]] = defaultdict(list)
        for pair in self._pairs:
            old, new = pair.old, pair.new
            if not (old and new and pair.has_moved and self._moves.is_shifted(old, new)):
                continue
            if crossed := whole.crossing(old, new, self._partner):
                together[*crossed, True].append(pair)
            elif passed := whole.overtaken(old, new, self._partner):
                together[*passed, False].append(pair)
            elif (
                old.parent
                and self._partner(old.parent)
                and new.parent
                and self._partner(new.parent)
            ):
                yield _Found(pair, "shifted", [Swap("", "", "", "order", Weight.NONE)], [pair])
        for (other, is_ahead, is_block), pairs in together.items():
            what = whole.some([pair.statement for pair in pairs])
            runs = "runs" if len(pairs) == 1 else "run"
            if is_block:
                where = f"{'inside' if is_ahead else 'outside'} {whole.block_name(other)}"
                swap = Swap("", "", f"{what} now {runs} {where}", "block", Weight.SUBTLE)
            else:
                where = f"{'before' if is_ahead else 'after'} {whole.some([other])}"
                is_related = any(whole.are_related(pair.statement, other) for pair in pairs)
                weight = Weight.HIGH if is_related else Weight.PLAIN
                swap = Swap("", "", f"{what} now {runs} {where}", "order", weight)
            found = _Found(pairs[0], "shifted", [swap], pairs)
            if is_block and _slips(pairs, other, self._file_of[other.root].hunks):
                found.surprise = swap.message
            yield found

    def _add_surprises(self, found: Sequence[_Found]) -> None:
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

    def _share_out_lines(self, found: Sequence[_Found]) -> set[Line]:
        """Count each changed line for what differs in it, or for its move. Give those as before."""
        owners = {side: each for each in found for pair in each.parts for side in pair[:2]}
        spots = {spot: each for each in found for spot in each.spots}
        same = set()
        for line in sorted(self._changed, key=lambda at: (self._file_of[at[0]].path, at[1])):
            statement = line[0].at(line[1])
            if owner := spots.get(line) or owners.get(statement):
                owner.lines += 1
                if line not in spots and owner.pair.old and owner.pair.new:
                    same.add(line)
            elif statement.parent and self._partner(statement):
                self._moves.count(statement)
                same.add(line)
        return same

    def _difference(
        self, found: _Found, same: set[Line], differing: Mapping[Line, _Found]
    ) -> Difference:
        pair, statement = found.pair, found.pair.statement
        file = self._file_of[statement.root]
        line = next((at for root, at in found.spots if root is statement.root), statement.line)
        sameness, disguise, is_moved_far = self._moves.around(pair)
        cover = _cover(found, same, differing)
        if not pair.new:
            file, line = self._place_of(statement)
        return Difference(
            path=file.path,
            line=line,
            base_line=pair.old.line if pair.old and pair.old.root is file.documents[0].root else 0,
            verb=found.verb,
            swaps=tuple(found.swaps),
            lines=found.lines,
            statements=len(found.parts),
            disguise=disguise if cover is not None else "",
            cover=cover or 0,
            surprise=found.surprise,
            sameness=sameness,
            is_moved_far=is_moved_far,
            is_new_function=not pair.old and _is_function(statement),
            is_routine=found.verb != "shifted" and all(map(is_routine_edit, found.parts)),
            computes=any(computes(each.statement) for each in found.parts),
        )

    def _place_of(self, gone: Statement) -> tuple[File, int]:
        """Where at head it would be: with its neighbour, if that has moved."""
        for neighbour in (*gone.siblings[gone.index + 1 :][:1], gone.parent):
            new = self._partner(neighbour) if neighbour and neighbour.parent else None
            if new and self._moves.around(Pair(neighbour, new))[1]:
                return self._file_of[new.root], new.line
        file = self._file_of[gone.root]
        backwards = [Hunk(*hunk[2:4], *hunk[0:2], b"", b"", b"") for hunk in file.hunks]
        return file, max(1, min(old_line_of(gone.line, backwards), file.documents[1].length))


def _slips(pairs: Sequence[Pair], block: Statement, hunks: Sequence[Hunk]) -> bool:
    """Whether statements cross the edge of a block in a way that is easy to miss."""
    first = pairs[0].statement
    is_clause = first.has("else", "handler") or first.tokens[:1] in ((b"elif",), (b"elseif",))
    if is_clause or not any(each.callees for pair in pairs for each in pair.statement.walk()):
        return False
    # Only the indentation or a brace has changed, if both stand in one hunk.
    return not whole.is_branch(block) or any(
        0 <= old.line - hunk.old_start < hunk.old_count
        and 0 <= new.line - hunk.new_start < hunk.new_count
        for old, new, _ in pairs
        if old and new
        for hunk in hunks
    )


def _is_function(statement: Statement) -> bool:
    return statement.has("function") or bool(statement.has("closure") and label(statement))


def _changed_lines(file: File) -> Iterator[Line]:
    return ((side.root, at) for side in file.documents for at in _lines_of(file, side))


def _lines_of(file: File, side: Document) -> Iterator[int]:
    """The diff's lines of code in one version."""
    keys = side.product_keys
    for hunk in file.hunks:
        start, count = hunk[0:2] if side is file.documents[0] else hunk[2:4]
        yield from (at for at in range(start, start + count) if keys[at])


def _cover(found: _Found, same: set[Line], differing: Mapping[Line, _Found]) -> int | None:
    """None if it stands among too few lines that are as before to be lost in them."""
    root = found.pair.statement.root
    own = [at for side, at in found.spots if side is root]
    if not own or len(set(own)) > _NEARBY:
        return None
    nearby = [(root, at) for at in range(min(own) - _NEARBY, max(own) + _NEARBY + 1)]
    others = {id(differing[at]) for at in nearby if differing.get(at, found) is not found}
    count = len(same.intersection(nearby))
    return count - len(others) if count >= _FEWEST_SAME else None
