"""A statement keeps its guard's name, or its SQL, and what that demands shrinks."""

import re

from qa_gate.flags.removes_guard import protections
from qa_gate.flags.removes_guard.protections import (
    LOGIN,
    OWNER,
    PRIVILEGE,
    VALIDATION,
    Protection,
    applied_by,
)
from qa_gate.flags.tokens import Tokens, is_string, surplus, words
from qa_gate.patterns import regex
from qa_gate.source.statements import Statement

_SQL = regex(rb"(?is)\b(?:select|update|delete|insert)\b.*\b(?:from|set|into)\b|\bwhere\b|= ?\?")
_SQL_OWNER = regex(
    rb"(?i)\b(?:where|and)\s+[\w.\"`]*?(?:user|owner|tenant|account|org|organi[sz]ation|author"
    rb"|customer|team|workspace)_?id\W?\s*="
)
_PLACEHOLDER = regex(rb"\?|\$\d|%s|%\(\w+\)s|(?<![:\w])[:@]\w+")
_INTERPOLATED = regex(rb"[$#]?\{[\w$}]|\$[a-zA-Z]|(?:=|LIKE) ?'?%?[\"'](?: |$)")
_FORMATS = (b"%", b"format", b"Sprintf", b"Format", b"sprintf")
_SCHEMAS = (b"z", b"Joi", b"yup", b"Field", b"body", b"RuleFor", b"Rule")
_RULES = regex(rb"\b(?:binding|validate):\"[^\"]*\"|^['\"](?:required|nullable|sometimes)\b[^ ]*$")
_RANKS = regex(rb"\b(?:admin\w*|superuser|staff|roles?|policy|owner|manager)\b")
_RELAXES: tuple[list[bytes], ...] = ([], [b"optional"], [b"nullable"], [b"any"], [b"sometimes"])
_LONGEST_SQL = 4000
"""In letters. A longer text is a script, and searching it takes quadratic time."""


def lost_in_sql(was: Tokens, now: Tokens) -> Protection | None:
    old, new = (b" ".join(t for t in side if is_string(t))[:_LONGEST_SQL] for side in (was, now))
    if not _SQL.search(old) or not _SQL.search(new):
        return None
    is_formatted = any(now.count(sign) > was.count(sign) for sign in _FORMATS)
    is_filled_in = _falls(_INTERPOLATED, new, old) and _falls(_PLACEHOLDER, old, new)
    has_fewer_arguments = now.count(b",") < was.count(b",") or _falls(_PLACEHOLDER, old, new)
    if is_filled_in or (is_formatted and has_fewer_arguments and _PLACEHOLDER.search(old)):
        return protections.PARAMETERS
    gained = surplus(words(new).split(), words(old).split())
    return OWNER if all(map(bytes.isdigit, gained)) and _falls(_SQL_OWNER, old, new) else None


def _falls(pattern: re.Pattern[bytes], old: bytes, new: bytes) -> bool:
    return len(pattern.findall(new)) < len(pattern.findall(old))


def lost_rule(old: Statement, was: Tokens, now: Tokens, names: list[bytes]) -> Protection | None:
    """`names` are those that say what the statement does."""
    before, after = (words(b" ".join(side)).split() for side in (was, now))
    lost, gained = surplus(before, after), surplus(after, before)
    if not lost or old.has("function", "type", "condition"):
        return None
    guard = next(filter(None, map(applied_by, names)), None)
    if guard in (PRIVILEGE, LOGIN) and _RANKS.search(b" ".join(lost)):
        is_lower = _ranks(after) < _ranks(before) or (b"admin" in lost and b"user" in gained)
        return PRIVILEGE if is_lower and len(gained) <= 2 else None
    if gained not in _RELAXES:
        return None
    is_declared = guard is VALIDATION and was[0].startswith(b"validates")
    is_a_schema = any(name in _SCHEMAS for name in was[:6]) and bool(old.callees)
    loses_a_limit = any(map(protections.CONSTRAINT.fullmatch, lost))
    has_rules = any(_RULES.search(token) for token in was if is_string(token))
    return VALIDATION if is_declared or (is_a_schema and loses_a_limit) or has_rules else None


def _ranks(own: list[bytes]) -> bool:
    return bool(_RANKS.search(b" ".join(own)))
