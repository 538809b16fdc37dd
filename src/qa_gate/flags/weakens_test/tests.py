"""Find tests and their assertions. Each language's query says how its frameworks write them."""

from itertools import pairwise

from qa_gate.flags.statements import spelt
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_TAUTOLOGY = regex(rb"(?i)(?:assert|[\w$.>!-]+\()(true|1|1==1)\)?(?:\.to\w+\(?\1\)?)?")
_OR = (b"or", b"||")


def is_test(statement: Statement) -> bool:
    if not statement.name:
        return False
    marks = statement.annotations
    is_marked = statement.has("test") or any(each.has("test.mark") for each in marks)
    return is_marked and not any(each.has("fixture") for each in marks)


def test_around(statement: Statement, or_suite: bool = False) -> Statement | None:
    """The innermost test that holds it, or that it is."""
    around = (statement, *statement.ancestors())
    return next(
        (each for each in around if is_test(each) or (or_suite and each.has("suite"))), None
    )


def assertions(test: Statement) -> list[Statement]:
    """Those in it that can fail."""
    return [each for each in test.walk() if each.has("assertion") and not is_tautology(each)]


def is_tautology(assertion: Statement) -> bool:
    """Whether all that it tests is `true`, or it ends in `or true`."""
    if any(one in _OR and other.lower() == b"true" for one, other in pairwise(assertion.tokens)):
        return True
    return bool(_TAUTOLOGY.fullmatch(spelt(assertion)))
