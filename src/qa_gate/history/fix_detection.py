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

from qa_gate.history.fix_evidence import Evidence, evidence_in
from qa_gate.history.fix_messages import (
    bounded,
    branch_name,
    named_commits,
    split_message,
    title_of,
)
from qa_gate.history.fix_titles import declared_type, is_chore, reverted_title

__all__ = [
    "DETECTOR_VERSION",
    "Conventions",
    "DiffShape",
    "fix_reason",
    "named_commits",
    "title_of",
]

DETECTOR_VERSION = "2"
WEIGHTS: Mapping[str, float] = json.loads(
    files("qa_gate.history").joinpath("fix_weights.json").read_bytes()
)

# Scores are log odds. This is the score of what an author declares.
_CERTAIN = 3.0
_UPKEEP_BOT = re.compile(
    r"dependabot|renovate|greenkeeper|pre-commit-ci|snyk-bot|pyup|scala.steward|weblate", re.I
)
# Signs that may add to a score but, quoted, would not tell a reader why this is a fix.
_MUTE = ("long", "ticket", "bias")
_SIGN_READS = {
    "issue": "fixes {}",
    "branch": 'comes from branch "{}"',
    "ticket": "refers to {}",
}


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
    """What this repository's earlier titles look like."""

    typed: float = 0.0
    """The share of conventional commits among roughly the last 50 titles."""

    def after(self, title: str) -> "Conventions":
        return Conventions(self.typed + (bool(declared_type(title)) - self.typed) / 50)


class _Verdict(NamedTuple):
    score: float
    reason: str = ""
    declared: bool = False


_CHORE = _Verdict(-_CERTAIN, declared=True)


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
    verdict = _judge(message, conventions, weights)
    if branch_messages and not verdict.declared:
        commits = [_judge(commit, conventions, weights) for commit in branch_messages[:20]]
        verdict = _with_branch(verdict, commits, titled=bool(split_message(message)[0]))
    if verdict.reason and verdict.score + _shape_score(shape) > 0:
        return verdict.reason
    return None


def _judge(message: str, conventions: Conventions, weights: Mapping[str, float]) -> _Verdict:
    title, body = split_message(message)
    if (reverted := reverted_title(title)) is not None:
        if reverted_title(reverted) is not None or is_chore(reverted):
            return _CHORE
        return _Verdict(_CERTAIN, "reverts an earlier change", declared=True)
    if is_chore(title):
        return _CHORE
    kind = declared_type(title)
    if kind and kind.name == "fix":
        return _Verdict(_CERTAIN, kind.source, declared=True)
    # Where types are not the custom, "perf:" or "build:" may as well name a part of the product.
    if kind and (conventions.typed > 0.3 or kind.name in ("feat", "refactor")):
        return _CHORE
    evidence = evidence_in(title, body, branch_name(message))
    score = weights["bias"] + sum(weights.get(sign, 0.0) for sign in evidence)
    if causes := named_commits(message):
        return _Verdict(max(score, 0) + 1, f"names {causes[0][:7]} as the cause")
    return _Verdict(score, _explain(evidence, weights) if score > -_CERTAIN / 2 else "")


def _explain(evidence: Evidence, weights: Mapping[str, float]) -> str:
    """The two strongest signs in words, or nothing if there is nothing to quote."""
    signs = sorted(
        (sign for sign in evidence if weights.get(sign, 0) > 0 and sign not in _MUTE),
        key=weights.__getitem__,
        reverse=True,
    )
    phrases = (_SIGN_READS.get(sign, 'says "{}"').format(evidence[sign]) for sign in signs)
    return " and ".join(list(dict.fromkeys(phrases))[:2]).replace('" and says "', '" and "')


def _with_branch(merge: _Verdict, commits: list[_Verdict], *, titled: bool) -> _Verdict:
    """Let a branch's commits speak where its title leaves doubt.

    Their mean counts, not their best: most features hold a commit that fixes the one before.
    """
    work = [commit for commit in commits if commit is not _CHORE]
    if not work:
        return _CHORE
    mean = sum(min(commit.score, _CERTAIN) for commit in work) / len(work)
    best = max(work).reason
    reason = merge.reason if merge.score > 0 or not best else f"a commit of its branch: {best}"
    score = (merge.score + mean) / 2 if titled else mean
    return _Verdict(max(score, merge.score), reason)


def _shape_score(shape: DiffShape | None) -> float:
    """Fixes are mostly small edits of code that exists, so a large change needs plainer words."""
    if shape is None:
        return 0.0
    lines = shape.added + shape.deleted
    size = sum(lines > limit for limit in (40, 120, 300, 600, 1000))
    return -0.6 * size - 0.8 * (shape.files > 10) - 0.8 * (shape.new_files > 0)
