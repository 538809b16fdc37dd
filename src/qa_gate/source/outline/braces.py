"""Prepare stripped code for lizard, which loses every function after a brace that has no pair."""

import re
from collections.abc import Iterator

from qa_gate.patterns import regex
from qa_gate.source.languages import Language

_CONDITIONAL = regex(r"\n[ \t]*+#[ \t]*+(if|el|endif)(?:\w*+[ \t]*+(0)\b)?(?:\\\n|[^\n])*+")
_DIRECTIVE = r"#(?:\\\n|[^\n])*+"
_C_BODY = regex(r"(\)\s*+\{)((?:[ \t]*+\n(?:[ \t#]|\w++:|(?=\n))(?:\\\n|[^\n])*+)++)(?=\n\})")
# Lizard loses a function with a macro between its parameters and its body.
_TRAILING_MACROS = regex(
    r"\)(?:\s*+(?:const|noexcept|override|final|(?:[A-Z]{2}|__)\w*+"
    r"(?:\((?:[^(){};]|\([^(){};]*+\))*+\))?)(?!\w)){1,9}+(?=\s*+\{)"
)
# It also loses one with a constraint there.
_REQUIRES = regex(
    r"\)(?:\s*+(?:const|noexcept|&&?)(?!\w))*+(?:\s*+->[^{};]{1,200}?)?\s*+\brequires\b"
    r"(?:requires\s*+(?:\([^()]*+\))?\s*+\{(?:[^{}]|\{[^{}]*+\})*+\}|[^{};]){1,500}+(?=\{)"
)
_C_ESSENTIALS = regex(
    rf"\n|\{{|\}}|\?|&&|\|\||{_DIRECTIVE}|"
    + "|".join(rf"{word}\b(?<!\w{word})" for word in ("if", "for", "while", "case", "catch"))
)


def _unclosed(text: str) -> tuple[int, int]:
    return text.count("{") - text.count("}"), text.count("(") - text.count(")")


def one_branch(text: str) -> str:
    """Blank the branches of an #if that would open or close the same bracket a second time."""
    text = "\n" + text
    # For each open #if: the text of its branches so far, each with the directive that starts it.
    levels = [[""]]
    position = 0
    for directive in _CONDITIONAL.finditer(text):
        levels[-1][-1] += text[position : directive.start()]
        position = directive.start()
        if directive[1] == "if":
            levels.append([""])
        elif len(levels) > 1 and directive[1] == "el":
            levels[-1].append("")
        elif len(levels) > 1:
            settled = "".join(_settle(levels.pop()))
            levels[-1][-1] += settled
    return ("".join(branch for level in levels for branch in level) + text[position:])[1:]


def _settle(branches: list[str]) -> Iterator[str]:
    taken = False
    for branch in branches:
        directive = _CONDITIONAL.match(branch)
        if directive is None or _unclosed(branch) == (0, 0):
            yield branch
        elif taken or directive[2]:
            yield directive[0] + "\n" * branch.count("\n", directive.end())
        else:
            taken = True
            yield branch


def balanced_parts(text: str) -> Iterator[tuple[int, str]]:
    """Parts to parse apart, each with the number of lines before it.

    Where braces do not pair up, one in the first column is taken to close all that are open.
    """
    if _unclosed(re.sub(_DIRECTIVE, "", text) if "#define" in text else text)[0]:
        parts = [part + "}" * _unclosed(part)[0] for part in re.split(r"(?<=\n\})", text)]
    else:
        parts = list(_top_level_items(text))
    lines = 0
    for part in parts:
        yield lines, part
        lines += part.count("\n")


def _top_level_items(text: str) -> Iterator[str]:
    pieces, braces, parentheses = [], 0, 0
    for piece in re.split(r"(?<=\n\}\n)(?=\n)", text):
        pieces.append(piece)
        opened = _unclosed(piece)
        braces, parentheses = braces + opened[0], parentheses + opened[1]
        if not braces and not parentheses:
            yield "".join(pieces)
            pieces = []
    yield "".join(pieces)


def thinned(text: str, language: Language) -> str:
    """The same lines with fewer tokens, leaving out only what does not count for lizard."""
    text = _TRAILING_MACROS.sub(lambda macros: ")" + "\n" * macros[0].count("\n"), text)
    text = _REQUIRES.sub(lambda clause: ")" + "\n" * clause[0].count("\n"), text)
    # It would take a `<` in one of these for the start of a template's arguments.
    text = re.sub(r"static_assert\([^;]{0,2000}+;", lambda m: "\n" * m[0].count("\n"), text)
    if language.name == "C":
        text = _C_BODY.sub(_thin_c_body, text)
    return re.sub(r"\n[ \t]+", "\n", text)


def _thin_c_body(body: re.Match[str]) -> str:
    if _unclosed(body[2]) != (0, 0):
        return body[0]
    # Out of its context, lizard would take && for a C++ reference.
    essentials = ";".join(_C_ESSENTIALS.findall(body[2])).replace("&&", "||")
    return body[1] + essentials.replace(";\n", "\n").replace("\n;", "\n")
