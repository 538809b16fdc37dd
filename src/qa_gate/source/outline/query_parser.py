"""Functions from a syntax tree, as its language's query marks them."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node, QueryCursor

from qa_gate.source.deadline import TOO_SLOW, UnparsableError, deadline_for
from qa_gate.source.outline.functions import Function
from qa_gate.source.tree import Tree, query_of

_LONGEST_NAME = 80
_DEEPEST = 5_000
"""In nodes. A query takes no deadline, and its time grows with the square of a tree's depth."""
_COUNTED = frozenset(("function", "closure", "type", "decision", "decision.less", "uncounted"))


@dataclass
class _Found:
    name: str
    start_line: int
    end_line: int
    parameters: int = 0
    decisions: int = 0


class _Scope(NamedTuple):
    end: int
    owner: str
    """What the names of the functions in it start with."""
    function: _Found


def tree_functions(tree: Tree) -> list[Function]:
    marks, deadline = _Marks(tree), deadline_for(tree.text)
    found, scopes = [], [_Scope(len(tree.text) + 1, "", _Found("", 0, 0))]
    for node in sorted(marks.counted, key=lambda node: (node.start_byte, -node.end_byte)):
        while scopes[-1].end <= node.start_byte:
            scopes.pop()
        scope, roles = scopes[-1], marks.roles[node.id]
        if "decision" in roles and "decision.none" not in roles:
            scope.function.decisions += 1
        elif "decision.less" in roles:
            scope.function.decisions -= 1
        elif "uncounted" in roles:
            scopes.append(_Scope(node.end_byte, scope.owner, _Found("", 0, 0)))
        elif "decision" not in roles:
            if time.thread_time() > deadline:  # finding a parent takes longer with depth
                raise UnparsableError(TOO_SLOW)
            scopes.append(_enter(node, marks, scope._replace(end=node.end_byte)))
            if scopes[-1].function is not scope.function:
                found.append(scopes[-1].function)
    return [
        Function(f.name, f.start_line, f.end_line, 1 + max(0, f.decisions), f.parameters)
        for f in found
    ]


def _enter(node: Node, marks: "_Marks", scope: _Scope) -> _Scope:
    """The scope inside a declaration or a closure."""
    if marks.has(node, "type"):
        name = marks.names.get(node.id) or marks.bound_name(node)
        if marks.has(node, "type.inner"):
            name = _joined(scope.owner, name)
        return scope._replace(owner=name or scope.owner)
    is_closure = marks.has(node, "closure")
    binding = marks.binding_of(node) if is_closure else None
    lines = marks.first_line(binding or node), marks.last_line(node)
    if is_closure and _is_inline(lines, binding, marks, scope.function):
        return scope
    own = marks.names.get(node.id) or marks.bound_name(node) or marks.name_by_place(node)
    name = _joined(scope.owner, own)
    # A chain of callbacks would make a name that nobody can read.
    unnamed = own.startswith("<") and is_closure and scope.function.name
    function = _Found(name, *lines, marks.parameter_count(node))
    return _Scope(scope.end, scope.owner if unnamed else name, function)


def _is_inline(
    lines: tuple[int, int], binding: Node | None, marks: "_Marks", around: _Found
) -> bool:
    """A line such as `if (rows.some(row => row.bad)) {` belongs to the function around it."""
    if lines == (around.start_line, around.end_line):
        return True
    if lines[0] < lines[1]:
        return False
    if binding is None or marks.has(binding, "attribute"):
        return True
    return (
        marks.has(binding, "entry") and (binding.parent or binding).start_point[0] + 1 == lines[0]
    )


