"""Settings for the gate and its comment."""

from qa_gate.config.documents import Section


class GateSettings(Section):
    pass


class CommentSettings(Section):
    pass
