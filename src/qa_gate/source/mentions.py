"""Where a file mentions a name outside its comments, and what each mention does with it."""

import posixpath
import re
from collections.abc import Container, Iterator
from enum import Enum, auto
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.calls import assigned
from qa_gate.source.document import Document
from qa_gate.source.languages import Language, syntax
from qa_gate.source.statements import Statement

_LONGEST_LINE = 500
_LONGEST_TAG = 3
"""In lines."""
_MOST_MENTIONS = 50
"""In one file. Each may cost a query."""
_FAMILIES = {
    **dict.fromkeys(("C++", "Objective-C"), "C"),
    **dict.fromkeys(("TypeScript", "JSX", "Vue", "Svelte"), "JavaScript"),
    **dict.fromkeys(("Kotlin", "Scala", "Groovy"), "Java"),
    **dict.fromkeys(("Cython", "Notebook"), "Python"),
}
_NAMED_AFTER_THEIR_FOLDER = ("__init__", "index", "mod", "init")
_BEFORE_A_USE = (
    rb"return|new|await|in|is|and|or|not|if|elif|elsif|unless|while|until|else|then|do|throw|raise"
    rb"|yield|case|when|typeof|instanceof|import|extends|implements|with|except|rescue|assert|go"
    rb"|defer|echo|print|puts|from|include|use|default|range|match|try|of|throws|sizeof|ifdef|ifndef"
)
_DECLARES = regex(
    rb"(?:\b(?!(?:%b)\b)\w+(?:<.*>|\[\])?(?:[ \t]+[*&]*|[*&]+[ \t]*)\$?|\bdef self\.|\bfunc \(.*\) "
    rb"|\b(?:attr_\w+|delegate|def_delegators?|define_\w+|alias\w*|scope|let|has_\w+|belongs_to"
    rb"|\w*attribute|\w+_accessor|field|property|Struct\.new|setattr)\b.*)$" % _BEFORE_A_USE
)
_ASSIGNS = regex(rb"""["']?\]?\s*(?:\|\||\?\?|:)?=(?![=~>])""")
_KEY = regex(rb"""["']?\??\s*(?::(?!:)|=>)""")
_OPENS_A_BODY = regex(rb"\s*\([^()]*\)\s*(?::[^=;]*)?\{")
_QUALIFIER = regex(rb"(?<![\w$@])([\w$@]*+)(?:\)|\])?(?:\??\.|->|::|&\.|:(?=$))$")
_DOTTED = regex(rb"[\w.\\/:]*$")
_IN_A_TAG = regex(
    rb"(?:\{\{|\{%(?!\s*comment)|<%(?!#)|<\?)(?:(?!\}\}|%[}>]|\?>).)*$|\$\{[^}]*$"
    rb"""|\s(?:on\w+|[@:]\S+|v-\S+|\(\w+\))=(?:"[^"]*|'[^']*|\{[^}]*)$"""
)
_TAKES_ALL = regex(rb"import \*(?! as)|export \* from|::\*;|__getattr__|globals\(\)|method_missing")


class Role(Enum):
    DEFINES = auto()
    """It gives the name a meaning, or may."""
    IMPORTS = auto()
    USES = auto()
    QUOTES = auto()
    """In a string, or in a file that is not code."""


class Mention(NamedTuple):
    line: int
    role: Role
    before: bytes
    after: bytes
    """The rest of its line."""
    statement: Statement | None = None

    @property
    def qualifier(self) -> bytes | None:
        """What stands before its dot: empty for an expression, and None if it has no dot."""
        return qualifier_in(self.before)

    @property
    def address(self) -> list[str]:
        """The parts of the dotted path that leads to it."""
        dotted = _DOTTED.search(self.before)
        return re.findall(r"\w+", dotted[0].decode()) if dotted else []

    @property
    def is_own_choice(self) -> bool:
        """Whether an import gives this name to all that a file exports, whatever that is called."""
        tokens = self.statement.tokens if self.statement else ()
        takes_part = b"{" in tokens[:3] or b"." in tokens or b"{" in self.before
        return any(token[:1] in b"\"'" for token in tokens) and not takes_part

    @property
    def is_call(self) -> bool:
        return self.after.lstrip().startswith(b"(")


def qualifier_in(before: bytes) -> bytes | None:
    match = _QUALIFIER.search(before)
    if (
        not match
        or before.endswith(b"...")
        or (before.endswith(b":") and not match[1] and before[-2:] != b"::")
    ):
        return None
    return match[1]


def family_of(language: Language) -> str:
    """Languages of one family call each other's code by its names."""
    return _FAMILIES.get(language.name, language.name)


def is_template(language: Language) -> bool:
    return language.syntax is syntax.TEMPLATE


def is_modular(language: Language) -> bool:
    """Whether a file sees only the names that it imports."""
    return family_of(language) in ("Python", "Rust")


def imports_folders(language: Language) -> bool:
    return language.name == "Go"


def is_package(parts: list[str], paths: Container[str]) -> bool:
    return bool(parts) and "/".join([*parts, "__init__.py"]) in paths


def template_reaches(mention: Mention, language: Language, is_member: bool) -> bool:
    """Whether a template can mean a name of this language by such a mention."""
    if family_of(language) == "JavaScript" and not mention.is_call:
        return False
    if family_of(language) == "Ruby":  # a helper's methods need no receiver
        return is_member
    return is_member == (mention.qualifier is not None)


def module_of(path: str) -> list[str]:
    """The parts of the name by which a file is imported."""
    parts = posixpath.splitext(path)[0].split("/")
    return parts[:-1] if parts[-1] in _NAMED_AFTER_THEIR_FOLDER else parts


