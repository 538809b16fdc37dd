"""A migration drops or empties a table or a column."""

from collections.abc import Iterable

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag


def destroyed_data(changed: Changed) -> Iterable[Flag]:
    return ()  # not built yet
