"""A statement, and the phrases in it. Their roles are the captures of `languages/README.md`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from qa_gate.source.lexing.words import is_name

Span = tuple[int, int]
"""A start, and an end that is not included."""


@dataclass(slots=True)
class Content:
    """What a statement holds, apart from the statements inside it."""

    tokens: list[bytes] = field(default_factory=list)
    phrases: dict[Span, Span] = field(default_factory=dict)
    """The bytes of each run of tokens that is one node."""
    roles: dict[str, list[Span]] = field(default_factory=dict)
    exact: list[bytes | int] = field(default_factory=list)
    """In an exact document: every node and token as it is written, also those of layout."""
    is_misread: bool = False
    """In an exact document: whether the grammar could not read this statement's own part."""
    children: list["Statement"] = field(default_factory=list)
    comments: list["Statement"] = field(default_factory=list)
    has_error: bool = False
    """Whether the grammar could not read some of it, or of what it encloses."""


class Statement:
    """A clause or an annotation is one too. Nothing inside it is read until it is asked for."""

    def __init__(
        self,
        parent: "Statement | None",
        source: bytes,
        span: Span,
        lines: range,
        read: Callable[["Statement"], Content],
    ) -> None:
        self.parent, self.source, self.span = parent, source, span
        self.root: Statement = parent.root if parent else self
        """The whole file."""
        self.lines = lines
        """With those of its annotations and of all that it encloses."""
        self.index = 0
        """Its place among its parent's children. For a comment, that of the next child."""
        self.slot = 0
        """How many of its parent's tokens come before it, which tells its branch."""
        self._read = read

    def __repr__(self) -> str:
        return f"<{self.lines.start}: {self.heading.decode(errors='replace')}>"

    @cached_property
    def content(self) -> Content:
        return self._read(self)

    @property
    def children(self) -> list["Statement"]:
        return self.content.children

    @cached_property
    def tokens(self) -> tuple[bytes, ...]:
        """Its own, less those that formatters add or drop."""
        return tuple(self.content.tokens)

    @cached_property
    def key(self) -> object:
        """The same for two statements that differ only in layout, or in what they enclose."""
        return self.tokens, frozenset(
            span for span in self.content.phrases if span[1] > span[0] + 1
        )

    @property
    def text(self) -> bytes:
        return self.source[self.span[0] : self.span[1]]

    @property
    def start(self) -> int:
        """Its offset, without the annotations before it."""
        is_annotated = self.children and self.children[0].is_a("annotation")
        return (self.content.phrases.get((0, 1), self.span) if is_annotated else self.span)[0]

    @property
    def line(self) -> int:
        return self.line_at(self.start)

    def line_at(self, offset: int) -> int:
        return self.lines.start + self.source.count(b"\n", self.span[0], offset)

    @property
    def heading(self) -> bytes:
        """Its first line, as it is written."""
        end = self.source.find(b"\n", self.start, self.span[1])
        return self.source[self.start : self.span[1] if end < 0 else end]

    @property
    def has_error(self) -> bool:
        return self.content.has_error

    @property
    def is_inspected(self) -> bool:
        """Whether a framework may read its types and its docstring, as of a route or a model."""
        return self.has("inspected") or any(each.has("inspected") for each in self.annotations)

    def has(self, *roles: str) -> bool:
        """Whether any part of it has one of these roles."""
        return not self.content.roles.keys().isdisjoint(roles)

    def is_a(self, role: str) -> bool:
        """Whether all of it has this role."""
        return (0, len(self.tokens)) in self.content.roles.get(role, ())

    def find(self, role: str) -> list["Phrase"]:
        spans = self.content.roles.get(role)
        return [Phrase(self, *span) for span in sorted(spans)] if spans else []

    @property
    def whole(self) -> "Phrase":
        return Phrase(self, 0, len(self.tokens))

    @cached_property
    def names(self) -> frozenset[bytes]:
        """Those that tell what it is about."""
        return self.whole.names

    @cached_property
    def words_inside(self) -> Counter[bytes]:
        """The tokens of all that it encloses too, but for single letters and marks."""
        return Counter(token for each in self.walk() for token in each.tokens if len(token) > 1)

    @property
    def callees(self) -> list[bytes]:
        return [phrase.tokens[-1] for phrase in self.find("callee") if phrase.tokens]

    @cached_property
    def name(self) -> bytes:
        """That of the function, type or test which it defines, if any."""
        if titles := self.find("title"):
            text = titles[0].text
            if text.startswith(b"("):  # as in TEST(Suite, Name)
                return b".".join(text[1:-1].replace(b",", b" ").split())
            return text[1:-1] if text[:1] in b"'\"`" else text
        named = self.find("name") or self.find("name.type")
        return named[0].text.strip(b"`") if named else b""

    @property
    def annotations(self) -> list["Statement"]:
        return [child for child in self.children if child.is_a("annotation")]

    @property
    def branches(self) -> list[list["Statement"]]:
        """The statements of each block or `else` that it has, without other clauses."""
        slots: dict[object, list[Statement]] = {}
        for child in self.children:
            if child.is_a("else"):
                slots[child] = child.children
            elif not child.has("annotation", "item"):
                slots.setdefault(child.slot, []).append(child)
        return list(slots.values())

    @property
    def siblings(self) -> list["Statement"]:
        """Its parent's children, with itself."""
        return self.parent.children if self.parent else [self]

    def ancestors(self) -> Iterator["Statement"]:
        """What encloses it, the innermost first and the whole file last."""
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    @property
    def function(self) -> "Statement":
        """The function that encloses it or, outside any, the whole file."""
        around = (each for each in self.ancestors() if each.has("function", "closure", "test"))
        return next(around, self.root)

    def walk(self) -> Iterator["Statement"]:
        """Itself and all that it encloses, in the order of the text."""
        pending = [self]
        while pending:
            yield (statement := pending.pop())
            pending += reversed(statement.children)

    def at(self, line: int) -> "Statement":
        """The innermost statement in it that holds a line."""
        found = self
        while at := bisect_right(found.children, line, key=lambda child: child.lines.start):
            if line not in found.children[at - 1].lines:
                break
            found = found.children[at - 1]
        return found

    def free(self) -> None:
        """Empty it and all inside it. They refer to each other, and a search for cycles is slow."""
        pending = [self]
        while pending:
            fields = vars(pending.pop())
            if content := fields.get("content"):
                pending += content.children + content.comments
            fields.clear()


