"""Read a YAML document that a person wrote into a validated model."""

from typing import TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from qa_gate.errors import InputError


class Section(BaseModel):
    """A part of a document. Unknown keys are errors, since they are usually misspelt."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, use_attribute_docstrings=True
    )


SectionT = TypeVar("SectionT", bound=Section)


def parse_document(model: type[SectionT], content: bytes, name: str) -> SectionT:
    try:
        return model.model_validate(yaml.load(content, yaml.BaseLoader) or {})
    except (yaml.YAMLError, ValidationError) as error:
        raise InputError(f"{name}: {error}") from error
