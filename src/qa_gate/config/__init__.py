"""The settings in `.qa-gate/config.yml`."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from qa_gate.config.flags import FlagSettings
from qa_gate.config.gate import CommentSettings, GateSettings
from qa_gate.config.inspection import InspectionSettings
from qa_gate.config.ranking import FixSettings, ModelName, PathSettings, Share
from qa_gate.config.values import Checked, Settings

CONFIG_PATHS = (".qa-gate/config.yml", ".qa-gate/config.yaml")


@dataclass(frozen=True)
class Config(Settings):
    version: Annotated[int, Checked(least=1, most=1)] = 1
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
    paths: PathSettings = field(default_factory=PathSettings)
    fixes: FixSettings = field(default_factory=FixSettings)
    flags: FlagSettings = field(default_factory=FlagSettings)
    inspection: InspectionSettings = field(default_factory=InspectionSettings)
    gate: GateSettings = field(default_factory=GateSettings)
    comment: CommentSettings = field(default_factory=CommentSettings)
