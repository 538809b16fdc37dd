"""The one place that differs, in code that looks the same."""

from collections.abc import Iterable

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag


def hidden_edits(changed: Changed) -> Iterable[Flag]:
    return ()  # not built yet
