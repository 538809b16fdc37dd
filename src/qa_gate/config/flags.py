"""Settings for flags."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from qa_gate.config.ranking import as_in_gitignore
from qa_gate.config.values import COMMAS, Checked, LoneValue, Settings, split_at_commas
from qa_gate.errors import suggest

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
FlagKinds = Annotated[tuple[FlagKind, ...], COMMAS]
_KINDS: tuple[str, ...] = get_args(FlagKind)
_SIGNS_OF_A_PATH = frozenset("/\\.*?[")
"""Without one it is a misspelt kind, which must not pass for a path that matches nothing."""


def _ignored(entry: Any) -> str | dict[str, tuple[str, ...]]:
    if isinstance(entry, dict):
        return {_kind(kind): _patterns(kind, paths) for kind, paths in entry.items()}
    if not isinstance(entry, str):
        raise ValueError("expected a kind of flag, a path, or `KIND: PATHS`")
    if _SIGNS_OF_A_PATH.isdisjoint(entry):
        return _kind(entry, f"; for a path, write `{entry}/` or `/{entry}`")
    kind, colon, _ = entry.partition(":")
    if colon and kind in _KINDS:
        raise ValueError(f"put a space after `{kind}:`, and no quotes around both")
    return as_in_gitignore(entry)


def _kind(word: str, advice: str = "") -> str:
    if word not in _KINDS:
        raise ValueError(f"{word!r} is no kind of flag{advice}; {suggest(word, _KINDS)}")
    return word


def _patterns(kind: str, paths: Any) -> tuple[str, ...]:
    listed = split_at_commas(LoneValue([paths])) if isinstance(paths, str) else paths
    if not isinstance(listed, list | tuple) or not all(isinstance(each, str) for each in listed):
        raise ValueError(f"list the paths in which to ignore `{kind}`")
    return tuple(map(as_in_gitignore, listed))


Ignored = Annotated[
    str | dict[str, tuple[str, ...]],
    Checked(instead=_ignored, written=FlagKind | str | dict[FlagKind, str | list[str]]),
]


@dataclass(frozen=True)
class FlagSettings(Settings):
    ignore: Annotated[tuple[Ignored, ...], COMMAS] = ()
    """Kinds of flag never to raise, paths in which to raise none, or `KIND: PATHS`."""
    inspect: FlagKinds = ()
    """Kinds of flag that make a change need an inspection, unless a reviewer accepts them."""

    def ignored_paths(self, kind: FlagKind) -> list[str]:
        """The patterns that apply to a kind, in the order in which they were written."""
        patterns: list[str] = []
        for entry in self.ignore:
            if isinstance(entry, dict):
                patterns += entry.get(kind, ())
            elif entry not in _KINDS:
                patterns.append(entry)
        return patterns