class _Marks:
    """What the query found in a whole tree."""

    def __init__(self, tree: Tree) -> None:
        self._text = tree.text
        self.roles: dict[int, set[str]] = defaultdict(set)
        self.counted: set[Node] = set()
        self.names: dict[int, str] = {}
        self._targets: dict[int, Node] = {}
        query = query_of(tree.language, "Outline")
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(_DEEPEST)
        for pattern, captures in cursor.matches(tree.root):
            for role, (node, *_) in captures.items():
                self.roles[node.id].add(role)
                if role in _COUNTED:
                    self.counted.add(node)
            if "binding" in captures:
                self._targets[captures["binding"][0].id] = captures["target"][0]
            elif (
                named := captures.get("function") or captures.get("type") or captures.get("closure")
            ):
                form = query.pattern_settings(pattern).get("name") or "{}"
                self.names.setdefault(named[0].id, form.format(self._declared_name(captures)))

    def has(self, node: Node | None, role: str) -> bool:
        return node is not None and role in self.roles.get(node.id, ())

    def _declared_name(self, captures: dict[str, list[Node]]) -> str:
        types = (*captures.get("owner", ()), *captures.get("name.type", ()))
        names = [_type_name(self._written(node)) for node in types]
        return ".".join(names + [self._written(node) for node in captures.get("name", ())])

    def binding_of(self, node: Node) -> Node | None:
        """The variable, field or key that it is the value of."""
        holder = self._holder(node)
        is_bound = holder and self.has(holder, "binding") and holder.start_byte < node.start_byte
        return holder if is_bound else None

    def bound_name(self, node: Node) -> str:
        """`this.handlers.close` is `close`, and a quoted key is its text."""
        if not (binding := self.binding_of(node)):
            return ""
        target = self._targets[binding.id]
        if self._text[target.start_byte] in b"'\"[" or self.has(binding, "attribute"):
            return self._written(target)
        return self._last_word(target)

    def name_by_place(self, closure: Node) -> str:
        holder = self._holder(closure)
        if self.has(holder, "export"):
            return "default"
        callee = holder.prev_named_sibling if holder and self.has(holder, "arguments") else None
        # Comments, a type's arguments and `?.` may stand between the two.
        while callee and (callee.is_extra or self._text[callee.start_byte] in b"<?"):
            callee = callee.prev_named_sibling
        if callee and re.search(r"[\w$]$", self._written(callee, last=True)):
            return f"<{self._last_word(callee)} callback>"
        return "<closure>"

    def first_line(self, node: Node) -> int:
        """With the annotations that some grammars keep beside a declaration."""
        first, before = node, node.prev_named_sibling
        while before and (self.has(before, "annotation") or before.is_extra):
            first = first if before.is_extra else before
            before = before.prev_named_sibling
        return first.start_point[0] + 1

    def last_line(self, node: Node) -> int:
        """Where indentation ends a body, a grammar may add the comments and blanks after it."""
        while last := next(filter(self._is_code, reversed(node.children)), None):
            node = last
        row, column = node.end_point
        return row + bool(column)

    def parameter_count(self, node: Node) -> int:
        lists = [child for child in node.children if self.has(child, "parameters")]
        count = sum(self.has(child, "parameter") for child in node.children if child not in lists)
        for each in (child for parameters in lists for child in parameters.named_children):
            # Several names may share one type.
            own = [each] if self.has(each, "parameter") else each.named_children
            count += sum(self.has(one, "parameter") and self._is_code(one) for one in own)
        return count

    def _is_code(self, node: Node) -> bool:
        return node.end_byte > node.start_byte and not self.has(node, "comment")

    def _holder(self, node: Node) -> Node | None:
        parent = node.parent
        while parent and self.has(parent, "wrapper"):
            parent = parent.parent
        return parent

    def _last_word(self, node: Node) -> str:
        words: list[str] = re.findall(r"[\w#$]+", self._written(node, last=True))
        return (words or ["<closure>"])[-1]

    def _written(self, node: Node, *, last: bool = False) -> str:
        """On one line, without quotes, and cut to its start or its end."""
        text = self._text[node.start_byte : node.end_byte]
        text = text[-_LONGEST_NAME:] if last else text[:_LONGEST_NAME]
        return " ".join(text.decode(errors="replace").split()).strip("'\"`")


def _type_name(text: str) -> str:
    """`&mut pool::Pool<T>` is `Pool`."""
    plain = re.split(r"(?<=\w)[<\[]", text)[0]
    return str((re.findall(r"\w+", plain) or [plain])[-1])


def _joined(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
