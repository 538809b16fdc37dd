"""Lists of like members: an enum, a table, the cases of a switch, one assignment for each field.

This reads lines and their indentation, so it serves build files and templates as well as code.
"""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.document import Document

WORD = regex(rb"[A-Za-z_]\w*")
_LONGEST_LINE = 300
_LONGEST_LIST = 400
"""In lines, to each side of a member."""
_MOSTLY = 0.8
_NO_MEMBER = regex(rb"\s*(?:def|class|import|from|(?:pub )?(?:use|mod)|using|#\s*include)\b")
_BETWEEN_MEMBERS = regex(
    rb"\s*(?:[])}]|(?:end|break|else)\b|#\s*(?:if|el|endif)|@\w+(?:\(|$)|#?\[[A-Za-z].*\]$|\{$)"
)
_TYPE = rb"\s*(?:[\w<>\[\],.:?]+[ \t*&]+)+"
_IF = rb"\s*(?:\}\s*)?(?:else\s*|els?)?if\b"
_CASE = regex(_IF + rb"|\s*(?:case|when)\b")
_VARIABLE = regex(rb"\s*(?:(?:export |extern |static )?(?:const|let|var|val|local|extern)\b.*|\$)?")
_ITEM = regex(rb"""\s*(?:case\s+)?["':]?(?:\w+(?:\.|::))*(\w+)["']?\s*""")
_SEPARATOR = regex(rb"[,|]")
_EXCEPTS = regex(rb"""(?i)[\s"'-]*(?:!|[\w-]*(?:ignore|exclude|skip|omit))""")
_DIRECTIVE = regex(rb"#\s*\w")
_BRACKET = regex(rb"[][(){}]")
_CHOOSES = regex(
    rb"(?:[\w>!](?<!\bin)(?<!\bof)(?<!Of)\(|\(\{|^\s*\("
    rb"|\b(?:const|let|var|import|return)\b[\w :]*[({])"
    rb"[^][(){}]*$"
)
_FIELD = regex(rb"\b(\w+)(?:\.|->)(?=(\w+)\b(?!\())")


class Form(Enum):
    NAMES = auto()
    """Nothing but names, as in an enum."""
    CASES = auto()
    COPIES = auto()
    """Each line has its name twice, as `a.size = b.size` has."""
    TABLE = auto()
    """A value for each quoted or qualified key."""
    VALUES = auto()
    """A value for each field."""
    FIELDS = auto()
    """A type for each."""
    VARIABLES = auto()
    CHOSEN = auto()
    """Those that one place needs: the arguments of a call, or names taken out of an object."""


class Group(NamedTuple):
    """Members that stand together."""

    names: dict[bytes, int]
    """With their lines."""
    form: Form

    @property
    def lines(self) -> range:
        return range(min(self.names.values()), max(self.names.values()) + 1)


def group_around(document: Document, line: int, name: bytes) -> Group | None:
    """The members that are written as this one is, beside it."""
    text = document.lines[line]
    if len(text) > _LONGEST_LINE or name not in document.code[line] or _NO_MEMBER.match(text):
        return None
    match = re.search(rb"\b%b\b" % name, text)
    return match and (_in_a_row(document, line, name) or _in_a_column(document, line, match))


def _in_a_row(document: Document, line: int, name: bytes) -> Group | None:
    """Several to a line, between commas or bars."""
    lines = document.lines
    row = next((row for row in map(_items, _BRACKET.split(lines[line])) if name in row), [])
    if len(row) < 2:
        return None
    names = dict.fromkeys(row, line)
    for step, near, far in ((-1, 0, -1), (1, -1, 0)):
        at = line
        while 0 < at + step < len(lines) and abs(at - line) < _LONGEST_LIST:
            goes_on = lines[min(at, at + step)].rstrip().endswith((b",", b"|"))
            more = _items(_BRACKET.split(lines[at + step])[far])
            if not (goes_on and more and _items(_BRACKET.split(lines[at])[near])):
                break
            at += step
            names |= dict.fromkeys(more, at)
    first = min(names.values())
    above = lines[first - 1] + lines[first].partition(name if first == line else b"\n")[0]
    is_chosen = _CHOOSES.search(above) or _is_chosen(document, Group(names, Form.NAMES))
    return Group(names, Form.CHOSEN if is_chosen else Form.NAMES)


def _is_chosen(document: Document, group: Group) -> bool:
    return bool(_CHOOSES.search(document.code[block_around(document, group.lines).start]))


def _items(text: bytes) -> list[bytes]:
    parts = [part for part in _SEPARATOR.split(text.rstrip(b";: \r")) if part.strip()]
    matches = [_ITEM.fullmatch(part) for part in parts]
    names = [match[1] for match in matches if match]
    return names if len(names) == len(parts) else []


