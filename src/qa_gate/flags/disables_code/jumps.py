"""A new `return` or the like in front of code that was there."""

from collections.abc import Iterator
from itertools import takewhile

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.source.statements import Statement

_FORMALITIES = ((b"break",), (b"yield",))
"""After a jump, these are there only to please a compiler."""


def early_jumps(file: PairedFile) -> Iterator[Flag]:
    for pair in (*file.pairs.written, *file.pairs.moved):
        jump = pair.statement
        if not jump.is_a("jump") or (pair.old and pair.old.is_a("jump") and _cut_off(pair.old)):
            continue
        rest = _cut_off(jump)
        between = file.new.lines[jump.lines.stop : rest[0].lines.start] if rest else []
        if any(line.lstrip().startswith((b"#el", b"#endif")) for line in between):
            continue  # only one of them is compiled
        if any(file.pairs.partner(inner) for each in rest for inner in each.walk()):
            sentence = "adds {}, so that the code from {} on cannot run"
            code = (jump.text, rest[0].heading)
            yield file.flag("disables-code", jump.line, sentence, *code, strength=Strength.STRONG)


def _cut_off(jump: Statement) -> list[Statement]:
    def is_unreachable(later: Statement) -> bool:
        is_a_clause = later.has("statement") and not jump.has("statement")
        return later.slot == jump.slot and not (is_a_clause or later.has("label", "else"))

    if jump.parent and jump.parent.has_error:
        return []
    rest = list(takewhile(is_unreachable, jump.siblings[jump.index + 1 :]))
    return [] if rest and rest[0].tokens[:1] in _FORMALITIES else rest
