"""Say what it means that a whole statement comes, goes, or stands in another block."""

from collections.abc import Callable

from qa_gate.change.account.quoting import heading, label, quote
from qa_gate.change.account.records import Aspect, Said, Swap, Weight
from qa_gate.source.statements import Statement
from qa_gate.text import counted, quoted

Partner = Callable[[Statement], Statement | None]

_SHORT_GUARD = 4
"""In statements: a log line or some cleaning up, and then the exit."""


def added(new: Statement, wrapped: list[Statement]) -> Swap:
    """`wrapped` are the old statements that it now encloses."""
    return Swap("", _words(new), *_of_added(new, wrapped), ("", heading(new)[1:-1]))


def deleted(old: Statement, freed: list[Statement]) -> Swap:
    """`freed` are those in it that stay."""
    return Swap(_words(old), "", *_of_deleted(old, freed), (heading(old)[1:-1], ""))


def _of_added(new: Statement, wrapped: list[Statement]) -> Said:
    if label(new) and (new.name or new.children):
        return Said(f"adds {quoted(label(new))}", "other", Weight.PLAIN)
    # Before an `else if`, a new branch is all that there is to tell.
    is_chained = [each.has("if") and each.parent is not new for each in wrapped] == [True]
    if wrapped and is_block(new) and not is_chained:
        return Said(_runs(wrapped, "now {} inside"), "block", Weight.HIGH)
    if guard := _guard(new):
        return Said(f"adds a guard: {guard}", "exit", Weight.USUAL)
    if new.is_a("exit"):
        return Said(f"adds {heading(new)}{_where(new)}", "exit", Weight.USUAL)
    if is_block(new) and (inner := _body(new)):
        return Said(f"adds {heading(new)} with {some(inner)}", _aspect(new), Weight.PLAIN)
    weight = Weight.PLAIN if _acts(new) else Weight.NONE
    return Said(f"adds {heading(new)}{_where(new)}", _aspect(new), weight)


def _of_deleted(old: Statement, freed: list[Statement]) -> Said:
    if label(old) and (old.name or old.children):
        return Said(f"deletes {quoted(label(old))}", "other", Weight.PLAIN)
    if freed and is_block(old):
        if old.is_a("else"):  # the branch before it may now end in an exit
            return Said(f"drops {heading(old)}", "block", Weight.NONE)
        return Said(_runs(freed, "no longer {} inside"), "block", Weight.HIGH)
    if guard := _guard(old):
        return Said(f"drops a guard: {guard}", "exit", Weight.HIGH)
    if is_block(old) and (inner := _body(old)):
        return Said(f"drops {block_name(old)} with {some(inner)}", _aspect(old), Weight.HIGH)
    if old.is_a("exit"):
        return Said(f"drops {heading(old)}{_where(old)}", "exit", Weight.USUAL)
    return Said(f"drops {heading(old)}", _aspect(old), Weight.HIGH if _acts(old) else Weight.NONE)


def _runs(statements: list[Statement], how: str) -> str:
    """Of those that share a block with the first."""
    block = statements[0].parent
    assert block
    own = [each for each in statements if each.parent is block]
    return f"{some(own)} {how.format('runs' if len(own) == 1 else 'run')} {block_name(block)}"


def _body(block: Statement) -> list[Statement]:
    return block.branches[0] if block.branches else []


def crossing(old: Statement, new: Statement, partner: Partner) -> tuple[Statement, bool] | None:
    """The block of both versions that a statement goes into or out of, and whether into."""
    before, after = _blocks_around(old), _blocks_around(new)
    entered = [(each, True) for each in after if (was := partner(each)) and was not in before]
    left = [(now, False) for each in before if (now := partner(each)) and now not in after]
    # A branch that is put in front of another may take that one's heading.
    kept = {each.key for each in before} & {each.key for each in after}
    crossed = [
        (block, is_entered)
        for block, is_entered in (*entered[::-1], *left[::-1])
        if block.key not in kept and block.parent is not new and _is_same_block(block, partner)
    ]
    return min(crossed, key=lambda each: is_branch(each[0]), default=None)