def may_define_anything(document: Document) -> bool:
    return bool(_TAKES_ALL.search(document.stripped))


def imported_module(statement: Statement, path: str) -> tuple[list[str], bool]:
    """The parts of what an import takes names from, and whether they start at the top."""
    tokens, folder = statement.tokens, posixpath.dirname(path)
    if quoted := next((token for token in tokens if token[:1] in b"\"'"), None):
        target = quoted[1:-1].decode(errors="replace")
        if target.startswith("."):
            target = re.sub(r"\.[cm]?[jt]sx?$", "", posixpath.join(folder, target))
            return module_of(posixpath.normpath(target) + ".x"), True
        return re.sub(r"^[@~#$]\w*/", "", target).split("/"), False
    if tokens[0] == b"from" and b"import" in tokens:
        dotted = b"".join(tokens[1 : tokens.index(b"import")]).decode(errors="replace")
        if ups := len(dotted) - len(dotted.lstrip(".")):
            target = posixpath.join(folder, "../" * (ups - 1), dotted[ups:].replace(".", "/"))
            return posixpath.normpath(target).split("/"), True
        return dotted.split("."), False
    return [], False


def mentions_of(name: bytes, document: Document) -> Iterator[Mention]:
    word = re.compile(rb"(?<![\w\x80-\xff])%b(?![\w\x80-\xff])" % re.escape(name))
    language = document.language
    is_code = bool(language.extensions) and not is_template(language)
    lines = (line for line, code in enumerate(document.code) if name in code)
    for _, line in zip(range(_MOST_MENTIONS), lines, strict=False):
        code, written = document.code[line], document.lines[line]
        if len(written) > _LONGEST_LINE:
            yield Mention(line, Role.DEFINES, b"", b"")
        elif is_code and (matches := list(word.finditer(code))):
            for match in matches:
                yield _in_code(document, line, code[: match.start()], name, code[match.end() :])
        elif quoted := word.search(written):
            before = written[: quoted.start()]
            if is_template(language):  # a tag may have opened on a line above
                before = b" ".join([*document.lines[max(1, line - _LONGEST_TAG) : line], before])
            yield _in_text(language, line, before[-_LONGEST_LINE:], written[quoted.end() :])


def _in_code(document: Document, line: int, before: bytes, name: bytes, after: bytes) -> Mention:
    statement = document.root.at(line) if document.tree else None
    if statement and not statement.parent:
        statement = None
    if statement and is_import(statement):
        is_alias = before.rstrip().endswith(b" as")
        return Mention(line, Role.DEFINES if is_alias else Role.IMPORTS, before, after, statement)
    is_shell = document.language.syntax is syntax.SHELL
    defines = _is_set(before, after) or (not is_shell and _DECLARES.search(before))
    if not before.strip():
        is_head = not before and after.startswith(b"(") and family_of(document.language) == "C"
        defines = (
            defines
            or is_head
            or _OPENS_A_BODY.match(after)
            or (is_shell and after.lstrip().startswith(b"()"))
        )
    if is_shell and before.endswith(b"function "):
        defines = True
    if defines or (statement and _binds(statement, name)):
        return Mention(line, Role.DEFINES, before, after, statement)
    return Mention(line, Role.USES, before, after, statement)


def is_import(statement: Statement) -> bool:
    """Also a call of `require`, and an export of another file's names."""
    if statement.has("import") or (b"require" in statement.callees and not statement.children):
        return True
    return statement.tokens[:1] == (b"export",) and statement.tokens[-2:-1] == (b"from",)


def _is_set(before: bytes, after: bytes) -> bool:
    starts_an_entry = before.rstrip(b" \t\"':$")[-1:] in (b"", b",", b"{", b"(", b"[")
    return bool(_ASSIGNS.match(after) or (starts_an_entry and _KEY.match(after)))


def _binds(statement: Statement, name: bytes) -> bool:
    if statement.name.endswith(name) or any(name == each[-1] for each, _ in assigned(statement)):
        return True
    if statement.has("declaration") and not statement.has("target", "label"):
        return True
    tokens = statement.tokens
    if statement.has("loop") and b"in" in tokens and name in tokens[: tokens.index(b"in")]:
        return True
    is_pattern = any(name in t.tokens and b"." not in t.tokens for t in statement.find("target"))
    parameters = (each.tokens for each in statement.find("parameter"))
    return is_pattern or any(name in each[: (*each, b"=").index(b"=")] for each in parameters)


def _in_text(language: Language, line: int, before: bytes, after: bytes) -> Mention:
    if language.syntax in (syntax.TEMPLATE, syntax.COMPONENT):
        is_code = _IN_A_TAG.search(before) or (is_template(language) and after.startswith(b"("))
        if is_code and (_ASSIGNS.match(after) or _DECLARES.search(before[-40:])):
            return Mention(line, Role.DEFINES, before, after)
        if is_code and not before.endswith((b"-", b"/")) and not after.startswith((b"-", b"/")):
            is_quoted = (
                before[-1:] in (b'"', b"'") and after[:1] == before[-1:] and before[-2:-1] != b"="
            )
            return Mention(line, Role.QUOTES if is_quoted else Role.USES, before, after)
    is_whole = before[-1:] in (b'"', b"'") and after[:1] == before[-1:]
    defines = _is_set(before, after) or (is_whole and _DECLARES.search(before))
    return Mention(line, Role.DEFINES if defines else Role.QUOTES, before, after)


def needs_self(language: Language) -> bool:
    """Whether a bare name never means a member of the type around it."""
    return family_of(language) in ("Python", "JavaScript", "PHP", "Go", "Rust", "Lua", "C")
