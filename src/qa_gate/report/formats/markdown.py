"""Markdown for GitHub and GitLab, in which users' text stays text."""

import re

from qa_gate.patterns import regex
from qa_gate.text import code_span, printable

_MAX_SHOWN = 200
_PLAIN_WORD = regex(r"(?i)\(?(?!GH-|www\.)([^\W_]+([-'.,][^\W_]+)*|\.\.\.)%?\)?[.,;:]?")


def link(text: str, url: str | None) -> str:
    return f"[{text}]({url})" if url else text


def code(text: str) -> str:
    """A code span, without the middle of a text that would crowd out the rest."""
    if len(text) > _MAX_SHOWN:
        text = f"{text[: _MAX_SHOWN // 2]}…{text[-_MAX_SHOWN // 2 :]}"
    return code_span(text)


def prose(text: str) -> str:
    """Our own sentence, which may quote users between backticks.

    Any other word that could be markup becomes code too.
    """

    def safe(word: re.Match[str]) -> str:
        if word[1]:
            return code(word[1]) + word[2]
        return word[0] if _PLAIN_WORD.fullmatch(word[0]) else code(word[0])

    return " ".join(map(safe, re.finditer(r"`([^`]+)`([;,.]?)(?= |$)|\S+", printable(text))))
