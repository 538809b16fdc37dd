"""How much each matcher of the test frameworks demands.

A matcher is known by its words without the filler, so `assertNotNull`, `not.toBeNull`, `NotBeNull`
and `refute_nil` are one matcher, and so is that of a framework which nobody listed.
"""

from enum import IntEnum
from typing import NamedTuple

from qa_gate.flags.tokens import words
from qa_gate.patterns import regex


class Demand(IntEnum):
    """Each lets more pass than the next."""

    EXISTS = 1
    TRUE = 2
    TYPE = 3
    BOUND = 4
    PART = 5
    CLOSE = 6
    EQUAL = 7


class Matcher(NamedTuple):
    kind: str
    """A group of `_KINDS`. It is `filler` for a name such as `toBe`, and empty if unknown."""
    is_negated: bool
    asserts: bool
    """Whether it starts the assertion, as `expect` and `should` do."""


_ASSERTING = frozenset(b"assert refute expect require should must wont verify xct".split())
_FILLER = _ASSERTING | frozenset(
    b"to be is are has have had been does that a an and it of as with debug test self prop".split()
)
_NEGATING = frozenset(b"not no never refute wont doesnt".split())
_KINDS = regex(
    rb"(?P<filler>)"
    rb"|(?P<remark>described|because|context|fail message|overriding error message)"
    rb"|(?P<fails>fail(?: now)?|flunk|fatalf?|errorf|panic|unreachable)"
    rb"|(?P<passes>pass|succeed|nothing|anything)"
    rb"|(?P<true>true|ok)|(?P<false>false)"
    rb"|(?P<raises>(?:throws?|thrown|raises?|panics?|fails|rejects|rejected)\b.*"
    rb"|exception\b.*|expected(?: exceptions?)?)"
    rb"|(?P<absent>null|nil|none|undefined|empty|zero|blank|null or \w+|null value)f?"
    rb"|(?P<close>close|almost equals?|approx\w*(?: eq\w*)?|in (?:delta|epsilon)f?|within|near"
    rb"|(?:all|is)close|.*\b(?:delta|almost equal)|(?:relative|abs diff) eq|plus or minus)"
    rb"|(?P<part>count equal|elements match|.*\b(?:any order|canonicalizing|ignor\w+|fold)\b.*"
    rb"|equivalent|contain exactly|(?:same )?members|like|one|in|(?:is)?su(?:b|per)set"
    rb"|(?:(?:string|array|error|dict|json|text) )?(?:contains?(?! exactly| entry)|containing"
    rb"|includes?|including|match(?:es)?(?! (?:\w+ )?snapshot)|regexp?|starts?|ends?"
    rb"|(?:starts|ends)with|prefix|suffix|keys?|property|attributes|see|fragment)\b.*|containsf)"
    rb"|(?P<above>(?:greater|above|at least|gte?|ge|positive|after|min)\b.*)"
    rb"|(?P<below>(?:less(?:er)?|below|at most|lte?|le|negative|before|max)\b.*)"
    rb"|(?P<bound>between|in range|operator|size (?:greater|less).*)|(?P<differs>ne|different)"
    rb"|(?P<type>(?:is)?instance(?:of)?|type(?:of)?|kind|(?:type )?assignable\b.*|array|string"
    rb"|int|numeric)"
    rb"|(?P<exists>truthy|falsy|falsey|defined|present|exists?|some|err|error|called|any"
    rb"|successful|success)"
    rb"|(?P<same>(?:deep )?strict equal|same|identical|exact json)"
    rb"|(?P<equal>(?:\w+ )*(?:equals?f?|eql?)\b.*|contains (?:exactly|entry).*|.*snapshot"
    rb"|called .*|length|size|count|len|single|status(?: code)?|text|value|diff)"
)
DEMANDS = {
    **dict.fromkeys(("raises", "absent", "same", "equal"), Demand.EQUAL),
    **dict.fromkeys(("above", "below", "bound", "differs"), Demand.BOUND),
    "close": Demand.CLOSE,
    "part": Demand.PART,
    "type": Demand.TYPE,
    "exists": Demand.EXISTS,
}
OPERATORS = {
    **dict.fromkeys((b"==", b"is"), "equal"),
    **dict.fromkeys((b"!=", b"!==", b"is not"), "differs"),
    **dict.fromkeys((b">", b">="), "above"),
    **dict.fromkeys((b"<", b"<="), "below"),
    **dict.fromkeys((b"in", b"not in", b"=~"), "part"),
    b"===": "same",
    b"instanceof": "type",
}
TAKES_ANY_NUMBER = regex(rb"called|contain|includ|members|array|one|property|received|verify")
"""Matchers whose last string is a value, and no message."""

# These are matched against the words of a token.
WILDCARD = regex(
    rb"(?:is |be )?any(?:thing| (?!order)\w+(?: \w+)?)?|\w+ (?:containing|including|matching)"
    rb"|at (?:least|most)(?: once)?|(?:an )?instance of|kind of|ignor(?:e|ing) \w+(?: \w+)?"
    rb"|\w+ ignore case|excluding"
)
MEASURE = regex(
    rb"(?:to |have |has |assert )*(?:len|length|size|count|type|typeof|keys|bool|boolean)"
)
BLURRING = regex(rb"sorted|sort|set|to set|round|(?:to )?(?:lower|upper)(?: ?case)?|downcase|abs")
ANY_ERROR = regex(
    rb"(?:base |runtime |standard |system )?(?:exception|error)|throwable|throws any(?: async)?"
    rb"|should throw any|object"
)
TOLERANCE = regex(
    rb"(?:\w+ )*(?:rel|abs|delta|[ar]?tol|tolerance|eps|epsilon|within|accuracy|relative"
    rb"|percentage|plus or minus)|offset"
)
DIGITS = regex(rb"(?:\w+ )*(?:places|precision|digits|decimals?)")
_BUILT_IN = regex(rb"pytest|mock|math|strings|str|list|dict|float|tuple|matches|unwrap\b.*")
COUNTS_DIGITS = regex(rb"to be close to|assert almost equals?|equal")
"""Matchers whose last argument, if it is a whole number, is a count of digits."""


def matcher(name: bytes) -> Matcher:
    own = words(name).split()
    telling = b" ".join(word for word in own if word not in _FILLER and word not in _NEGATING)
    if own == [b"or"]:
        telling = b""
    elif own[-2:] in ([b"called", b"with"], [b"error", b"is"], [b"error", b"as"]):
        telling = b"equal"
    found = _KINDS.fullmatch(telling) if own else None
    is_negated = sum(word in _NEGATING for word in own) % 2 == 1
    asserts = not _ASSERTING.isdisjoint(own[:1] + own[-1:])
    return Matcher((found and found.lastgroup) or "", is_negated, asserts)


def starts_with_filler(name: bytes) -> bool:
    return words(name).partition(b" ")[0] in _FILLER


def is_for_saying_less(name: bytes) -> bool:
    patterns = (WILDCARD, MEASURE, BLURRING, TOLERANCE, DIGITS, _BUILT_IN)
    return any(pattern.fullmatch(words(name)) for pattern in patterns)
