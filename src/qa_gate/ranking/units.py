"""Cut a change into units: its changed functions, and each file's other changed lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from qa_gate.history.diffs import FileDiff
from qa_gate.history.edits import Edit, compare_hunks, find_moves, old_line_of
from qa_gate.history.patches import Hunk
from qa_gate.ranking.code_facts import ChangedCode, code_facts, links_between
from qa_gate.source.code import Code, Source
from qa_gate.source.functions import Function
from qa_gate.source.languages import Language
from qa_gate.source.lexer import count_decisions

OUTSIDE = -1
_IMPORT = re.compile(rb'\s*(?:(?:import|from|use|using|require|\#\s*include)\b|"[\w./-]+"\s*$)')
Spans = Sequence[Sequence[int]]
"""Inclusive ranges of lines."""


class Unit(NamedTuple):
    name: str
    """Empty outside functions."""
    start_line: int
    end_line: int
    deleted: bool
    complexity: int
    size: int
    """A function's own lines of code; otherwise the changed ones."""
    added_spans: Spans
    changed_spans: Spans
    """The added lines, and the lines at which code was deleted."""
    deleted_spans: Spans
    """At the base."""
    old_spans: Spans
    """The code at the base that the change sits in."""
    facts: dict[str, float]

    @property
    def changed_lines(self) -> int:
        """Added and deleted; in a whole tree, all of them."""
        changed = sum(self.facts.get(name, 0) for name in ("added", "deleted", "shifted"))
        return int(changed or self.size)


def units_of_change(files: Sequence[tuple[FileDiff, Source, Source]]) -> list[list[Unit]]:
    """Each file comes with its old and its new source."""
    sides = [(Code(old, diff.language), Code(new, diff.language)) for diff, old, new in files]
    edits = [_compare(file[0], old, new) for file, (old, new) in zip(files, sides, strict=True)]
    find_moves(edits)
    repeats = Counter(key for edit in edits for key in edit.added.values())
    rehomed: list[set[int]] = [set() for _ in edits]
    for edit, (_, new) in zip(edits, sides, strict=True):
        changed = {new.owners[line] for line in edit.added} - {OUTSIDE}
        for line, (source, old_line) in edit.moved_in.items():
            if new.owners[line] in changed:
                rehomed[source].add(old_line)
    built = [
        _FileUnits(edit, old, new, repeats).build(lines) if edit.diff.file.blob else []
        for edit, (old, new), lines in zip(edits, sides, rehomed, strict=True)
    ]
    links = iter(links_between([code for file in built for _, code in file]))
    return [[unit._replace(facts=unit.facts | next(links)) for unit, _ in file] for file in built]


def units_of_file(source: Source, language: Language) -> list[Unit]:
    """All of a file, for ranking the whole tree."""
    side, units = Code(source, language), []
    code = side.by_owner(line for line, key in enumerate(side.keys) if key)
    for index, lines in sorted(code.items(), key=lambda item: item[1][0]):
        if index == OUTSIDE:
            complexity = 1 + count_decisions(side.text(lines), language)
            function = Function("", lines[0], lines[-1], complexity, 0)
        else:
            function = side.functions[index]
        place = (function.name, function.start_line, function.end_line, False)
        facts = {"parameters": float(function.parameters)}
        spans = _spans(lines)
        units.append(Unit(*place, function.complexity, len(lines), [], [], [], spans, facts))
    return units


