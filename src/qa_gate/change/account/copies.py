"""Find the function that a new one was copied from. The diff does not show the original."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from qa_gate.change.account.quoting import holder, label
from qa_gate.git.patches import Hunk
from qa_gate.source.document import Document
from qa_gate.source.lexing.words import is_distinct
from qa_gate.source.statements import Statement
from qa_gate.text import quoted

_FEWEST_LINES = 6
_MOSTLY = 0.6
_MOST_COPIES = 5
"""A line that a file has more often is an idiom."""


class Originals:
    def __init__(self, head: Document, hunks: Sequence[Hunk]) -> None:
        self._head, self._hunks = head, hunks

    @cached_property
    def _places(self) -> dict[bytes, list[int]]:
        places = defaultdict(list)
        changed = {hunk.new_start + step for hunk in self._hunks for step in range(hunk.new_count)}
        for line, key in enumerate(self._head.keys):
            if key and line not in changed:
                places[key].append(line)
        return places

    def of(self, function: Statement) -> str:
        """What to say of it, if anything."""
        own = set(filter(is_distinct, self._head.keys[function.line : function.lines.stop]))
        places = [at for key in own if 0 < len(at := self._places.get(key, ())) <= _MOST_COPIES]
        least = max(_FEWEST_LINES, _MOSTLY * len(own))
        if len(places) < least:
            return ""
        root = self._head.root
        holders = Counter(each for at in places for each in {holder(root.at(line)) for line in at})
        ((original, shared),) = holders.most_common(1)
        if shared < least or not label(original) or original is function:
            return ""
        place = f"{quoted(label(original))}, at line {original.line}"
        return f"new, and most of its lines are also in {place}"
