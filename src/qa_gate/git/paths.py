"""Paths between git's bytes and our text."""

import os
from collections.abc import Iterable


def decode_path(path: bytes) -> str:
    """Paths are bytes to git. This reads them alike under every locale, and loses nothing."""
    return path.decode("utf-8", "surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode("utf-8", "surrogateescape")


def as_arguments(paths: Iterable[str]) -> list[str]:
    """For the end of git's command line, under every locale."""
    return ["--", *(os.fsdecode(encode_path(path)) for path in paths)]
