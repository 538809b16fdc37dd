"""A ranking as plain data for the cache, and back."""

import json
from dataclasses import fields
from datetime import date
from typing import Any

from qa_gate.ranking.result import PastFix, RankedFile, RankedUnit, Ranking, SkippedFile

_TYPES = {kind.__name__: kind for kind in (Ranking, RankedFile, RankedUnit, PastFix, SkippedFile)}


def pack(ranking: Ranking) -> str:
    """For a whole tree, before its code and links are added."""
    return json.dumps(ranking, default=_tagged, separators=(",", ":"))


def _tagged(value: Any) -> dict[str, Any]:
    if isinstance(value, date):
        return {"date": value.isoformat()}
    return {type(value).__name__: [getattr(value, field.name) for field in fields(value)]}


def unpack(packed: str) -> Ranking:
    ranking: Ranking = json.loads(packed, object_hook=_untagged)
    return ranking


def _untagged(tagged: dict[str, Any]) -> object:
    if not tagged:
        return tagged
    ((name, values),) = tagged.items()
    return date.fromisoformat(values) if name == "date" else _TYPES[name](*_as_tuple(values))


def _as_tuple(items: list[Any]) -> tuple[Any, ...]:
    return tuple([_as_tuple(item) if type(item) is list else item for item in items])
