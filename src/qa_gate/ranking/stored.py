"""A ranking as plain data for the cache, and back. It holds no code and no links yet."""

import json
from collections.abc import Callable
from dataclasses import fields
from datetime import date
from typing import Any

from qa_gate.change.account.mechanical import Mechanical
from qa_gate.flags.flag import Flag
from qa_gate.ranking import result

_CLASSES = (
    result.Ranking, result.RankedFile, result.RankedUnit, result.PastFix, result.SkippedFile,
    result.Release, result.MergedChange, result.EarlierRelease, result.UnitEdit, Flag, Mechanical,
)  # fmt: skip
_MAKERS: dict[str, Callable[..., object]] = {
    **{kind.__name__: kind for kind in _CLASSES},
    "date": date.fromisoformat,
    "bytes": bytes.fromhex,
    "frozenset": frozenset,
}


def pack(ranking: result.Ranking) -> str:
    return json.dumps(ranking, default=_tagged, separators=(",", ":"))


def _tagged(value: Any) -> dict[str, Any]:
    """Its class, with what makes it again."""
    name = type(value).__name__
    if isinstance(value, date):
        return {name: [value.isoformat()]}
    if isinstance(value, bytes | frozenset):
        return {name: [value.hex() if isinstance(value, bytes) else sorted(value)]}
    return {name: [getattr(value, field.name) for field in fields(value)]}


def unpack(packed: str) -> result.Ranking:
    ranking: result.Ranking = json.loads(packed, object_hook=_untagged)
    return ranking


def _untagged(tagged: dict[str, Any]) -> object:
    for name, values in tagged.items():
        return _MAKERS[name](*_as_tuple(values))
    return tagged


def _as_tuple(items: list[Any]) -> tuple[Any, ...]:
    return tuple([_as_tuple(item) if type(item) is list else item for item in items])
