"""What one hunk of a change takes back of one past fix."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from qa_gate.change.comparison import Comparison, new_lines, old_lines
from qa_gate.change.fix_traces import FixTrace, FixTraces
from qa_gate.git.patches import Hunk
from qa_gate.history.edits import Edit
from qa_gate.history.store.records import Removal
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import says_something, squeezed, subjects

MOST = 0.6
"""The share of a fix that must go for the fix as a whole to be undone."""
_NEXT_TO = 5
ALMOST_ALL = 0.7
"""Code next to a fix's that has this share of its names is its new form."""
_TOKEN = regex(rb"\w+|[^\s{},;]")
_DECLARES = (b"let", b"const", b"var", b"val", b"mut", b"final")


class EditedFile(Comparison):
    @property
    def edit(self) -> Edit:
        assert self.file.edit  # product code has one
        return self.file.edit

    def added_by(self, hunks: Iterable[Hunk]) -> list[int]:
        lines = (line for hunk in hunks for line in new_lines(hunk))
        return [line for line in lines if line in self.edit.added or line in self.edit.moved_in]

    def deleted_by(self, hunks: Iterable[Hunk]) -> list[int]:
        return [line for hunk in hunks for line in old_lines(hunk) if line in self.edit.deleted]


@dataclass(frozen=True)
class Undoing:
    """What one hunk takes back of one fix."""

    file: EditedFile
    trace: FixTrace
    restored: list[int]
    """Lines of the head that hold code which the fix took out."""
    is_clean: bool
    """Whether the hunk does little else, so that it neither reworks nor retires that code."""
    fresh: int
    """How many other lines it writes."""

    @property
    def removed(self) -> list[int]:
        return self.trace.written

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.restored)

    @property
    def news(self) -> tuple[list[int], list[int]]:
        """`removed` and `restored`, without a statement that is on both sides in another form."""
        old = {line: self.file.old.code[line].strip() for line in self.removed}
        new = {line: self.file.new.code[line].strip() for line in self.restored}
        return _not_among(old, set(new.values())), _not_among(new, set(old.values()))


def _not_among(lines: dict[int, bytes], others: set[bytes]) -> list[int]:
    """Of a line that is there to the letter, the change alters the depth, which counts."""
    forms = set(map(_form, others))
    return [line for line, code in lines.items() if code in others or _form(code) not in forms]


def _form(code: bytes) -> tuple[bytes, ...]:
    """Its tokens, without braces and the words that only declare."""
    return tuple(token for token in _TOKEN.findall(code) if token not in _DECLARES)


def undoing_of(file: EditedFile, trace: FixTrace, traces: FixTraces) -> Undoing | None:
    restored = sorted(
        {line for removal in trace.removals for line in _restored(file, trace, removal, traces)}
    )
    if not (restored or trace.written) or _only_grows(file, trace, restored):
        return None
    edit, hunk = file.edit, [trace.hunk]
    taken = [line for line in file.deleted_by(hunk) if says_something(edit.deleted[line])]
    own = len(set(taken).intersection(trace.written))
    fresh = [
        line
        for line in file.added_by(hunk)
        if line not in restored and says_something(edit.added.get(line, b""))
    ]
    if restored:
        is_clean = len(fresh) <= len(restored) + len(taken) - own
    else:
        is_clean = len(taken) <= 2 * own + 1 and not _reworks(file, trace.written, taken, fresh)
    undoing = Undoing(file, trace, restored, is_clean, len(fresh))
    return (
        replace(undoing, is_clean=False) if fresh and restored and not undoing.news[1] else undoing
    )


def _only_grows(file: EditedFile, trace: FixTrace, restored: list[int]) -> bool:
    """Whether the hunk keeps all that it had, and only its new layout looks like the old code."""
    old = Counter(_form(file.old.text(old_lines(trace.hunk))))
    new = Counter(_form(file.new.text(new_lines(trace.hunk))))
    is_new = (new - old).keys().isdisjoint(_form(file.new.text(restored)))
    return bool(restored and trace.written) and old < new and is_new


def _restored(file: EditedFile, trace: FixTrace, removal: Removal, traces: FixTraces) -> list[int]:
    """The lines of a hunk that bring this code back, if what replaced it is gone."""
    edit, added = file.edit, file.added_by([trace.hunk])
    if not added:
        return []
    keys = {line: edit.added.get(line) or file.new.keys[line] for line in added}
    code = squeezed(removal.code)
    if not any(squeezed(key) in code for key in keys.values()):
        return []
    # Once a statement is wrapped anew, the old form can share some of its lines with the fix's.
    standing = {
        file.at_head(line): file.old.keys[line]
        for line in traces.lines_of(removal)
        if line not in edit.deleted
    }
    found = _run_of(code, keys) or _run_of(code, dict(sorted((keys | standing).items())))
    wanted = set(filter(says_something, removal.code.split(b"\n")))
    if not found and len(wanted.intersection(keys.values())) >= MOST * len(wanted):
        found = [line for line, key in keys.items() if key in wanted]
    left = sum(says_something(key) for line, key in standing.items() if line not in found)
    return [] if 2 * left > len(trace.written) else [line for line in found if line in keys]


def _run_of(code: bytes, keys: dict[int, bytes]) -> list[int]:
    """Whole lines in a row that spell this code, wherever they are wrapped."""
    lines, parts = list(keys), [squeezed(key) for key in keys.values()]
    text = b"".join(parts)
    if not code or code not in text:
        return []
    starts = {offset: at for at, offset in enumerate(accumulate(map(len, parts), initial=0))}
    for start, at in starts.items():
        if start + len(code) in starts and text.startswith(code, start):
            return lines[at : starts[start + len(code)]]
    return []


def _reworks(file: EditedFile, own: list[int], taken: list[int], fresh: list[int]) -> bool:
    """Whether new code stands in for a fix's lines, and not just for other lines of the hunk."""
    if not fresh:
        # git can put a line's new form in a hunk of its own.
        start, about = min(own, default=0), subjects(file.old.text(own))
        near = file.added_by(file.hunks_over(range(start - _NEXT_TO, start + len(own) + _NEXT_TO)))
        arrived = subjects(file.new.text(near))
        return len(about) > 2 and len(about & arrived) > ALMOST_ALL * len(about)
    others = [line for line in taken if line not in own]
    if len(fresh) > len(others):
        return True
    arrived = subjects(file.new.text(fresh)) - subjects(file.old.text(others))
    return not arrived.isdisjoint(subjects(file.old.text(own)))
