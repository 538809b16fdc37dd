"""Tell code from comments and formatting, in whole files and in the fragments of a diff.

Everything works on bytes, and a line ends at b"\\n" only, as it does for git.
"""

import re
import string
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from qa_gate.patterns import regex
from qa_gate.source.languages import Language, syntax
from qa_gate.source.languages.syntax import Syntax
from qa_gate.source.lexing import fragments as guesses
from qa_gate.source.lexing import notebooks

_VERSIONS_HELD = 64
_BOM = b"\xef\xbb\xbf"
_SEPARATOR = b"\0\n"
WHITESPACE = b" \t\r\f\v"
# Inside a string, each space and mark becomes a word character.
_MARKS = (" \t\f\v" + string.punctuation.replace("_", "")).encode()
_MASK = bytes.maketrans(_MARKS, b"_" + string.ascii_letters[: -len(_MARKS) : -1].encode())
_TEMPLATE_TEXT = regex(rb"((?:[^`\\$]++|\\.|\$(?!\{))*+)(`|\$\{)", re.DOTALL)
_SHEBANG = syntax.line(r"\#!(?<=\0\n\#!) ?/")


# The new side of one change is the old side of the next, and flags read what was just parsed.
@lru_cache(maxsize=_VERSIONS_HELD)
def strip_comments(content: bytes, language: Language) -> bytes:
    """The same lines without comments or docstrings, and with each string made one word.

    So `say("if so") // hi` becomes `say("_if_so_") `.
    """
    if language.name == "Notebook":
        content = notebooks.code_cells(content)
    text = _SEPARATOR + content.removeprefix(_BOM).replace(b"\0", b"\1")
    stripped = _stripper(language.syntax)(text)
    if b"`" in stripped and language.syntax in (syntax.JAVASCRIPT, syntax.COMPONENT):
        stripped = _with_deep_templates(text, language.syntax) or stripped
    return stripped[len(_SEPARATOR) :]


def strip_fragments(fragments: list[bytes], language: Language) -> list[bytes]:
    """`strip_comments` for runs of whole lines, which may start or end inside a comment."""
    if language.name == "Notebook":
        fragments = list(map(notebooks.cell_lines, fragments))
    text = _SEPARATOR.join([b"", *fragments])
    if text.count(b"\0") != len(fragments):
        text = _SEPARATOR.join([b"", *(part.replace(b"\0", b"\1") for part in fragments)])
    text = guesses.reopen_comments(text.replace(_SEPARATOR + _BOM, _SEPARATOR), language)
    return _stripper(language.syntax)(text).split(_SEPARATOR)[1:]


@cache
def _stripper(lexis: Syntax) -> Callable[[bytes], bytes]:
    # An empty group ends each alternative to name it; a group around it would slow the search.
    groups = {"d": (_SHEBANG, *lexis.directives), "c": lexis.comments, "s": lexis.strings}
    pattern = "|".join(
        f"{token}(?P<{role}{number}>)"
        for role, tokens in groups.items()
        for number, token in enumerate(tokens)
    )

    def rewrite(match: re.Match[bytes]) -> bytes:
        token, role = match[0], (match.lastgroup or "d")[0]
        if role == "c":
            return b"\n" * token.count(b"\n") or b" "
        if role == "d":
            return token
        if lexis.quotes_are_alike and token[0] == ord("`") and b"${" in token:
            return _template(token, strip)
        return _string(token, lexis)

    strip = partial(re.compile(pattern.encode()).sub, rewrite)
    return strip


def _string(token: bytes, lexis: Syntax) -> bytes:
    quote = token[:1]
    if quote == b'"' or (lexis.quotes_are_alike and quote in b"'`"):
        width = 3 if token.startswith(quote * 3) else 1
        token = token[width:].removesuffix(quote * width)
        if lexis.quotes_are_alike and b"\\" in token:
            token = token.replace(b"\\'", b"'").replace(b'\\"', b'"')
    word = _word(token)
    # The brackets tell `code_keys` that the string's lines continue a statement.
    return b"(%b)" % word if lexis is syntax.PYTHON and b"\n" in word else word


def _word(text: bytes) -> bytes:
    word = text.translate(_MASK, b"\r")
    if word.endswith(b"\n"):  # left open: the next line is not ours to mark
        return b'"_%b_"\n' % word[:-1].replace(b"\n", b"_\n_")
    return b'"_%b_"' % word.replace(b"\n", b"_\n_")


