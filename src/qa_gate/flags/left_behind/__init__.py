"""What a change should have touched, outside its diff."""

from collections.abc import Iterable

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag


def left_behind(changed: Changed) -> Iterable[Flag]:
    return ()  # not built yet
