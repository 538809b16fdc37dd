"""A setting, a mark or a call that the change writes turns a protection off."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.removes_guard import protections
from qa_gate.flags.removes_guard.protections import (
    OF_ACCESS,
    OFF,
    Protection,
    Reach,
    applied_by,
    lifted_by,
    set_by,
)
from qa_gate.flags.statements import contrast, is_constant, is_wiring, lost_statements, replacements
from qa_gate.flags.tokens import Tokens, flat, is_string, surplus, words
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_LEADS_TO_A_VALUE = (b"=", b":", b"=>", b"(", b",", b"]", b"::", b":=")
_ENDS_A_VALUE = (b",", b")", b"}", b"]")
_EMPTY = ((b"[", b"]"), (b"(", b")"), (b"{", b"}"))
_DISABLES = (b"disable", b"ignoring", b"exempt")
_CHAIN = 9
"""In tokens, as in `csrf(AbstractHttpConfigurer::disable)`."""
_ACCEPTS = (b"true", b"returntrue", b"undefined")
_NARROWS = (b"except", b"only", b"unless", b"if", b"on")
_JUDGES_CERTIFICATES = regex(
    rb".*(?:certificate (?:custom )?validation callback|hostname verifier|check server identity)"
)


class Switch(NamedTuple):
    protection: Protection
    name: bytes


def switched_off(file: PairedFile) -> Iterator[Flag]:
    replaced = {new: old for old, new in replacements(file)}
    before: Counter[Switch] | None = None
    for pair in file.pairs.written:
        new = pair.statement
        old = replaced.get(new)
        for switch in _switches(new, old):
            if before is None:
                before = Counter(each for lost in lost_statements(file) for each in _switches(lost))
            before[switch] -= 1
            if switch.protection is protections.ESCAPING and not _only_unescapes(old, new):
                continue
            if before[switch] < 0 and switch.protection.reach >= _reach(file, new, old):
                yield _flag(file, old, new, f"turns off {switch.protection.name}", switch.name)
                break
        else:
            if protection := _exempts_more(file, old, new):
                yield _flag(file, old, new, f"exempts more from {protection}", b"")


def _only_unescapes(old: Statement | None, new: Statement) -> bool:
    """Its words are common ones, so the statement must lose no name but one that escaped."""
    value = new.tokens[max((target.stop for target in new.find("target")), default=0) :]
    if any(map(is_string, value)) and is_constant(tuple(t for t in value if not lifted_by(t))):
        return False  # a literal holds no one's input
    lost = surplus(old.callees, new.callees) if old else []
    return all(applied_by(name) is protections.ESCAPING for name in lost)


def _reach(file: PairedFile, new: Statement, old: Statement | None) -> Reach:
    """How far a protection's flags must reach to take in this statement."""
    if old:
        return Reach.EDITS
    if new.has("item") and new.parent and file.pairs.partner(new.parent):
        return Reach.EDITS
    owners = (each for each in new.ancestors() if each.has("function", "type"))
    return Reach.OLD_CODE if file.pairs.partner(next(owners, new.root)) else Reach.ANYWHERE


def _switches(statement: Statement, old: Statement | None = None) -> Iterator[Switch]:
    if is_wiring(statement) or statement.has("type"):
        return
    tokens = statement.tokens
    tested = [range(each.start, each.stop) for each in statement.find("condition")]
    for at, token in enumerate(tokens):
        if any(at in span for span in tested) or not words(token) or token == statement.name:
            continue
        if protection := _lifted(statement, at) or _unset(statement, at, old):
            yield Switch(protection, token)
    if statement.is_a("annotation") and words(b"".join(tokens)) in (b"public", b"anonymous"):
        yield Switch(protections.LOGIN, tokens[1])


def _lifted(statement: Statement, at: int) -> Protection | None:
    name = statement.tokens[at]
    if words(name).startswith((b"skip before", b"without middleware")):
        return next(filter(None, map(_guarding, statement.tokens[at + 1 :])), None)
    if protection := lifted_by(name):
        return protection if _takes_effect(statement, at, protection) else None
    if (protection := applied_by(name)) in (*OF_ACCESS, protections.BROWSER):
        return protection if _is_disabled(statement, at) else None
    if _JUDGES_CERTIFICATES.fullmatch(words(name)):
        accepts = [b"".join(each.tokens) in _ACCEPTS for each in statement.children]
        return protections.TLS if accepts == [True] else None
    return None


