"""The parts of a record that a person wrote."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from qa_gate.config.values import as_people_write


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, written: Any) -> Any:
        return as_people_write(_types(cls), written)


@cache
def _types(model: type[Section]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}
