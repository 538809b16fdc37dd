"""Give the functions that lizard finds their whole declaration and a name that reads well."""

import re

from qa_gate.patterns import regex
from qa_gate.source.languages import Language
from qa_gate.source.outline.functions import Function, owners

_LONGEST_DECLARATION = 40
_LONGEST_LINE = 300
_ANONYMOUS = regex(r"\(anonymous\)|anonymous__\d+|")

_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_ANNOTATIONS = rf"(?:@[\w.:]++(?:{_ARGUMENTS})?\s*+)++"
_RETURN_TYPE = r"(?!#|else\b|do\b)[\w<][\w \t*&:<>,.?\[\]=]*+(?<![:,=])"
# What may stand on the lines above the one on which lizard starts a function.
_C_PREAMBLE = rf"(?s:\[.*\])|__attribute__ ?\(.*\)|{_RETURN_TYPE}"
_TYPE = regex(
    r"([ \t]*+)(?:\w++ ){0,4}?"
    r"(?:class|trait|object|struct|enum|extension|interface|contract) ++(\w+)"
)
_OPENER = regex(r"\b(?:function|func|fun|sub)\b")
_ASSIGNED = regex(r"\b(\w+)\s*(?:<-|[:=])\s*$")
_CALLED = regex(r"\b(\w+)(?:<[^()]*>)?\((?:[^()]|\([^()]*\))*$")


def complete(found: list[Function], code: list[str], language: Language) -> list[Function]:
    """`code` holds the stripped lines, after an unused one so that they count from 1."""
    found = _fold_one_liners(sorted(found, key=lambda f: (f.start_line, -f.end_line)), len(code))
    types = _enclosing_types(code) if language.name != "C" else {}
    functions: list[Function] = []
    around: list[Function] = []
    for function in found:
        while around and around[-1].end_line < max(function.end_line, function.start_line + 1):
            around.pop()
        name = _own_name(function, code)
        if "." not in name:
            owner, owner_line = types.get(function.start_line, ("", 0))
            named = [outer for outer in around if not outer.name.endswith(">")] or around[:1]
            if named and named[-1].start_line >= owner_line:
                owner = named[-1].name
            name = f"{owner}.{name}" if owner else name
        start = _first_line(function.start_line, code, language)
        functions.append(function._replace(name=name, start_line=start))
        around.append(functions[-1])
    return functions


def _fold_one_liners(found: list[Function], line_count: int) -> list[Function]:
    """A line such as `if any(rows, function(row) return row.bad end)` belongs to its function."""
    inline = [f for f in found if f.start_line == f.end_line and _ANONYMOUS.fullmatch(f.name)]
    kept = [f for f in found if f.start_line < f.end_line or not _ANONYMOUS.fullmatch(f.name)]
    return credit(kept, [(f.start_line, f.complexity - 1) for f in inline], line_count)


def credit(
    functions: list[Function], decisions: list[tuple[int, int]], lines: int
) -> list[Function]:
    """Add decisions, given with their line, to the functions that hold them."""
    owner = owners(functions, lines) if decisions else []
    for line, count in decisions:
        if count and (index := owner[line]) >= 0:
            function = functions[index]
            functions[index] = function._replace(complexity=function.complexity + count)
    return functions


def _own_name(function: Function, code: list[str]) -> str:
    if not _ANONYMOUS.fullmatch(function.name):
        return function.name.replace("(anonymous).", "")
    line = code[function.start_line][:_LONGEST_LINE]
    openers = [opener.start() for opener in _OPENER.finditer(line)]
    before = line[: openers[-1]] if openers else line
    if assigned := _ASSIGNED.search(before):
        return assigned[1]
    if called := _CALLED.search(before):
        return f"<{called[1]} callback>"
    return "<closure>"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _line_above(start: int, code: list[str]) -> int:
    """The line that opens the brackets that `start` closes, or else the one before it."""
    deepest = _indent(code[start])
    for line in range(start - 1, max(0, start - _LONGEST_DECLARATION), -1):
        text = code[line].lstrip()
        if text and text[0] not in ")]}>" and _indent(code[line]) <= deepest:
            return line
    return start


def _first_line(start: int, code: list[str], language: Language) -> int:
    preamble = _C_PREAMBLE if language.name in ("C", "C++") else _ANNOTATIONS
    for _ in range(_LONGEST_DECLARATION):
        above = _line_above(start, code)
        if above == start or _indent(code[above]) != _indent(code[start]):
            break
        text = "\n".join(code[above:start]).strip()
        if code[above - 1].endswith("\\") or not re.fullmatch(preamble, text):
            break
        start = above
    return start


def _enclosing_types(code: list[str]) -> dict[int, tuple[str, int]]:
    """For each line in a class or the like, its name and first line. Indentation tells its end."""
    types: dict[int, tuple[str, int]] = {}
    around: list[tuple[int, str, int]] = []
    for number, line in enumerate(code):
        text = line.lstrip()
        if not text or text.startswith(("{", ")", ">", "_", "#")):
            continue
        indent = len(line) - len(text)
        while around and indent <= around[-1][0]:
            around.pop()
        if around:
            types[number] = around[-1][1:]
        if header := _TYPE.match(line, 0, _LONGEST_LINE):
            around.append((indent, header[2], number))
    return types
