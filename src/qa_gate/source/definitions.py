"""The names that a file defines for other code to use."""

import builtins
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.calls import assigned, separated
from qa_gate.source.document import Document
from qa_gate.source.languages import Language
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

SELVES = frozenset((b"self", b"this", b"$this", b"cls", b"static", b"Self"))
_SHELL_FUNCTION = regex(rb"\s*(?:function\s+(\w+)|(\w+)\s*\(\)\s*\{?\s*$)")
_ONLY_USES = regex(
    rb"\s*(?:[])}.|&!\"(]|(?:if|elif|elsif|else|unless|for|while|return|raise|throw|switch|case|with"
    rb"|assert|await|yield|goto)\b|\$?\w+(?:\.|->)[\w.>-]+\()|\s+\w+\(.*\);"
)
_LAST_NAME = regex(rb"(?<![\w~])[A-Za-z_]\w*[!?]?$")
_ENDS_A_NAME = (b"=", b"[", b"(", b":", b"{", b"?")
_MIXES_IN = ((b"include",), (b"extend",), (b"use",))
_PYTHON_BUILTINS = frozenset(name.encode() for name in (*dir(builtins), "unicode", "xrange"))


class Definition(NamedTuple):
    name: bytes
    statement: Statement | None = None
    owner: bytes = b""
    """The type of which it is a member."""
    is_import: bool = False
    """Whether it only brings a name into its own file."""

    @property
    def word(self) -> bytes:
        """What to search for."""
        return self.name.strip(b"$@?!")

    @property
    def has_body(self) -> bool:
        return not self.statement or self.statement.has("function", "closure", "type")

    @property
    def is_type(self) -> bool:
        return bool(self.statement and self.statement.has("type"))

    @property
    def may_be_inherited(self) -> bool:
        """Whether its type has a base or a mixin, or is not in sight."""
        around = self.statement.ancestors() if self.statement else ()
        owner = next((each for each in around if each.has("type")), None)
        if not owner or owner.annotations or owner.names - {self.owner, b"object", b"export"}:
            return True
        return any(each.tokens[:1] in _MIXES_IN for each in owner.children)

    @property
    def may_stand_in(self) -> bool:
        """Whether it may be there only for systems that lack it: a macro, or under a condition."""
        if not (statement := self.statement):
            return False
        around = (statement, *statement.ancestors())
        return any(each.has("if") or b"".join(each.tokens[:1])[:1] == b"#" for each in around)

    @property
    def may_override(self) -> bool:
        """Whether it says that it takes the place of an inherited member."""
        text = self.statement.text if self.statement and self.owner else b""
        return any(word in text for word in (b"super", b"verride", b"parent::"))


def has_definitions(language: Language) -> bool:
    return language.measured or language.name == "Shell"


def may_define(code: bytes) -> bool:
    """A cheap test of one line, which spares most files a parse."""
    return not _ONLY_USES.match(code)


def definitions_at(document: Document, line: int) -> Iterator[Definition]:
    if not document.language.grammar and not document.tree:
        yield from _without_grammar(document, line)
    elif document.tree and (statement := document.root.at(line)).parent:
        if statement.has("import"):
            yield from (
                Definition(name, statement, is_import=True) for name in _bound(document, statement)
            )
        else:
            yield from _defined_by(document, statement)


def _without_grammar(document: Document, line: int) -> Iterator[Definition]:
    if document.language.name == "Shell":
        if match := _SHELL_FUNCTION.match(document.code[line]):
            yield Definition(match[1] or match[2])
    elif document.language.measured:
        names = (each.name.encode() for each in document.functions if each.start_line == line)
        yield from (Definition(match[0]) for match in map(_LAST_NAME.search, names) if match)


def _defined_by(document: Document, statement: Statement) -> Iterator[Definition]:
    owner, tokens = owner_of(statement), statement.tokens
    targets = [target for target, _ in assigned(statement)]
    if statement.function is not statement.root:
        fields = (each for each in targets if each[0] in SELVES or each[0].startswith(b"@"))
        names = [each[-1] for each in fields if owner and len(each) <= 3]
    elif statement.has("item") and not statement.has("declaration"):
        names = []
    elif statement.has("function", "type") and tokens[0] not in (b"impl", b"extension"):
        qualifier, _, name = statement.name.rpartition(b"::")
        names, owner = [name], qualifier.rpartition(b"::")[2] or owner
    elif tokens[:1] == (b"#define",):
        names = [*tokens[1:2]]
    elif targets:
        names = [each[-1] for each in targets if each[-3:-2] in ((), (b"exports",))]
        names = [name for name in names if tokens.count(name) == 1]  # and not `print = print`
    else:
        names = _declared(document, statement) if owner else []
    return (Definition(name, statement, owner) for name in names if is_name(name))


def _declared(document: Document, statement: Statement) -> list[bytes]:
    """The name of a field that has a type and no value."""
    tokens = statement.tokens
    if len(tokens) < 2 or not statement.has("declaration") or statement.has("label"):
        return []
    end = next((at for at, token in enumerate(tokens) if token in _ENDS_A_NAME), len(tokens))
    return [tokens[0 if document.language.name == "Go" else end - 1]]


def owner_of(statement: Statement) -> bytes:
    if receivers := statement.find("owner"):
        return next(filter(is_name, reversed(receivers[0].tokens)), b"")
    for outer in statement.ancestors():
        if outer.has("type"):
            return outer.name
        if outer.has("declaration") and not outer.has("label"):
            return next(filter(is_name, outer.tokens[1:]), b"")
    return b""


def _bound(document: Document, statement: Statement) -> list[bytes]:
    """Only where no compiler looks, and where no built-in name can take its place."""
    tokens = statement.tokens
    if b"import" not in tokens:
        return []
    listed = tokens[tokens.index(b"import") + 1 :]
    if document.language.name == "Python":
        names = (part[-1] if b"as" in part else part[0] for part in separated(listed))
        return [name for name in names if is_name(name) and name not in _PYTHON_BUILTINS]
    if b"from" in listed and listed[-1][1:2] == b".":
        parts = separated([t for t in listed[: listed.index(b"from")] if t not in (b"{", b"}")])
        return [part[-1] for part in parts if is_name(part[-1])]
    return []


def is_built_in(name: bytes, document: Document) -> bool:
    return document.language.name == "Python" and name in _PYTHON_BUILTINS
