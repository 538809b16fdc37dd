"""How people write values. pydantic checks them, and is imported only once there is a document."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from types import UnionType
from typing import Annotated, Any, ClassVar, Union, get_args, get_origin

from qa_gate.errors import suggest

Place = tuple[str | int, ...]


class PlacedError(ValueError):
    """Raised by a validator to point at a value below the one that it checks."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


class LoneValue(list[Any]):
    """A list that was written as one value, without brackets."""


def split_at_commas(items: Any) -> Any:
    """`a, b` without brackets is a list too."""
    if isinstance(items, LoneValue) and isinstance(items[0], str):
        return [item.strip() for item in re.split("[,;\n]", items[0]) if item.strip()]
    return items


@dataclass(eq=False)
class Checked:
    """In `Annotated`, it stands for pydantic's own annotations, as a group that pydantic opens."""

    __is_annotated_types_grouped_metadata__ = True

    before: Callable[[Any], Any] | None = None
    instead: Callable[[Any], Any] | None = None
    after: Callable[[Any], Any] | None = None
    written: object = None
    """The type that people may write, where `before` or `instead` takes more than its own."""
    least: float | None = None
    most: float | None = None
    is_text_or_number: bool = False

    def __iter__(self) -> Iterator[object]:
        import pydantic

        written = {"json_schema_input_type": self.written} if self.written else {}
        if self.before:
            yield pydantic.BeforeValidator(self.before, **written)
        if self.instead:
            yield pydantic.PlainValidator(self.instead, **written)
        if self.after:
            yield pydantic.AfterValidator(self.after)
        if self.is_text_or_number:
            yield pydantic.WithJsonSchema({"type": ["string", "number"]})
        limits: Any = pydantic.Field(ge=self.least, le=self.most)
        yield from limits.metadata


COMMAS = Checked(before=split_at_commas)


class Settings:
    """A frozen dataclass that is a part of the config."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> object:
        from pydantic_core.core_schema import no_info_before_validator_function

        tidied = partial(as_people_write, cls.__annotations__)
        return no_info_before_validator_function(tidied, handler(source))


def as_people_write(types: Mapping[str, Any], written: Any) -> Any:
    """An empty value means the default, or an empty list; a lone value is a list of one.

    `types` has that of each key. Unknown keys are errors, since they are usually misspelt.
    """
    if not isinstance(written, dict):
        return written
    tidy = {}
    for key, value in written.items():
        if key not in types:
            raise PlacedError((key,), f"unknown key; {suggest(key, types)}")
        if (value is None or isinstance(value, str | dict)) and _is_list(types[key]):
            tidy[key] = [] if value is None else LoneValue([value])
        elif value is not None:
            tidy[key] = value
    return tidy


@cache
def _is_list(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, UnionType, Annotated):
        return _is_list(get_args(annotation)[0])
    return origin in (tuple, list, frozenset)
