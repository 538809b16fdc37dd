"""Recognise code that protects other code: checks, locks, clean-ups and guards of access."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from qa_gate.flags.reading import syntax
from qa_gate.flags.reading.syntax import code_of, first_line, lines_of, parts, source
from qa_gate.flags.reading.words import EXIT
from qa_gate.patterns import regex
from qa_gate.source.languages import Language

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_REFUSAL = 5
"""In statements. A longer branch does work of its own, and is no mere check."""

_ACCESS_WORDS = (
    rb"auth(?!or(?![iI]))|login|permission|csrf|forgery|antiforgery|secured|roles?_?(?:allowed|req)"
    rb"|requires?_?(?:role|admin|user|scope|https|post)|(?:admin|staff|member|jwt|token)_?required"
    rb"|user_passes_test|use_?guards|is_?granted|deny_?(?:all|access)|rate_?limit|throttle|is_?admin"
)
ACCESS = regex(rb"(?i:%b)" % _ACCESS_WORDS)
_OPENS_ACCESS = regex(rb"(?i)exempt|anonymous|permit_?all|skip|ignore|not_?required|no_?auth")
_FILTER = regex(rb"(?:before_action|before_filter|protect_from_forgery|\$this->middleware)\b")
_LOCK = regex(
    rb"\b(?:synchroniz(?:ed?)|Synchronized|(?:scoped|unique|shared)_lock|lock_guard|[wW]ithLock"
    rb"|\w*MutexLock\w*|(?:\w+_)?R?[lL]ock(?:_irq\w*|_bh)?\s*\(|acquire\(\)|flock|Monitor\.Enter)"
    rb"|\bwith\s[^\n]*(?:(?<![bcBC])[lL]ock|LOCK|[mM]utex|[sS]emaphore|atomic)\w*(?:\(\))?:"
)
_HELD = regex(rb"let\s+_\w+\s*=.*\.lock\(\)")
_SYNCHRONIZED = regex(rb"\bsynchronized\b")
_CLEAN_UP = regex(
    rb"\b(?:finally|ensure\s*$|defer|using\s*(?:\(|var\b)|delete(?:\[\])?\s+\w+;"
    rb"|(?:\w+_)?(?:f?[cC]lose|(?:safe|k)?free|R?[uU]nlock|[rR]elease|[dD]ispose|[rR]ollback|destroy"
    rb"|clean_?up|unref|clearTimeout|clearInterval|removeEventListener|unsubscribe)"
    rb"(?:\s*\(|!?\s*$)|FREE_AND_NULL)",
    re.MULTILINE,
)
CHECKING_CALL = regex(
    # `ensureCapacity` makes something so, where `ensureOpen` refuses if it is not.
    rb"\b(?!_*[eE]nsure(?=\w)(?!_?(?i:not|is|has|can)[A-Z_]|\w*(?i:valid|auth|logged|signed|admin"
    rb"|owner|permi|access|allow|safe|open|success)))"
    rb"(?:(?:_*(?:check|verify|validate|ensure|authorize|authenticate|require|assert)"
    rb"|Check|Verify|Validate|Ensure|Authorize|ThrowIf|Against|abort_(?:if|unless)|denyAccess)"
    rb"(?:[A-Z_]\w*)?!?\s*\(|assert\s|(?:authorize|authenticate\w*|validate\w*|verify\w*)!)"
)
_REFUSAL = regex(
    rb"^(?!return\b|continue\b|break\b|next\b)."
    rb"|(?i:err|fail|invalid|denied|deny|forbid|reject|unauth|redirect|bad|status|not_?found)"
    rb"|\b[45]\d\d\b|-\s*(?:1|E[A-Z]+)\b"
)
_PLAIN_RESULT = regex(rb"\w+[^(]*(?:\w+\((?:\(\))?\))?\W*")
_RECEIVER = regex(rb"(?:(?:await|let\s+\w+\s*=|std::)\s*|[$@\w]+(?:\(\))?(?:\??\.|->|::))*")
_OR_ELSE = regex(rb"(?:\?:|\?\?|\bor|\|\|)\s*(?=throw\b|raise\b|return\b|die\b)")
_WRAPPERS = frozenset(
    "with_statement synchronized_statement lock_statement using_statement".split()
)
_FINALLY = frozenset("finally_clause finally_block ensure".split())
_SEQUENCES = syntax.BLOCKS | {"program", "module", "lambda_literal", "begin", "case_statement"}


class Role(Enum):
    CHECK = "the check", None
    CALL = "the check", CHECKING_CALL
    LOCK = "the lock", _LOCK
    CLEAN_UP = "the clean-up", _CLEAN_UP
    ADMISSION = "the guard", ACCESS

    def __init__(self, noun: str, sign: re.Pattern[bytes] | None) -> None:
        self.noun, self.sign = noun, sign


SIGNS = (EXIT, *(role.sign for role in Role if role.sign))
"""Every guard holds one of them."""


@dataclass(frozen=True)
class Guard:
    role: Role
    node: "Node"
    heading: bytes
    """How it starts, as written."""
    test: bytes
    """The code that says what it is about, such as its condition."""
    lines: Collection[int]
    """Its own, without those of the code that it wraps."""
    outcome: bytes = b""
    """The statement by which a check refused, as written."""
    lines_of_outcome: range = range(0)
    covers: "Node | None" = None
    """What it protects, where that is not the rest of its function."""

    @property
    def is_about_access(self) -> bool:
        return bool(ACCESS.search(self.test + b" " + self.outcome))

    @property
    def refuses(self) -> bool:
        """Whether it reports an error, and does not just leave early."""
        return bool(_REFUSAL.search(self.outcome))


def guard_at(node: "Node", language: Language) -> Guard | None:
    if node.type in syntax.IFS:
        return _check(node, language)
    if node.type in syntax.ANNOTATIONS:
        return _annotation(node, language)
    if node.type == "modifiers" and (keyword := _SYNCHRONIZED.search(source(node))):
        line = first_line(node) + source(node).count(b"\n", 0, keyword.start())
        return Guard(Role.LOCK, node, keyword[0], b"", [line], covers=node.parent)
    if node.type in _FINALLY:
        return _whole(Role.CLEAN_UP, node, language)
    if node.type in _WRAPPERS or (node.parent and node.parent.type in _SEQUENCES):
        return _statement(node, language)
    return None


def _check(node: "Node", language: Language) -> Guard | None:
    condition = node.child_by_field_name("condition")
    if not condition:
        return None
    # In Go's `if err := f(); err != nil`, the call goes with its check.
    call = node.child_by_field_name("initializer")
    if call and b"err" in source(condition) and not CHECKING_CALL.search(source(call)):
        return None
    for number, branch in enumerate(syntax.branches(node)):
        body = syntax.statements(branch)
        if not _leaves_at_once(body):
            continue
        end = condition.end_byte - node.start_byte
        heading = source(node)[:end] + b")" * (source(node)[end : end + 1] == b")")
        lines = {first_line(node), *lines_of(condition), *lines_of(body[-1] if number else branch)}
        outcome = b"" if body[-1].start_byte < condition.start_byte else source(body[-1])
        test = code_of(call or condition, language)
        return Guard(Role.CHECK, node, heading, test, lines, outcome, lines_of(body[-1]))
    return None


def _leaves_at_once(body: list["Node"]) -> bool:
    """Whether a branch refuses or gives up. One that works out a result is another way to go."""
    if not body or len(body) > _LONGEST_REFUSAL or not syntax.exits(body[-1]):
        return False
    if any(_REFUSAL.search(source(each), 0 if each == body[-1] else 1) for each in body):
        return True
    stores = any(b"=" in source(each).partition(b"(")[0] for each in body[:-1])
    return len(body) <= 2 and not stores and bool(_PLAIN_RESULT.fullmatch(source(body[-1])))


def _annotation(node: "Node", language: Language) -> Guard | None:
    name = code_of(node, language).partition(b"(")[0]
    if not (ACCESS.search(name) or _LOCK.search(name)) or _OPENS_ACCESS.search(name):
        return None
    covers = node.parent
    while covers and covers.type in ("modifiers", *syntax.ANNOTATIONS):
        covers = covers.parent
    if covers and covers.type in ("class_body", "source_file", "declaration_list"):
        covers = node
        while covers and covers.type in syntax.ANNOTATIONS:
            covers = covers.next_named_sibling
    role = Role.ADMISSION if ACCESS.search(name) else Role.LOCK
    return Guard(role, node, source(node), name, lines_of(node), covers=covers)


def _statement(node: "Node", language: Language) -> Guard | None:
    if node.type in syntax.FUNCTIONS or node.type in syntax.BLOCKS or "comment" in node.type:
        return None
    code = code_of(node, language)
    heading = code.partition(b"\n")[0]
    start = _RECEIVER.match(heading)
    called = heading[start.end() if start else 0 :]
    if _LOCK.match(called) or _LOCK.match(heading) or _HELD.match(heading):
        return _wrapper(Role.LOCK, node, heading)
    if node.type == "using_statement":
        return _wrapper(Role.CLEAN_UP, node, heading)
    if _CLEAN_UP.match(called) or _CLEAN_UP.match(heading):
        return _whole(Role.CLEAN_UP, node, language)
    if _FILTER.match(heading) and ACCESS.search(source(node)):
        return _whole(Role.ADMISSION, node, language)
    if CHECKING_CALL.match(called):
        return _whole(Role.CALL, node, language)
    is_let_else = node.type == "let_declaration" and node.child_by_field_name("alternative")
    if is_let_else or (_OR_ELSE.search(code) and len(parts(node)) < 4 and b"{" not in code):
        return _whole(Role.CHECK, node, language)
    return None


def _whole(role: Role, node: "Node", language: Language) -> Guard:
    return Guard(role, node, source(node), code_of(node, language), lines_of(node))


def _wrapper(role: Role, node: "Node", heading: bytes) -> Guard:
    written = source(node).partition(b"\n")[0]
    covers = node if len(lines_of(node)) > 1 else None
    return Guard(role, node, written, heading, [first_line(node)], covers=covers)
