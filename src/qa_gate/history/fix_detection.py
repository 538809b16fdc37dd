"""Decide whether a change repairs a defect, and say why.

What authors declare (a conventional type, a revert, a chore) is settled by rule. Other messages
are scored: each sign in `fix_evidence` adds its weight from `fix_weights.json`, which
`benchmarks/fix_detection.py --fit` writes, and a score above zero is a fix.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from qa_gate.history.fix_evidence import BUG_NUMBER, Evidence, evidence_in
from qa_gate.history.fix_messages import (
    bounded,
    branch_name,
    named_commits,
    split_message,
    squashed_messages,
    title_of,
)
from qa_gate.history.fix_titles import declared_type, is_chore, reverted_title
from qa_gate.history.fix_vocabulary import DEFECT_CUES, HINT_CUES

__all__ = [
    "Conventions",
    "DiffShape",
    "fix_reason",
    "named_commits",
    "title_of",
]

WEIGHTS: Mapping[str, float] = json.loads(
    files("qa_gate.history").joinpath("fix_weights.json").read_bytes()
)

# Scores are log odds, shifted so that zero divides. These three are set by rule, not fitted.
_CERTAIN = 3.0  # What an author declares.
_NAMED_CAUSE = 2.0  # Not certain: clean-ups also say "Fixes: <hash>".
_SMALL_TESTED_EDIT = 0.3

_UPKEEP_BOT = re.compile(
    r"dependabot|renovate|greenkeeper|pre-commit-ci|snyk-bot|pyup|scala.steward|weblate", re.I
)
_SECURITY_MERGE = ("Merge commit from fork", "Merge pull request from GHSA-")
# How a sign reads in a reason. Those left out add to a score but would persuade no reader.
_READS = {
    "fixes": "fixes {}",
    "reporter": "credits a reporter",
    "branch": 'comes from branch "{}"',
    "bug number": "refers to {}",
    **{f"{place}:{cue}": 'says "{}"' for place in ("title", "body") for cue in DEFECT_CUES},
}
_OTHER_WORK = frozenset(("verb:feature", "verb:upkeep"))
_TITLE_FAULTS = frozenset(f"title:{cue}" for cue in DEFECT_CUES if cue != "fix")
_HINTS = [f"title:{cue}" for cue in HINT_CUES]


@dataclass(frozen=True)
class DiffShape:
    """A change's product code, without comments and blank, reformatted or moved lines."""

    files: int
    added: int
    deleted: int
    new_files: int
    tests_changed: bool


@dataclass(frozen=True)
class Conventions:
    """What this repository's titles look like, as shares of roughly the last 50."""

    typed: float = 0.0
    """Conventional commits and the like."""
    numbered: float = 0.0
    """Titles that open with "Bug 123", which some projects write on every change."""

    def after(self, title: str) -> "Conventions":
        return Conventions(
            typed=self.typed + (bool(declared_type(title)) - self.typed) / 50,
            numbered=self.numbered + (bool(BUG_NUMBER.match(title)) - self.numbered) / 50,
        )


class _Verdict(NamedTuple):
    score: float
    reason: str = ""
    declared: bool = False


_CHORE = _Verdict(-_CERTAIN, declared=True)
_FEATURE = _Verdict(-2.0, declared=True)


def fix_reason(
    message: str,
    *,
    branch_messages: Sequence[str] = (),
    author: str = "",
    shape: DiffShape | None = None,
    conventions: Conventions = Conventions(),
    patterns: Sequence[re.Pattern[str]] = (),
    weights: Mapping[str, float] = WEIGHTS,
) -> str | None:
    """Why this change is a fix, or None if it is not one.

    `branch_messages` are those of a merged branch's own commits, in any order. `patterns` come
    from the config and overrule the rest. `weights` lets a benchmark score with another fit.
    """
    for pattern in patterns:
        if pattern.search(bounded(message)) or pattern.search(title_of(message, branch_messages)):
            return f'matches the configured pattern "{pattern.pattern}"'
    if author and _UPKEEP_BOT.search(author):
        return None
    judge = _Judge(weights, conventions, tests_changed=bool(shape and shape.tests_changed))
    verdict = judge.change(message, branch_messages)
    if not verdict.reason or verdict.score + _shape_score(shape) <= 0:
        return None
    return verdict.reason if verdict.score > 0 else f"{verdict.reason}, in a small edit with a test"