def _takes_effect(statement: Statement, at: int, protection: Protection) -> bool:
    """Whether a name that can lift a protection is called, applied or set to true."""
    tokens = statement.tokens
    name, value = tokens[at], _value(statement, at)
    is_key = tokens[at + 1 : at + 2] in ((b"=",), (b":",), (b"=>",), (b":=",))
    if name in protections.ONLY_AS_AN_OPTION or words(name) == b"shell":
        return is_key and value == b"true"
    if protections.ONLY_AS_A_WRAPPER.fullmatch(words(name)):
        is_a_method = name.islower() and at > 0 and tokens[at - 1] in (b"->", b"::", b".")
        return name in statement.callees and not is_a_method
    is_a_variable = statement.function.parent and at == 0 and is_key and not statement.has("item")
    if is_a_variable or (tokens[at - 1 : at] == (b"[",) and value and not is_string(name)):
        return False
    if is_key or value:
        return value == b"true" or (value not in OFF and protection is protections.ESCAPING)
    return _is_applied(statement, at)


def _is_disabled(statement: Statement, at: int) -> bool:
    """As in `csrf().disable()` and `csrf { disable() }`."""
    tokens = statement.tokens
    is_a_chain = tokens[at] in statement.callees or tokens[at + 1 : at + 2] == (b".",)
    inside = (token for each in statement.children[:2] for token in each.tokens[:3])
    following = (*tokens[at + 1 : at + _CHAIN], *inside)
    disables = any(words(token).startswith(_DISABLES) for token in following)
    return is_a_chain and disables and not statement.has("if")


def _guarding(token: bytes) -> Protection | None:
    protection = applied_by(token)
    return protection if protection is not protections.OWNER else None


def _is_applied(statement: Statement, at: int) -> bool:
    """Whether a name is used, and is no variable or parameter that only passes a choice on."""
    tokens = statement.tokens
    name = tokens[at]
    if is_string(name):
        is_looked_up = at > 1 and tokens[at - 1] in (b"[", b"(") and is_name(tokens[at - 2])
        return (b"." in name or name[1:-1].isupper()) and not is_looked_up
    is_constant = name.lstrip(b":")[:1].isupper() or name.startswith(b":")
    is_marked = statement.is_a("annotation") or name in statement.callees or len(tokens) == 1
    is_declared = statement.has("function", "declaration") and name not in statement.callees
    return (is_constant or is_marked or name.startswith(b"_create")) and not is_declared


def _unset(statement: Statement, at: int, old: Statement | None) -> Protection | None:
    name, tokens = statement.tokens[at], statement.tokens
    if name == b"DEBUG" and old and _value(statement, at) == b"true":
        return protections.DEBUG_PAGES
    is_passed_on = tokens[at + 1 : at + 2] == (b",",) and not is_string(name) and name[:1].islower()
    if protections.ALLOWS_ALL.fullmatch(words(name)) and old and not is_passed_on:
        values = flat(statement)[at + 1 : at + 5]
        return protections.ORIGINS if {b'"*"', b"'*'", b"true"}.intersection(values) else None
    if b"sslmode=disable" in name and old and b"sslmode=" in old.text:
        return protections.TLS
    if name in (b"$guarded",) and _value(statement, at) == b"none":
        return protections.VALIDATION
    protection = set_by(name)
    if not protection or (value := _value(statement, at)) not in OFF:
        return None
    if old and surplus(tokens, old.tokens) == [name]:
        return None  # it was off under another name
    # Nothing is the usual first value of a variable and of a parameter. It counts if it had one.
    was_set = old and name in old.tokens and _value(old, old.tokens.index(name)) not in OFF
    is_local = statement.function.parent and not statement.has("item") and at < 3
    is_local = is_local and b"." not in tokens[:at] and tokens[at + 1] != b"("
    is_a_start = value != b"false" or is_local or statement.has("function", "declaration")
    is_for_tls = protection is protections.TLS and value == b"0"
    return protection if was_set or not is_a_start or is_for_tls else None


