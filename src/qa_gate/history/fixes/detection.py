"""Decide whether a change repairs a defect, and say why.

What authors declare (a conventional type, a revert, a chore, a changelog entry) is settled by rule.
Other messages are scored: each sign in `signs` adds its weight from `weights.json`, which
`benchmarks/fix_detection.py --fit` writes, and a score above zero is a fix.
"""

import json
import re
from array import array
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from qa_gate.history.fixes.messages import (
    bounded,
    branch_name,
    named_commits,
    split_message,
    squashed_messages,
    title_of,
)
from qa_gate.history.fixes.signs import BUG_NUMBER, Signs, signs_in
from qa_gate.history.fixes.titles import DeclaredType, declared_type, is_chore, reverted_title
from qa_gate.history.fixes.vocabulary import DEFECT_CUES, HINT_CUES
from qa_gate.patterns import regex

WEIGHTS: Mapping[str, float] = json.loads(Path(__file__).with_name("weights.json").read_bytes())

# Scores are log odds, shifted so that zero divides. These are set by rule, not fitted.
_CERTAIN = 3.0  # What an author declares.
_NAMED_CAUSE = 2.0  # Not certain: clean-ups also say "Fixes: <hash>".
_SMALL_TESTED_EDIT = 0.3
_PLAIN_CLAIM = 1.0  # The least that "fix" in a title or a branch's name scores.
_DOUBTFUL = -1.5  # From here to zero, the commits of a merged branch get a say.
_MOST_FROM_A_COMMIT = 2.0  # So that one certain commit cannot outvote the rest of its branch.
_COMMITS_READ = 20
_LONG_BODY, _LONG_TITLE = 200, 150  # In characters. Prose holds some telling words by chance.

_REMEMBERED_TITLES = 50
# The shares of recent titles from which a style is the project's custom.
_CUSTOMARY_NUMBERS, _CUSTOMARY_TYPES = 0.6, 0.3

# The larger a change, the less often it is a fix. Each limit that it passes costs its penalty.
_SMALL_LINES, _SMALL_FILES = 40, 3
_LINE_LIMITS, _LINES_PENALTY = (_SMALL_LINES, 120, 300, 600, 1000), 0.5
_MANY_FILES, _FILES_PENALTY = 10, 0.8

