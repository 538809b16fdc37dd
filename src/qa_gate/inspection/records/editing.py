"""Edit a record's text, leaving every comment and every other byte as it was."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import yaml

from qa_gate.errors import InputError
from qa_gate.files import decode
from qa_gate.inspection.records.record import Escape, Record, parse_record


def add_escapes(content: bytes, name: str, escapes: Sequence[Escape], total: int | None) -> bytes:
    """Append escapes and set `true_total`. The result is read back, and must say just that."""
    text, newline, before = _opened(content, name)
    # Another run may have recorded them since they were proposed.
    escapes = [escape for escape in escapes if escape not in before.escapes]
    changes: dict[str, object] = {"escapes": (*before.escapes, *escapes)}
    for escape in escapes:
        # JSON is YAML, on one line, and valid in either style of list.
        values = escape.model_dump(exclude_defaults=True).items()
        item = ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values)
        text = _put(text, "escapes", f"{{{item}}}", newline, append=True)
    if total is not None:
        text = _put(text, "true_total", str(total), newline, append=False)
        changes["true_total"] = total
    advice = "write `escapes` as a list with one `- ` item a line, or add them by hand"
    return _checked(text, content, name, before.model_copy(update=changes), advice)


def set_values(content: bytes, name: str, values: Mapping[str, str | float | None]) -> bytes:
    """Give these top-level keys new values. The result is read back, and must say just that."""
    text, newline, before = _opened(content, name)
    for key, value in values.items():
        text = _put(text, key, "null" if value is None else str(value), newline, append=False)
    advice = "set " + ", ".join(f"`{key}: {value}`" for key, value in values.items()) + " by hand"
    return _checked(text, content, name, before.model_copy(update=values), advice)


def _opened(content: bytes, name: str) -> tuple[str, str, Record]:
    """Its text, its line ending, and what it says."""
    text = decode(content, name)
    newline = "\r\n" if "\r\n" in text else "\n"
    text += "" if text.endswith("\n") else newline
    return text, newline, parse_record(text.encode(), name)


def _checked(text: str, original: bytes, name: str, expected: Record, advice: str) -> bytes:
    edited = text.encode(json.detect_encoding(original))
    with suppress(InputError):
        if parse_record(edited, name).model_dump() == expected.model_dump():
            return edited
    raise InputError(f"{name}: cannot edit this layout without harm; {advice}")


def _put(text: str, key: str, written: str, newline: str, append: bool) -> str:
    # Only positions are needed, and a letter in place of each @ keeps them.
    top: Any = next(yaml.compose_all(text.replace("@", "a"), yaml.CBaseLoader))
    indent = " " * top.value[0][0].start_mark.column
    node = next((value for name, value in top.value if name.value == key), None)
    if top.flow_style and node is None:
        start = top.start_mark.index + 1
        return f"{text[:start]}{key}: {f'[{written}]' if append else written}, {text[start:]}"
    item = f"{indent}  - {written}{newline}"
    if node is None:
        at = top.end_mark.index
        entry = f"{key}:{newline}{item}" if append else f"{key}: {written}{newline}"
        return f"{text[:at]}{indent}{entry}{text[at:]}"
    start, end = node.start_mark.index, node.end_mark.index
    if not isinstance(node, yaml.SequenceNode):
        if append and start == end:
            return _insert_line(text, end, item)
        space = " " if start == end else ""
        return text[:start] + space + (f"[{written}]" if append else written) + text[end:]
    if node.flow_style:
        at = node.value[-1].end_mark.index if node.value else start + 1
        return text[:at] + (", " if node.value else "") + written + text[at:]
    item = f"{' ' * node.start_mark.column}- {written}{newline}"
    return _insert_line(text, _last_value(node).end_mark.index, item)


def _last_value(node: yaml.Node) -> yaml.Node:
    """A block's own end lies past the comments that follow it, which belong to the next key."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node


def _insert_line(text: str, after: int, line: str) -> str:
    at = text.index("\n", after - 1) + 1
    return text[:at] + line + text[at:]