class _Judge(NamedTuple):
    weights: Mapping[str, float]
    conventions: Conventions
    tests_changed: bool

    def change(self, message: str, branch_messages: Sequence[str]) -> _Verdict:
        """Judge by the change's own message, and by its commits' where that leaves doubt.

        Their mean counts, not their best: most features hold a commit that fixes the one before.
        """
        title, body = split_message(message)
        if squashed := squashed_messages(title, body):
            body, branch_messages = "", squashed
        own = self.message(title, body, branch_name(message))
        if own.declared or not branch_messages or not -1.5 < own.score <= 0:
            return own
        commits = [
            # Under a title of its own, a commit's long explanation only adds chance words.
            self.message(subject, "" if title and len(text) > 200 else text)
            for subject, text in map(split_message, branch_messages[:20])
        ]
        work = [commit for commit in commits if commit is not _CHORE]
        if not work:
            return _CHORE
        mean = sum(min(commit.score, 2.0) for commit in work) / len(work)
        score = (own.score + mean) / 2 if title else mean
        if score > own.score and (reason := max(work).reason):
            return _Verdict(score, f"a commit of its branch: {reason}")
        return own

    def message(self, title: str, body: str, branch: str = "") -> _Verdict:
        if declared := self.declared(title):
            return declared
        evidence = evidence_in(title, body, branch)
        if self.conventions.numbered > 0.6 and "bug number" in evidence:
            del evidence["bug number"]
            evidence.pop("title:bug", None)
        other_work = not _OTHER_WORK.isdisjoint(evidence)
        if other_work and "fixes" in evidence and _TITLE_FAULTS.isdisjoint(evidence):
            return _FEATURE  # "Fixes #1" closes feature requests too.
        score = self.weights["bias"] + sum(self.weights.get(sign, 0.0) for sign in evidence)
        if "title:fix" in evidence or ("branch" in evidence and not other_work):
            score = max(score, 1.0)
        if score <= -_NAMED_CAUSE:
            return _Verdict(score)
        # A bare number is more often a ticket or a Subversion revision than a hash.
        if causes := [name for name in named_commits(f"{title}\n{body}") if not name.isdigit()]:
            return _Verdict(score + _NAMED_CAUSE, f"names {causes[0][:7]} as the cause")
        if score <= -_SMALL_TESTED_EDIT:
            return _Verdict(score)
        return _Verdict(score, self.explain(evidence, terse=len(title) <= 150))

    def declared(self, title: str) -> _Verdict | None:
        if title.startswith(_SECURITY_MERGE):
            return _Verdict(_CERTAIN, "merges the fix of a security advisory", declared=True)
        if (reverted := reverted_title(title)) is not None:
            kind = declared_type(reverted)
            if (
                reverted_title(reverted) is not None
                or (kind and kind.name == "chore")
                or is_chore(reverted, tests_changed=True)
            ):
                return _CHORE
            return _Verdict(_CERTAIN, "reverts an earlier change", declared=True)
        kind = declared_type(title)
        if kind and kind.name == "feat":
            return _FEATURE
        if is_chore(title, tests_changed=self.tests_changed):
            return _CHORE
        if kind and kind.name == "fix":
            return _Verdict(_CERTAIN, kind.source, declared=True)
        # Where types are not the custom, "perf:" or "style:" may name a part of the product.
        if kind and (kind.name != "area" or self.conventions.typed > 0.3):
            return _CHORE
        return None

    def explain(self, evidence: Evidence, *, terse: bool) -> str:
        """The two strongest signs in words, or nothing if no sign is worth quoting.

        A hint will do only in a terse title, since prose holds some by chance. "Closes #1" never
        does alone: many projects end every change with it.
        """
        signs = sorted(
            _READS.keys() & evidence, key=lambda sign: (-self.weights.get(sign, 0), sign)
        )
        if "fixes" in evidence:  # 'says "fix" and fixes #1' would say it twice.
            signs = [sign for sign in signs if not sign.endswith(":fix")]
        phrases = [_READS[sign].format(evidence[sign]) for sign in signs]
        hints = [f'"{evidence[sign]}"' for sign in _HINTS if sign in evidence]
        if hints and terse and not phrases:
            phrases = [f"hints at a fault with {' and '.join(hints[:2])}"]
        if phrases and "closes" in evidence:
            phrases.append(f"closes {evidence['closes']}")
        return " and ".join(phrases[:2]).replace('" and says "', '" and "')


def _shape_score(shape: DiffShape | None) -> float:
    """Fixes are mostly small edits of code that exists, often with a test.

    So such an edit needs only a hint, and a large change needs plain words.
    """
    if shape is None:
        return 0.0
    lines = shape.added + shape.deleted
    if lines <= 40 and shape.files <= 3 and shape.added and not shape.new_files:
        return _SMALL_TESTED_EDIT if shape.tests_changed else 0.0
    size = sum(lines > limit for limit in (40, 120, 300, 600, 1000))
    return -0.5 * size - 0.8 * (shape.files > 10) - 0.8 * (shape.new_files > 0)
