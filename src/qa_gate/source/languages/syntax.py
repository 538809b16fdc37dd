"""How families of languages write comments, strings and decisions, as regular expressions.

Two rules keep the lexer fast. Each pattern starts with a literal character, which lets `re` skip
plain code, so a condition on what came before follows that character as a lookbehind. And no
pattern crosses a NUL, which separates the fragments that are lexed together.
"""

import re
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Syntax:
    comments: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    directives: tuple[str, ...] = ()
    """Text that looks like a comment but changes behaviour."""
    quotes_are_alike: bool = False
    """Whether 'a' and "a" mean the same."""


def line(opener: str) -> str:
    return opener + r"[^\r\n\0]*+"  # many compilers run what follows a lone CR


def block(opener: str, closer: str) -> str:
    """Text that may span lines; left open, it runs to the end of its fragment."""
    first, rest = re.escape(closer[0]), re.escape(closer[1:])
    return rf"{opener}(?:[^{first}\0]++|{first}(?!{rest}))*+(?:{first}{rest})?"


def quoted(quote: str, *, multiline: bool = False, not_after: str = r"\\") -> str:
    """A string with backslash escapes. A quote that is never closed is plain code."""
    stop = "" if multiline else r"\n"
    return rf"{quote}(?<![{not_after}]{quote})(?:[^{quote}\\{stop}\0]++|\\\r?[^\0])*+{quote}"


def triple(quote: str) -> str:
    return rf"{quote * 3}(?:[^{quote}\\\0]++|\\[^\0]|{quote}(?!{quote * 2}))*+(?:{quote * 3})?"


def _template(depth: int) -> str:
    """A JavaScript template literal, with others nested in it."""
    return rf"`(?<!\\`)(?:[^`\\$\0]++|\\[^\0]|{interpolation(depth)}|\$(?!\{{))*+`"


def interpolation(depth: int = 2) -> str:
    inner = rf"[^{{}}`'\"\0]++|{DOUBLE}|{SINGLE}|['\"]"
    if depth:
        inner += "|" + _template(depth - 1)
    braces = r"\{[^{}\0]*+\}"
    for _ in range(2):
        braces = rf"\{{(?:{inner}|{braces})*+\}}"
    return r"\$" + braces


def _nesting_block(opener: str, closer: str) -> str:
    a, b, c, d = map(re.escape, opener + closer)
    plain = rf"[^{a}{c}\0]++|{a}(?!{b})|{c}(?!{d})"
    return rf"{a}{b}(?:{plain}|{block(a + b, closer)})*+(?:{c}{d})?"


def _heredoc(opener: str) -> str:
    # Bounded, so that a file of unclosed openers is not scanned once for each.
    return (
        rf"{opener}['\"]?(?P<tag>[A-Z_]{{2,30}}+)[^\n\0]{{0,200}}+\n"
        r"(?:[^\n\0]*+\n){0,500}?[ \t]*+(?P=tag)\b"
    )


DOUBLE = quoted('"')
SINGLE = quoted("'", not_after=r"\\\w")
_LONG_DOUBLE = quoted('"', multiline=True)
_LONG_SINGLE = quoted("'", multiline=True, not_after=r"\\\w")
_PLAIN_SINGLE = r"'[^'\n\0]*+'"
# One character only, so Rust's lifetimes and C++'s 1'000 are left alone.
_CHARACTER = r"'(?:[^'\\\n\0\x80-\xff]|[\x80-\xff]{1,4}|\\[^\n\0][^'\n\0]{0,9})'"
# A slash starts a regular expression only where a value may start.
_REGEX = (
    r"/(?:(?<=[(,=:\[!&|?{;]/)|(?<=[(,=:\[!&|?{;~] /)|(?<==> /)|(?<=return /)|(?<=\s\s/)(?![\s>=]))"
    r"(?![*/])(?:[^/\\\[\n\0]|\\[^\n\0]|\[(?:[^\]\\\n\0]|\\[^\n\0]){0,200}+\]){1,1000}+/"
)
STAR_BLOCK = block(r"/\*", "*/")
NESTING_STAR_BLOCK = _nesting_block("/*", "*/")
_SLASHES = (line("//"), STAR_BLOCK)
_NESTING_SLASHES = (line("//"), NESTING_STAR_BLOCK)
_HASH = line(r"\#(?<![^\s;]\#)")
_MARKUP = block("<!--", "-->")
_TRIPLES = (triple('"'), triple("'"))

# A string that is a whole statement. What follows tells it from an argument on its own line.
_DOCSTRING = (
    rf"\n(?<!\\\n)[ \t]*+[rRuU]?(?>{'|'.join(_TRIPLES)})"
    r"(?=[ \t\r]*+[\n\0#]|\Z)(?!\s*+(?:#[^\n\0]*+\s*+)*+[)\]},.%+])"
)

