"""Lines of code as HTML, with a class on each kind of token that a page colours."""

from collections.abc import Sequence
from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, Text, _TokenType
from pygments.util import ClassNotFound

from qa_gate.source.languages import language_of, lexer_name
from qa_gate.text import printable_code, shortened

_CLASSES = (
    (Comment.Preproc, "k"), (Comment, "c"), (String, "s"), (Number, "n"), (Keyword, "k"),
    (Name.Function, "f"), (Name.Class, "f"),
)  # fmt: skip
_LONGEST_LINE = 500
"""Beyond it, some lexers take minutes, and nobody reads on."""


def highlighted(lines: Sequence[str], path: str) -> list[str]:
    """One for each line. All of the code is escaped."""
    plain = "".join(f"{shortened(printable_code(line), _LONGEST_LINE)}\n" for line in lines)
    language = language_of(path)
    lexer = _lexer(lexer_name(language)) if language else None
    tokens = [each[1:] for each in lexer.get_tokens_unprocessed(plain)] if lexer else []
    # A reader must see the code as it is, whatever a lexer makes of a fragment.
    if "".join(text for _, text in tokens) != plain:
        tokens = [(Text, plain)]
    parts = []
    for token, text in tokens:
        text, name = escape(text, quote=False), _class_of(token)
        if name and text.strip():
            text = "\n".join(line and f"<i class={name}>{line}</i>" for line in text.split("\n"))
        parts.append(text)
    return "".join(parts).split("\n")[:-1]


@cache
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_by_name(name, startinline=True)
    except ClassNotFound:
        return None


@cache
def _class_of(token: _TokenType) -> str:
    return next((name for kind, name in _CLASSES if token[: len(kind)] == kind), "")
