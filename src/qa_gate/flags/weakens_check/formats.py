"""Read a file of settings as a tree of text, in which each value knows its line."""

import configparser
import json
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from xml.parsers import expat

from qa_gate.patterns import regex

_DEEPEST = 40
"""No one nests settings so deep, and parsers slow down or overflow on those that do."""
_MOST_VALUES = 50_000
"""With their aliases written out. A few lines of YAML can stand for billions."""
_SEARCHED = 4000
"""How far past the last key or value the next one is looked for, in characters."""
_LABELS = ("artifactId", "name", "id", "module", "files")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_JSON_COMMENT = regex(rf"({_STRING})|{_COMMENT}")
_LAST_COMMA = regex(rf"({_STRING})|,(?=\s*+[\]}}])")
_TEMPLATE_LINE = regex(r"(?m)^[ \t]*+\{\{.*\}\}[ \t]*$")
_TOKEN = regex(
    rf"(?P<comment>{_COMMENT}|(?<!\S)\#[^\n]*)"
    rf"|(?P<text>{_STRING}|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`)"
    r"|(?P<word>-?[\w$@][\w$@.-]*+(?:<\w++>)?)|(?P<open>[{(\[])|(?P<close>[})\]])|(?P<end>[,;\n])"
)
_ASSIGNMENT = regex(r"""(?:export |ENV |ARG )?(\w++) ?[:?]?= ?["']?([^\s"']*)""")
_PLAIN_START = regex(r"[^\"'\\\n]{0,40}")


class UnreadableError(ValueError):
    pass


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node]"
    line: int
    """For a block of text, the line of its first words."""

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """Most formats let one value stand for a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [self] if self.value else []

    def at(self, *keys: str) -> "Node":
        node = self
        for key in keys:
            node = node.entries.get(key) or Node("", node.line)
        return node


class Setting(NamedTuple):
    keys: tuple[str, ...]
    value: str
    line: int


def read(text: str, form: str) -> Node:
    try:
        root = _READERS[form](text)
        for count, _ in enumerate(_values(root, 0)):
            if count > _MOST_VALUES:
                raise UnreadableError
    except (ValueError, RecursionError, configparser.Error, expat.ExpatError) as error:
        raise UnreadableError from error
    return root


def _values(node: Node, depth: int) -> Iterator[Node]:
    if depth > _DEEPEST:
        raise UnreadableError
    yield node
    for child in node.value if isinstance(node.value, list) else node.entries.values():
        yield from _values(child, depth + 1)


def settings_in(node: Node, keys: tuple[str, ...] = ()) -> Iterator[Setting]:
    """An entry of a list is known by its name, since its place may change."""
    if isinstance(node.value, str):
        if keys[-1:] == ("environment",) and (found := _ASSIGNMENT.match(node.value)):
            yield Setting((*keys, found[1]), found[2], node.line)
        else:
            yield Setting(keys, node.value, node.line)
    elif isinstance(node.value, dict):
        for key, child in node.value.items():
            yield from settings_in(child, (*keys, key))
    else:
        for item in node.value:
            names = (name.text for key in _LABELS for name in item.at(key).items[:1])
            label = next(filter(None, names), "")
            yield from settings_in(item, (*keys, label) if label else keys)


def _yaml(text: str) -> Node:
    """From events, since the C library's composer crashes on deep nesting."""
    import yaml

    anchors: dict[str | None, Node] = {}
    opened: list[tuple[Any, list[Node]]] = [(None, [])]
    try:
        for event in yaml.parse(_TEMPLATE_LINE.sub("", text).expandtabs(), yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event, []))
                if len(opened) > _DEEPEST:
                    raise UnreadableError
            elif isinstance(event, yaml.AliasEvent):
                opened[-1][1].append(anchors.get(event.anchor, Node("", 1)))
            elif isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent):
                start: Any
                start, nodes = (event, []) if isinstance(event, yaml.ScalarEvent) else opened.pop()
                line = start.start_mark.line + 1
                if isinstance(event, yaml.ScalarEvent):
                    node = Node(event.value, line + (event.style in ("|", ">")))
                else:
                    is_list = isinstance(event, yaml.SequenceEndEvent)
                    node = Node(nodes if is_list else _mapping(nodes), line)
                anchors[start.anchor] = node
                opened[-1][1].append(node)
    except yaml.YAMLError as error:
        raise UnreadableError from error
    documents = opened[0][1]
    return documents[0] if len(documents) == 1 else Node(documents, 1)


def _mapping(nodes: list[Node]) -> dict[str, Node]:
    own = {key.text: value for key, value in zip(nodes[::2], nodes[1::2], strict=True)}
    bases = reversed(own.pop("<<", Node("", 1)).items)
    return {key: value for base in bases for key, value in base.entries.items()} | own


