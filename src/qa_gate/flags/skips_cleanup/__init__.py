"""A new exit skips what the other exits release."""

from collections.abc import Iterable

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag


def skipped_cleanups(changed: Changed) -> Iterable[Flag]:
    return ()  # not built yet
