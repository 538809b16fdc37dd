"""Settings for flags."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from qa_gate.config.documents import Section, split_at_commas

FlagKind = Literal[
    "undoes-fix",
    "removes-guard",
    "disables-code",
    "weakens-test",
    "weakens-check",
    "destroys-data",
    "hidden-edit",
    "skips-cleanup",
    "left-behind",
    "untested",
    "critical",
]
FlagKinds = Annotated[tuple[FlagKind, ...], BeforeValidator(split_at_commas)]


class FlagSettings(Section):
    ignore: FlagKinds = ()
    """Kinds of flag never to raise."""
    inspect: FlagKinds = ()
    """Kinds of flag that make a change need an inspection. The others only advise."""
