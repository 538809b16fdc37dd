"""What a function takes and what a call gives it, in languages where no compiler compares them."""

from typing import NamedTuple

from qa_gate.source.calls import Call, Tokens
from qa_gate.source.languages import Language
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_STRICT = ("Python", "Ruby", "PHP")
"""Too few arguments are an error."""
_LENIENT = ("JavaScript", "Lua")
_CONSTRUCTORS = (b"__init__", b"initialize", b"__construct", b"constructor")
_HARMLESS_DECORATORS = frozenset(
    b"staticmethod classmethod abstractmethod cache lru_cache contextmanager override".split()
)
_SPREADS = (b"*", b"**", b"...")


class Signature(NamedTuple):
    positional: tuple[bytes, ...]
    keywords: frozenset[bytes]
    """The names by which an argument may be given."""
    required: tuple[bytes, ...]
    takes_more: bool
    takes_any_keyword: bool


class Arguments(NamedTuple):
    positional: list[Tokens]
    keywords: list[bytes]


def is_unchecked(language: Language) -> bool:
    return language.name in (*_STRICT, *_LENIENT)


def is_constructor(name: bytes) -> bool:
    return name in _CONSTRUCTORS


def signature_of(function: Statement, language: Language, is_method: bool) -> Signature | None:
    """None if a decorator or the body may change what it takes."""
    decorators = {name for each in function.annotations for name in each.tokens[1:4]}
    if not all(_HARMLESS_DECORATORS.intersection(each.tokens) for each in function.annotations):
        return None
    if b"func_get_arg" in function.text or b"arguments[" in function.text:
        return None
    parameters = function.find("parameter")
    if language.name == "Python" and is_method and b"staticmethod" not in decorators:
        parameters = parameters[1:]
    positional, keywords, required = list[bytes](), set[bytes](), list[bytes]()
    takes_more = takes_any_keyword = is_past_star = False
    for parameter in parameters:
        tokens = parameter.tokens
        is_past_star |= function.tokens[parameter.start - 2 : parameter.start] == (b"*", b",")
        if not tokens or (tokens[0] == b"&" and language.name == "Ruby"):
            continue
        if tokens[0] == b"**":
            takes_any_keyword = True
        elif tokens[0] == b"*" or b"..." in tokens[: (*tokens, b"=").index(b"=")][:2]:
            takes_more = is_past_star = True
            takes_any_keyword |= b"..." in tokens
        else:
            name = _name_of(tokens)
            is_keyword = language.name == "Ruby" and tokens[1:2] == (b":",)
            if not (is_keyword or is_past_star):
                positional.append(name)
            if is_keyword or language.name in ("Python", "PHP"):
                keywords.add(name)
            is_optional = b"=" in tokens or (is_keyword and len(tokens) > 2)
            if language.name in _STRICT and not is_optional:
                required.append(name)
    return Signature(
        tuple(positional), frozenset(keywords), tuple(required), takes_more, takes_any_keyword
    )


def _name_of(parameter: Tokens) -> bytes:
    variables = (token for token in parameter if token.startswith(b"$") and len(token) > 1)
    return next(variables, parameter[0]).lstrip(b"$")


def arguments_of(call: Call, signature: Signature, language: Language) -> Arguments | None:
    """None if their number is not known."""
    positional, keywords = [], []
    sign = b"=" if language.name == "Python" else b":"
    for argument in call.arguments:
        if argument[0] in _SPREADS:
            return None
        if language.name == "Ruby" and argument[0] in (b"&", b"do"):
            continue
        if language.name == "Ruby" and b"=>" in argument:
            return None
        if argument[1:2] == (sign,) and language.name in _STRICT and is_name(argument[0]):
            keywords.append(argument[0])
        else:
            positional.append(argument)
    if language.name == "Ruby" and not (signature.keywords or signature.takes_any_keyword):
        # Without keywords to take them, they arrive as one hash.
        return Arguments(positional + [(b"{",)] * min(1, len(keywords)), [])
    return Arguments(positional, keywords)
