"""Markdown for GitHub and GitLab, in which users' text stays text."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from qa_gate.report.text import code_span, printable

_MAX_SHOWN = 200
_PLAIN_WORD = re.compile(r"(?i)\(?(?!GH-|www\.)([^\W_]+([-'.,][^\W_]+)*|\.\.\.)%?\)?[.,;:]?")


@dataclass(frozen=True)
class Links:
    base: str
    """The repository's address, up to /blob and /commit."""
    line_prefix: str = "L"
    """GitHub writes a range as L1-L9, GitLab as L1-9."""

    def file(self, commit: str, path: str) -> str:
        return f"{self.base}/blob/{commit}/{uri(path)}"

    def lines(self, commit: str, path: str, first: int, last: int) -> str:
        return f"{self.file(commit, path)}#L{first}-{self.line_prefix}{last}"

    def commit(self, commit: str) -> str:
        return f"{self.base}/commit/{commit}"


def uri(path: str) -> str:
    return quote(path, errors="surrogateescape")


def link(text: str, url: str | None) -> str:
    return f"[{text}]({url})" if url else text


def code(text: str) -> str:
    """A code span, without the middle of a text that would crowd out the rest."""
    if len(text) > _MAX_SHOWN:
        text = f"{text[: _MAX_SHOWN // 2]}…{text[-_MAX_SHOWN // 2 :]}"
    return code_span(text)


def prose(text: str) -> str:
    """Our own sentence, which may quote users. Each word that could be markup becomes code."""
    words = printable(text).split()
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else code(word) for word in words)
