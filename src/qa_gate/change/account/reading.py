"""Ask the pairing of some files what is the same and what differs, and account for each line."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence, Set

from qa_gate.change.account.finding import File, Finder, Found, Line
from qa_gate.change.account.moves import Moves
from qa_gate.change.account.quoting import is_function
from qa_gate.change.account.records import Difference, Reading
from qa_gate.change.account.routine import computes, is_routine_edit
from qa_gate.change.pairing import Pair, Pairing
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import old_line_of
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import names_in
from qa_gate.source.statements import Statement

_NEARBY = 6
"""In lines, above and below."""
_LINES_FOR_AN_EDIT = 15
_FEWEST_SAME = 2
"""An edit is lost among at least so many lines that the diff shows and that are as before."""


def read_files(files: Sequence[File], pairing: Pairing) -> Reading:
    return _Reader(files, pairing).reading()


class _Reader:
    def __init__(self, files: Sequence[File], pairing: Pairing) -> None:
        self._files, self._pairing, self._partner = files, pairing, pairing.partner
        self._file_of = {side.root: file for file in files for side in file.documents}
        self._changed = {line for file in files for line in _changed_lines(file)}
        self._moves = Moves(pairing, {root: file.path for root, file in self._file_of.items()})

    def reading(self) -> Reading:
        found = Finder(self._files, self._pairing, self._moves).all()
        same = self._share_out_lines(found)
        differing = {spot: each for each in found for spot in each.spots}
        differences = [self._difference(each, same, differing) for each in found]
        unread = [f.path for f in self._files if not all(side.tree for side in f.documents)]
        in_order = sorted(differences, key=lambda each: (each.path, each.line))
        return Reading(
            in_order,
            self._moves.samenesses(),
            len(self._changed),
            unread,
            self._names(),
            sorted(map(_text, _written(found))),
        )

    def _names(self) -> dict[str, int]:
        net = Counter[bytes]()
        for file in self._files:
            old, new = ([side.code[at] for at in _lines_of(file, side)] for side in file.documents)
            net.update(names_in(new))
            net.subtract(names_in(old))
        return {name.decode(): count for name, count in sorted(net.items()) if count}

    def _share_out_lines(self, found: Sequence[Found]) -> set[Line]:
        """Count each changed line for what differs in it, or for its move. Give those as before."""
        owners = {side: each for each in found for pair in each.parts for side in pair[:2]}
        spots = {spot: each for each in found for spot in each.spots}
        same, mixed = set(), {line for file in self._files for line in _mixed(file, spots)}
        for line in sorted(self._changed, key=lambda at: (self._file_of[at[0]].path, at[1])):
            statement = line[0].at(line[1])
            if owner := spots.get(line) or owners.get(statement):
                owner.lines += 1
                if line not in spots and owner.pair.old and owner.pair.new:
                    same.add(line)
            elif statement.parent and self._partner(statement):
                self._moves.count(statement, is_apart=line not in mixed)
                same.add(line)
        return same

    def _difference(
        self, found: Found, same: set[Line], differing: Mapping[Line, Found]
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
            base_lines=tuple(
                sorted({at for root, at in found.spots if root is file.documents[0].root})
            ),
            verb=found.verb,
            swaps=tuple(found.swaps),
            lines=found.lines,
            statements=len(found.parts),
            disguise=disguise if cover is not None else "",
            cover=cover or 0,
            surprise=found.surprise,
            sameness=sameness,
            is_moved_far=is_moved_far,
            is_new_function=not pair.old and is_function(statement),
            is_paired=bool(pair.old and pair.new),
            about=" ".join(sorted(map(_text, _lost(found)))),
            is_routine=found.verb != "shifted" and all(map(is_routine_edit, found.parts)),
            computes=any(computes(each.statement) for each in found.parts),
            is_certain=found.is_certain,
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


def _changed_lines(file: File) -> Iterator[Line]:
    return ((side.root, at) for side in file.documents for at in _lines_of(file, side))


def _lines_of(file: File, side: Document) -> Iterator[int]:
    """The diff's lines of code in one version."""
    keys = side.product_keys
    for hunk in file.hunks:
        start, count = hunk[0:2] if side is file.documents[0] else hunk[2:4]
        yield from (at for at in range(start, start + count) if keys[at])


def _text(name: bytes) -> str:
    return name.decode(errors="replace")


def _written(found: Sequence[Found]) -> set[bytes]:
    names = set[bytes]()
    for old, new, _ in (pair for each in found for pair in each.parts):
        if new:
            names |= new.names - old.names if old else new.names
    return names


def _lost(found: Found) -> Set[bytes]:
    old, new, _ = found.pair
    if new:
        return old.names - new.names if old and new.names < old.names else set()
    statements = [pair.statement for pair in found.parts]
    calls = {name for each in statements for name in each.callees}
    return calls or {name for each in statements for name in each.names}


def _mixed(file: File, differing: Container[Line]) -> Iterator[Line]:
    """The lines of hunks that are laid out anew only because something in them differs."""
    old, new = (side.root for side in file.documents)
    for hunk in file.hunks:
        lines = [(old, hunk.old_start + step) for step in range(hunk.old_count)]
        lines += [(new, hunk.new_start + step) for step in range(hunk.new_count)]
        if sum(line in differing for line in lines) * _LINES_FOR_AN_EDIT > len(lines):
            yield from lines


def _cover(found: Found, same: set[Line], differing: Mapping[Line, Found]) -> int | None:
    """None if it stands among too few lines that are as before to be lost in them."""
    root = found.pair.statement.root
    own = [at for side, at in found.spots if side is root]
    if not own or len(set(own)) > _NEARBY:
        return None
    nearby = [(root, at) for at in range(min(own) - _NEARBY, max(own) + _NEARBY + 1)]
    others = {id(differing[at]) for at in nearby if differing.get(at, found) is not found}
    count = len(same.intersection(nearby))
    return count - len(others) if count >= _FEWEST_SAME else None
