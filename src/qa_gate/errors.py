"""Errors that users see. Each message names the cause and the next step."""


class QaGateError(Exception):
    """qa-gate could not do its work."""

    exit_status = 3


class InputError(QaGateError):
    """Bad usage or bad input."""

    exit_status = 2
