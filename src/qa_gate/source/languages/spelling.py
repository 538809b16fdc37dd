"""How a language spells a role, read from its queries, to search text that is not parsed yet."""

import json
import re
from functools import cache
from pathlib import Path

from qa_gate.patterns import regex
from qa_gate.source.languages import Language

_PREDICATE = regex(r'\(#(match|eq|any-of)\? @\S+((?: "(?:[^"\\]|\\.)*")+)\)')
_STRING = regex(r'"(?:[^"\\]|\\.)*"')
_ANCHOR = regex(r"(?<![\[\\])\^(?:\[\^\\n\]\*)?|(?<!\\)\$")


@cache
def spelling(language: Language, *roles: str) -> re.Pattern[bytes]:
    """It finds the text of every node that has one of these roles, or a role below one of them.

    It is the last condition of each of their patterns without its anchors, so it finds more too.
    """
    files = (Path(__file__).with_name(f"{name}.scm") for name in language.queries.split())
    patterns = (each for f in files for each in re.split(r"\n(?=\S)", f.read_text("utf-8")))
    own = (each for each in patterns if any(f"@{role}" in each for role in roles))
    return re.compile("|".join(map(_condition, own)).encode() or b"(?!)")


def _condition(pattern: str) -> str:
    for kind, arguments in _PREDICATE.findall(pattern)[-1:]:
        texts = [json.loads(each) for each in _STRING.findall(arguments)]
        return _ANCHOR.sub("", texts[0]) if kind == "match" else "|".join(map(re.escape, texts))
    return "(?:)"  # its shape alone tells, which no search can see
