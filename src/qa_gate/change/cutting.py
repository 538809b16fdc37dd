"""Cut a change into units: its changed functions, and each file's other changed lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain

from qa_gate.change.unit import Unit, UnitEdit, spans_of
from qa_gate.git.diffs import FileDiff
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import Edit, backwards, compare_hunks, find_moves, old_line_of
from qa_gate.source.declarations import describe
from qa_gate.source.document import Document
from qa_gate.source.lexing import count_decisions
from qa_gate.source.outline.functions import Function

OUTSIDE = -1
_MOSTLY = 0.7


def units_of_change(files: Sequence[tuple[FileDiff, Document, Document]]) -> list[list[Unit]]:
    """Each file comes with its old and its new version."""
    # Copies, so that the lines which are read here do not stay in the caller's memory.
    sides = [(copy(old), copy(new)) for _, old, new in files]
    edits = [_compare(file[0], old, new) for file, (old, new) in zip(files, sides, strict=True)]
    find_moves(edits)
    rehomed: list[set[int]] = [set() for _ in edits]
    for edit, (_, new) in zip(edits, sides, strict=True):
        changed = {new.owners[line] for line in edit.added} - {OUTSIDE}
        for line, (source, old_line) in edit.moved_in.items():
            if new.owners[line] in changed:
                rehomed[source].add(old_line)
    return [
        _FileUnits(edit, old, new).build(lines)
        for edit, (old, new), lines in zip(edits, sides, rehomed, strict=True)
    ]


def units_of_file(side: Document) -> list[Unit]:
    """All of a file, for ranking the whole tree."""
    units = []
    code = side.by_owner(line for line, key in enumerate(side.product_keys) if key)
    for index, lines in sorted(code.items(), key=lambda item: item[1][0]):
        if index == OUTSIDE:
            complexity = 1 + count_decisions(side.text(lines), side.language)
            unit = Unit("", lines[0], lines[-1], complexity, 0, len(lines), spans_of(lines))
            units.append(_described(unit, (side, lines)))
        else:
            units.append(Unit(*side.functions[index], len(lines), spans_of(lines)))
    return units


def _described(outside: Unit, *sides: tuple[Document, list[int]]) -> Unit:
    """The head's side comes first."""
    names, others = zip(*(describe(code, lines) for code, lines in sides), strict=True)
    return outside._replace(
        declares=list(dict.fromkeys(chain.from_iterable(names))),
        only_imports=not any(others),
        after_imports=min(others[0], default=0),
    )


def _compare(diff: FileDiff, old: Document, new: Document) -> Edit:
    hunks = _with_hidden_changes(diff.hunks, old.product_keys, new.product_keys)
    return compare_hunks(
        diff._replace(hunks=hunks),
        [old.product_keys[hunk.old_start : hunk.old_start + hunk.old_count] for hunk in hunks],
        [new.product_keys[hunk.new_start : hunk.new_start + hunk.new_count] for hunk in hunks],
    )


def _with_hidden_changes(hunks: list[Hunk], old: list[bytes], new: list[bytes]) -> list[Hunk]:
    """A pair of comment marks switches code off or on without touching its lines."""
    complete, old_line, new_line = [], 1, 1
    for hunk in [*hunks, None]:
        gap = hunk.old_start - old_line if hunk else min(len(old) - old_line, len(new) - new_line)
        if old[old_line : old_line + gap] != new[new_line : new_line + gap]:
            complete += [
                Hunk(old_line + step, 1, new_line + step, 1, b"", b"", b"")
                for step in range(gap)
                if old[old_line + step] != new[new_line + step]
            ]
        if hunk:
            complete.append(hunk)
            old_line, new_line = hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count
    return complete


