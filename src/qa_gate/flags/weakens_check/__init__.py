"""CI, a linter or a type checker checks less."""

from collections.abc import Iterable

from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag


def weakened_checks(changed: Changed) -> Iterable[Flag]:
    return ()  # not built yet
