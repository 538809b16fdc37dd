"""An error that was raised, returned or handled, and is now dropped."""

from collections.abc import Iterator

from qa_gate.change.comparison import old_lines
from qa_gate.change.pairing import Fate, Pair
from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.statements import does_nothing, is_log, spelt
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_DEFAULT = regex(rb'return(?:(?:0|[fF]alse|[tT]rue|nil|""|\{\}|\[\]),?)+')
_TRACE = regex(rb"(?i)[\w.:>$-]*(?:debug|trace)!?\(")
_AN_ERROR = regex(rb"\w*[eE]rr\w*|e|reject")


def swallowed_errors(file: PairedFile) -> Iterator[Flag]:
    added = (Pair(None, new) for new in file.pairs.come)
    for pair in (*file.pairs.differing, *added):
        new = pair.statement
        if new.is_a("handler") and (flag := _silenced(file, pair)):
            yield flag
        elif pair.gained("silencer") > 0 and _wraps_old_code(file, pair):
            line = new.find("silencer")[0]
            line_at = new.line_at(line.span[1])
            yield file.flag(
                "disables-code", line_at, "now drops errors with {}", file.new.lines[line_at]
            )


def _wraps_old_code(file: PairedFile, pair: Pair) -> bool:
    """Whether its errors were heard before."""
    olds = [old for old in map(file.pairs.partner, pair.statement.walk()) if old and old.callees]
    handlers = (child for old in olds[:1] if old.parent for child in old.parent.children)
    return bool(olds) and not any(each.has("handler") for each in handlers)


def _silenced(file: PairedFile, pair: Pair) -> Flag | None:
    handler = pair.statement
    body = handler.children
    logs = [each for each in body if is_log(each)]
    defaults = [each for each in body if _DEFAULT.fullmatch(spelt(each)) and not each.children]
    is_quiet = all(does_nothing(each) or each in logs or each in defaults for each in body)
    if not is_quiet or any(each.has("rethrow") or _passes_it_on(each) for each in body):
        return None
    is_silent = not logs and not defaults
    if is_silent and _newly_catches_all(file, pair):
        return file.flag(
            "disables-code", handler.line, "now drops every error with {}", handler.heading
        )
    if not pair.old or not pair.old.is_a("handler") or pair.has_moved:
        return None
    lost = [
        old
        for old in pair.old.children
        if not (does_nothing(old) or _TRACE.match(old.text) or old.children)
        and (is_silent or _passes_it_on(old))
        and file.pairing.pair(old).fate in (Fate.DELETED, Fate.EDITED)
    ]
    if not lost:
        return None
    sentence = ("now only logs" if logs else "now swallows") + " the error in {}, which led to {}"
    lines = (line for old in lost for line in old.lines)
    return file.flag(
        "disables-code", handler.line, sentence, handler.heading, lost[-1].text, lost=lines
    )


def _passes_it_on(statement: Statement) -> bool:
    names_it = any(map(_AN_ERROR.fullmatch, statement.tokens))
    return statement.has("raise") or (statement.is_a("exit") and names_it)


def _newly_catches_all(file: PairedFile, pair: Pair) -> bool:
    """Whether it is new or wider, takes any error, and stands around code that was there."""
    handler = pair.statement
    if not handler.has("handler.all") or (pair.old and pair.old.has("handler.all")):
        return False
    attempt = next((each for each in handler.ancestors() if len(each.children) > 1), handler)
    tried = [
        old
        for each in attempt.children
        if not each.has("handler")
        if (old := file.pairs.partner(each))
    ]
    around = (child for old in tried for outer in old.ancestors() for child in outer.children)
    return bool(tried) and not any(
        each.has("handler.all")
        for each in around
        if each.span > tried[0].span and each.function is tried[0].function
    )


def discarded_errors(file: PairedFile, changed: Changed) -> Iterator[Flag]:
    """A call whose error was kept or passed on, and which now goes to `_` or nowhere."""
    for pair in file.pairs.written:
        new = pair.statement
        for call in new.find("discarded"):
            place = file.at_base(new.line)
            hunks = file.hunks_over(range(place, place))
            near = [old for hunk in hunks for old in file.gone_in(old_lines(hunk))]
            before = [*filter(None, [pair.old]), *near]
            heeded = any(
                each.tokens == call.tokens for old in before for each in old.find("heeded")
            )
            if heeded and not _is_declared_anew(new.callees, changed):
                lost = (line for old in before for line in old.lines)
                yield file.flag(
                    "disables-code", new.line, "now ignores the error of {}", new.heading, lost=lost
                )


def _is_declared_anew(callees: list[bytes], changed: Changed) -> bool:
    """Then the function may have no error to give."""
    return any(
        each.has("function")
        for name in callees
        for each in changed.written.using(name)
        if each.name == name
    )
