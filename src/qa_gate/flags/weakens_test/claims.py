"""What an assertion demands, and of what, however its framework spells that."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.flags.tokens import (
    AND,
    NOT,
    NOTHING,
    OR,
    Tokens,
    closing,
    is_literal,
    is_string,
    number,
    outermost,
    split,
    unbracketed,
    words,
)
from qa_gate.flags.weakens_test.matchers import (
    COUNTS_DIGITS,
    DEMANDS,
    OPERATORS,
    TAKES_ANY_NUMBER,
    Demand,
    matcher,
    starts_with_filler,
)
from qa_gate.patterns import regex

_NAME = regex(rb"[A-Za-z_]\w*[?!]?")
_FOLLOWS_ITS_SUBJECT = regex(rb"should|must|wont|assert (?:\w+ )?(?:call|await)")
_JOINS = (b".", b"->", b"::", b"?.", b"?->")
_OPPOSITES = {
    "above": "below",
    "below": "above",
    "absent": "exists",
    "exists": "absent",
    "equal": "differs",
    "same": "differs",
    "differs": "equal",
}
_MESSAGE = (b"msg", b"message", b"err_msg", b"because")
_RUNNER = ((b"t",), (b"s", b".", b"T", b"(", b")"))
"""The test itself, which some frameworks take as the first argument."""
_TAKES_NO_VALUE = ("true", "false", "absent", "exists")
_REMARKS = (b"as", b"assertWithMessage")
_DEEPEST = 12


class Claim(NamedTuple):
    kind: str
    """That of its strictest matcher, after any negation. It is empty if that is not known."""
    operands: tuple[Tokens, ...] = ()
    """What it compares, without any message."""
    is_negated: bool = False
    name: bytes = b""
    """Its matcher or operator, as written."""
    parts: int = 1
    """How many things it demands at once."""
    ways: int = 1
    """In how many ways it can be met."""

    @property
    def demand(self) -> Demand | None:
        return Demand.TRUE if self.kind == "true" else DEMANDS.get(self.kind)

    @property
    def tokens(self) -> Tokens:
        return tuple(token for operand in self.operands for token in operand)

    def negated(self, is_negated: bool = True) -> "Claim":
        if not is_negated:
            return self
        if self.kind in ("passes", "fails"):
            return self._replace(kind="passes" if self.kind == "fails" else "fails")
        kind = _OPPOSITES.get(self.kind, self.kind)
        return self._replace(kind=kind, is_negated=not self.is_negated)


class _Link(NamedTuple):
    """One name in a chain such as `expect(x).not.toBe(1)`."""

    start: int
    name: bytes
    arguments: list[Tokens]
    is_called: bool


def claim_of(assertion: Tokens) -> Claim:
    kept = next((at for at in outermost(assertion) if assertion[at] in (b"=", b":=")), -1)
    assertion = assertion[kept + 1 :] if assertion[:1] != (b"assert",) else assertion
    links = list(_links(assertion))
    first = next((at for at, link in enumerate(links) if matcher(link.name).asserts), None)
    if first is None:  # as in `t.is(a, b)` and `raises(Error)`
        first = next((at for at, link in enumerate(links) if link.arguments), 0)
    if not links:
        return Claim("")
    follows_subject = _FOLLOWS_ITS_SUBJECT.match(words(links[first].name))
    subject = assertion[: links[first].start] if follows_subject else ()
    subject = subject[:-1] if subject and subject[-1] in _JOINS else subject
    return _of_chain(links[first:], [subject] if subject else [], 0)


def claim_that(condition: Tokens, holds: bool = True, depth: int = 0) -> Claim:
    """That a condition is true or, without `holds`, false."""
    condition = unbracketed(condition)
    if depth > _DEEPEST or not condition:
        return Claim("", (condition,))
    for operators in (OR, AND):
        if len(sides := split(condition, operators)) > 1:
            claims = [claim_that(side, holds, depth + 1) for side in sides]
            return _either(claims) if (operators is OR) == holds else _all(claims)
    if condition[0] in NOT:
        return claim_that(condition[1:], not holds, depth + 1)
    if len(condition) == 1 and is_literal(condition[0]):
        is_false = condition[0].lower() in (b"false", b"0", *NOTHING)
        return Claim("fails" if is_false == holds else "passes")
    return (_comparison(condition, depth) or _predicate(condition)).negated(not holds)


def _comparison(condition: Tokens, depth: int) -> Claim | None:
    # Equality binds last, as in `(a in b) == c`.
    for at in sorted(outermost(condition), key=lambda at: condition[at] != b"=="):
        for width in (2, 1):
            name = b" ".join(condition[at : at + width])
            if name in OPERATORS and not (at and condition[at - 1] in _JOINS):
                sides = [condition[:at], condition[at + width :]]
                return _related(OPERATORS[name], name, sides, depth).negated(name == b"not in")
    return None


def _predicate(condition: Tokens) -> Claim:
    """Such as `names.contains(x)`. Of one that is no matcher, only its truth is known."""
    last = [link for link in _links(condition) if link.is_called or link.name.endswith(b"?")][-1:]
    for link in last:
        kind = "equal" if link.name == b"Is" else matcher(link.name).kind
        kind = "exists" if words(link.name) == b"is ok" else kind
        if kind in DEMANDS and kind != "raises" and (kind != "close" or link.arguments):
            # A call that is given both sides is a function, and has a package before it.
            is_a_function = kind == "equal" and len(link.arguments) == 2
            receiver = () if is_a_function else condition[: max(0, link.start - 1)]
            operands = (receiver, *link.arguments)
            return Claim(kind, tuple(filter(None, operands)), name=link.name)
    return Claim("true", (condition,))


def _related(kind: str, name: bytes, operands: list[Tokens], depth: int) -> Claim:
    """A comparison with `true` or with nothing says no more than a shorter assertion would."""
    if kind in ("equal", "same", "differs") and len(operands) == 2:
        for value, other in (operands, operands[::-1]):
            word, differs = b"".join(value).lower(), kind == "differs"
            if word in (b"true", b"false") and not differs:
                claim = claim_that(other, word == b"true", depth + 1)
                return claim._replace(name=claim.name or word)
            if word in NOTHING or (differs and word in (b"0", b'""', b"[]", b"{}")):
                return Claim("absent", (other,), name=name).negated(differs)
        if any(matcher(t).kind == "close" for side in operands for t in _called(side)):
            return Claim("close", tuple(operands), kind == "differs", name)
    if kind in ("equal", "same") and len(operands) == 3 and number(operands[2][-1]) is not None:
        if number(operands[2][-1]) == 0 and not COUNTS_DIGITS.fullmatch(words(name)):
            return Claim(kind, tuple(operands[:2]), name=name)
        kind = "close" if not TAKES_ANY_NUMBER.search(words(name)) else kind
    return Claim(kind, tuple(filter(None, operands)), kind == "differs", name)


def _called(tokens: Tokens) -> Iterator[bytes]:
    return (link.name for link in _links(tokens) if link.arguments)


def _all(claims: list[Claim]) -> Claim:
    real = [claim for claim in claims if claim.kind != "passes"] or claims
    is_known = all(claim.demand for claim in real)
    strictest = max(real, key=lambda claim: (claim.demand or 0) if is_known else not claim.demand)
    operands = tuple(dict.fromkeys(operand for claim in real for operand in claim.operands))
    return strictest._replace(
        operands=operands if len(real) > 1 else real[0].operands,
        parts=sum(claim.parts for claim in real),
        ways=max(claim.ways for claim in real),
    )


def _either(claims: list[Claim]) -> Claim:
    if any(claim.kind == "passes" for claim in claims):
        return Claim("passes")
    loosest = min(claims, key=lambda claim: claim.demand or Demand.EQUAL)
    operands = tuple(operand for claim in claims for operand in claim.operands)
    return loosest._replace(operands=operands, ways=sum(claim.ways for claim in claims))


def _of_chain(links: list[_Link], subject: list[Tokens], depth: int) -> Claim:
    claims, is_negated = list[Claim](), False
    has_ways = any(link.name in (b"or", b"Or") for link in links)
    links = [e for e in links if matcher(e.name).kind != "remark" and e.name not in _REMARKS]
    for at, link in enumerate(links):
        found = matcher(link.name)
        is_negated ^= found.is_negated
        if found.kind == "filler" and not link.arguments:
            continue
        is_last = at == len(links) - 1
        if found.kind == "filler" and not subject and not is_last:
            subject = link.arguments[:1]
            continue
        claims.append(_of_link(link, found.kind, subject, depth).negated(is_negated))
        is_negated = False
    if not claims:
        return Claim("passes" if subject else "", tuple(subject))
    if any(claim.kind == "close" for claim in claims):  # as in `Is.EqualTo(1).Within(0.1)`
        return _all(claims)._replace(kind="close", parts=1)
    return _either(claims) if has_ways else _all(claims)


def _of_link(link: _Link, kind: str, subject: list[Tokens], depth: int) -> Claim:
    arguments = [each for each in link.arguments if each not in _RUNNER]
    operands = [*subject, *arguments]
    if kind == "filler" and operands:
        return _of_filler(link, operands, bool(subject), depth)
    if link.name.startswith(b"to") and subject and not link.is_called and b"_" not in link.name:
        return Claim("passes", tuple(subject))  # `expect(x).toBeTruthy`, which nothing calls
    if kind != "raises" and not TAKES_ANY_NUMBER.search(words(link.name)):
        operands = _without_message(operands, 1 if kind in _TAKES_NO_VALUE else 2)
    if kind in ("true", "false") and operands:
        claim = claim_that(operands[0], kind == "true", depth + 1)
        return claim._replace(name=claim.name or link.name) if subject else claim
    if kind == "exists" and len(operands) > 2:  # a helper such as `assert_error(e, kind, text)`
        kind = ""
    if kind == "equal" and len(operands) < 2:  # `response.assertStatus(200)`
        return Claim(kind, tuple(operands), name=link.name)
    return _related("" if kind in ("true", "false") else kind, link.name, operands, depth)


def _of_filler(link: _Link, operands: list[Tokens], has_subject: bool, depth: int) -> Claim:
    """`assert(x > 1)`, `toBe(1)` or `assertThat(x, is(1))`: the arguments say what is demanded."""
    own = words(link.name).split()
    has_a_message = link.name == b"assert" and not has_subject
    if len(operands) > 1 and depth < _DEEPEST and not has_a_message:
        subject, value = operands[:2]
        if value[0] in OPERATORS:
            return claim_that((*subject, *value), depth=depth + 1)
        inner = list(_links(value))
        compares = own[-1] in (b"be", b"is", b"expect")
        if inner and not inner[0].start and (not compares or _is_a_matcher(inner[0])):
            claim = _of_chain(inner, [subject], depth + 1)
            if claim.demand or own[-1] in (b"to", b"that", b"should", b"not", b"or"):
                return claim
        if own[-1] in (b"a", b"an", b"of"):
            return Claim("type", (subject, value), name=link.name)
        if compares or (has_subject and not inner):
            return _related("equal", link.name, [subject, value], depth)
    if own in ([b"expect"], [b"assert", b"that"]):
        return Claim("passes" if link.start == 0 and link.name[:1].islower() else "", (*operands,))
    return claim_that(operands[0], depth=depth + 1)


def _is_a_matcher(link: _Link) -> bool:
    kind = matcher(link.name).kind
    return bool(kind and kind not in ("true", "false") and link.is_called) or (
        starts_with_filler(link.name) and b"_" in link.name
    )


def _without_message(operands: list[Tokens], needed: int) -> list[Tokens]:
    for at in range(needed, len(operands)):
        if is_string(operands[at][0]) or operands[at][0] in _MESSAGE:
            return operands[:at]
    is_first = len(operands) > needed and is_string(operands[0][0])
    return operands[1:] if is_first else operands


def _links(tokens: Tokens) -> Iterator[_Link]:
    """A name with no brackets after it takes all the rest, as in `assert x` and `to eq 3`."""
    resume = 0
    for at in outermost(tokens):
        name = tokens[at]
        if at < resume or not _NAME.fullmatch(name):
            continue
        after, types = _after_name(tokens, at)
        following = tokens[after] if after < len(tokens) else b"."
        if following == b"{" and name == b"expect":  # what it runs is in a block
            resume = closing(tokens, after)
            yield _Link(at, name, [(b"{", b"}")], True)
        elif following == b"(" and not _is_only_a_bracket(tokens, at, after):
            resume = closing(tokens, after)
            yield _Link(at, name, [*types, *split(tokens[after + 1 : resume])], True)
        elif (following == b"{" and _is_only_a_bracket(tokens, at, after)) or (
            following not in (*_JOINS, b"=", b":", b"{") and _takes_the_rest(name)
        ):
            yield _Link(at, name, split(tokens[after:]), True)
            return
        else:
            resume = after
            yield _Link(at, name, types, bool(types))


def _after_name(tokens: Tokens, at: int) -> tuple[int, list[Tokens]]:
    """Where a name's arguments start, and the types that it is given, as in `Throws<Error>`."""
    after = at + 1
    if tokens[after : after + 2] == (b"!", b"(") and tokens[at] != b"assert":
        return after + 1, []
    if tokens[after : after + 1] == (b"<",) and b">" in tokens[after:] and matcher(tokens[at]).kind:
        end = tokens.index(b">", after)
        if tokens[end + 1 : end + 2] in ((b"(",), ()):
            return end + 1, split(tokens[after + 1 : end])
    return after, []


def _is_only_a_bracket(tokens: Tokens, at: int, after: int) -> bool:
    """As in `assert (a + b).c == 1`."""
    return tokens[at] == b"assert" and closing(tokens, after) < len(tokens) - 1


def _takes_the_rest(name: bytes) -> bool:
    found = matcher(name)
    return found.asserts or (bool(found.kind) and name not in (b"with", b"self", b"await"))
