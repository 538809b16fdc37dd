"""What a title declares: a conventional type, a revert or a chore."""

import re
from typing import NamedTuple

from qa_gate.history.fix_vocabulary import FOREIGN_CHORE, GITMOJI

_TYPES = {
    spelling: name
    for name, spellings in {
        "fix": "fix bugfix hotfix bug",
        "feat": "feat feature enh imp",
        "refactor": "refactor ref cln",
        "other": "perf chore build style docs doc test tests ci deps release maint mnt tst bld sty",
    }.items()
    for spelling in spellings.split()
}
# "fix(parser)!: ", NumPy's "BUG: ", HAProxy's "BUG/MINOR: " and Odoo's "[FIX] ".
_TYPED = re.compile(r"([A-Za-z]+)(?:/[A-Z]+)?(?: ?\([^)]{0,60}\))?!?: |\[([A-Z]+)\]")
_EMOJI = re.compile("|".join(GITMOJI))
_REVERT = re.compile(
    r"(?:[\w/.-]+: )?(?:revert(?:s|ed|ing)?|back(?:ed)? out)\b:? *[\"']?(.*)", re.I
)

_FIX = r"(?:fix(?:e[sd]|ing|up)?|correct(?:s|ed|ing)?|silence[sd]?|address(?:e[sd])?)"
_JOINT = r"(?:in|on|for|with|of|from|to|when|after|by|at|under|due|caused|that|introduced)\b"
# Words that are chores as the object of "fix", though elsewhere they may name the product's parts.
_CHORE_NOUN = (
    r"(?:docs?|documentation|comments?|warnings?|(?:code |coding )?style|indentation|tests?"
    r"|test ?cases?|builds?|compil(?:e|ation|ing)|ci|deps|dependencies|typing|type hints?|nits?)"
)
_CHORE = re.compile(
    # An area that is no product code, alone or as a conventional commit's scope.
    r"^(?:fix\(|\[)?(?:docs?|documentation|tests?|selftests|ci|deps(?:-dev)?|lint|cmake)[]:)(/]"
    r"|^(?:bump|reapply)\b"
    r"|\b(?:typos?|typofix\w*|(?:mis)?spelling|grammar|grammatical|(?:java|rust|go|js|kernel-)docs?"
    r"|docstrings?|readme|changelog|lint(?:s|ers?|ing)?|(?:es|py|go|cpp)lint|clippy|flake8|pep8|mypy"
    r"|pyright|rubocop|checkstyle|checkpatch|shellcheck|gofmt|rustfmt|flaky tests?|merge conflicts?"
    r"|(?:review|pr) (?:comments|feedback)|(?:compiler?|build|unused \w+) warnings?)\b"
    rf"|\b{_FIX}:? (?:(?!{_JOINT}|and\b)[\w.+-]+ ){{0,2}}{_CHORE_NOUN}"
    rf"(?: (?:errors?|failures?|issues?|problems?|breakage))?(?: {_JOINT}|\.?$|\.? \()"
    rf"|^{_CHORE_NOUN} fix"
)
_REAL_HARM = re.compile(
    r"\b(?:crash|segfault|panic|leak|deadlock|regression(?! test)|caus(?:e|ing))"
)


class DeclaredType(NamedTuple):
    name: str
    source: str
    """How the title says so, for a reader."""


def declared_type(title: str) -> DeclaredType | None:
    """The type that a conventional commit, a tag like "BUG:" or a gitmoji gives to a change."""
    if emoji := _EMOJI.match(title):
        return DeclaredType(GITMOJI[emoji[0]], f"gitmoji {emoji[0]}")
    typed = _TYPED.match(title)
    if not typed or (word := (typed[1] or typed[2]).lower()) not in _TYPES:
        return None
    if typed[1] and word == "fix":
        return DeclaredType("fix", 'conventional commit "fix:"')
    return DeclaredType(_TYPES[word], f'tagged "{typed[0].strip()}"')


def reverted_title(title: str) -> str | None:
    """What a revert says that it undoes, or None if the title is no revert's."""
    revert = _REVERT.match(title)
    return revert[1].rstrip('"') if revert else None


def is_chore(title: str) -> bool:
    """Whether a title is about typos, lint, docs, tests, the build or dependencies."""
    title = title.lower()
    return bool(_CHORE.search(title) or FOREIGN_CHORE.search(title)) and not _REAL_HARM.search(
        title
    )
