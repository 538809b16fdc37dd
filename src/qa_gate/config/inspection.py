"""Settings for estimates of the defects that remain."""

from qa_gate.config.documents import Section


class InspectionSettings(Section):
    pass
