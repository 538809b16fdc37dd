"""Name and quote statements in a sentence."""

from collections.abc import Sequence

from qa_gate.patterns import regex
from qa_gate.source.statements import Phrase, Statement
from qa_gate.text import quoted

_WRAPPING = regex(rb"(?<=[(\[])\s*\n\s*|,?(?<!\s)[ \t\r]*+\n\s*+(?=[)\].])")
_OPENERS, _CLOSERS = frozenset(b"( [ {".split()), frozenset(b") ] }".split())


def spelling(phrase: Phrase) -> bytes:
    """As it is written, also for a run of tokens that is no node."""
    statement, start, stop = phrase
    spans = statement.content.phrases
    first, last = spans.get((start, start + 1)), spans.get((stop - 1, stop))
    if (start, stop) in spans:
        opening, end = phrase.span
        # A node may take in annotations before its first token, and a body after its last.
        inner = [child.span[0] for child in statement.children if opening <= child.span[0] < end]
        if first and inner and inner[0] < first[0]:
            opening = first[0]
        if last and inner and inner[-1] >= last[1]:
            end = last[1]
        return _without_layout(statement, opening, end)
    if first and last:
        return _without_layout(statement, first[0], last[1])
    return b" ".join(phrase.tokens)


def _without_layout(statement: Statement, start: int, end: int) -> bytes:
    parts = []
    for opening, closing in (comment.span for comment in statement.content.comments):
        if start <= opening < end:
            parts.append(statement.source[start:opening])
            start = closing
    text = b" ".join([*parts, statement.source[start:end]])
    return b" ".join(_WRAPPING.sub(b"", text).split()).removesuffix(b";")


def quote(phrase: Phrase) -> str:
    return quoted(spelling(phrase))


def heading(statement: Statement) -> str:
    """A quote of it without what it encloses."""
    end, inner = statement.span[1], statement.branches
    is_told_by_heading = statement.name or not statement.has("closure")
    # `var (` says nothing without what it groups.
    is_group = statement.tokens[:1] in ((b"var",), (b"const",)) and not statement.names
    if inner and inner[0] and is_told_by_heading and not is_group:
        end = inner[0][0].span[0]
    text = _without_layout(statement, statement.start, end)
    return quoted(text.rstrip(b" {:;,") or statement.heading)


def label(statement: Statement) -> str:
    """The name of what it defines, if it is a function, a type or a constant."""
    name = statement.name
    if not name and (_names_a_closure(statement) or not statement.function.parent):
        name = b"" if statement.has("item") else target(statement)
    return name.decode(errors="replace")


def _names_a_closure(statement: Statement) -> bool:
    """Not one that only passes a closure to a call."""
    closures = statement.find("closure")
    return bool(closures) and value(statement) in closures


def is_function(statement: Statement) -> bool:
    return statement.has("function") or bool(_names_a_closure(statement) and label(statement))


def target(statement: Statement) -> bytes:
    """What it assigns to, without a type or a keyword."""
    outer = (
        each for each in statement.find("target") if is_balanced(statement.tokens[: each.start])
    )
    return next(map(spelling, outer), b"")


def value(assignment: Statement) -> Phrase | None:
    tokens = assignment.tokens
    signs = (at for at, token in enumerate(tokens[:-1]) if token in (b"=", b":="))
    outer = (at for at in signs if is_balanced(tokens[:at]))
    return next((Phrase(assignment, at + 1, len(tokens)) for at in outer), None)


def holder(statement: Statement) -> Statement:
    """The named function that encloses it or, outside any, the whole file."""
    around = statement.function
    while around.parent and not (around.name or is_function(around)):
        around = around.function
    return around


def is_balanced(tokens: Sequence[bytes]) -> bool:
    """Whether they close as many brackets as they open."""
    return sum(token in _OPENERS for token in tokens) == sum(token in _CLOSERS for token in tokens)


def listed_after(name: Phrase) -> list[Phrase] | None:
    """The arguments or parameters in the round brackets that follow a name."""
    statement, _, opener = name
    if statement.tokens[opener : opener + 1] != (b"(",):
        return None
    parts, start, depth = [], opener + 1, 0
    for at, token in enumerate(statement.tokens[opener:], opener):
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if not depth or (depth == 1 and token == b","):
            if at > start:
                parts.append(Phrase(statement, start, at))
            start = at + 1
        if not depth:
            return parts
    return None


def own_lines(statement: Statement, start: int = 0, stop: int | None = None) -> set[int]:
    """The lines on which these of its tokens stand."""
    spans, lines = statement.content.phrases, set[int]()
    offset, line = statement.span[0], statement.lines.start
    for at in range(start, len(statement.tokens) if stop is None else stop):
        if span := spans.get((at, at + 1)):
            line += statement.source.count(b"\n", offset, span[0])
            lines.update(
                range(line, line + 1 + statement.source.count(b"\n", span[0], span[1] - 1))
            )
            offset = span[0]
    return lines or {statement.line}
