"""A new exit skips what the other exits release."""

from collections.abc import Iterable, Iterator

from qa_gate.change.comparison import Comparison, new_lines
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.skips_cleanup.duties import Duty, duties_of, may_have_duties, quote
from qa_gate.flags.skips_cleanup.paths import Outcomes, Status, follow
from qa_gate.patterns import regex
from qa_gate.source import flow
from qa_gate.source.statements import Statement

_EXIT = regex(rb"\b(?:return|raise|throw|goto|break|continue|next|bail)\b|[\w)]\?[;.)\n]|RETURN")
_MACRO = regex(rb"\b[A-Z][A-Z\d_]+(?=\()")
_FAILURE = regex(
    rb"(?i)-\d*|null|nullptr|nil|none|false|\w*(?:err|fail|invalid)\w*|(?-i:E[A-Z]{3,})"
)
_LONGEST_FUNCTION = 1500
"""In lines. Each duty is followed through all of its function."""


def skipped_cleanups(changed: Changed) -> Iterable[Flag]:
    for file in changed.product:
        if file.file.file.blob and file.language.grammar and file.path not in changed.cleared:
            yield from _in_file(file)


def _in_file(file: PairedFile) -> Iterator[Flag]:
    lines = _lines_with_exits(file)
    if not lines or not file.new.tree:
        return
    written = (file.new.root.at(line) for line in lines if file.new.product_keys[line])
    macros = flow.returning_macros(file.new.stripped)
    for body in dict.fromkeys(filter(None, map(_body_around, written))):
        function = body[0].parent
        assert function
        if len(function.lines) > _LONGEST_FUNCTION or not may_have_duties(function.text):
            continue
        if function.has_error:
            continue
        told = set()
        for duty in duties_of(body):
            if duty.is_value and function.name == b"main":  # the program ends, and all is freed
                continue
            for skip, sentence in _skips(file, duty, follow(duty, body, macros), set(lines)):
                if skip not in told:
                    told.add(skip)
                    code = (quote(skip), duty.release, duty.acquired)
                    yield file.flag("skips-cleanup", skip.line, sentence, *code)


def _lines_with_exits(file: Comparison) -> list[int]:
    """The written lines that may leave a function. This spares most files a parse."""
    has_macros = file.language.has_macros and any(_MACRO.search(h.new_text) for h in file.hunks)
    macros = flow.returning_macros(file.new.stripped) if has_macros else frozenset()
    return [
        line
        for hunk in file.hunks
        for line, text in zip(new_lines(hunk), hunk.new_text.splitlines(True), strict=False)
        if _EXIT.search(text) or (macros and not macros.isdisjoint(_MACRO.findall(text)))
        if line < len(file.new.lines)
    ]


def _body_around(statement: Statement) -> tuple[Statement, ...]:
    """The statements of the function that holds it."""
    for inner in (statement, *statement.ancestors()):
        outer = inner.parent
        if outer and outer.parent and flow.runs_elsewhere(outer):
            return tuple(each for each in outer.children if each.slot == inner.slot)
    return ()


def _skips(
    file: PairedFile, duty: Duty, outcomes: Outcomes, lines: set[int]
) -> Iterator[tuple[Statement, str]]:
    """The new exits that still hold it, if all the old ones that hold it give it up."""
    holding = [each for each, ends in outcomes.early.items() if ends == {Status.HELD}]
    releasing = [each for each, ends in outcomes.early.items() if Status.RELEASED in ends]
    if not holding or any(lines.isdisjoint(each.lines) for each in holding):
        return
    is_handed_on = any(Status.HANDED_ON in ends for ends in outcomes.early.values())
    is_kept = Status.HELD in outcomes.last or Status.HANDED_ON in outcomes.last
    if Status.RELEASED in outcomes.last or (releasing and not is_kept and not is_handed_on):
        sentence = "{} leaves without {}, which the other exits reach after {}"
    elif releasing and duty.may_be_kept:
        # The function keeps it when all goes well, so only a failure must give it up.
        holding = [each for each in holding if _fails_like(each, releasing, outcomes)]
        sentence = "{} leaves without {}, which the other failures reach after {}"
    else:
        return
    if all(_is_new(file, each) for each in holding):
        yield from ((each, sentence) for each in holding)


def _is_new(file: PairedFile, way_out: Statement) -> bool:
    """Also if it has moved, or was another kind of exit."""
    if not file.pairs.partner(way_out):
        return True
    pair = file.pairing.pair(way_out)
    return (
        pair.has_moved
        or pair.tokens[0][:1] != pair.tokens[1][:1]
        or pair.gained("heeded") > 0
        or (flow.jump_of(way_out) == b"goto" and pair.tokens[0] != pair.tokens[1])
    )


def _fails_like(way_out: Statement, releasing: list[Statement], outcomes: Outcomes) -> bool:
    def fails(statement: Statement) -> bool:
        if statement.has("raise") or flow.jump_of(statement) in (b"", b"goto"):
            return True
        if any(statement.tokens == last.tokens for last in outcomes.last_exits):
            return False
        return any(map(_FAILURE.fullmatch, statement.tokens[1:]))

    return fails(way_out) and any(map(fails, releasing))
