"""Say what lines outside functions are part of: a constant, class, type or table, or an import.

This reads indentation and the first words of a statement, so it serves every language.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.document import Document
from qa_gate.source.languages import Language, syntax

_LONGEST_HEAD = 300
_IMPORT = regex(
    r"(?:import\b(?! *[.=]|\()|import\($|from [\w.]+ import\b|(?:use|extern crate) [\w\\:{]"
    r"|(?:global )?using (?:static )?[\w.]+ *[;=]|# *(?:include|import)\b|package [\w.]+;?$"
    r"|(?:require|include)(?:_relative|_once)?[ (]+\"\w*\"\)?(?=;?$)|namespace [\w.\\]+;|<\?php$"
    r"|(?:const|let|var) [\w$ {},:]+= *require\(\"\w*\"\)[\w.]*(?=;?$))[^;]*;?$"
)
_LISTED_IMPORT = regex(r'(?:[\w.]+\s+)?"\w+"')
_ATTRIBUTES = r"(?:@(?!interface)[\w.:]+(?:\(.*?\))? *|#?\[.*?\] *)*+"
_TYPE = regex(
    rf"{_ATTRIBUTES}(?:template *<.*> *)?(?:[\w()[\]]+ )*?"
    r"(?:(?:class|struct|enum|union|@?interface|trait|object|record|protocol|extension|actor"
    r"|contract|message|module|type|typealias|macro_rules!) +)+(?:[A-Z]+_[A-Z_]+ )?(?:\w+::)*"
    r"(?!extends\b)(?P<name>\w+)(?!\w| *\*| +\w+ *[=;\[])"
    r"|impl\b(?:<.*?>)? +(?:.* for +)?[&\w]*?(?:\w+::)*(?P<target>\w+)(?:<.*)?(?: *\{| +where|$)"
)
_TABLE = regex(
    r"(?i)(?:(?:create|alter|drop)\b[\w ]*?\b(?:table|view|index|type|function|procedure|trigger)"
    r"|insert into|delete from|update) +(?:if (?:not )?exists +|only +)?[\"`\[]?(?P<name>[\w.]+)"
)
_VALUE = regex(
    rf"{_ATTRIBUTES}(?:# *define +(?P<macro>\w+)"
    r"|(?:[\w()[\]]+ )*?(?:(?:const|static) (?:mut )?(?=\w+ *:)|(?:val|var|let) )(?P<bound>\w+)"
    r"|(?!(?:if|elif|else|for|while|return|with|try|finally|case|default|assert|await)\b)"
    r"(?:[\w<*&][\w.:<>,?\[\]*& ]*?[ *&])??\$?(?P<name>[A-Za-z_][\w.]*)(?:\[[^]]*\])* *"
    r"(?:\??:(?!:) *\S|[:+?]?=(?![=>~])|\{ *get\b))"
)
_ONLY_ATTRIBUTES = regex(_ATTRIBUTES)
_CLOSES = regex(r"[])}>{]|(?:end|where)\b|\w+:$(?<!else:)(?<!try:)")
_CONDITIONAL = regex(r"# *(?:if|el|endif)")
_FIELD = regex(r"(?!use |return |throw )(?:[\w.<>,?\[\]*&]+ +)+[*&]*\$?(?P<name>\w+);$")


class _Statement(NamedTuple):
    indent: int
    name: str = ""
    is_import: bool = False
    is_open: bool = True
    """Whether what stands in it may declare a name, as in a class and unlike in a table."""


def is_import(code: bytes) -> bool:
    """Whether a line of code imports. In a list of imports, that may be one string."""
    text = code.strip().decode(errors="replace")
    return bool(_IMPORT.match(text) or _LISTED_IMPORT.fullmatch(text))


def describe(document: Document, lines: Sequence[int]) -> tuple[list[str], list[int]]:
    """The names that these lines belong to, in order, and those of them that are no imports."""
    wanted = set(lines)
    found = {
        line: each for line, each in _statements(document, max(lines, default=0)) if line in wanted
    }
    names = dict.fromkeys(each.name for each in found.values() if each.name)
    # A new class is named once, not once for each of its fields.
    outermost = [name for name in names if name.rpartition(".")[0] not in names]
    return outermost, [line for line, each in found.items() if not each.is_import]


def _statements(document: Document, last: int) -> Iterator[tuple[int, _Statement]]:
    around, continued, in_string = [_Statement(-1)], False, False
    waiting: list[int] = []
    for number, line in enumerate(document.code):
        if number > last and not waiting:
            return
        if not document.product_keys[number] or document.owners[number] >= 0:
            continue
        text = line.strip()[:_LONGEST_HEAD].decode(errors="replace")
        indent = len(line) - len(line.lstrip())
        if not in_string and _CONDITIONAL.match(text):  # its indentation says nothing
            yield number, _Statement(0)
            continue
        if not in_string and not continued:
            closes = bool(_CLOSES.match(text))
            while around[-1].indent >= indent + closes:
                around.pop()
            if not closes:
                around.append(_statement(text, indent, around[-1], document.language))
        in_string ^= line.count(b'"') % 2 == 1 and (in_string or line.endswith(b"_"))
        is_sql = document.language.syntax is syntax.SQL
        continued = not line.rstrip().endswith(b";") if is_sql else line.endswith(b"\\")
        waiting.append(number)
        if not _ONLY_ATTRIBUTES.fullmatch(text):  # else it belongs to what follows
            yield from ((each, around[-1]) for each in waiting)
            waiting = []
    yield from ((each, around[-1]) for each in waiting)


# The versions of a file share most of their statements.
@lru_cache(maxsize=20_000)
def _statement(text: str, indent: int, outer: _Statement, language: Language) -> _Statement:
    if not outer.is_open:
        return outer._replace(indent=indent)
    if language.measured and not outer.name and _IMPORT.match(text):
        return _Statement(indent, is_import=True, is_open=False)
    is_type = _TYPE.match(text)
    match = _TABLE.match(text) or is_type or _VALUE.match(text) or _FIELD.match(text)
    if match and language.syntax not in (syntax.TEMPLATE, syntax.CSS, syntax.SASS):
        own = match[match.lastgroup or 0]
        name = f"{outer.name}.{own}" if outer.name else own
        return _Statement(indent, name, is_open=bool(is_type))
    # A namespace or an `if` holds declarations. A call's arguments do not.
    is_call = text.count("(") > text.count(")") and not re.fullmatch(r"\w+ \(", text)
    return _Statement(indent, outer.name, is_open=not is_call)
