"""What we know of other tools is data: TOML files of patterns, beside the code that reads them.

Each pattern is a verbose regular expression that ignores case.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@cache
def table(name: str) -> Row:
    """`name` is its path from this folder, without the extension."""
    import tomllib

    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE | re.IGNORECASE | re.MULTILINE)


def fits(source: str, text: str) -> bool:
    return bool(pattern(source).fullmatch(text))


def decoded(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
