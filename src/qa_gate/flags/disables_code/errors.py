"""An error that was raised, returned or handled, and is now dropped."""

from collections.abc import Iterator

from qa_gate.change.pairing import Fate, Pair
from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag
from qa_gate.flags.statements import does_nothing, gives_a_default, is_constant, is_log, spelt
from qa_gate.flags.tokens import flat
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_TRACE = regex(rb"(?i)[\w.:>$-]*(?:debug|trace)!?\(")
_REPORTS = regex(rb"(?i)err|fail|bad|invalid|denied|not_?found|redirect|\b[45]\d\d\b|-1")
_SHORT_RESULT = 6
"""In tokens, as in `return new Level()`. A longer result is worked out, and no mere default."""
_AN_ERROR = regex(rb"\$?(?:\w*[eE]rr\w*|e|ex|reject)")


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
    body = [each for each in handler.walk() if each is not handler and not each.has("item")]
    if any(each.has("rethrow") or _passes_it_on(each) for each in body):
        return None
    logs = [each for each in body if is_log(each)]
    is_quiet = all(does_nothing(each) or each in logs or gives_a_default(each) for each in body)
    if is_quiet and _newly_catches_all(file, pair) and not (logs and _is_reworked(file, pair)):
        sentence = "now catches and only logs" if logs else "now drops"
        return file.flag(
            "disables-code", handler.line, sentence + " every error with {}", handler.heading
        )
    if not pair.old or not pair.old.is_a("handler") or pair.has_moved:
        return None
    is_silent = all(map(does_nothing, body))
    lost = [
        old
        for old in pair.old.children
        if not (does_nothing(old) or _TRACE.match(old.text) or _has_branches(old))
        and (_passes_it_on(old) or (is_silent and not _falls_back(old)))
        and file.pairing.pair(old).fate in (Fate.DELETED, Fate.EDITED)
    ]
    # What it did before it passed the error on may stay, but nothing new may take that over.
    rest = (
        each for each in body if not (is_log(each) or does_nothing(each) or gives_a_default(each))
    )
    if not lost or not all(
        file.pairing.pair(each).fate is Fate.KEPT or _goes_on(each) for each in rest
    ):
        return None
    sentence = "now only logs" if logs and is_quiet else "now swallows"
    if not any(_passes_it_on(old) or is_log(old) for old in lost):
        sentence = "now does nothing about"
    sentence += " the error in {}, which led to {}"
    lines = (line for old in lost for line in old.lines)
    return file.flag(
        "disables-code", handler.line, sentence, handler.heading, lost[-1].text, lost=lines
    )


def _is_reworked(file: PairedFile, pair: Pair) -> bool:
    """Whether a handler that logs comes with other code, which may be what can now fail."""
    before = file.pairs.partner(pair.statement.function)
    written = file.written_in(pair.statement.function.lines) if before else []
    others = (each.statement for each in written if not each.statement.has("handler"))
    return bool(pair.old) or any(each.callees and not is_log(each) for each in others)


def _falls_back(statement: Statement) -> bool:
    """Whether it gives or works out another value, so that the error was dropped already."""
    return gives_a_default(statement) or (statement.has("target") and bool(statement.callees))


def _has_branches(statement: Statement) -> bool:
    return any(not each.has("item") for each in statement.children)


def _goes_on(statement: Statement) -> bool:
    """Whether it carries on as if nothing had failed, as `next()` and `rows = []` do."""
    tokens = flat(statement)
    is_reset = b"=" in tokens and is_constant(tokens[tokens.index(b"=") + 1 :])
    gives = tokens[:1] == (b"return",) and not _REPORTS.search(statement.text)
    return is_reset or (gives and len(tokens) <= _SHORT_RESULT) or spelt(statement) == b"next()"


def _passes_it_on(statement: Statement) -> bool:
    names_it = any(map(_AN_ERROR.fullmatch, statement.tokens))
    is_handed_over = statement.callees[:1] in ([b"next"], [b"reject"], [b"callback"], [b"done"])
    return statement.has("raise") or (names_it and (statement.is_a("exit") or is_handed_over))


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
