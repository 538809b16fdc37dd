"""Code stays, and loses the name that protected it: a wrapper, an option, a mark or a filter."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard import protections
from qa_gate.flags.removes_guard.guards import gained_protections, gains_a_base
from qa_gate.flags.removes_guard.protections import (
    ESCAPING,
    LOGIN,
    OF_ACCESS,
    OWNER,
    PRIVILEGE,
    TIMEOUT,
    VALIDATION,
    Protection,
    applied_by,
)
from qa_gate.flags.removes_guard.rules import lost_in_sql, lost_rule
from qa_gate.flags.statements import contrast, is_wiring, other_edits, replacements
from qa_gate.flags.tokens import Tokens, flat, is_literal, is_string, surplus, words
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_MOST_NEW_NAMES = 2
"""A statement that gains more is rewritten, and does not just lose a protection."""
_MOST_OTHER_EDITS = 4
"""Amid more, a protection goes with the code that needed it."""
_QUERIES = regex(
    rb"(?:filter|where|find|first|single|query|exclude|objects|get object|get list|all|any async"
    rb"|(?:delete|update) (?:many|one))\b.*"
)
_DESCRIBES = regex(
    rb"\b(?:trusted|cache|url|name|header|field|message|error|exception|response|event|report)"
)
"""In a name that speaks of a protection, and does not apply it."""
_ROUTE_START = 7
"""In tokens, as in `@router.post("/pay"`."""
_DEMANDS = regex(rb"(?:requires?|ensure|verify|check|only|must) ")
_CREATES = (b"create", b"insert", b"new")
_REGISTERS = (b"use", b"add", b"before", b"layer", b"middleware", b"wrap")
"""Calls whose arguments are what they apply."""


class StrippedProtections:
    def __init__(self, file: PairedFile, changed: Changed) -> None:
        self._file, self._changed = file, changed

    def flags(self) -> Iterator[Flag]:
        file, replaced = self._file, replacements(self._file)
        for old, new in replaced:
            if not is_wiring(old) and (protection := self._lost_in(old, new)):
                shown = (each.heading if _has_body(each) else each.text for each in (old, new))
                sentence = f"drops {protection.name}: {{}} became {{}}"
                yield self._flag(protection, new.line, old, sentence, *contrast(*shown))
        edited = {old for old, _ in replaced}
        for old in file.pairs.gone:
            if old not in edited and (protection := self._lost_with(old)):
                sentence, code = f"removes {protection.name}: {{}}", [old.text]
                if old.has("item", "annotation") and (owner := _owner(old)):
                    sentence, code = f"removes {protection.name} from {{}}: {{}}", [owner, old.text]
                yield self._flag(protection, file.place_of(old.line), old, sentence, *code)

    def _lost_in(self, old: Statement, new: Statement) -> Protection | None:
        was, now = flat(old, lambdas=True), flat(new, lambdas=True)
        lost, gained = surplus(was, now), surplus(now, was)
        if protection := lost_in_sql(was, now):
            return protection
        new_names = {token for token in gained if is_name(token)}
        strings = list(filter(is_string, gained))
        is_reworded = len(strings) > 1 or any(b" " in each for each in strings)
        is_another = old.name != new.name or _has_body(old) != _has_body(new)
        if len(new_names) > _MOST_NEW_NAMES or is_another or is_reworded:
            return None
        before, after = (Counter(_applied(each, own)) for each, own in ((old, was), (new, now)))
        for token in lost:
            protection = applied_by(token)
            if not protection or not _falls(protection, before[protection], after[protection]):
                continue
            is_plain = _are_plain_forms(protection, token, new_names)
            if is_plain and _counts(protection, token, old, was) and self._is_gone(token, new):
                return protection
        if _has_body(old):
            return None
        protection = lost_rule(old, was, now, _what_it_does(old))
        demands = (token for token in lost if _DEMANDS.match(words(token)))
        if not gained and _is_a_route(old) and (name := next(demands, None)):
            protection = applied_by(name) or PRIVILEGE
        return None if protection and protection in self._gained else protection

    def _lost_with(self, old: Statement) -> Protection | None:
        """A whole statement goes, and those beside it stay."""
        if _has_body(old) or is_wiring(old) or old.has("function", "type", "exit", "condition"):
            return None
        made = [each.text for each in old.find("target") if not old.has("item")]
        is_local = bool(made and old.function.parent and is_name(made[0]))
        if is_local and made[0] not in self._file.new.content:
            return None  # what it made goes too
        tokens = flat(old)
        if b"+=" in tokens:
            return None  # what it added goes with it
        if old.is_a("annotation") and self._validates and _is_a_constraint(tokens):
            return VALIDATION if self._goes_alone(old) else None
        # A list of permitted fields goes with its last use.
        for token in (name for name in _what_it_does(old) if name != b"permit"):
            protection = applied_by(token)
            if protection and _counts(protection, token, old, tokens):
                return protection if self._goes_alone(old) and self._is_gone(token) else None
        return None

    @cached_property
    def _validates(self) -> bool:
        return any(word in self._file.old.content for word in (b"alidat", b"DataAnnotations"))

    def _goes_alone(self, old: Statement) -> bool:
        """Whether what holds it stays, with its neighbours, and nothing is written in its place."""
        pairs = self._file.pairs
        heir = pairs.partner(old.parent) if old.parent else None
        if (
            not heir
            or other_edits(self._file, old, _protects) > _MOST_OTHER_EDITS
            or not self._file.is_deleted(old)
        ):
            return False
        if gains_a_base(self._file, old):
            return False
        beside = [
            each for each in old.siblings[max(0, old.index - 1) : old.index + 2] if each is not old
        ]
        lost = [each for each in beside if not pairs.partner(each) and not _protects(each)]
        place = self._file.written_in(self._file.around(old.lines))
        return not lost and not any(
            not pair.old and not is_wiring(pair.statement) for pair in place
        )

    def _is_gone(self, token: bytes, heir: Statement | None = None) -> bool:
        """Whether the change applies that protection nowhere else instead."""
        protection = applied_by(token)
        if protection is OWNER:
            scope = heir.function.lines if heir else range(0)
            return not any(
                pair.statement is not heir and OWNER in map(applied_by, surplus(*pair.tokens[::-1]))
                for pair in self._file.written_in(scope)
            )
        return protection not in self._gained

    @cached_property
    def _gained(self) -> set[Protection | None]:
        return gained_protections(self._file, self._changed)

    def _flag(
        self, protection: Protection, line: int, old: Statement, sentence: str, *code: bytes
    ) -> Flag:
        strength = Strength.STRONG if protection in (*OF_ACCESS, OWNER) else Strength.WEAK
        lost = [old.line] if _has_body(old) else old.lines
        return self._file.flag("removes-guard", line, sentence, *code, strength=strength, lost=lost)


def _applied(statement: Statement, tokens: Tokens) -> Iterator[Protection | None]:
    return (applied_by(token) for token in tokens if token != statement.name)


def _is_a_route(statement: Statement) -> bool:
    return any(token[1:2] == b"/" for token in statement.tokens[:_ROUTE_START] if is_string(token))


def _has_body(statement: Statement) -> bool:
    return any(not each.has("item", "annotation", "statement") for each in statement.children)


def _protects(statement: Statement) -> bool:
    is_marked = statement.is_a("annotation") or statement.has("cleanup")
    return is_marked or any(map(applied_by, statement.tokens))


def _is_a_constraint(tokens: Tokens) -> bool:
    return any(protections.CONSTRAINT.fullmatch(words(token)) for token in tokens[1:2])


def _what_it_does(statement: Statement) -> list[bytes]:
    """The names that say so: what it calls, sets or lists, and not what it passes along."""
    tokens = statement.tokens
    if statement.has("item", "annotation"):
        is_keyed = len(tokens) > 2 and tokens[1] in (b":", b"=", b"=>")
        return list(tokens[:1] if is_keyed else tokens[:4])
    if targets := statement.find("target"):
        is_local = statement.function.parent and len(targets[0].tokens) == 1
        return [*statement.callees, *(() if is_local else targets[0].tokens[-1:])]
    registers = any(words(name).startswith(_REGISTERS) for name in statement.callees[:1])
    return list(tokens) if registers else statement.callees or list(tokens[:1])


def _owner(statement: Statement) -> bytes:
    outer = statement.parent
    targets = outer.find("target") if outer else []
    return (outer.name if outer else b"") or (targets[0].text if targets else b"")


def _counts(protection: Protection, token: bytes, old: Statement, tokens: Tokens) -> bool:
    """Whether a name protects here, since the same word can be any variable's."""
    own, is_called = words(token), token in old.callees
    is_set = is_called or (_is_set(token, tokens) and not old.has("condition"))
    is_listed = is_set or old.has("item", "annotation")
    if protections.set_by(token) and protections.is_off(tokens, token):
        return False
    if protection is OWNER:
        return _is_in_a_query(old) and not _is_set_to_a_literal(token, tokens)
    if old.has("function", "declaration") and not old.has("closure", "target"):
        # A parameter guards by its type, or by what it depends on.
        is_a_type = protection in (LOGIN, PRIVILEGE) and token[:1].isupper()
        return is_a_type or b"Depends" in tokens
    if protection is ESCAPING:
        if own.startswith(b"quote") and token + b"!" in old.text:
            return False  # a macro quotes code, and no text
        return is_called or own in protections.SINKS or (is_set and bool(protections.set_by(token)))
    if protection is VALIDATION and own.endswith(b"schema"):
        return any(name in (b"parse", b"parseAsync", b"load") for name in old.callees)
    if protection is VALIDATION:
        return is_listed and not own.startswith((b"before", b"after"))
    if _DESCRIBES.search(own):
        return False
    if protection is TIMEOUT:
        return is_set
    if protection in OF_ACCESS:
        return not old.has("condition") or is_called or protection is PRIVILEGE
    return is_listed or _is_an_argument(token, tokens)