def _value(statement: Statement, at: int) -> bytes:
    """The one word that a name is set to, in lower case. An empty list is `none`."""
    tokens, start = statement.tokens, at + 1
    if tokens[start : start + 1] == (b":",) and tokens[start + 2 : start + 3] == (b"=",):
        start += 2  # its type
    is_named = tokens[at].isupper() or tokens[at][:1] in b":\"'"
    if tokens[start : start + 1] == (b",",) and not is_named:
        return b""
    first = start
    while start < min(len(tokens), first + 2) and tokens[start] in _LEADS_TO_A_VALUE:
        start += 1
    if start == first or start == len(tokens):
        return b""
    if tokens[start : start + 2] in _EMPTY and not statement.children:
        return b"none"
    if tokens[start + 1 : start + 2] == (b".",) and words(tokens[start]).endswith(
        (b"mode", b"policy")
    ):
        start += 2  # as in `SameSiteMode.None`
    is_whole = start + 1 >= len(tokens) or tokens[start + 1] in (*_ENDS_A_VALUE, b"if", b"unless")
    word = b"".join(tokens[start : start + 1]).strip(b"\"':").lower()
    return word if is_whole and word in (*OFF, b"true") else b""


def _exempts_more(file: PairedFile, old: Statement | None, new: Statement) -> str | None:
    """A guard gets exceptions, or a list of exceptions grows."""
    if new.has("item") and not old and new.parent:
        before = file.pairs.partner(new.parent)
        old, new = (before, new.parent) if before else (None, new)
    if not old or new.has("condition", "function") or is_wiring(new):
        return None
    was, now = flat(old), flat(new)
    gained, lost = surplus(now, was), surplus(was, now)
    heading = [token for token in old.tokens if not is_string(token) or len(old.callees) > 0]
    guard = next(
        (p for p in map(applied_by, heading) if p in (*OF_ACCESS, protections.LIMIT)), None
    )
    if not guard and any(t.startswith(b"validates") for t in was[:1]):
        guard = protections.VALIDATION
    if guard and gained and _gains_only(was, now) and not any(map(_guarding, gained)):
        narrows = any(token in _NARROWS or words(token).startswith(b"allow ") for token in gained)
        is_a_list = b"except" in was or words(was[0]).startswith(b"skip")
        if narrows or is_a_list:
            return guard.name
    if guard and b"only" in was and not words(was[0]).startswith(b"skip") and _gains_only(now, was):
        deleted = (words(each.name) for each in file.pairs.gone if each.has("function"))
        return guard.name if surplus(_words_of(was), _words_of((*now, *deleted))) else None
    if gained and not lost and any(map(is_string, gained)):
        if any(
            protections.LISTS_EXEMPTIONS.fullmatch(words(t)) for t in was[:5] if not is_string(t)
        ):
            return "a guard"
        if lifted := next((p for p in map(lifted_by, old.callees) if p in OF_ACCESS), None):
            return lifted.name
    return None


def _gains_only(was: Tokens, now: Tokens) -> bool:
    """Also inside one token, as in `%i[index show]`."""
    before, after = _words_of(was), _words_of(now)
    return len(after) > len(before) and not surplus(before, after)


def _words_of(tokens: Tokens) -> list[bytes]:
    return words(b" ".join(tokens)).split()


def _flag(file: PairedFile, old: Statement | None, new: Statement, what: str, name: bytes) -> Flag:
    at = new.tokens.index(name) if name in new.tokens else 0
    line = new.line_at(new.content.phrases.get((at, at + 1), new.span)[0]) if name else new.line
    if old and (len(new.lines) == 1 or not name):
        sentence, code = what + ": {} became {}", [*contrast(old.text, new.text)]
    else:
        shown = file.new.lines[line].strip().rstrip(b",") if name else new.text
        sentence, code = what + " with {}", [shown]
        if new.is_a("annotation") and new.parent and new.parent.name:
            sentence, code = what + " for {} with {}", [new.parent.name, shown]
    lost = [old.line] if old else []
    return file.flag("removes-guard", line, sentence, *code, strength=Strength.STRONG, lost=lost)
