"""Read a YAML document that a person wrote into a validated model.

Every value is read as text and the model gives it its type, so a reviewer called `no` and a commit
typed as `12e4567` stay what they are.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from qa_gate.config.values import Place
from qa_gate.errors import InputError
from qa_gate.files import decode

MAX_DEPTH = 20
MAX_VALUES = 100_000
_MAX_PROBLEMS = 5
_TOO_DEEP = f"nesting is over the limit of {MAX_DEPTH} levels; flatten it"

# YAML reserves a leading @, but people type @name. This private character stands in for it.
_AT = "\U0010fffd"
_EMPTY = frozenset({"", "~", "null", "Null", "NULL"})
_EXPECTED = {
    "bool": "true or false",
    "dataclass": "`key: value` lines",
    "dict": "`key: value` lines",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "`key: value` lines",
    "string": "one piece of text (put it in quotes if it holds a colon or brackets)",
    "tuple": "a list",
}

Document = TypeVar("Document")


def parse_document(model: type[Document], content: bytes, name: str) -> Document:
    """Raises InputError, with one `name:line: cause` line for each problem."""
    reader = _Reader(decode(content, name), name)
    validator: TypeAdapter[Document] = _validator(model)  # type: ignore[arg-type]
    try:
        return validator.validate_python(reader.document())
    except ValidationError as error:
        problems = [reader.describe(problem) for problem in error.errors()[:_MAX_PROBLEMS]]
        raise InputError("\n".join(problems)) from None


@cache
def _validator(model: type) -> TypeAdapter[Any]:
    """Building one takes several times as long as reading a record."""
    return TypeAdapter(model)


class _Reader:
    """Builds values from the parser's events, so that a limit stops it before any harm is done."""

    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name
        self._next: Any = None
        self._starts: dict[Place, Any] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        found = None
        try:
            self._next = yaml.CBaseLoader(self._text.replace("@", _AT)).get_event
            while event := self._next():
                if not isinstance(event, yaml.NodeEvent):
                    continue
                value = self._value(event, ())
                if found is not None and value is not None:
                    raise self._at(event, "a second document starts here; keep one in each file")
                found = found if value is None else value
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = self._text.count("\n", 0, max(0, self._text.find(chr(error.character))))
            raise self._error(line, "there is a control character here; delete it") from None
        return {} if found is None else found

    def describe(self, problem: Mapping[str, Any]) -> str:
        error = problem.get("ctx", {}).get("error")
        place = (*problem["loc"], *getattr(error, "place", ()))
        keys = ".".join(part for part in place if isinstance(part, str))
        while place and place not in self._starts:
            place = place[:-1]
        cause = f"`{keys}`: {_cause(problem)}" if keys else _cause(problem)
        return str(self._error(_line(self._starts[place]) if place else 0, cause))

    def _value(self, event: Any, place: Place) -> Any:
        before = self._values
        self._values += 1
        kind = type(event)
        value: Any
        if kind is yaml.ScalarEvent:
            value = event.value.replace(_AT, "@")
            if value in _EMPTY and not event.style:
                value = self._empty(event, place)
        elif kind is yaml.AliasEvent:
            return self._alias(event)
        elif len(place) >= MAX_DEPTH:
            raise self._at(event, _TOO_DEEP)
        elif kind is yaml.SequenceStartEvent:
            value = self._list(place)
        else:
            value = self._mapping(place)
        if self._values > MAX_VALUES:
            raise self._at(event, f"the file is over the limit of {MAX_VALUES:,} values")
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _empty(self, event: Any, place: Place) -> str | None:
        if event.value and place and isinstance(place[-1], int):
            return str(event.value)
        start = event.end_mark.index
        if number := re.match(r" +#(\d+)[ \r]*(\n|$)", self._text[start : start + 20]):
            raise self._at(event, f"# starts a comment in YAML; write {number[1]} without it")
        return None

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._at(event, "a value that starts with * must be in quotes")
        value, size = self._anchors[event.anchor]
        self._values += size
        if self._values > MAX_VALUES:
            raise self._at(event, f"aliases expand past the limit of {MAX_VALUES:,} values")
        return value

    def _list(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            inner = (*place, len(items))
            self._starts[inner] = event
            if (item := self._value(event, inner)) is not None:
                items.append(item)
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self._at(event, "a key must be plain text; put the value in quotes")
            key = event.value.replace(_AT, "@")
            inner = (*place, key)
            if key in pairs:
                first = _line(self._starts[inner]) + 1
                raise self._at(event, f"`{key}` is repeated (first on line {first}); keep one")
            self._starts[inner] = event
            pairs[key] = self._value(self._next(), inner)
        return pairs

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed else error.problem_mark
        line = getattr(mark, "line", 0)
        written = "".join(self._text.split("\n")[line : line + 1])
        if "nesting" in str(error.problem):
            return self._error(line, _TOO_DEEP)
        if re.match(r" *\t", written):
            mend = "indent with spaces, not tabs"
        elif "\xa0" in self._text:
            mend = "replace the no-break spaces in this file with plain ones"
        elif written.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            mend = "resolve the merge conflict"
        elif unclosed:
            mend = "look for a missing bracket, quote, comma or colon"
        else:
            mend = "check the indentation, and quote text that holds `: ` or starts with a symbol"
        return self._error(line, f"this is not valid YAML ({error.problem}); {mend}")

    def _at(self, event: Any, cause: str) -> InputError:
        return self._error(_line(event), cause)

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._name}:{line + 1}: {cause}")


def _line(event: Any) -> int:
    return int(event.start_mark.line)


def _cause(problem: Mapping[str, Any]) -> str:
    kind, written = problem["type"], problem["input"]
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    if kind == "missing":
        return "this key is missing or empty; add it"
    shown = f", not {written[:60]!r}" if isinstance(written, str) else ""
    if kind.endswith(("_type", "_parsing")) and (wanted := _EXPECTED.get(kind.split("_")[0])):
        return f"expected {wanted}{shown}"
    return re.sub(r"^\w+ should", "should", problem["msg"]) + shown