_UPKEEP_BOT = regex(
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


class DiffShape(NamedTuple):
    """A change's product code, without comments and blank, reformatted or moved lines."""

    files: int
    added: int
    deleted: int
    new_files: int
    tests_changed: bool


class Conventions(NamedTuple):
    """What this repository's titles look like, as shares of the recent ones."""

    typed: float = 0.0
    """Conventional commits and the like."""
    numbered: float = 0.0
    """Titles that open with "Bug 123", which some projects write on every change."""

    def packed(self) -> bytes:
        return array("f", self).tobytes()

    @classmethod
    def unpacked(cls, packed: bytes) -> "Conventions":
        return cls(*array("f", packed))

    def after(self, title: str) -> "Conventions":
        return Conventions(
            typed=self.typed + (bool(declared_type(title)) - self.typed) / _REMEMBERED_TITLES,
            numbered=self.numbered
            + (bool(BUG_NUMBER.match(title)) - self.numbered) / _REMEMBERED_TITLES,
        )


_NO_CONVENTIONS = Conventions()


class _Verdict(NamedTuple):
    score: float
    reason: str = ""
    declared: bool = False


_CHORE = _Verdict(-_CERTAIN, declared=True)
_FEATURE = _Verdict(-_NAMED_CAUSE, declared=True)


def fix_reason(
    message: str,
    *,
    branch_messages: Sequence[str] = (),
    author: str = "",
    shape: DiffShape | None = None,
    entry: DeclaredType | None = None,
    conventions: Conventions = _NO_CONVENTIONS,
    patterns: Sequence[re.Pattern[str]] = (),
    weights: Mapping[str, float] = WEIGHTS,
) -> str | None:
    """Why this change is a fix, or None if it is not one.

    `branch_messages` are those of a merged branch's own commits, in any order. `entry` is what
    its changelog entries declare. `patterns` come from the config and overrule the rest. `weights`
    lets a benchmark score with another fit.
    """
    for pattern in patterns:
        if pattern.search(bounded(message)) or pattern.search(title_of(message, branch_messages)):
            return f'matches the configured pattern "{pattern.pattern}"'
    if author and _UPKEEP_BOT.search(author.partition("<")[0]):
        return None
    judge = _Judge(weights, conventions, tests_changed=bool(shape and shape.tests_changed))
    verdict = (entry and judge.entry(entry, message)) or judge.change(message, branch_messages)
    if not verdict.reason or verdict.score + _shape_score(shape) <= 0:
        return None
    return verdict.reason if verdict.score > 0 else f"{verdict.reason}, in a small edit with a test"


class _Judge(NamedTuple):
    weights: Mapping[str, float]
    conventions: Conventions
    tests_changed: bool

    def entry(self, entry: DeclaredType, message: str) -> _Verdict | None:
        """Judge by a changelog entry, unless the title has more to say."""
        title = split_message(message)[0]
        if self.declared(title):
            return None
        if entry.name == "fix":
            return _Verdict(_CERTAIN, entry.source, declared=True)
        # The fix of a defect that was never released is filed as a chore, and comes with a test.
        if entry.name == "chore" and self.tests_changed and "title:fix" in signs_in(title, "", ""):
            return None
        return _CHORE

    def change(self, message: str, branch_messages: Sequence[str]) -> _Verdict:
        """Judge by the change's own message, and by its commits' where that leaves doubt.

        Their mean counts, not their best: most features hold a commit that fixes the one before.
        """
        title, body = split_message(message)
        if squashed := squashed_messages(title, body):
            body, branch_messages = "", squashed
        own = self.message(title, body, branch_name(message))
        if own.declared or not branch_messages or not _DOUBTFUL < own.score <= 0:
            return own
        commits = [
            # Under a title of its own, a commit's long explanation only adds chance words.
            self.message(subject, "" if title and len(text) > _LONG_BODY else text)
            for subject, text in map(split_message, branch_messages[:_COMMITS_READ])
        ]
        work = [commit for commit in commits if commit is not _CHORE]
        if not work:
            return _CHORE
        mean = sum(min(commit.score, _MOST_FROM_A_COMMIT) for commit in work) / len(work)
        score = (own.score + mean) / 2 if title else mean
        if score > own.score and (reason := max(work).reason):
            return _Verdict(score, f"a commit of its branch: {reason}")
        return own

    def message(self, title: str, body: str, branch: str = "") -> _Verdict:
        if declared := self.declared(title):
            return declared
        signs = signs_in(title, body, branch)
        if self.conventions.numbered > _CUSTOMARY_NUMBERS and "bug number" in signs:
            del signs["bug number"]
            signs.pop("title:bug", None)
        other_work = not _OTHER_WORK.isdisjoint(signs)
        if other_work and "fixes" in signs and _TITLE_FAULTS.isdisjoint(signs):
            return _FEATURE  # "Fixes #1" closes feature requests too.
        score = self.weights["bias"] + sum(self.weights.get(sign, 0.0) for sign in signs)
        if "title:fix" in signs or ("branch" in signs and not other_work):
            score = max(score, _PLAIN_CLAIM)
        if score <= -_NAMED_CAUSE:
            return _Verdict(score)
        # A bare number is more often a ticket or a Subversion revision than a hash.
        if causes := [name for name in named_commits(f"{title}\n{body}") if not name.isdigit()]:
            return _Verdict(score + _NAMED_CAUSE, f"names {causes[0][:7]} as the cause")
        if score <= -_SMALL_TESTED_EDIT:
            return _Verdict(score)
        return _Verdict(score, self.explain(signs, terse=len(title) <= _LONG_TITLE))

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
        if kind and (kind.name != "area" or self.conventions.typed > _CUSTOMARY_TYPES):
            return _CHORE
        return None

    def explain(self, signs: Signs, *, terse: bool) -> str:
        """The two strongest signs in words, or nothing if no sign is worth quoting.

        A hint will do only in a terse title, since prose holds some by chance. "Closes #1" never
        does alone: many projects end every change with it.
        """
        quoted = sorted(_READS.keys() & signs, key=lambda sign: (-self.weights.get(sign, 0), sign))
        if "fixes" in signs:  # 'says "fix" and fixes #1' would say it twice.
            quoted = [sign for sign in quoted if not sign.endswith(":fix")]
        phrases = [_READS[sign].format(signs[sign]) for sign in quoted]
        hints = [f'"{signs[sign]}"' for sign in _HINTS if sign in signs]
        if hints and terse and not phrases:
            phrases = [f"hints at a fault with {' and '.join(hints[:2])}"]
        if phrases and "closes" in signs:
            phrases.append(f"closes {signs['closes']}")
        return " and ".join(phrases[:2]).replace('" and says "', '" and "')


def _shape_score(shape: DiffShape | None) -> float:
    """Fixes are mostly small edits of code that exists, often with a test.

    So such an edit needs only a hint, and a large change needs plain words.
    """
    if shape is None:
        return 0.0
    lines = shape.added + shape.deleted
    if (
        lines <= _SMALL_LINES
        and shape.files <= _SMALL_FILES
        and shape.added
        and not shape.new_files
    ):
        return _SMALL_TESTED_EDIT if shape.tests_changed else 0.0
    size = sum(lines > limit for limit in _LINE_LIMITS)
    spread = (shape.files > _MANY_FILES) + (shape.new_files > 0)
    return -_LINES_PENALTY * size - _FILES_PENALTY * spread