class _Placer:
    """Finds the lines of data whose library tells none, by seeking each key and value in turn."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def node(self, data: object) -> Node:
        line, start = self._line, self._offset
        if isinstance(data, dict):
            entries = {}
            for key, value in data.items():
                self._seek_key(key, start)
                entries[key] = self.node(value)
            return Node(entries, line)
        if isinstance(data, list):
            return Node([self.node(item) for item in data], line)
        text = "" if data is None else str(data).lower() if isinstance(data, bool) else str(data)
        words = next(iter(_PLAIN_START.findall(text)))
        self._move(self._text.find(words, start, start + _SEARCHED))
        return Node(text, self._line)

    def _seek_key(self, key: str, parent: int) -> None:
        text = self._text
        for start in (self._offset, parent):
            found = text.find(key, start) if key else -1
            while found >= 0:
                end = found + len(key)
                follows = text[end : end + _DEEPEST].lstrip("\"' \t")[:1]
                if follows in "=:.]" and not text[found - 1 : found].isalnum():
                    return self._move(end)
                found = text.find(key, end)
        return None

    def _move(self, offset: int) -> None:
        if offset >= self._offset:
            self._line += self._text.count("\n", self._offset, offset)
        elif offset >= 0:
            self._line -= self._text.count("\n", offset, self._offset)
        else:
            return
        self._offset = offset


def _json(text: str) -> Node:
    """With the comments and last commas that most tools allow."""
    text = _JSON_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return _Placer(text).node(json.loads(_LAST_COMMA.sub(r"\1", text), strict=False))


def _toml(text: str) -> Node:
    return _Placer(text).node(tomllib.loads(text))


def _ini(text: str) -> Node:
    parser = configparser.RawConfigParser(
        strict=False, inline_comment_prefixes=("#",), default_section="\0"
    )
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read_string("[.]\n" + text)
    data: dict[str, Any] = {
        name: {key: value.strip().split("\n") for key, value in parser.items(name)}
        for name in parser.sections()
    }
    return _Placer(text).node(data.pop(".") | data)


def _xml(text: str) -> Node:
    parser = expat.ParserCreate()
    opened: list[tuple[dict[str, Node], list[str], int]] = [({}, [], 1)]

    def start(_: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber
        opened.append(({key: Node(value, line) for key, value in attributes.items()}, [], line))

    def end(tag: str) -> None:
        entries, texts, line = opened.pop()
        words = Node("".join(texts).strip(), line)
        node = Node(entries | ({"": words} if words.value else {}), line) if entries else words
        siblings = opened[-1][0].setdefault(tag, Node([], line)).value
        if isinstance(siblings, list):
            siblings.append(node)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: opened[-1][1].append(data)
    parser.Parse(text, True)
    return Node(opened[0][0], 1)


def _script(text: str) -> Node:
    """Settings that are written as a program: `key: value`, `key = value`, `key(value)`, `key {}`.

    An entry's first word is its key, and all that follows it up to a comma or a line's end is its
    value. That reads the objects and blocks of many languages alike, and runs none.
    """
    opened: list[tuple[list[Node], Node | None, str]] = []
    block: list[Node] = []
    entry: Node | None = None
    line, offset = 1, 0
    for token in _TOKEN.finditer(text):
        line, offset = line + text.count("\n", offset, token.start()), token.start()
        kind = token.lastgroup
        if kind in ("text", "word"):
            word = token[0][1:-1] if kind == "text" else token[0]
            follows = text[token.end() : token.end() + _DEEPEST].lstrip(" \t")[:1]
            is_in_list = bool(opened) and opened[-1][2] == "["
            is_call = kind == "word" and follows not in ",)]};\n" and not is_in_list
            is_key = follows in ("(", ":", "=") or is_call
            if is_key and (entry is None or follows in ("(", "=")):
                values = Node([], line)
                (entry.items if entry else block).append(Node({word: values}, line))
                entry = values
            else:
                (entry.items if entry else block).append(Node(word, line))
        elif kind == "open":
            opened.append((block, entry, token[0]))
            if token[0] == "{" and entry and entry.items and entry.items[-1].text:
                # As in `named("test") {`, where the last value names the block.
                inner = Node([], line)
                entry.items.append(Node({entry.items[-1].text: inner}, line))
                entry = inner
            block, entry = entry.items if entry else block, None
        elif kind == "close" and opened:
            block, entry, _ = opened.pop()
        elif kind == "end" and not text[max(0, offset - 1) : offset + 1].startswith((":", "=")):
            entry = None
    return Node(opened[0][0] if opened else block, 1)


def _variables(text: str) -> Node:
    """Those that a shell script, a Makefile or an image sets."""
    lines = ((_ASSIGNMENT.match(line), number) for number, line in enumerate(text.split("\n"), 1))
    return Node([Node({found[1]: Node(found[2], n)}, n) for found, n in lines if found], 1)


def _lines(key: str) -> Callable[[str], Node]:
    def lines(text: str) -> Node:
        numbered = (Node(line.strip(), n) for n, line in enumerate(text.split("\n"), 1))
        return Node({key: Node([each for each in numbered if each.text[:1] not in "#"], 1)}, 1)

    return lines


_READERS: dict[str, Callable[[str], Node]] = {
    "yaml": _yaml,
    "json": _json,
    "toml": _toml,
    "ini": _ini,
    "xml": _xml,
    "script": _script,
    "variables": _variables,
    "patterns": _lines("ignore"),
    "options": _lines("options"),
    "none": lambda _: Node("", 1),
}
