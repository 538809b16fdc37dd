"""Keys that name the code behind a cached value, so that no value outlives a change to it."""

import hashlib
import os
import sys
from enum import Enum
from functools import cache
from io import FileIO
from pathlib import Path

_SOURCES = (".py", ".json", ".scm", ".toml")


class Stage(Enum):
    """A step whose results are kept, with the packages and libraries that decide them."""

    MINING = ("text.py", "cache", "source", "git", "history"), ()
    ANALYSIS = (*MINING[0], "change"), ("lizard", "radon", "tree_sitter")
    RANKING = (*ANALYSIS[0], "flags", "ranking"), ANALYSIS[1]

    def key(self, *inputs: object) -> str:
        """`inputs` must name everything else that the value depends on."""
        return hashlib.sha256(_version(self) + ascii(inputs).encode()).hexdigest()[:24]


@cache
def _version(stage: Stage) -> bytes:
    packages, libraries = stage.value
    installed = [sys.version_info[:2], *map(_installed, libraries)]
    return hashlib.sha256(b"".join(map(_digest, packages)) + ascii(installed).encode()).digest()


@cache
def _digest(package: str) -> bytes:
    """Of its code and shipped models, in every subpackage."""
    top = Path(__file__).parents[1] / package
    found = (f"{folder}/{name}" for folder, _, names in os.walk(top) for name in names)
    digest = hashlib.sha256()
    for path in [top] if top.suffix else sorted(f for f in found if f.endswith(_SOURCES)):
        with FileIO(path) as file:  # unbuffered, since every run reads hundreds
            digest.update(file.read())
    return digest.digest()


def _installed(library: str) -> list[str]:
    """Its name with its version, found without the time that importing it would take."""
    return sorted(name for name in _distributions() if name.startswith(library))


@cache
def _distributions() -> list[str]:
    folders = (Path(folder) for folder in sys.path if folder)
    return [found.name for folder in folders for found in folder.glob("*.dist-info")]
