"""Recognise a statement that protects others: a check, a lock, a clean-up or a guard of access."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from qa_gate.flags.changed import Changed, PairedFile
from qa_gate.flags.removes_guard.protections import LIMIT, OF_ACCESS, Protection, applied_by
from qa_gate.flags.statements import is_wiring, replacements
from qa_gate.flags.tokens import flat, is_string, surplus, words
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import words_in
from qa_gate.source.statements import Phrase, Statement

_LONGEST_REFUSAL = 5
"""In statements. A longer branch does work of its own, and is no mere check."""

_DENIES = regex(rb"\b(?:40[13]|forbid\w*|unauthori[sz]ed|unauthenticated|denied)\b")
_ASKS_WHO = regex(
    rb"\b(?:permissions?|admin|owner|can (?:edit|view|read|write|delete|update|access|manage))\b"
)
# The names of calls, by what they do.
_LOCKS = regex(
    rb"[sS]ynchronized?|[wW]ithLock|(?:\w+_)?R?[lL]ock(?:_irq\w*|_bh)?|acquire|flock|Enter"
)
CLEANS_UP = regex(
    rb"(?:\w+_)?(?:f?[cC]lose|(?:safe|k)?free|R?[uU]nlock|[rR]elease|[dD]ispose|[rR]ollback|destroy"
    rb"|clean_?up|unref|clearTimeout|clearInterval|removeEventListener|unsubscribe)!?|FREE_AND_NULL"
)
_CHECKS = regex(
    # `ensureCapacity` makes something so, where `ensureOpen` refuses if it is not.
    rb"(?!_*[eE]nsure(?=\w)(?!_?(?i:not|is|has|can)[A-Z_]|\w*(?i:valid|auth|logged|signed|admin"
    rb"|owner|permi|access|allow|safe|open|success)))"
    rb"(?:_*(?:check|verify|validate|ensure|authorize|authenticate|assert"
    rb"|require(?!_relative|_once|_environment|_dependency))"
    rb"|Check|Verify|Validate|Ensure|Authorize|ThrowIf|Against|abort_(?:if|unless)|denyAccess"
    rb"|precondition)(?:[A-Z_]\w*)?!?"
)
_REPORTS_AN_ERROR = regex(
    rb"(?i:err|fail|invalid|denied|deny|forbid|reject|unauth|redirect|bad|status|not_?found)"
    rb"|\b[45]\d\d\b|-\s*(?:1|E[A-Z]+)\b"
)
_ACTS = regex(rb"(?:\w+ )?(?:set|create|init|open|write|add|send|register|load|start|put)\b")
"""A condition that calls one of these does work, and its check goes with that work."""
_PLAIN_RESULT = regex(rb"\w+[^(]*(?:\w+\((?:\(\))?\))?\W*")
_OR_ELSE = (b"?:", b"??", b"or", b"||")


class Role(Enum):
    """Each value is what a flag calls it."""

    CHECK = "the check"
    LOCK = "the lock"
    CLEAN_UP = "the clean-up"
    ADMISSION = "the guard"


@dataclass(frozen=True)
class Guard:
    role: Role
    statement: Statement
    heading: bytes
    """How it starts, as written."""
    test: Phrase
    """The code that says what it is about, such as its condition."""
    own: tuple[Statement, ...]
    """Its statements, without those of the code that it wraps."""
    outcome: Statement | None = None
    """The statement by which a check refused."""
    covers: Statement | None = None
    """What it protects, where that is not the rest of its function."""

    @property
    def lines(self) -> set[int]:
        inner = (line for each in self.own[1:] for line in each.lines)
        last = self.statement.line + self.heading.count(b"\n")
        return {*range(self.statement.line, last + 1), *inner}

    @property
    def is_about_access(self) -> bool:
        outcome = (words(token) for each in self.own[1:] for token in each.tokens)
        return is_about_access(self.statement.tokens) or any(map(_DENIES.search, outcome))

    @property
    def is_a_check(self) -> bool:
        return self.role in (Role.CHECK, Role.ADMISSION)

    @property
    def refuses(self) -> bool:
        """Whether it reports an error, and does not just leave early."""
        return bool(self.outcome and _refuses(self.outcome))


def guard_of(statement: Statement) -> Guard | None:
    if statement.is_a("annotation"):
        return _annotation(statement)
    if statement.is_a("if"):
        return _check(statement)
    if statement.has("function", "type", "import", "handler", "item"):
        return None
    called = _called(statement)
    if statement.has("lock") or any(map(_LOCKS.fullmatch, called)):
        return _wrapper(Role.LOCK, statement)
    if statement.has("closes") and statement.has("cleanup"):
        return _wrapper(Role.CLEAN_UP, statement)
    if statement.has("cleanup") or any(map(CLEANS_UP.fullmatch, called)):
        return _whole(Role.CLEAN_UP, statement)
    is_a_filter = any(name.startswith((b"before_", b"middleware")) for name in called)
    if is_a_filter and is_about_access(statement.tokens):
        return _whole(Role.ADMISSION, statement)
    leaves = (exit.start for exit in statement.find("exit") if exit.start)
    is_or_else = any(statement.tokens[start - 1] in _OR_ELSE for start in leaves)
    is_or_else = is_or_else and not statement.has("target")  # else what it checks goes with it
    if is_or_else or statement.tokens[:1] == (b"assert",) or any(map(_CHECKS.fullmatch, called)):
        return _whole(Role.CHECK, statement)
    return None


def is_about_access(tokens: Iterable[bytes]) -> bool:
    return any(
        applied_by(token) in OF_ACCESS or _ASKS_WHO.search(own) or _DENIES.search(own)
        for token in tokens
        if (own := words(token))
    )


def gained_protections(file: PairedFile, changed: Changed) -> set[Protection | None]:
    """Those that the change applies in a new place. In other files, their hunks tell."""
    replaced = {
        new: flat(old)
        for old, new in replacements(file)
        if old.has("annotation") == new.has("annotation")
    }
    marks = (pair for pair in file.pairs.moved if pair.statement.is_a("annotation"))
    written = (pair.statement for pair in (*file.pairs.written, *marks))
    names = [t for e in written if not is_wiring(e) for t in surplus(flat(e), replaced.get(e, ()))]
    for hunk in (hunk for other in changed.product if other is not file for hunk in other.hunks):
        names += set(words_in([hunk.new_text])).difference(words_in([hunk.old_text]))
    return {applied_by(name) for name in set(names) if len(name) > 1}


def gains_a_base(file: PairedFile, old: Statement) -> bool:
    """Whether its class now inherits from something new, which may hold the guard."""
    outer = next((each for each in old.ancestors() if each.has("type")), None)
    # A class that is renamed too is known by what stays in it.
    kept = filter(None, map(file.pairs.partner, (outer, *outer.children) if outer else ()))
    heir = next((e for new in kept for e in (new, *new.ancestors()) if e.has("type")), None)
    return bool(outer and heir and heir.names - outer.names - set(words_in([heir.name])))


def reports_an_error(statement: Statement) -> bool:
    return bool(_REPORTS_AN_ERROR.search(statement.text))


def calls_a_check(statement: Statement) -> bool:
    return statement.tokens[:1] == (b"assert",) or bool(checks_called(statement))


def checks_called(statement: Statement) -> list[bytes]:
    return list(filter(_CHECKS.fullmatch, statement.callees))


def _called(statement: Statement) -> list[bytes]:
    """What it calls for the effect: not for a result that it keeps, and not as an argument."""
    if statement.has("target", "condition", "exit"):
        return []
    tokens = statement.tokens
    callees = statement.find("callee")[:3]
    return [
        callee.tokens[-1]
        for callee in callees
        if b"".join(tokens[: callee.start]).replace(b"()", b"").count(b"(") == 0
    ]


def _check(statement: Statement) -> Guard | None:
    if not (conditions := statement.find("condition")):
        return None
    condition, calls = conditions[0], statement.find("initializer")
    # In `if err := f(); err != nil`, the call goes with its check.
    if calls and b"err" in condition.text and not calls_a_check(statement):
        return None
    if any(_ACTS.match(words(name)) for name in statement.callees if name in condition.tokens):
        return None
    for body in statement.branches:
        if _leaves_at_once(body):
            end = max(each.span[1] for each in conditions)  # Swift's `guard let` has several
            end += statement.source.startswith(b")", end)
            heading, own = statement.source[statement.start : end], (statement, *body)
            return Guard(Role.CHECK, statement, heading, [*calls, condition][0], own, body[-1])
    return None


def _leaves_at_once(body: list[Statement]) -> bool:
    """Whether a branch refuses or gives up. One that works out a result is another way to go."""
    if not body or len(body) > _LONGEST_REFUSAL or not body[-1].is_a("exit"):
        return False
    if _refuses(body[-1]) or any(map(reports_an_error, body)):
        return True
    stores = any(b"=" in each.text.partition(b"(")[0] for each in body[:-1])
    return len(body) <= 2 and not stores and bool(_PLAIN_RESULT.fullmatch(body[-1].text))


def _refuses(exit: Statement) -> bool:
    return exit.has("raise") or not exit.has("jump") or reports_an_error(exit)


def _annotation(statement: Statement) -> Guard | None:
    is_lock = any(map(_LOCKS.fullmatch, statement.tokens[1:2]))
    names = (token for token in statement.tokens if not is_string(token))
    if not is_lock and not any(applied_by(name) in (*OF_ACCESS, LIMIT) for name in names):
        return None
    role, own = Role.LOCK if is_lock else Role.ADMISSION, (statement,)
    return Guard(role, statement, statement.text, statement.whole, own, covers=statement.parent)


def _whole(role: Role, statement: Statement) -> Guard:
    return Guard(role, statement, statement.text, statement.whole, tuple(statement.walk()))


def _wrapper(role: Role, statement: Statement) -> Guard:
    covers = statement if statement.children else None
    return Guard(role, statement, statement.heading, statement.whole, (statement,), covers=covers)