def _compare(diff: FileDiff, old: Code, new: Code) -> Edit:
    hunks = _with_hidden_changes(diff.hunks, old.keys, new.keys)
    return compare_hunks(
        diff._replace(hunks=hunks),
        [old.keys[hunk.old_start : hunk.old_start + hunk.old_count] for hunk in hunks],
        [new.keys[hunk.new_start : hunk.new_start + hunk.new_count] for hunk in hunks],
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
    def __init__(self, edit: Edit, old: Code, new: Code, repeats: Counter[bytes]) -> None:
        self.edit, self.old, self.new, self.repeats = edit, old, new, repeats
        self.hunks = edit.diff.hunks
        # The same hunks, read from head to base.
        self.reverse = [Hunk(*hunk[2:4], *hunk[0:2], b"", b"", b"") for hunk in self.hunks]
        self.old_code = set(old.keys)
        self.old_names = Counter(function.name for function in old.functions)
        self.new_names = defaultdict(list)
        for index, function in enumerate(new.functions):
            self.new_names[function.name].append(index)
        self.reformatted_to = {old_line: line for line, old_line in edit.reformatted.items()}

    def build(self, rehomed: set[int]) -> list[tuple[Unit, ChangedCode]]:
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
        return sorted(units, key=lambda pair: (pair[0].deleted, pair[0].start_line, pair[0].name))

    def _shifted(self) -> list[int]:
        """Lines whose indentation alone changed, and with it their block."""
        if not self.new.language.indentation_matters:
            return []
        return [
            line
            for line, old_line in self.edit.reformatted.items()
            if self.old.keys[old_line] == self.new.keys[line]
            and self.old.blocks[old_line] != self.new.blocks[line]
        ]

    def _reordered(self) -> Iterator[tuple[int, list[int]]]:
        """Functions that keep their lines but run them in another order, or in another block."""
        for before in self.old.by_owner([*self.reformatted_to, *self.edit.moved_out]):
            after = self._successor(before)
            if after is None or OUTSIDE in (before, after):
                continue
            old = [self.old.keys[line] for line in self.old.own_lines(before)]
            new = {line: self.new.keys[line] for line in self.new.own_lines(after)}
            if old != list(new.values()) and sorted(old) == sorted(new.values()):
                yield after, [line for line, key in zip(new, old, strict=True) if new[line] != key]

    def _only_imports_moved(self, added: list[int], deleted: list[int]) -> bool:
        return (
            bool(added)
            and all(_IMPORT.match(self.new.lines[line]) for line in added)
            and {self.new.blocks[line] for line in added}
            == {self.old.blocks[line] for line in deleted}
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
                heirs[self.new.owners[at]] += len(self.old.keys[line])
        for heir, letters in heirs.most_common(1):
            # git lines up braces of unrelated functions, so a few shared letters prove nothing.
            if heir in namesakes or 3 * letters >= sum(len(self.old.keys[line]) for line in own):
                return heir
        if len(namesakes) < self.old_names[name]:
            return None
        place = old_line_of(self.old.functions[index].start_line, self.reverse)
        return min(namesakes, key=lambda at: abs(self.new.functions[at].start_line - place))

    def _only_moved(self, before: int, after: int) -> bool:
        """For functions too short to be seen as moved blocks."""
        if OUTSIDE in (before, after):
            return False
        old, new = self.old.own_lines(before), self.new.own_lines(after)
        if [self.old.keys[line] for line in old] != [self.new.keys[line] for line in new]:
            return False
        return [self.old.blocks[line] for line in old] == [self.new.blocks[line] for line in new]

    def _deleted_function(self, index: int, lines: list[int]) -> tuple[Unit, ChangedCode]:
        function, spans = self.old.functions[index], _spans(lines)
        code = self._code([], lines, function)
        unit = Unit(
            name=function.name,
            start_line=function.start_line,
            end_line=function.end_line,
            deleted=True,
            complexity=1,
            size=1,
            added_spans=[],
            changed_spans=_spans(self._gaps(lines)),
            deleted_spans=spans,
            old_spans=spans,
            facts=self._facts(code, [], function) | {"shifted": 0, "new_function": 0},
        )
        return unit, code

    def _unit(
        self, index: int, added: list[int], shifted: list[int], deleted: list[int]
    ) -> tuple[Unit, ChangedCode]:
        changed = sorted({*added, *shifted, *self._gaps(deleted)})
        if index == OUTSIDE:
            text = self.new.text(added + shifted) + b"\n" + self.old.text(deleted)
            complexity = 1 + count_decisions(text, self.new.language)
            function = Function("", changed[0], changed[-1], complexity, 0)
            size = max(len(added) + len(shifted), len(deleted))
            around = {old_line_of(start, self.hunks) for start, _ in _spans(changed)}
            old_spans = _spans(sorted({*deleted, *(at + by for at in around for by in (-1, 0))}))
        else:
            function = self.new.functions[index]
            size = max(1, len(self.new.own_lines(index)))
            ends = (function.start_line, function.end_line)
            old_spans = [[old_line_of(line, self.hunks) for line in ends]]
        is_new = index != OUTSIDE and function.name not in self.old_names and not deleted
        code = self._code(added, deleted, function)
        unit = Unit(
            name=function.name,
            start_line=function.start_line,
            end_line=function.end_line,
            deleted=False,
            complexity=function.complexity,
            size=size,
            added_spans=_spans(added),
            changed_spans=_spans(changed),
            deleted_spans=_spans(sorted(deleted)),
            old_spans=old_spans,
            facts=self._facts(code, added, function)
            | {"shifted": len(shifted), "new_function": is_new and len(added) >= 0.7 * size},
        )
        return unit, code

    def _gaps(self, deleted: list[int]) -> list[int]:
        """Where at head these lines were."""
        last = max(1, len(self.new.lines) - 1 - (not self.new.lines[-1]))
        starts = (start for start, _ in _spans(sorted(deleted)))
        return sorted({min(last, old_line_of(start, self.reverse)) for start in starts})

    def _code(self, added: list[int], deleted: list[int], function: Function) -> ChangedCode:
        return ChangedCode(
            language=self.new.language,
            added=[self.new.lines[line] for line in added],
            deleted=[self.old.lines[line] for line in deleted],
            first_line=self.new.lines[function.start_line] if function.name and added else b"",
            old_file=self.old.stripped,
            function=function.name,
        )

    def _facts(self, code: ChangedCode, added: list[int], function: Function) -> dict[str, float]:
        keys = [key for line in added if len(key := self.new.keys[line]) > 8]
        return code_facts(code) | {
            "parameters": function.parameters,
            "file_functions": len(self.new.functions),
            "comments": sum(self.new.has_comment_above(line) for line in added),
            "places": len(_spans(added, gap=3)),
            "copied": sum(key in self.old_code for key in keys),
            "repeated": sum(1 - 1 / self.repeats[key] for key in keys),
            "signature": bool(function.name) and function.start_line in added[:1],
        }


def _spans(lines: Iterable[int], gap: int = 1) -> list[list[int]]:
    spans: list[list[int]] = []
    for line in lines:
        if spans and line - spans[-1][1] <= gap:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return spans
