"""How control passes through a statement, where its roles alone do not say."""

from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_CHOOSERS = frozenset((b"switch", b"select", b"match", b"when"))
_ALTERNATIVES = frozenset(b"case default when elif elsif elseif else #else #elif".split())
_ARROWS = frozenset((b"->", b"=>", b"|", b"||", b"in", b"func", b"function"))
_SAYS_RETURN = regex(rb"(?:[A-Z\d]+_|[A-Z][a-z]_)*RETURN(?:_[A-Z\d]+)*")
_MACRO = regex(rb"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)((?:.*\\\r?\n)*.*)")


def first_token(statement: Statement) -> bytes:
    return b"".join(statement.tokens[:1])


def is_switch(statement: Statement) -> bool:
    if not statement.children or statement.has("if", "loop", "function", "closure"):
        return False
    if first_token(statement) == b"when" and statement.parent and is_switch(statement.parent):
        return False
    opens = statement.tokens[: statement.children[0].slot]
    return not _CHOOSERS.isdisjoint(opens) or first_token(statement.children[0]) == b"when"


def is_alternative(statement: Statement) -> bool:
    """Whether it runs instead of what stands before it: a clause, a case or a handler."""
    if statement.is_a("else") or (statement.has("handler") and not statement.has("if")):
        return True
    if statement.parent and is_switch(statement.parent):
        return True
    return first_token(statement) in _ALTERNATIVES and not is_switch(statement)


def is_fallback(alternative: Statement) -> bool:
    return alternative.is_a("else") or first_token(alternative) in (b"default", b"#else", b"_")


def is_loop(statement: Statement) -> bool:
    """With a block that is handed to a call, which may run any number of times."""
    if statement.has("loop") or first_token(statement) in (b"do", b"repeat"):
        return bool(statement.children)
    is_plain = not statement.has("if", "closes", "lock", "handler", "cleanup")
    has_block = bool(statement.branches and statement.callees)
    is_scope = first_token(statement) in (b"with", b"try", b"async")
    return is_plain and has_block and not (is_scope or is_switch(statement))


def may_be_skipped(statement: Statement) -> bool:
    """Whether none of the statements in it need run."""
    if is_loop(statement):
        return True
    chooses = statement.has("if") or is_switch(statement) or first_token(statement)[:3] == b"#if"
    return chooses and not any(map(is_fallback, statement.children))


def runs_elsewhere(statement: Statement) -> bool:
    """Whether what it encloses is a function of its own, or is deferred."""
    if not statement.children:
        return False
    if statement.has("function", "closure", "type") or first_token(statement) == b"defer":
        return not statement.has("if", "loop")
    slot = statement.children[0].slot
    before = [token for token in statement.tokens[max(0, slot - 2) : slot] if token != b"{"]
    is_block = b"do" in statement.tokens or statement.tokens[slot - 1 : slot] == (b"|",)
    is_lambda = not _ARROWS.isdisjoint(before[-1:]) and not (is_block and statement.callees)
    return is_lambda and not is_alternative(statement)


def is_finally(statement: Statement) -> bool:
    return statement.has("cleanup") and first_token(statement) in (b"finally", b"ensure")


def jump_of(statement: Statement) -> bytes:
    """`return`, `break`, `continue`, `goto`, `end` for the program's end, or nothing."""
    exits = statement.find("exit")
    if not exits or (exits[0].start and not statement.is_a("exit")):
        return b""
    word = exits[0].tokens[0]
    if word in (b"break", b"continue", b"goto"):
        return word
    if word == b"next" or word.startswith(b"return@"):
        return b"continue"
    return b"return" if statement.has("jump") or b"bail" in statement.tokens[:3] else b"end"


def may_return(statement: Statement, macros: frozenset[bytes]) -> bool:
    """Whether it leaves the function on an error, and otherwise goes on."""
    tokens = statement.tokens
    if any(tokens[each.stop : each.stop + 1] == (b"?",) for each in statement.find("heeded")):
        return True
    if statement.has("jump") and not jump_of(statement):  # as in `x = y ?: return`
        return True
    return any(name in macros or _SAYS_RETURN.fullmatch(name) for name in statement.callees)


def returning_macros(code: bytes) -> frozenset[bytes]:
    """Those of a file that return from the function which uses them."""
    if b"define" not in code:
        return frozenset()
    bodies = _MACRO.findall(code)
    return frozenset(name for name, body in bodies if b"return" in body and b"goto" not in body)


def label_of(statement: Statement) -> bytes:
    is_label = statement.has("label") and statement.tokens[1:2] == (b":",)
    return first_token(statement) if is_label and not is_alternative(statement) else b""