PLAIN = Syntax()
C = Syntax(
    _SLASHES,
    (r'"(?<=R")(?P<tag>\w{0,16})\([^\0]*?(?:\)(?P=tag)"|(?=\0)|\Z)', DOUBLE, _CHARACTER),
)
JAVA = Syntax(_SLASHES, (triple('"'), DOUBLE, _CHARACTER))
CSHARP = Syntax(_SLASHES, (block('"""', '"""'), r'@\$?"(?:[^"\0]++|"")*+"', DOUBLE, _CHARACTER))
KOTLIN = Syntax(_NESTING_SLASHES, (block('"""', '"""'), DOUBLE, _CHARACTER))
GROOVY = Syntax(_SLASHES, (*_TRIPLES, DOUBLE, quoted("'")))
GO = Syntax(
    _SLASHES,
    (r"`[^`\0]*+`", DOUBLE, _CHARACTER),
    directives=(line(r"//(?:go:(?!generate)| ?\+build |export )"),),
)
RUST = Syntax(
    _NESTING_SLASHES,
    (
        r'\#(?<=r\#)(?P<tag>\#{0,8})"[^\0]*?(?:"\#(?P=tag)|(?=\0)|\Z)',
        r'"(?<=\Wr")[^"\0]*+"',
        _LONG_DOUBLE,
        _CHARACTER,
    ),
)
ZIG = Syntax((line("//"),), (line(r"\\\\"), DOUBLE, _CHARACTER))
JAVASCRIPT = Syntax(
    (line(r"//(?<!\w://)"), STAR_BLOCK),  # in JSX, a web address needs no quotes
    (DOUBLE, SINGLE, _template(2), _REGEX),
    quotes_are_alike=True,
)
COMPONENT = replace(JAVASCRIPT, comments=(*JAVASCRIPT.comments, _MARKUP))
PHP = Syntax((*_SLASHES, line(r"\#(?!\[)")), (_heredoc("<<<"), _LONG_DOUBLE, _LONG_SINGLE))
PYTHON = Syntax((line(r"\#"), _DOCSTRING), (*_TRIPLES, DOUBLE, quoted("'")), quotes_are_alike=True)
RUBY = Syntax(
    (line(r"\#(?<![$?]\#)(?!\{)"), block(r"\n=begin\b", "\n=end")),
    (_heredoc("<<[~-]?"), DOUBLE, SINGLE, _REGEX),
    directives=(line(r"\# frozen_string_literal:"),),
)
PERL = Syntax((_HASH, block(r"\n=(?!cut)[a-z]", "\n=cut")), (_heredoc("<<~?"), DOUBLE, SINGLE))
SHELL = Syntax((_HASH,), (DOUBLE, _PLAIN_SINGLE))
HASH = Syntax((line(r"\#"),), (*_TRIPLES, DOUBLE, SINGLE))
# In YAML, all that is indented below a `|` or a `>` is text.
_BLOCK_TEXT = (
    r"\n(?P<indent> *+)[^\n\#]*[|>][-+\d]*[ \r]*(?:\#.*)?(?:\n(?:(?P=indent) .*|[ \r]*(?=\n)))*"
)
SETTINGS = Syntax((_HASH,), (_BLOCK_TEXT, *_TRIPLES))
CMAKE = Syntax((block(r"\#\[\[", "]]"), line(r"\#")), (DOUBLE,))
POWERSHELL = Syntax((block(r"<\#", "#>"), _HASH), (r'"[^"\n\0]*+"', _PLAIN_SINGLE))
BATCH = Syntax((line(r"\n[ \t]*+@?(?:(?i:rem)\b|::)"),), (r'"[^"\n\0]*+"',))
M4 = Syntax((_HASH, line(r"dnl\b(?<!\wdnl)")), (DOUBLE,))
TERRAFORM = Syntax((*_SLASHES, line(r"\#")), (_heredoc("<<-?"), DOUBLE))
SQL = Syntax((line("--"), STAR_BLOCK), (_PLAIN_SINGLE,))
CSS = Syntax((STAR_BLOCK,), (DOUBLE, SINGLE), quotes_are_alike=True)
SASS = replace(CSS, comments=(line(r"//(?<![:(]//)"), STAR_BLOCK))
TEMPLATE = Syntax((_MARKUP, block(r"\{\#(?=[\s-])", "#}"), block(r"\{\{!", "}}")))
LUA = Syntax((block(r"--\[\[", "]]"), line("--")), (block(r"\[\[", "]]"), DOUBLE, quoted("'")))
HASKELL = Syntax((line("--"), block(r"\{-(?!\#)", "-}")), (DOUBLE, _CHARACTER))
OCAML = Syntax((block(r"\(\*(?!\))", "*)"),), (DOUBLE, _CHARACTER))
ML_WITH_SLASHES = Syntax((line("//"), *OCAML.comments), (triple('"'), DOUBLE, _CHARACTER))
ERLANG = Syntax((line(r"%(?<!\$%)"),), (DOUBLE,))
MATLAB = Syntax((block(r"%\{(?=\s)", "%}"), line("%")), (DOUBLE, r"'(?<![\w)\]}.']')[^'\n\0]*+'"))
LISP = Syntax((line(r";(?<!\\;)"),), (DOUBLE,))
FORTRAN = Syntax((line(r"!(?!\$)"),), (r'"[^"\n\0]*+"', _PLAIN_SINGLE))
FIXED_FORTRAN = replace(FORTRAN, comments=(*FORTRAN.comments, line(r"\n(?:\*|[cC](?!\w))")))
COBOL = Syntax((line(r"\*>"), line(r"\n[ \d]{6}[*/]")), FORTRAN.strings)
BASIC = Syntax((line("'"),), (r'"[^"\n\0]*+"',))
