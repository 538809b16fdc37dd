"""A syntax tree, and what its language's query says that the nodes mean."""

import time
from collections import defaultdict
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Literal

import tree_sitter
from tree_sitter import Node, Query, QueryCursor

from qa_gate.source.deadline import TOO_SLOW, UnparsableError, deadline_for
from qa_gate.source.languages import Language

Section = Literal["Outline", "Statements", "Tests"]

_QUERIES = Path(__file__).with_name("languages")
_ROLES: tuple[tuple[Section, ...], ...] = ("Outline", "Statements"), ("Tests",)
"""Each query is one more walk through a node, and takes long to compile."""
_BYTES_A_READ = 1024
_TREES_KEPT, _LARGEST_KEPT = 96, 200_000
_SMALL_NODE = 2_000
"""In bytes. A query takes no deadline, so it runs whole only on nodes up to this size."""


class Tree:
    def __init__(self, text: bytes, language: Language, with_tests: bool, is_exact: bool) -> None:
        """It may hold error nodes."""
        self.root = (_recalled if len(text) <= _LARGEST_KEPT else _parsed)(text, language)
        self.text, self.language, self.is_exact = text, language, is_exact
        self._with_tests = with_tests
        self.roles: dict[int, set[str]] = defaultdict(set)
        """The captures that `learn` has found, by the id of their node."""

    def learn(self, node: Node) -> bool:
        """Find the roles of a node and its children, and say whether all below them were found."""
        is_small = node.end_byte - node.start_byte <= _SMALL_NODE
        for sections in _ROLES[: 1 + self._with_tests]:
            cursor = QueryCursor(query_of(self.language, *sections))
            if not is_small:
                cursor.set_max_start_depth(1)
            for role, nodes in cursor.captures(node).items():
                for each in nodes:
                    self.roles[each.id].add(role)
        return is_small

    def lost_lines(self) -> set[int]:
        """Those of the errors that span several. An error on one line costs no function."""
        lost: set[int] = set()
        pending = [self.root]
        while pending:
            node = pending.pop()
            if not node.is_error:
                pending += [child for child in node.children if child.has_error]
            elif node.start_point[0] < node.end_point[0]:
                lost.update(range(node.start_point[0] + 1, node.end_point[0] + 2))
        return lost


def _parsed(text: bytes, language: Language) -> Node:
    """Errors, and runs of comments, can take quadratic time."""
    deadline: float | None = deadline_for(text)
    late = False
    # A query's predicates fail on what is not UTF-8. Each such byte becomes one `?`.
    valid = text.decode(errors="surrogateescape").encode(errors="replace")

    def read(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or (deadline is not None and time.thread_time() > deadline)
        return b"" if late else valid[offset : offset + _BYTES_A_READ]

    parser = tree_sitter.Parser(_grammar(language))
    tree = parser.parse(read)
    if late:
        raise UnparsableError(TOO_SLOW)
    deadline = None  # a query's predicates read text in the same way
    # They are twice as fast on bytes, and a tree with no error is taken over as it is.
    return (tree if tree.root_node.has_error else parser.parse(valid, tree)).root_node


# Flags read the text that was just outlined, and one change's new side is the next one's old.
_recalled = lru_cache(maxsize=_TREES_KEPT)(_parsed)


@cache
def query_of(language: Language, *sections: Section) -> Query:
    texts = [(_QUERIES / f"{name}.scm").read_text("utf-8") for name in language.queries.split()]
    parts = (
        text.partition(f";;; {section}")[2].partition(";;; ")[0]
        for section in sections
        for text in texts
    )
    return Query(_grammar(language), "\n".join(parts))


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    module, _, function = language.grammar.partition(".")
    wheel = import_module(f"tree_sitter_{module}")
    return tree_sitter.Language(getattr(wheel, function or "language")())