def _template(token: bytes, strip: Callable[[bytes], bytes]) -> bytes:
    """A template literal as a sum, since what it interpolates is code."""
    parts = _interpolations().split(token[1:-1])
    parts[::2] = [_word(text + b"`") for text in parts[::2]]
    parts[1::2] = [b"+(%b)+" % strip(code[2:-1]) for code in parts[1::2]]
    return b"".join(parts)


def _with_deep_templates(text: bytes, lexis: Syntax) -> bytes | None:
    """For templates that nest deeper than a pattern can follow. None if one is never closed."""
    tokens = re.compile("|".join((*lexis.comments, *lexis.strings, "[`{}]")).encode())
    strip, parts, start, position = _stripper(lexis), [], 0, 0
    opened: list[bytes] = []
    while token := tokens.search(text, position):
        position = token.end()
        if token[0] == b"{":
            opened.append(b"{")
        elif token[0] == b"`" or (token[0] == b"}" and opened and opened.pop() == b"${"):
            if not (literal := _TEMPLATE_TEXT.match(text, position)):
                return None
            parts += [strip(text[start : token.start()]), (b")+" if token[0] == b"}" else b"")]
            parts += [_word(literal[1] + b"`"), (b"+(" if literal[2] == b"${" else b"")]
            opened += [b"${"] if literal[2] == b"${" else []
            start = position = literal.end()
    return b"".join(parts) + strip(text[start:])


@cache
def _interpolations() -> re.Pattern[bytes]:
    return re.compile(rf"(?<!\\)({syntax.interpolation()})".encode())


@lru_cache(maxsize=_VERSIONS_HELD // 4)
def code_keys(stripped: bytes, language: Language) -> Sequence[bytes]:
    """One key for each line, which only a change of meaning alters; b"" for a line with no code."""
    keys = stripped.translate(None, WHITESPACE).split(b"\n")
    if not stripped or stripped.endswith(b"\n"):
        keys.pop()
    if language.name == "Makefile":
        return _mark_recipes(stripped.split(b"\n"), keys)
    if language.indentation_matters:
        return _mark_depths(stripped.split(b"\n"), keys)
    return keys


def _mark_recipes(lines: list[bytes], keys: list[bytes]) -> list[bytes]:
    """To make, only a leading tab matters."""
    for number, key in enumerate(keys):
        continued = number and keys[number - 1].endswith(b"\\")
        if key and not continued and lines[number].startswith(b"\t"):
            keys[number] = b"\t" + key
    return keys


def _mark_depths(lines: list[bytes], keys: list[bytes]) -> list[bytes]:
    """Put one tab for each enclosing block before the key of a line that starts a statement."""
    indents = [0]
    open_brackets = 0
    continued = False
    for number, key in enumerate(keys):
        if not key:
            continue
        if not open_brackets and not continued:
            line = lines[number].lstrip(b"\f").expandtabs()
            indent = len(line) - len(line.lstrip())
            while indent < indents[-1]:
                indents.pop()
            if indent > indents[-1]:
                indents.append(indent)
            keys[number] = b"\t" * (len(indents) - 1) + key
        opened = len(key.translate(None, b")]}")) - len(key.translate(None, b"([{"))
        open_brackets = max(0, open_brackets + opened)
        continued = key.endswith(b"\\")
    return keys


_ASSERTION = regex(rb"assert\b(?<!\wassert)[^\n]*")
_OPERATORS = {
    # Rust's loop, as opposed to `impl Trait for Type`.
    "for-in": r"for (?<!\wfor )(?=[^\n;]{1,200}? in\b)",
    # A ternary or `??`, but no optional type and no wildcard.
    "?": r"\?(?<=\s\?)(?![>,.]| extends| super)",
    # Rust writes a closure without parameters as `||`.
    "||": r"\|\|(?<![(,=]\|\|)(?<![,=] \|\|)(?<!move \|\|)",
}


def count_decisions(stripped: bytes, language: Language) -> int:
    """Branch keywords and short-circuit operators: what the text adds to cyclomatic complexity."""
    if not language.decisions:
        return 0
    if language.ignores_case:
        stripped = stripped.lower()
    if language.syntax is syntax.PYTHON:
        stripped = _ASSERTION.sub(b"", stripped)
    return len(_decisions(language).findall(stripped))


@cache
def _decisions(language: Language) -> re.Pattern[bytes]:
    closed = r"(?<!end[ -]{0})" if language.ignores_case else r"(?<![.$]{0})"
    tokens = (
        (r"{0}\b(?<!\w{0})" + closed).format(token)
        if token.isidentifier()
        else _OPERATORS.get(token, re.escape(token))
        for token in language.decisions.split()
    )
    return re.compile("|".join(tokens).encode())