def overtaken(old: Statement, new: Statement, partner: Partner) -> tuple[Statement, bool] | None:
    """A statement that it has changed places with, and whether it now comes first."""
    if not new.parent or partner(new.parent) is not old.parent or old.slot != new.slot:
        return None
    passed = [
        sibling
        for sibling in new.siblings
        if (was := partner(sibling)) and was.parent is old.parent and _acts(sibling)
        if (was.index < old.index) != (sibling.index < new.index)
    ]
    related = (each for each in passed if are_related(new, each))
    other = next(related, passed[0] if passed else None)
    return (other, new.index < other.index) if other and _acts(new) else None


def is_run(statement: Statement) -> bool:
    is_code = bool(statement.function.parent or statement.callees or is_block(statement))
    return is_code and not statement.has("item")


def are_related(one: Statement, other: Statement) -> bool:
    """Whether they have a name in common, so that their order may matter."""
    return bool(names_inside(one) & names_inside(other))


def names_inside(statement: Statement) -> set[bytes]:
    return {name for each in statement.walk() for name in each.names}


def is_block(statement: Statement) -> bool:
    """Whether it decides when, how often or under what protection its body runs."""
    if statement.has("function", "closure") and not statement.has("if", "loop", "lock"):
        return False
    return bool(statement.children) and (
        statement.has("if", "else", "loop", "lock", "closes", "handler", "cleanup")
        or any(child.has("handler", "cleanup") for child in statement.children[-1:])
    )


def is_branch(block: Statement) -> bool:
    return block.has("if", "else") and not block.has("loop")


def block_name(block: Statement) -> str:
    if block.is_a("else") and block.parent:
        return f"the `else` of {heading(block.parent)}"
    return heading(block)


def some(statements: list[Statement]) -> str:
    """A quote of the first that does something."""
    first = next(filter(_acts, statements), statements[0])
    more = f" and {counted(len(statements) - 1, 'more statement')}" if statements[1:] else ""
    return heading(first) + more


def _is_same_block(block: Statement, partner: Partner) -> bool:
    """Code after an exit is as good as in an `else`, and a new heading makes another block."""
    choice = block.parent if block.is_a("else") and block.parent else block
    was = partner(choice)
    if not was or not (is_block(was) and is_block(choice)):
        return False
    ends = [branch[-1] for side in (choice, was) for branch in side.branches if branch]
    return was.key == choice.key and not (is_branch(block) and any(e.has("exit") for e in ends))


def _blocks_around(statement: Statement) -> list[Statement]:
    """An `if` does not hold its own `else`, nor a `try` its handlers and clean-ups."""
    blocks, function, inner = [], statement.function, statement
    for outer in statement.ancestors():
        if outer is function:
            break
        is_clause = inner.is_a("else") or (outer.has("if") and _is_later(inner))
        if not is_clause and (inner is statement or not inner.has("handler", "cleanup")):
            blocks.append(outer)
        inner = outer
    return list(filter(is_block, blocks))


def _is_later(statement: Statement) -> bool:
    """Whether it stands in a branch after the first."""
    branches = statement.parent.branches if statement.parent else []
    return any(statement in branch for branch in branches[1:])


def _guard(statement: Statement) -> str:
    conditions, branches = statement.find("condition"), statement.branches
    if not (statement.has("if") and conditions and len(branches) == 1):
        return ""
    if not (0 < len(branches[0]) <= _SHORT_GUARD and branches[0][-1].has("exit")):
        return ""
    is_inverted = not {b"unless", b"guard"}.isdisjoint(statement.tokens)
    return f"{heading(branches[0][-1])} {'unless' if is_inverted else 'if'} {quote(conditions[0])}"


def _where(statement: Statement) -> str:
    block = statement.parent
    if block and block.parent and is_block(block) and not _is_later(statement):
        return f" inside {block_name(block)}"
    return ""


def _acts(statement: Statement) -> bool:
    """Whether it is more than a declaration."""
    if statement.children or statement.has("callee", "exit", "item", "annotation"):
        return True
    declares = statement.has("declaration", "hint") and b"=" not in statement.tokens
    return bool(statement.names) and not declares


def _aspect(statement: Statement) -> Aspect:
    if statement.has("condition"):
        return "condition"
    if statement.has("exit"):
        return "exit"
    return "callee" if statement.has("callee") else "other"


def _words(statement: Statement) -> str:
    """Empty for one that no sweep repeats: one with a body, one word, or a mere line."""
    if statement.children or not (
        statement.names and statement.tokens[1:] and statement.content.phrases
    ):
        return ""
    return b" ".join(statement.tokens).decode(errors="replace")
