"""Errors that users see. Each message names the cause and the next step."""

import difflib
from collections.abc import Iterable

_PATHS_SHOWN = 5


class QaGateError(Exception):
    """qa-gate could not do its work."""

    exit_status = 3


class InputError(QaGateError):
    """Bad usage or bad input."""

    exit_status = 2


class ForestsMissingError(QaGateError):
    """The Action starts without their libraries, and installs them on this status."""

    exit_status = 4


def suggest(word: str, known: Iterable[str]) -> str:
    """The likely mend for a word that is not among the known ones."""
    choices = list(known)
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean `{close[0]}`?" if close else f"use one of: {', '.join(choices)}"


def lacking_versions(paths: Iterable[str]) -> list[str]:
    """A warning about these paths, if there are any."""
    names = sorted(set(paths))
    shown = ", ".join(names[:_PATHS_SHOWN] + ["..."] * (len(names) > _PATHS_SHOWN))
    advice = "Their past is incomplete; `git fsck` lists the objects."
    return [f"The clone lacks versions of {shown}. {advice}"] if names else []
