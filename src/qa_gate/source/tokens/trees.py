"""Compare two versions by their syntax trees, which also show when a line break or indent matters.

Only the nodes whose text differs are opened, so the work follows the size of the edit.
"""

import codecs
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from qa_gate.patterns import regex
from qa_gate.source.grammars import syntax_tree
from qa_gate.source.languages import Language
from qa_gate.source.tokens.directives import acted_on

if TYPE_CHECKING:
    from tree_sitter import Node

# Grammars name their nodes alike. Inside these, every space counts.
_VERBATIM = regex(r"string|heredoc|nowdoc|regex|char|template_lit|subshell|symbol|^text|_arg$")
_FUNCTION = regex(
    r"(?:generator_)?(?:function|method|constructor)_(?:de\w+ion|item)|(?:\w+_)?method"
)
_FUNCTION_VALUES = ("arrow_function", "function_expression")
_WRAPPERS = {"decorated_definition": "definition", "export_statement": "declaration"}
_PREFIXES = ("attribute_item", "decorator", "annotation")
_RUST_TEST = regex(rb"#\[(?:cfg\(test\)|(?:\w+::)?test)\]")

Part: TypeAlias = "Node | bytes"
"""A child of a node, or text between its children that is more than layout."""
Item: TypeAlias = list[Part]
"""A child, after the attributes and directives that apply to it."""


class Moves(NamedTuple):
    """Digests of the top-level functions that only one version has."""

    left: list[str]
    arrived: list[str]


def compare_trees(old: bytes, new: bytes, language: Language) -> Moves | None:
    """None if tokens differ in any other way, or if a grammar cannot tell."""
    before, after = _Version(old, language), _Version(new, language)
    if before.root is None or after.root is None:
        return None
    moves = Moves([], [])
    pending: list[tuple[Part, Part]] = [(before.root, after.root)]
    while pending:
        one, other = pending.pop()
        if isinstance(one, bytes) or isinstance(other, bytes):
            if not (isinstance(one, bytes) and isinstance(other, bytes) and one == other):
                return None
        elif one.type != other.type:
            return None
        elif one.text != other.text:
            pairs = _pairs(before.items(one), after.items(other), moves)
            if pairs is None or one.is_error:
                return None
            pending += pairs
    return moves


Place: TypeAlias = tuple[int, bytes]
"""How many fixed items come before an item, and its name if it is a function that may move."""
_ANYWHERE = -1


def _pairs(
    old: dict[Place, Item], new: dict[Place, Item], moves: Moves
) -> list[tuple[Part, Part]] | None:
    """The parts that must be the same. Functions without a partner are added to `moves`."""
    for own, other, digests in ((old, new, moves.left), (new, old, moves.arrived)):
        for place in own.keys() - other.keys():
            if place[0] != _ANYWHERE:
                return None
            digests.append(hashlib.sha256(b"\n".join(map(_text, own[place]))).hexdigest())
    shared = old.keys() & new.keys()
    if any(len(old[place]) != len(new[place]) for place in shared):
        return None
    return [pair for place in shared for pair in zip(old[place], new[place], strict=True)]


class _Version:
    def __init__(self, content: bytes, language: Language) -> None:
        self._content, self._language = content.removeprefix(codecs.BOM_UTF8), language
        self._is_directive = acted_on(self._content, language)
        self.root = syntax_tree(self._content, language)

    def items(self, node: "Node") -> dict[Place, Item]:
        """A function may change places with its neighbours and, at the top, go anywhere.

        Not so one that shares its name, since the last one wins, nor one that a statement uses.
        """
        items = list(self._grouped(node))
        names = [_function_name(item[-1]) for item in items]
        counts = Counter(names)
        fixed = [item for item, name in zip(items, names, strict=True) if not name]
        at_top = node == self.root and any(names)
        used = {word for item in fixed * at_top for word in re.findall(rb"\w+", _text(item[-1]))}
        placed, passed = {}, 0
        for item, name in zip(items, names, strict=True):
            if name and counts[name] == 1:
                placed[_ANYWHERE if at_top and name not in used else passed, name] = item
            else:
                placed[passed, b""] = item
                passed += 1
        return placed

    def _grouped(self, node: "Node") -> Iterator[Item]:
        item: Item = []
        for part in self._parts(node):
            item.append(part)
            if isinstance(part, bytes) or not (part.type in _PREFIXES or "comment" in part.type):
                if not any(_RUST_TEST.fullmatch(_text(prefix)) for prefix in item[:-1]):
                    yield item
                item = []
        if item:
            yield item

    def _parts(self, node: "Node") -> Iterator[Part]:
        if node.type == "jsx_text":
            # JSX drops the space around a line break, and keeps any other.
            yield b" ".join(filter(None, re.split(rb"\s*\n\s*", _text(node))))
            return
        is_text = _VERBATIM.search(node.type) and "concatenated" not in node.type
        if node != self.root and (not node.child_count or is_text or "comment" in node.type):
            yield _text(node)
            return
        position = node.start_byte
        for child in (*node.children, None):
            gap = self._content[position : child.start_byte if child else node.end_byte]
            if gap.strip() or (node.type == "jsx_element" and gap and b"\n" not in gap):
                yield gap.strip() or gap
            if child:
                position = child.end_byte
                if not self._is_for_people(child):
                    yield child

    def _is_for_people(self, node: "Node") -> bool:
        if "comment" in node.type:
            return not self._is_directive(node.start_byte, node.end_byte)
        if self._language.name != "Python" or not node.parent:
            return False
        lone = (
            node.children[0]
            if node.type == "expression_statement" and node.child_count == 1
            else node
        )
        is_statement = node.parent.type in ("module", "block") and lone.type == "string"
        return is_statement and all(part.type != "interpolation" for part in lone.children)


def _text(part: Part) -> bytes:
    return part if isinstance(part, bytes) else part.text or b""


def _function_name(part: Part) -> bytes:
    """Empty unless the part is a function's whole definition."""
    node = None if isinstance(part, bytes) else part
    if node and node.type in _WRAPPERS:
        node = node.child_by_field_name(_WRAPPERS[node.type])
    if node and node.type == "lexical_declaration" and node.named_child_count == 1:
        node = node.named_children[0]
        value = node.child_by_field_name("value")
        node = node if value and value.type in _FUNCTION_VALUES else None
    elif node and not _FUNCTION.fullmatch(node.type):
        node = None
    if node is None:
        return b""
    # C keeps the name at the bottom of its declarators, and Go's methods differ by their receiver.
    named = node
    while inner := named.child_by_field_name("name") or named.child_by_field_name("declarator"):
        named = inner
    receiver = node.child_by_field_name("receiver")
    return b"" if named == node else b"".join((_text(receiver or b"") + _text(named)).split())
