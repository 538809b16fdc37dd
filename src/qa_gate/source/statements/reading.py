"""Read statements from a syntax tree or, where there is none, from lines."""

from collections.abc import Sequence, Set
from functools import partial
from typing import TYPE_CHECKING, Protocol

from qa_gate.patterns import regex
from qa_gate.source.statements.statement import Content, Span, Statement

if TYPE_CHECKING:
    from tree_sitter import Node

    from qa_gate.source.tree import Tree

_DEEPEST = 100
"""In nodes. Generated expressions can nest deeper than Python's stack, so the rest is one token."""
_NO_ROLES: frozenset[str] = frozenset()
_SET_APART = frozenset(("comment", "block", "statement", "annotation", "else", "item"))
_ENDS_A_LIST = (b",", b")", b"]", b"}", b">")
_TOKEN = regex(rb'"[^"]*"|\w+|[-+*/%<>=!&|^~?]+|\S')
_QUOTED = regex(rb'([fb]?)"(?!"")(.*)"')
_BREAK = regex(rb"(?<!\s)[^\S\n]*\n\s*")


class Lines(Protocol):
    """What is needed of a document."""

    content: bytes

    @property
    def lines(self) -> list[bytes]: ...
    @property
    def code(self) -> list[bytes]: ...
    @property
    def keys(self) -> list[bytes]: ...
    @property
    def blocks(self) -> list[bytes]: ...


def root_of(document: Lines, tree: "Tree | None", is_whole: bool) -> Statement:
    """`is_whole` tells that the tree holds all of the text."""
    source = tree.text if tree and is_whole else document.content
    read = partial(_read_file, document, tree, is_whole)
    return Statement(None, source, (0, len(source)), range(1, len(document.lines)), read)


def _read_file(document: Lines, tree: "Tree | None", is_whole: bool, root: Statement) -> Content:
    content = Content()
    if tree:
        reader = _Reader(tree, root)
        reader.add_block(tree.root, is_known=False)
        content = reader.content
        content.has_error = tree.root.has_error
    if not is_whole:
        # A component's markup is no part of its scripts' tree.
        texts = enumerate(tree.text.split(b"\n") if tree else (), 1)
        parsed = {line for line, text in texts if text.strip(b"; \r")}
        read = partial(_read_line, document)
        for line, text in enumerate(document.lines[: len(document.keys)]):
            if document.keys[line] and line not in parsed:
                own = range(line, line + 1)
                content.children.append(Statement(root, text, (0, len(text)), own, read))
        content.children.sort(key=lambda child: child.lines.start)
        for index, child in enumerate(content.children):
            child.index = index
    return content


def _read_nodes(
    tree: "Tree", nodes: Sequence["Node"], own: "Node", is_known: bool, statement: Statement
) -> Content:
    return _Reader(tree, statement).read(nodes, own, is_known)


def _read_line(document: Lines, statement: Statement) -> Content:
    line = statement.lines.start
    depth = document.blocks[line].removesuffix(document.keys[line])
    return Content([*filter(None, [depth]), *_TOKEN.findall(document.code[line])])


def _plain(token: bytes) -> bytes:
    """Empty if it only ends a statement. `#  define` is `#define`."""
    return b"".join(token.split()) if token[:2] in (b"# ", b"#\t") else token.strip(b";\r\n")


