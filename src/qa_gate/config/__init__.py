"""The settings in `.qa-gate/config.yml`."""

from typing import Annotated, Literal

from pydantic import Field

from qa_gate.config.documents import Section
from qa_gate.config.flags import FlagSettings
from qa_gate.config.gate import CommentSettings, GateSettings
from qa_gate.config.inspection import InspectionSettings
from qa_gate.config.ranking import FixSettings, ModelName, PathSettings, Share

CONFIG_PATHS = (".qa-gate/config.yml", ".qa-gate/config.yaml")


class Config(Section):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    """The version of this file's format."""
    budget: Share = 0.2
    """The share of a change's review effort to spend, such as 20%."""
    effort: Literal["complexity", "lines"] = "complexity"
    """What review effort is counted in."""
    model: ModelName = "default"
    """The model that ranks: the default, or one of Mende and Koschke's forests."""
    default_branch: str | None = None
    """The branch that work is merged into, where it cannot be told from the clone."""
    release_tags: str | None = None
    """A glob for the family of tags that mark releases, such as `v*`."""
    paths: PathSettings = Field(default_factory=PathSettings.defaults)
    fixes: FixSettings = Field(default_factory=FixSettings.defaults)
    flags: FlagSettings = Field(default_factory=FlagSettings.defaults)
    inspection: InspectionSettings = Field(default_factory=InspectionSettings.defaults)
    gate: GateSettings = Field(default_factory=GateSettings.defaults)
    comment: CommentSettings = Field(default_factory=CommentSettings.defaults)
