"""Settings for mining history and ranking."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from qa_gate.config.values import COMMAS, Checked, Settings


def parse_share(value: object) -> float:
    """Read `20%` or `0.2`. A bare 20 is a percentage too; a bare 1 could be either."""
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise ValueError(f"{value!r} is not a share; write it like 20%") from None
    if text == "1":
        raise ValueError("1 could mean 1% or 100%; write the percent sign")
    share = number / 100 if text.endswith("%") or number > 1 else number
    if not 0 < share <= 1:
        raise ValueError(f"{value} is out of range; use more than 0% and at most 100%")
    return share


def _checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _checked_hash(commit: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{7,64}", commit):
        raise ValueError(f"{commit!r} is not a commit hash; give at least 7 of its digits")
    return commit.lower()


def as_in_gitignore(pattern: str) -> str:
    """People also type a path as their shell would take it: `./src/` or `src\\auth\\`."""
    pattern = re.sub(r"\\(?=\w|$)", "/", pattern.strip())
    return re.sub(r"^(!?)(?:\./)+", r"\1/", pattern)


PathPatterns = Annotated[tuple[Annotated[str, Checked(after=as_in_gitignore)], ...], COMMAS]
Share = Annotated[float, Checked(before=parse_share, is_text_or_number=True)]
ModelName = Literal["default", "rf", "ad", "dd"]
CommitHash = Annotated[str, Checked(after=_checked_hash)]


@dataclass(frozen=True)
class PathSettings(Settings):
    """Patterns are written as in `.gitignore`."""

    include: PathPatterns = ()
    """Paths to rank although they look like tests, docs, generated or vendored code."""
    exclude: PathPatterns = ()
    """Paths never to rank."""
    critical: PathPatterns = ()
    """Paths whose changes are always listed, and need an inspection once a rule is on."""


@dataclass(frozen=True)
class FixSettings(Settings):
    patterns: tuple[Annotated[str, Checked(after=_checked_pattern)], ...] = ()
    """Regular expressions; a commit whose message matches one is a fix."""
    include: tuple[CommitHash, ...] = ()
    """Commits that are fixes, whatever their messages say."""
    exclude: tuple[CommitHash, ...] = ()
    """Commits that are not fixes, whatever their messages say."""