def _is_in_a_query(statement: Statement) -> bool:
    outer = (each for each in (statement, *statement.ancestors()) if not _has_body(each))
    names = (name for each in outer for name in (*each.callees, *each.tokens[:1]))
    creates = any(words(name).startswith(_CREATES) for name in statement.callees)
    is_query = any(_QUERIES.fullmatch(words(name)) for name in names)
    return is_query and not creates and not statement.has("function", "annotation")


def _is_an_argument(token: bytes, tokens: Tokens) -> bool:
    at = tokens.index(token)
    return tokens[at - 1] in (b"(", b",") and tokens[at + 1 : at + 2] in ((b",",), (b")",))


def _is_set(token: bytes, tokens: Tokens) -> bool:
    following = tokens[tokens.index(token) + 1 :][:1] if token in tokens else ()
    return following in ((b"=",), (b":",), (b"=>",), (b",",)) and (
        following != (b",",) or token.startswith((b"CURLOPT", b":"))
    )


def _is_set_to_a_literal(token: bytes, tokens: Tokens) -> bool:
    """Then it is the same for everyone, and names no owner."""
    value = tokens[tokens.index(token) + 2 :][:1] if _is_set(token, tokens) else ()
    return any(map(is_literal, value))


def _falls(protection: Protection, before: int, after: int) -> bool:
    """One filter by owner often takes two names, as in `user=request.user`."""
    return before - after >= (2 if protection is OWNER and after else 1)


def _are_plain_forms(protection: Protection, token: bytes, names: set[bytes]) -> bool:
    """Whether the names that take its place do the same work without the protection."""
    own = set(words(token).split())
    if protection is OWNER:
        return not any(own <= set(words(name).split()) for name in names)
    if protection is PRIVILEGE and LOGIN in map(applied_by, names):
        return True
    return all(
        protections.PLAIN_FORM.fullmatch(words(name)) or set(words(name).split()) < own
        for name in names
    )
