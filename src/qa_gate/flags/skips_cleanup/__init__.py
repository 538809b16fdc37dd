"""A new exit skips what the other exits release."""

from collections.abc import Iterable, Iterator

from qa_gate.change.comparison import Comparison, new_lines
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.skips_cleanup.duties import Duty, duties_of, may_have_duties, quote
from qa_gate.flags.skips_cleanup.paths import Outcomes, Status, follow
from qa_gate.patterns import regex
from qa_gate.source import flow
from qa_gate.source.calls import calls_in
from qa_gate.source.statements import Statement

_SIGN = regex(
    rb"\b(?:return|raise|throw|goto|break|continue|next|bail)\b|[\w)]\?[;.)\n]|RETURN"
    rb"|(?i:unlock|release|close|free|stop|dispose|destroy)\w*(?:\(|$)"
)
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
    lines = _suspect_lines(file)
    if not lines or not file.new.tree:
        return
    written = (file.new.root.at(line) for line in lines if file.new.product_keys[line])
    macros = flow.returning_macros(file.new.stripped)
    for body in dict.fromkeys(filter(None, map(_body_around, written))):
        function = body[0].parent
        assert function
        if len(function.lines) > _LONGEST_FUNCTION or not may_have_duties(function.text):
            continue
        told = set()
        for duty in duties_of(body):
            if duty.is_value and function.name == b"main":  # the program ends, and all is freed
                continue
            for skip, sentence in _skips(file, duty, follow(duty, body, macros)):
                if skip not in told:
                    told.add(skip)
                    code = (quote(skip), duty.release, duty.acquired)
                    yield file.flag("skips-cleanup", skip.line, sentence, *code)


def _suspect_lines(file: Comparison) -> list[int]:
    """The written lines that may be an exit or a release. This spares most files a parse."""
    has_macros = file.language.has_macros and any(_MACRO.search(h.new_text) for h in file.hunks)
    macros = flow.returning_macros(file.new.stripped) if has_macros else frozenset()
    return [
        line
        for hunk in file.hunks
        for line, text in zip(new_lines(hunk), hunk.new_text.splitlines(True), strict=False)
        if _SIGN.search(text) or (macros and not macros.isdisjoint(_MACRO.findall(text)))
        if line < len(file.new.lines)
    ]


def _body_around(statement: Statement) -> tuple[Statement, ...]:
    """The statements of the function that holds it."""
    for inner in (statement, *statement.ancestors()):
        outer = inner.parent
        if outer and outer.parent and flow.runs_elsewhere(outer):
            return tuple(each for each in outer.children if each.slot == inner.slot)
    return ()


def _skips(file: PairedFile, duty: Duty, outcomes: Outcomes) -> Iterator[tuple[Statement, str]]:
    """The exits that still hold it, unless one did so before: then there is no such rule."""
    holding = [each for each, ends in outcomes.early.items() if ends == {Status.HELD}]
    holding = [each for each in holding if not _follows_a_handover(each, duty)]
    if b"begin" in duty.acquired:  # an error gives up on what was begun, such as a document
        holding = [each for each in holding if not each.has("raise")]
    releasing = [each for each, ends in outcomes.early.items() if Status.RELEASED in ends]
    if not holding:
        return
    is_handed_on = any(Status.HANDED_ON in ends for ends in outcomes.early.values())
    is_kept = Status.HELD in outcomes.last or Status.HANDED_ON in outcomes.last
    if Status.RELEASED in outcomes.last or (releasing and not is_kept and not is_handed_on):
        sentence = "{} leaves without {}, which the other exits reach after {}"
    elif duty.may_be_kept and (failures := sum(map(_fails, releasing))):
        # The function keeps it when all goes well, so only a failure must give it up.
        successes = {each.tokens for each in outcomes.last_exits if not each.has("raise")}
        holding = [each for each in holding if _fails(each) and each.tokens not in successes]
        others = "other failures reach" if failures > 1 else "another failure reaches"
        sentence = f"{{}} leaves without {{}}, which {others} after {{}}"
    else:
        return
    if not file.is_parsed:
        return
    is_new_duty = not any(map(file.pairs.partner, (duty.acquisition, *duty.releases)))
    if is_new_duty or all(_is_new(file, each) for each in holding):
        yield from ((each, sentence) for each in holding)


def _is_new(file: PairedFile, way_out: Statement) -> bool:
    """Also if it has moved, was another kind of exit, or is rewritten along with its test."""
    if not (old := file.pairs.partner(way_out)):
        return True
    pair = file.pairing.pair(way_out)
    if flow.jump_of(way_out) == b"goto" and old.tokens != way_out.tokens:
        return True
    tests = {each.parent.tokens for each in (old, way_out) if each.parent}
    if old.tokens != way_out.tokens and len(tests) > 1:
        return True
    return pair.has_moved or old.tokens[:1] != way_out.tokens[:1] or pair.gained("heeded") > 0


def _follows_a_handover(way_out: Statement, duty: Duty) -> bool:
    """As in `if (deliver(event)) return done;`, where the callee has kept it."""
    if not (duty.is_value and way_out.parent) or len(way_out.tokens) < 2 or _fails(way_out):
        return False
    return any(duty.subject in call.arguments for call in calls_in(way_out.parent))


def _fails(way_out: Statement) -> bool:
    if way_out.has("raise") or flow.jump_of(way_out) in (b"", b"goto"):
        return True
    value, test = way_out.tokens[1:], way_out.parent.tokens if way_out.parent else ()
    is_the_code_tested = (
        len(value) == 1 and test[1:2] == value and test[2:3] in ((), (b"<",), (b"!=",))
    )
    return is_the_code_tested or any(map(_FAILURE.fullmatch, value))