class Phrase(NamedTuple):
    """A run of a statement's tokens that is one node of its syntax."""

    statement: Statement
    start: int
    stop: int

    @property
    def tokens(self) -> tuple[bytes, ...]:
        return self.statement.tokens[self.start : self.stop]

    @property
    def names(self) -> frozenset[bytes]:
        return frozenset(filter(is_name, self.tokens))

    @property
    def span(self) -> Span:
        return self.statement.content.phrases.get((self.start, self.stop), self.statement.span)

    @property
    def text(self) -> bytes:
        return self.statement.source[slice(*self.span)]

    @property
    def line(self) -> int:
        return self.statement.line_at(self.span[0])

    def split(self, operators: Collection[bytes]) -> "tuple[Phrase, bytes, Phrase] | None":
        """Its two sides and their operator, if that is one of these."""
        statement, start, stop = self
        nodes = statement.content.phrases
        for at in range(stop - 2, start, -1):
            operator = statement.tokens[at]
            if operator in operators and (start, at) in nodes and (at + 1, stop) in nodes:
                return Phrase(statement, start, at), operator, Phrase(statement, at + 1, stop)
        return None

    def operands(self, operators: Collection[bytes]) -> list["Phrase"]:
        """What a chain of these operators joins, whatever brackets it has."""
        if not (sides := self.split(operators)):
            return [self]
        return sides[0].operands(operators) + sides[2].operands(operators)