class _Reader:
    """Fills in one statement's content. `is_known` tells that all in a node has been queried."""

    def __init__(self, tree: "Tree", statement: Statement) -> None:
        self._tree, self._roles, self._text = tree, tree.roles, tree.text
        self._statement, self.content = statement, Content()
        self._is_exact = tree.is_exact
        self._alike = tree.language.syntax.quotes_are_alike

    def read(self, nodes: Sequence["Node"], own: "Node", is_known: bool) -> Content:
        """`own` is the one of its nodes that made it a statement."""
        self._add_each(nodes, 0, is_known, own)
        content = self.content
        content.has_error = any(node.has_error for node in nodes)
        if "else" in content.roles and not own.child_count:
            content.roles["else"] = [(0, len(content.tokens))]
        return content

    def add_block(self, block: "Node", is_known: bool) -> None:
        is_known = is_known or self._tree.learn(block)
        prefixes: list[Node] = []
        children = block.named_children
        for child in children:
            roles = self._roles.get(child.id, _NO_ROLES)
            if "comment" in roles and not prefixes:
                self._add_statement([child], child, is_known, self.content.comments)
            elif child != children[-1] and not roles.isdisjoint(
                ("annotation", "prefix", "comment")
            ):
                prefixes.append(child)
            elif prefixes or "layout" not in roles:
                self._add_statement([*prefixes, child], child, is_known, self.content.children)
                prefixes = []

    def _add_statement(
        self, nodes: Sequence["Node"], own: "Node", is_known: bool, to: list[Statement]
    ) -> None:
        parent, tree, (last_row, last_column) = self._statement, self._tree, nodes[-1].end_point
        first = nodes[0].start_point[0] + 1
        statement = Statement(
            parent,
            self._text,
            (nodes[0].start_byte, nodes[-1].end_byte),
            range(first, max(first, last_row + bool(last_column)) + 1),
            partial(_read_nodes, tree, nodes, own, is_known),
        )
        statement.index, statement.slot = len(self.content.children), len(self.content.tokens)
        to.append(statement)

    def _add_each(
        self, nodes: Sequence["Node"], depth: int, is_known: bool, own: "Node | None" = None
    ) -> None:
        content, tokens = self.content, self.content.tokens
        for at, node in enumerate(nodes):
            roles = self._roles.get(node.id, _NO_ROLES)
            if not (roles or node.child_count or self._is_exact):  # half of all nodes
                start, end = span = node.byte_range
                if token := _plain(self._text[start:end]):
                    content.phrases[len(tokens), len(tokens) + 1] = span
                    tokens.append(token)
            elif "block" in roles and "comment" not in roles:
                content.exact.append(node.kind_id)
                self.add_block(node, is_known)
            elif roles.isdisjoint(_SET_APART) or node == own:
                self._add(node, depth, is_known)
            elif "comment" in roles:
                self._add_statement([node], node, is_known, content.comments)
            elif "else" in roles and not node.child_count:  # a keyword, and the rest is its clause
                self._add_statement(nodes[at:], node, is_known, content.children)
                return
            else:
                self._add_statement([node], node, is_known, content.children)

    def _add(self, node: "Node", depth: int, is_known: bool) -> None:
        content, tokens = self.content, self.content.tokens
        first, span = len(tokens), node.byte_range
        children = node.children if depth < _DEEPEST else []
        if children and not is_known:
            is_known = self._tree.learn(node)
        roles = self._roles.get(node.id, _NO_ROLES)
        if children and "list" in roles:
            children = []
            self._add_list(node, is_known)
        elif children and "string" not in roles and "comment" not in roles:
            self._add_each(children, depth + 1, is_known)
            if b"," in tokens[-2:]:
                self._drop_last_comma(children, roles)
            elif self._alike and tokens and tokens[-1].endswith(b'"'):
                self._join_strings(first, len(children), span)
        else:
            children = []
            if token := self._token(self._written(node, depth), roles):
                tokens.append(token)
        own = first, len(tokens)
        if own[1] > first and own not in content.phrases:
            content.phrases[own] = span
        for role in roles if span[0] < span[1] else ():  # recovery makes up nodes with no text
            content.roles.setdefault(role, []).append(own)
        if self._is_exact:
            content.exact += (node.kind_id, *self._gaps(node, children, roles))
            content.is_misread |= node.is_error or node.is_missing

    def _add_list(self, node: "Node", is_known: bool) -> None:
        """Its brackets are tokens, and its entries are children."""
        self.content.tokens.append(self._text[node.start_byte : node.start_byte + 1])
        for child in node.named_children:
            self._roles[child.id].add("item")
        self.add_block(node, is_known)
        self.content.tokens.append(self._text[node.end_byte - 1 : node.end_byte])

    def _written(self, node: "Node", depth: int, is_code: bool = False) -> bytes:
        """Its text, but for the indentation of code that a string takes in."""
        text, roles = self._text[node.start_byte : node.end_byte], self._roles.get(node.id, ())
        is_code = "interpolation" in roles or (is_code and "string" not in roles)
        if b"\n" not in text or not node.child_count or depth >= _DEEPEST or self._is_exact:
            return text
        parts, end = [], node.start_byte
        for child in node.children:
            gap = self._text[end : child.start_byte]
            parts.append(_BREAK.sub(b"\n", gap) if is_code else gap)
            parts.append(self._written(child, depth + 1, is_code))
            end = child.end_byte
        return b"".join([*parts, self._text[end : node.end_byte]])

    def _token(self, text: bytes, roles: Set[str]) -> bytes:
        """Empty for layout."""
        if not roles:
            return _plain(text)
        if "string" in roles:
            text = text.rstrip(b" \t")  # a macro's body runs up to the comment after it
            if self._alike:
                text = text.replace(b"\\'", b"'").replace(b'\\"', b'"').replace(b"'", b'"')
            return text.replace(b"\r\n", b"\n")
        return b"" if "layout" in roles else b" ".join(text.split())

    def _drop_last_comma(self, children: list["Node"], roles: Set[str]) -> None:
        """Formatters add one to a list that they wrap."""
        content, tokens = self.content, self.content.tokens
        at = len(tokens) - (1 if tokens[-1] == b"," else 2)
        if len(children) < 2 or tokens[-1] not in _ENDS_A_LIST:
            return
        if "tuple" in roles and sum(child.is_named for child in children) == 1:
            content.tokens[at] = b", "  # so that no list around it takes this comma for its own
            return
        del tokens[at]
        closer = content.phrases.pop((at + 1, at + 2), None)
        content.phrases.pop((at, at + 1), None)
        if closer:
            content.phrases[at, at + 1] = closer

    def _join_strings(self, first: int, count: int, span: Span) -> None:
        """Formatters make one string of several that stand side by side."""
        content, stop = self.content, len(self.content.tokens)
        if not 1 < count == stop - first:
            return
        parts = [part for token in content.tokens[first:] if (part := _QUOTED.fullmatch(token))]
        prefix = max((part[1] for part in parts), default=b"")
        if len(parts) == count and not any(b"{" in part[2] for part in parts if part[1] != prefix):
            content.tokens[first:] = [b'%b"%b"' % (prefix, b"".join(part[2] for part in parts))]
            for at in range(first, stop):
                content.phrases.pop((at, at + 1), None)
            content.phrases[first, first + 1] = span
            for spans in content.roles.values():
                spans[:] = [each for each in spans if each[0] <= first]

    def _gaps(self, node: "Node", children: list["Node"], roles: Set[str]) -> list[bytes]:
        """The text that is in none of its children. Markup drops only the space at a line break."""
        starts = (node.start_byte, *(child.end_byte for child in children))
        ends = (*(child.start_byte for child in children), node.end_byte)
        gaps = [self._text[start:end] for start, end in zip(starts, ends, strict=True)]
        if "markup" in roles or "markup.text" in roles:
            return [b" ".join(filter(None, _BREAK.split(gap))) for gap in gaps]
        if "list" in roles:
            return [b"%d" % node.child_count]
        return [b"".join(b"".join(gaps).split())] if children else gaps
