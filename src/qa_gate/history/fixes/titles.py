"""What a title declares: a conventional type, a revert or a chore."""

import re
from functools import lru_cache
from typing import NamedTuple

from qa_gate.history.fixes.vocabulary import FOREIGN_CHORE, GITMOJI
from qa_gate.patterns import regex

_TYPES = {
    spelling: name
    for name, spellings in {
        "fix": "fix bugfix hotfix bug",
        "feat": "feat feature enh imp",
        "refactor": "refactor cln",
        "chore": "chore build docs doc test tests ci deps maint mnt tst bld sty",
        "area": "perf style release ref",
    }.items()
    for spelling in spellings.split()
}
# "fix(parser)!: ", NumPy's "BUG: ", HAProxy's "BUG/MINOR: " and Odoo's "[FIX] ".
_TYPED = regex(r"([A-Za-z]+)(?:/[A-Z]+)?(?: ?\([^)]{0,60}\))?!?:(?!:)|\[([A-Z]+)\]")
_EMOJI = regex("|".join(GITMOJI))
_REVERT = regex(
    r"(?:[\w/.()-]+: )?(?:revert(?:s|ed|ing)?|back(?:ed)? out)\b(?:\(\S*\))?[:,]? *[\"']?(.*)", re.I
)

_FIX = r"(?:fix(?:e[sd]|ing|up)?|correct(?:s|ed|ing)?|silence[sd]?|squelch|address(?:e[sd])?)"
_JOINT = r"(?:in|on|for|with|of|from|to|when|after|by|at|under|due|caused|that|introduced|per)\b"


def _fix_of(nouns: str) -> str:
    """A pattern for "fix the noun" and "noun fixes", but not for "fix the noun parser"."""
    return (
        rf"\b{_FIX}(?:\([^)]{{0,60}}\))?:? (?:(?!{_JOINT})[\w.+-]+ ){{0,2}}(?:{nouns})"
        rf"(?: (?:errors?|failures?|issues?|problems?|bugs?|breakage))?(?: {_JOINT}|\.?$|\.? \()"
        rf"|(?:^|: |minor |small )(?:{nouns}) fix"
    )


# An area that is no product code, alone or as a conventional commit's scope; or a chore's verb.
_CHORE_OPENING = regex(
    r"(?:fix\(|\[)?(?:docs?|documentation|tests?|selftests|ci|deps(?:-dev)?|lint|cmake)[]:)(/]"
    r"|(?:bump|reapply|ci)\b|fix\S* (?:rename|deprecate)\b"
    r"|(?:fixup|squash)!|release v?\d|up(?:date|grade) (?:deps|dependenc)"
)
_CHORE_WORD = regex(
    r"\b(?:typos?|typofix\w*|(?:mis)?spelling|grammatical|clippy|flake8|pyflakes|pep8|mypy|pyright|rubocop"
    r"|checkstyle|checkpatch|shellcheck|gofmt|rustfmt)\b|" + FOREIGN_CHORE
)
_CHORE_FIX = regex(
    r" (?:flaky tests?|merge conflicts?|(?:review|pr) (?:comments|feedback)|review$"
    r"|(?:compiler?|build|linter|unused \w+) warnings?"
    r"|in (?:the )?(?:docs|documentation|readme|changelog|docstrings?))\b|"
    + _fix_of(
        r"\w*docs?|documentation|docstrings?|readme|changelog|comments?|grammar|wording|warnings?"
        r"|\w*lint(?:s|ers?|ing)?|style|formatting(?! (?:of|in|for|when))|indentation"
        r"|builds?|compil(?:e|ation|ing)|ci|deps|dependencies|typing|nits?"
        r"|type (?:hint|annotation)s?|whitespace|(?:copyright|licen[cs]e)(?: years?| headers?)?"
    )
)
_TEST_CHORE = regex(_fix_of("tests?|test ?cases?"))
_CLAIM = regex(rf"{_FIX}\b(?!:? #)")
_CLAUSE_END = regex(r"[,;.]\s| and |\n")
_HARM = regex(r"crash|segfault|panic|leak|deadlock|regression(?! test)|\bcaus(?:e[sd]|ing) (?!by)")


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


def is_chore(title: str, *, tests_changed: bool = False) -> bool:
    """Whether all that a title claims to fix is typos, lint, docs, tests, builds or dependencies.

    "Fix the failing test" is a chore only if a test changed: otherwise the product was at fault.
    """
    title = title.lower()
    if _CHORE_OPENING.match(title):
        return True
    clauses = _CLAUSE_END.split(title)
    claims = list(filter(_CLAIM.search, clauses))
    chore = all(
        any(map(_is_chore_word, clause.split()))
        or (claims and _CHORE_FIX.search(clause))
        or (claims and tests_changed and _TEST_CHORE.search(clause))
        for clause in claims or clauses[:1]
    )
    return chore and not _HARM.search(title)


@lru_cache(maxsize=1 << 15)
def _is_chore_word(word: str) -> bool:
    return bool(_CHORE_WORD.search(word))
