"""The calls and assignments in a statement, read from its tokens."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

Tokens = tuple[bytes, ...]

ACCESS = frozenset((b".", b"->", b"::", b"?.", b"&.", b"?->"))
"""What joins an owner to its member."""
_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_WORD = regex(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAME = regex(rb"[$@]*[A-Za-z_\x80-\xff][\w\x80-\xff]*[!?]?")


class Call(NamedTuple):
    statement: Statement
    name: bytes
    receiver: Tokens
    """What stands before the dot, if anything."""
    arguments: list[Tokens]
    start: int
    stop: int
    """Its place among the statement's tokens."""

    @property
    def text(self) -> bytes:
        phrases = self.statement.content.phrases
        span = phrases.get((self.start, self.stop))
        return self.statement.source[slice(*span)] if span else self.statement.heading


def calls_in(statement: Statement) -> Iterator[Call]:
    tokens = statement.tokens
    for callee in statement.find("callee"):
        at = callee.stop - 1
        start = _start_of_receiver(statement, at)
        after = at + 1 + (tokens[at + 1 : at + 2] == (b"!",))
        if tokens[after : after + 1] == (b"(",):
            stop = closer_of(tokens, after) + 1
            arguments = _arguments(statement, after + 1, stop - 1)
        else:  # without brackets, the call is the smallest node that goes on past its name
            ends = (b for a, b in statement.content.phrases if a == start and b > at)
            stop = min((end for end in ends if end > after or start < at), default=after)
            arguments = separated(tokens[after:stop])
        receiver = tokens[start : max(start, at - 1)]
        yield Call(statement, tokens[at], receiver, arguments, start, stop)


def _arguments(statement: Statement, start: int, stop: int) -> list[Tokens]:
    """By their nodes, since the brackets of a tuple or of a closure's parameters are no tokens."""
    if b"," not in statement.tokens[start:stop]:
        return [statement.tokens[start:stop]] if stop > start else []
    ends = dict(sorted(span for span in statement.content.phrases if span[1] <= stop))
    arguments, at = [], start
    while at < stop:
        if statement.tokens[at] == b",":
            arguments.append(statement.tokens[start:at])
            start = at + 1
        at = ends.get(at, at + 1)
    return [each for each in (*arguments, statement.tokens[start:stop]) if each]


def _start_of_receiver(statement: Statement, name: int) -> int:
    tokens = statement.tokens
    if name < 2:
        return name
    starts = [a for a, b in statement.content.phrases if b == name + 1 and a < name]
    if tokens[name - 1] == b":":  # a method's colon, or else a label's
        return max(starts, default=name) if statement.source.count(b":" + tokens[name]) else name
    if tokens[name - 1] not in ACCESS:
        return name
    owners = (a for a, b in statement.content.phrases if b == name - 1)
    return max(starts) if starts and max(starts) < name - 1 else min(owners, default=name - 2)


def closer_of(tokens: Sequence[bytes], opener: int) -> int:
    depth = 0
    for at in range(opener, len(tokens)):
        depth += (tokens[at] in _OPENERS) - (tokens[at] in _CLOSERS)
        if not depth:
            return at
    return len(tokens) - 1


def separated(tokens: Sequence[bytes]) -> list[Tokens]:
    """The parts between the commas that stand in no brackets."""
    parts: list[list[bytes]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in _OPENERS) - (token in _CLOSERS)
        if token == b"," and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts if part]


def assigned(statement: Statement) -> list[tuple[Tokens, int]]:
    """Each variable or field that it assigns, with where the value starts among its tokens."""
    tokens, found = statement.tokens, []
    for target in statement.find("target"):
        signs = (at for at in range(target.stop, len(tokens)) if tokens[at] in (b"=", b":="))
        if sign := next(signs, None):
            found += [(bare(each), sign + 1) for each in separated(target.tokens)]
    return [(target, value) for target, value in found if target]


def bare(tokens: Tokens) -> Tokens:
    """A variable or field without the `&`, `*` or cast before it. Empty if it is anything else."""
    start = len(tokens) - 1
    while start > 1 and tokens[start - 1] in ACCESS:
        start -= 2
    path = tokens[max(0, start) :]
    is_path = all(map(_NAME.fullmatch, path[::2]))
    is_cast = tokens[:1] == (b"(",) and closer_of(tokens, 0) >= start - 2
    return path if is_path and (is_cast or {*tokens[:start]} <= {b"&", b"*", b"mut"}) else ()


def words_of(name: bytes) -> list[bytes]:
    """`closeHTTPStream` has `close`, `http` and `stream`."""
    return [word.lower() for word in _WORD.findall(name)]
