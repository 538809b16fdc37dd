"""Tell a document that people read from text that a program serves, sends or obeys."""

import posixpath
from collections.abc import Iterable

from qa_gate.patterns import regex
from qa_gate.source.kinds.kind import Kind
from qa_gate.source.kinds.names import product_kind

_MARKUP = r"md|markdown|rst|adoc|asciidoc|rdoc|pod|tex|org"
_PICTURES = r"png|jpe?g|gif|webp|svg|ico|pdf|mp4|drawio|puml|mmd|dot"
_IN_A_MANUAL = regex(
    rf"(?i)[^.]*|.*\.(?:{_MARKUP}|mdx|txt|[1-9]|\d+|{_PICTURES}|\w*fix|feature|misc)"
)
_AT_THE_TOP = regex(rf"(?i)[^/]*\.(?:{_MARKUP})")
# By custom, the documents that stand among code are named in capitals.
_AMONG_CODE = regex(
    rf"(?:[A-Z][-A-Z_\d.]+|(?i:readme|licen[cs]e|changelog))(?:[-._][a-z]{{2}}\w*)?\.(?:{_MARKUP})"
    r"|(?i:readme|licen[cs]e|copying|notice|authors|changes|changelog|news|thanks|todo|install"
    r"|contributors|maintainers|release-notes)(?:-[-A-Z\d.]+)?(?:\.txt)?"
)
_PROMPT = regex(
    r"(?i)(?<![a-z])(?:prompts?|instructions|skills?)(?![a-z])|(?-i:(?:AGENTS|CLAUDE)\.)"
)
_PAGE = regex(r"(?<![^/])(?:page\.mdx?$|src/pages/)")
_TEXT = (Kind.SHIPPED_TEXT, Kind.BINARY, Kind.DATA, Kind.UNKNOWN)
_SCRIPT, _FRONT_MATTER = b"#!", (b"---\n", b"---\r\n", b"+++")


def is_markup(path: str) -> bool:
    return bool(_AT_THE_TOP.fullmatch(posixpath.basename(path)))


def belongs_to_a_manual(path: str, versions: Iterable[bytes]) -> bool:
    """Whether a file in a folder of documents is one of them, or one of their pictures."""
    name = posixpath.basename(path)
    if not _IN_A_MANUAL.fullmatch(name) or product_kind(path) not in _TEXT or _PAGE.search(path):
        return False
    if path.startswith(".") and _PROMPT.search(path):
        return False
    return not any(content.startswith(_SCRIPT) for content in versions)


def stands_alone(path: str, versions: Iterable[bytes]) -> bool:
    """Whether a file outside such a folder is a document. Front matter is there for a program."""
    is_named = _AT_THE_TOP.fullmatch(path) or _AMONG_CODE.fullmatch(posixpath.basename(path))
    if not is_named or _PROMPT.search(path):
        return False
    return not any(content.startswith((_SCRIPT, *_FRONT_MATTER)) for content in versions)
