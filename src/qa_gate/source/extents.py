"""Which lines each statement spans, and how many branches it spells out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from qa_gate.patterns import regex
from qa_gate.source.document import Document
from qa_gate.source.languages import Language
from qa_gate.source.lexing.words import says_something
from qa_gate.source.statements import Statement

_ASSIGNS = regex(rb"(?:[-+*/%|&^:.]|<<|>>|\|\||&&|\?\?)?=")
_WITH_UNWINDING = ("C", "C++", "Objective-C")
"""A header of C++ is named like one of C."""
_DECISION = regex(rb"\b(?:if|for|while|catch|and|or)\b|&&|\|\||\?")
_SWITCH = regex(rb"\bswitch\b")


@dataclass(eq=False)
class Extent:
    """A stretch of one statement, up to the next statement that is nested in it.

    So the condition of an `if` is one, and so is that of each `elif`. Lines that only close a
    block, or only say `else`, are in none.
    """

    first: int
    last: int
    whole: range
    """The lines of the statement, with those nested in it."""
    opening: "Extent | None" = None
    """The first stretch of the same statement, if this is a later one."""
    acts: bool = False
    """Whether it calls, assigns, returns or throws. Any coverage tool would count it."""

    @property
    def lines(self) -> range:
        return range(self.first, self.last + 1)


def statement_extents(document: Document, lines: Iterable[int]) -> list[Extent] | None:
    """Those of the statements that reach any of these lines. None without a syntax tree."""
    if document.tree is None:
        return None
    wanted, extents = set(lines), list[Extent]()
    pending: list[tuple[Statement, Extent | None]] = [(document.root, None)]
    while pending:
        statement, opening = pending.pop()
        own = list(_stretches(statement, opening))
        extents += own
        # An entry of a list runs when its statement does.
        pending += (
            (child, (opening or next(iter(own), None)) if child.has("item") else None)
            for child in statement.children
            if not wanted.isdisjoint(child.lines)
        )
    return extents


def _stretches(statement: Statement, opening: Extent | None) -> Iterator[Extent]:
    """Its own tokens, cut where other statements stand among them."""
    tokens, spans = statement.tokens, statement.content.phrases
    nested = {child.slot: child for child in statement.children if not child.is_a("annotation")}
    # A declaration outside functions may never be compiled to code.
    runs = not statement.has("function", "type", "import", "annotation") and (
        statement.function.parent is not None or not statement.has("declaration", "hint")
    )
    acting = {phrase.start for role in ("callee", "exit") for phrase in statement.find(role)}
    whole = opening.whole if opening else statement.lines
    for start, stop in pairwise(sorted({0, *nested, len(tokens)})):
        own = [
            at for at in range(start, stop) if says_something(tokens[at]) and (at, at + 1) in spans
        ]
        if not own:
            continue
        first = statement.line_at(spans[own[0], own[0] + 1][0])
        last = statement.line_at(spans[own[-1], own[-1] + 1][1]) if nested else statement.lines[-1]
        if start in nested:  # the line on which that one ends may have been counted for it
            first = max(first, nested[start].lines.stop)
        acts = any(at in acting or _ASSIGNS.fullmatch(tokens[at]) for at in range(start, stop))
        extent = Extent(first, last, whole, opening, runs and acts)
        opening = opening or extent
        if extent.lines:
            yield extent


def written_branches(code: bytes, language: Language) -> int | None:
    """How many branches this code spells out, where the compiler adds more for exceptions.

    None where it adds none, or the number is not plain to see. The code has no comments.
    """
    if language.name not in _WITH_UNWINDING or _SWITCH.search(code):
        return None
    return 2 * len(_DECISION.findall(code))