def _in_a_column(document: Document, line: int, own: re.Match[bytes]) -> Group | None:
    """One to a line, each after the same text."""
    text = document.lines[line]
    before, sign = text[: own.start()], _sign(text[own.end() :])
    if sign == b"(":  # functions and calls stand together for many reasons
        return None
    is_field = sign == b";" and bool(re.fullmatch(_TYPE, before)) and b"return" not in before
    start = _TYPE if is_field else re.escape(before)
    if test := re.match(_IF, before):
        start = _IF + re.escape(before[test.end() :])
    pattern = re.compile(start + rb"(\w+)\b")
    names = {own[0]: line}
    for step in (-1, 1):
        for at in _beside(document, line, step):
            other = document.lines[at][:_LONGEST_LINE]
            match = pattern.match(other)
            if match and _sign(other[match.end() :]) == sign:
                names.setdefault(match[1], at)
            elif not _BETWEEN_MEMBERS.match(other.rstrip()):
                break
    form = Form.FIELDS if is_field else _form(document, names, before, text[own.end() :].strip())
    is_listed = form in (Form.NAMES, Form.VALUES, Form.COPIES) and not before.strip()
    is_copy = form is Form.COPIES and all(b"." + n in document.lines[at] for n, at in names.items())
    if is_listed and not is_copy and _is_chosen(document, Group(names, form)):
        form = Form.CHOSEN
    return Group(names, form)


def _sign(after: bytes) -> bytes:
    """What follows a name. The last member may lack its comma, and any type is like another."""
    character = after.lstrip()[:1]
    if character in (b",", b"\\", b"/", b"#"):
        return b""
    return b"type" if character.isalnum() or character in (b"*", b"[") else character


def _form(document: Document, names: dict[bytes, int], before: bytes, after: bytes) -> Form:
    sign, is_bare = _sign(after), not before.strip()
    if b"#define" in before:
        return Form.VARIABLES
    if _CASE.match(before) or after.startswith((b"=>", b"->")):
        return Form.CASES
    if sign in (b"=", b":") and not is_bare and _VARIABLE.fullmatch(before):
        return Form.VARIABLES
    twice = sum(document.lines[line].count(name) > 1 for name, line in names.items())
    if twice >= _MOSTLY * len(names):
        return Form.COPIES
    if not _sign(after.lstrip(b"\"'")) and _ITEM.fullmatch(before + b"x"):
        return Form.NAMES
    if sign == b"type":
        return Form.FIELDS
    if sign == b"=" and is_bare and not after.endswith(b","):
        return Form.VARIABLES
    is_key = before.endswith((b'"', b"'", b"[")) or (b"." in before and sign in (b":", b"]"))
    return Form.TABLE if is_key else Form.VALUES


def _beside(document: Document, line: int, step: int) -> Iterator[int]:
    """The lines of code above or below one, at its depth, up to the end of its block."""
    depth, reach = _indentation(document.lines[line]), line + step * _LONGEST_LIST
    for at in range(line + step, max(0, min(len(document.keys), reach)), step):
        text = document.lines[at]
        if not document.keys[at] or (text.startswith(b"#") and depth):
            continue
        if _indentation(text) < depth:
            return
        if _indentation(text) == depth:
            yield at


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def block_around(document: Document, lines: range) -> range:
    """These lines with the rest of their block, from the line that opens it."""
    depth, end = _indentation(document.lines[lines.start]), len(document.keys)
    if not depth:
        return lines

    def is_outside(at: int) -> bool:
        text = document.lines[at]
        is_code = document.keys[at] and not _DIRECTIVE.match(text) and text.strip() != b"{"
        return bool(is_code) and _indentation(text) < depth

    first = next(filter(is_outside, range(lines.start - 1, 0, -1)), 1)
    return range(first, next(filter(is_outside, range(lines.stop, end)), end))


def is_an_exception(document: Document, line: int) -> bool:
    """Whether a line is in a list of what to ignore, where a stale or missing entry is fine."""
    inner = block_around(document, range(line, line + 1))
    headings = (line, inner.start, block_around(document, inner).start)
    return any(_EXCEPTS.match(document.lines[at]) for at in headings)


def groups_holding(document: Document, names: Collection[bytes]) -> Iterator[Group]:
    """Each list in which all of these names are members."""
    rarest, seen = min(sorted(names), key=document.content.count), set[int]()
    for line, code in enumerate(document.code):
        if rarest in code and line not in seen and document.product_keys[line]:
            group = group_around(document, line, rarest)
            if group and all(name in group.names for name in names):
                seen.update(group.lines)
                yield group


def fields_read(document: Document, lines: range) -> Iterator[Group]:
    """For each variable in these lines, the fields of it that they use."""
    owners: dict[bytes, dict[bytes, int]] = {}
    for line in range(lines.start, min(lines.stop, len(document.code))):
        for owner, name in _FIELD.findall(document.product_keys[line] and document.code[line]):
            owners.setdefault(owner, {}).setdefault(name, line)
    return (Group(names, Form.VALUES) for names in owners.values())
