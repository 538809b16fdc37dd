"""The parts of a document that a person wrote: a config or a record."""

import re
from functools import cache
from types import UnionType
from typing import Annotated, Any, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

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


class Section(BaseModel):
    """A part of a document. Unknown keys are errors, since they are usually misspelt."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
    )

    @classmethod
    def defaults(cls) -> Self:
        """As of an empty document, without the time that it takes to build a validator."""
        return cls.model_construct()

    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, written: Any) -> Any:
        """An empty value means the default, or an empty list; a lone value is a list of one."""
        if not isinstance(written, dict):
            return written
        takes_list = _keys(cls)
        tidy = {}
        for key, value in written.items():
            if key not in takes_list:
                raise PlacedError((key,), f"unknown key; {suggest(key, takes_list)}")
            if takes_list[key] and (value is None or isinstance(value, str | dict)):
                tidy[key] = [] if value is None else LoneValue([value])
            elif value is not None:
                tidy[key] = value
        return tidy


@cache
def _keys(model: type[Section]) -> dict[str, bool]:
    fields = model.model_fields
    return {field.alias or name: _is_list(field.annotation) for name, field in fields.items()}


def _is_list(annotation: Any) -> bool:
    origin = get_origin(annotation)
    if origin in (Union, UnionType, Annotated):
        return _is_list(get_args(annotation)[0])
    return origin in (tuple, list, frozenset)
