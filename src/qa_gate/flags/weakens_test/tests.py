"""Find tests and their assertions. Each language's query says how its frameworks write them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from qa_gate.flags.tokens import Tokens, flat, is_literal, words
from qa_gate.flags.weakens_test.claims import Claim, claim_of, claim_that
from qa_gate.flags.weakens_test.matchers import MEASURE, matcher
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

EXPECTED = regex(rb"(?i)expect|want")
_GIVES_UP = regex(rb"(?i)fail(?:now)?|flunk|fatalf?|errorf?|panic")
_OWNS_ASSERTIONS = (b"t", b"s", b"Assertions")
_ASSIGNS = (b"=", b":=")
_LONGEST_DEFINITION = 200
"""In tokens. A longer one is a fixture, and no operand."""


def is_test(statement: Statement) -> bool:
    if not statement.name or (statement.has("suite") and not statement.has("test")):
        return False
    marks = list(takewhile(lambda each: each.is_a("annotation"), statement.children))
    is_marked = statement.has("test") or any(each.has("test.mark") for each in marks)
    return is_marked and not any(each.has("fixture") for each in marks)


def test_around(statement: Statement, or_suite: bool = False) -> Statement | None:
    """The innermost test that holds it, or that it is."""
    around = (statement, *statement.ancestors())
    return next(
        (each for each in around if is_test(each) or (or_suite and each.has("suite"))), None
    )


def checker_around(statement: Statement) -> Statement | None:
    """Its test or, outside any, the helper or the suite that holds it."""
    named = (each for each in (statement, *statement.ancestors()) if each.name)
    return test_around(statement) or next((e for e in named if e.has("function", "suite")), None)


class Assertion:
    def __init__(self, statement: Statement, definitions: dict[bytes, Tokens]) -> None:
        """`definitions` are the values of the variables that nothing can have changed since."""
        self.check, self._definitions = statement, definitions
        self.statement = _condition_for(statement) or statement
        """The `if` around it, where it only reports the failure."""

    @property
    def text(self) -> bytes:
        statement = self.statement
        has_body = any(not each.has("item", "statement") for each in statement.children)
        is_block = statement is not self.check or (has_body and statement.heading.endswith(b":"))
        return statement.heading if is_block else statement.text

    @cached_property
    def tokens(self) -> Tokens:
        if self.statement is not self.check:
            return self.statement.find("condition")[0].tokens
        return flat(self.statement, lambdas=not any(map(_runs_code, self.statement.callees)))

    @cached_property
    def claim(self) -> Claim:
        tokens = self.tokens
        if self.statement is not self.check:
            return claim_that(tokens, holds=b"unless" in self.statement.tokens)
        if self.statement.is_a("annotation"):
            named = [(t,) for t in tokens[2:] if t[:1].isupper() or is_literal(t)]
            return Claim("raises", ((b"()",), *named))
        if tokens[:2] == (b"assert", b"!") and self.statement.text.startswith(b"assert!"):
            tokens = (b"assert", *tokens[2:])
        elif tokens[:1] == (b"assert",) and _is_one_tuple(self.statement):
            return Claim("passes")
        return claim_of(tokens)

    @cached_property
    def operands(self) -> tuple[Tokens, ...]:
        """With a lone variable replaced by its value."""
        known = self._definitions
        return tuple(known.get(b"".join(each), each) for each in self.claim.operands)

    @cached_property
    def key(self) -> object:
        return self.tokens, self.operands

    @cached_property
    def names(self) -> set[bytes]:
        return {t for each in (*self.claim.operands, *self.operands) for t in each if is_name(t)}

    @cached_property
    def can_fail(self) -> bool:
        claim, operands = self.claim, self.operands
        if claim.kind == "passes":
            return self.statement.has("target", "exit")  # what it gives may be checked later
        if claim.parts > 1 or not claim.demand or claim.kind in ("raises", "differs"):
            return True
        if len(operands) == 2 and operands[0] == operands[1]:
            return claim.name == b"is" and len(claim.operands[0]) > 1  # it may be made anew
        if len(operands) == 2 and claim.kind in ("equal", "same"):
            return True  # even of two constants, since a helper may look one of them up
        is_measure = any(MEASURE.fullmatch(words(t)) for t in claim.tokens)
        admits_zero = claim.name == b">=" or b"or equal" in words(claim.name)
        if is_measure and claim.kind == "above" and admits_zero and operands[-1] == (b"0",):
            return False
        is_whole = len(operands) > 1 or claim.kind in ("true", "exists")
        # In `page.assertSee("a", false)`, what is checked is no operand.
        others = (t for t in self.tokens if is_name(t) and t not in claim.tokens)
        is_whole = is_whole and all(matcher(t).kind or t in _OWNS_ASSERTIONS for t in others)
        return not (operands and is_whole and all(map(_is_constant, operands)))


def assertions(checker: Statement) -> list[Assertion]:
    """Its own, without those of the tests inside it."""
    found, definitions = [], dict[bytes, Tokens]()
    for each in _own_statements(checker):
        if (
            each.has("assertion")
            or _calls_a_checker(each)
            or (_throws_in(checker, each) and _condition_for(each))
        ):
            found.append(Assertion(each, definitions))
        elif definition := _definition(each):
            name, value = definition
            definitions = definitions | {name: definitions.get(b"".join(value), value)}
        elif each.callees and not each.has("if", "item"):
            definitions = {k: v for k, v in definitions.items() if EXPECTED.search(k)}
    return found


def _calls_a_checker(statement: Statement) -> bool:
    """As `check_page(page)` does, whose result nothing keeps."""
    tokens = statement.tokens[2:] if statement.tokens[:2] == (b"self", b".") else statement.tokens
    return tokens[1:2] == (b"(",) and words(tokens[0]).startswith(b"check ") and not statement.name


def _throws_in(test: Statement, statement: Statement) -> bool:
    fails = statement.has("raise") and not statement.has("skip")
    return fails and statement.function is test and is_test(test)


def _own_statements(checker: Statement) -> Iterator[Statement]:
    pending = checker.children[::-1]
    while pending:
        statement = pending.pop()
        is_local = statement.has("function") and is_test(checker) and not is_test(statement)
        if not statement.name or is_local or not statement.has("function", "test", "suite"):
            yield statement
            pending += reversed(statement.children)


def _definition(statement: Statement) -> tuple[bytes, Tokens] | None:
    targets = statement.find("target")
    if not targets or statement.has("item", "closure", "if", "loop"):
        return None
    tokens = flat(statement)
    at = next((at for at, token in enumerate(tokens) if token in _ASSIGNS), None)
    # A field may be a property, so that reading it back is a real check.
    if at is None or len(tokens) > _LONGEST_DEFINITION or len(targets[0].tokens) != 1:
        return None
    return targets[0].tokens[0], tokens[at + 1 :]


def _condition_for(check: Statement) -> Statement | None:
    outer = check.parent
    if not outer or not outer.has("if") or not outer.has("condition"):
        return None
    first = check.callees[:1] or check.tokens[:1]
    gives_up = check.has("raise") or any(map(_GIVES_UP.fullmatch, first))
    return outer if gives_up and not check.tokens[0].startswith((b"assert", b"require")) else None


def _runs_code(callee: bytes) -> bool:
    return any(word in words(callee) for word in (b"throw", b"raise", b"fails", b"reject", b"all"))


def _is_constant(operand: Tokens) -> bool:
    return all(is_literal(token) or not words(token) for token in operand)


def _is_one_tuple(statement: Statement) -> bool:
    """`assert (x, "why")` tests a tuple, which is always true."""
    spans = ((phrase.start, phrase.stop) for phrase in statement.find("tuple"))
    return (1, len(statement.tokens)) in spans
