"""Decide whether a change repairs a defect, and say why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qa_gate.history.fix_messages import named_commits, split_message, title_of

__all__ = [
    "DETECTOR_VERSION",
    "Conventions",
    "DiffShape",
    "fix_reason",
    "named_commits",
    "title_of",
]

DETECTOR_VERSION = "1"

_TYPE = re.compile(r"(fix|feat|docs|style|refactor|perf|test|build|ci|chore)(?:\(.*?\))?!?:")
_CHORE = re.compile(r"\b(?:typos?|lint|warnings?|docs?|tests?|build|ci|bump|deps|spelling)\b")
_FIX = re.compile(r"\b(?:fix(?:e[sd])?|bug|bugfix|crash|leak|regression|wrong|broken|revert)\b")


@dataclass(frozen=True)
class DiffShape:
    """A change's product code, without comments and blank, reformatted or moved lines."""

    files: int
    added: int
    deleted: int
    new_files: int
    tests_changed: bool


@dataclass(frozen=True)
class Conventions:
    """What this repository's earlier titles look like."""

    typed: float = 0.0

    def after(self, title: str) -> "Conventions":
        return Conventions(self.typed + (bool(_TYPE.match(title)) - self.typed) / 50)


def fix_reason(
    message: str,
    *,
    branch_messages: Sequence[str] = (),
    author: str = "",
    shape: DiffShape | None = None,
    conventions: Conventions = Conventions(),  # noqa: B008 (frozen)
    patterns: Sequence[re.Pattern[str]] = (),
) -> str | None:
    """Why this change is a fix, or None if it is not one."""
    for pattern in patterns:
        if pattern.search(message):
            return f'matches the configured pattern "{pattern.pattern}"'
    title = title_of(message, branch_messages).lower()
    if "[bot]" in author or _CHORE.search(title):
        return None
    if kind := _TYPE.match(title):
        return 'conventional commit "fix:"' if kind[1] == "fix" else None
    if word := _FIX.search(title):
        return f'says "{word[0]}"'
    if named := named_commits(split_message(message)[1]):
        return f"names {named[0][:7]} as the cause"
    return None