class _FileUnits:
    def __init__(self, edit: Edit, old: Document, new: Document) -> None:
        self.edit, self.old, self.new = edit, old, new
        self.hunks = edit.diff.hunks
        self.reverse = backwards(self.hunks)
        self.old_names = Counter(function.name for function in old.functions)
        self.new_names = defaultdict(list)
        for index, function in enumerate(new.functions):
            self.new_names[function.name].append(index)
        self.reformatted_to = {old_line: line for line, old_line in edit.reformatted.items()}

    def build(self, rehomed: set[int]) -> list[Unit]:
        """`rehomed` are old lines that moved into a function which is a unit itself."""
        added, shifted = self.new.by_owner(self.edit.added), self.new.by_owner(self._shifted())
        deleted: dict[int, list[int]] = defaultdict(list)
        forerunners, units = {}, []
        for index, lines in self.old.by_owner(self.edit.deleted).items():
            successor = self._successor(index)
            if successor is not None:
                deleted[successor] += lines
                forerunners[successor] = index
            elif len(rehomed.intersection(self.old.own_lines(index))) <= len(lines):
                units.append(self._deleted_function(index, lines))
        if self._only_imports_moved(added.get(OUTSIDE, []), deleted.get(OUTSIDE, [])):
            del added[OUTSIDE], deleted[OUTSIDE]
        for index, lines in self._reordered():
            if index not in added and index not in deleted:
                shifted.setdefault(index, lines)
        for index in {*added, *shifted, *deleted}:
            if not self._only_moved(forerunners.get(index, OUTSIDE), index):
                units.append(self._unit(index, added[index], shifted[index], deleted[index]))
        return sorted(units, key=lambda unit: (unit.deleted, unit.start_line, unit.name))

    def _shifted(self) -> list[int]:
        """Lines whose indentation alone changed, and with it their block."""
        if not self.new.language.indentation_matters:
            return []
        return [
            line
            for line, old_line in self.edit.reformatted.items()
            if self.old.product_keys[old_line] == self.new.product_keys[line]
            and self.old.blocks[old_line] != self.new.blocks[line]
        ]

    def _reordered(self) -> Iterator[tuple[int, list[int]]]:
        """Functions that keep their lines but run them in another order, or in another block."""
        for before in self.old.by_owner([*self.reformatted_to, *self.edit.moved_out]):
            after = self._successor(before)
            if after is None or OUTSIDE in (before, after):
                continue
            old = [self.old.product_keys[line] for line in self.old.own_lines(before)]
            new = {line: self.new.product_keys[line] for line in self.new.own_lines(after)}
            if old != list(new.values()) and sorted(old) == sorted(new.values()):
                yield after, [line for line, key in zip(new, old, strict=True) if new[line] != key]

    def _only_imports_moved(self, added: list[int], deleted: list[int]) -> bool:
        return (
            bool(added)
            and {self.new.blocks[line] for line in added}
            == {self.old.blocks[line] for line in deleted}
            and not describe(self.new, added)[1]
        )

    def _successor(self, index: int) -> int | None:
        """What a function at the base became: the one of its name, or the one with its code."""
        if index == OUTSIDE:
            return OUTSIDE
        name = self.old.functions[index].name
        namesakes = self.new_names[name]
        if len(namesakes) == 1 == self.old_names[name]:
            return namesakes[0]
        own = self.old.own_lines(index)
        heirs: Counter[int] = Counter()
        for line in own:
            if line not in self.edit.deleted and line not in self.edit.moved_out:
                at = self.reformatted_to.get(line) or old_line_of(line, self.reverse)
                heirs[self.new.owners[at]] += len(self.old.product_keys[line])
        for heir, letters in heirs.most_common(1):
            # git lines up braces of unrelated functions, so a few shared letters prove nothing.
            if heir in namesakes or 3 * letters >= sum(
                len(self.old.product_keys[line]) for line in own
            ):
                return heir
        if len(namesakes) < self.old_names[name]:
            return None
        place = old_line_of(self.old.functions[index].start_line, self.reverse)
        return min(namesakes, key=lambda at: abs(self.new.functions[at].start_line - place))

    def _only_moved(self, before: int, after: int) -> bool:
        """For functions too short to be seen as moved blocks."""
        if OUTSIDE in (before, after):
            return False
        old = [self.old.blocks[line] for line in self.old.own_lines(before)]
        return old == [self.new.blocks[line] for line in self.new.own_lines(after)]

    def _deleted_function(self, index: int, lines: list[int]) -> Unit:
        return Unit(
            *self.old.functions[index]._replace(complexity=1),
            size=1,
            old_spans=spans_of(lines),
            deleted=True,
            changed_spans=spans_of(self._gaps(lines)),
            deleted_spans=spans_of(lines),
            edit=UnitEdit(deleted=[self.old.code[line] for line in lines]),
        )

    def _unit(self, index: int, added: list[int], shifted: list[int], deleted: list[int]) -> Unit:
        changed = sorted({*added, *shifted, *self._gaps(deleted)})
        if index == OUTSIDE:
            text = self.new.text(added + shifted) + b"\n" + self.old.text(deleted)
            complexity = 1 + count_decisions(text, self.new.language)
            function = Function("", changed[0], changed[-1], complexity, 0)
            size = max(len(added) + len(shifted), len(deleted))
            around = {old_line_of(start, self.hunks) for start, _ in spans_of(changed)}
            old_spans = spans_of(sorted({*deleted, *(at + by for at in around for by in (-1, 0))}))
        else:
            function = self.new.functions[index]
            size = max(1, len(self.new.own_lines(index)))
            ends = (function.start_line, function.end_line)
            old_spans = [[old_line_of(line, self.hunks) for line in ends]]
        is_new = index != OUTSIDE and function.name not in self.old_names and not deleted
        unit = Unit(
            *function,
            size=size,
            old_spans=old_spans,
            added_spans=spans_of(added),
            changed_spans=spans_of(changed),
            deleted_spans=spans_of(sorted(deleted)),
            edit=UnitEdit(
                added=[self.new.code[line] for line in added],
                deleted=[self.old.code[line] for line in deleted],
                shifted=len(shifted),
                is_new=is_new and len(added) >= _MOSTLY * size,
            ),
        )
        if index == OUTSIDE:
            return _described(unit, (self.new, added + shifted), (self.old, deleted))
        return unit

    def _gaps(self, deleted: list[int]) -> list[int]:
        """Where at head these lines were."""
        last = max(1, len(self.new.code) - 1 - (not self.new.code[-1]))
        starts = (start for start, _ in spans_of(sorted(deleted)))
        return sorted({min(last, old_line_of(start, self.reverse)) for start in starts})
