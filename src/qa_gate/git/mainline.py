"""Turn the graph of commits into the sequence of changes.

The sequence of a commit begins with the sequence of its first parent, so the cache can extend it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_gate.git.commits import Commit, hands_in
from qa_gate.patterns import regex

_LONGEST_PULL_REQUEST = 100

_LONG_LIVED = (
    r"(?:main|master|trunk|dev|devel|develop|development|stable|maint|maintenance|staging"
    r"|production|releases?|(?:releases?|stable|maint|maintenance|support|branch)[-/_]v?\d[\w.-]*"
    r"|v?\d+(?:[._-](?:\d+|x))+(?:[-_/](?:maintenance|stable|branch|release|lts|snapshot|dev))?)"
)
LONG_LIVED_BRANCH = regex(_LONG_LIVED, re.IGNORECASE)
_MERGES_LONG_LIVED = regex(
    rf"""(?:\w+:\ )?(?:Merged?|Sync\ with)\ (?:(?:remote(?:-tracking)?\ )?branch\ |tag\ )?
    ['"`]?(?:refs/(?:heads|remotes)/)?(?:origin/|upstream/)?{_LONG_LIVED}
    (?:['"`]|$|\ (?:into|to|branch)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
# A contributor's own `master` is a short-lived branch, so a pull request needs a telling name.
_PULLS_LONG_LIVED = regex(
    rf"Merge pull request #\d+ from [^/\s]+/(?!(?:main|master|dev)$){_LONG_LIVED}$", re.IGNORECASE
)
_PULL_REQUEST = regex(r"Merge pull request #(\d+)|.*\(#(\d+)\)$", re.M)


class Step(NamedTuple):
    """One change as the graph gives it: a commit, against its first parent."""

    commit: Commit
    merged: Sequence[Commit]
    """The commits of the pull request that it merges, newest first."""
    on_main_line: bool = True
    only_carries: bool = False
    """A merge that brings in changes which are steps themselves: neither a fix nor an origin."""

    @property
    def work(self) -> list[Commit]:
        """The commits that people wrote, as opposed to merges."""
        return [commit for commit in self.merged if len(commit.parents) < 2] or [self.commit]

    @property
    def branch_messages(self) -> list[str]:
        return [commit.message for commit in self.merged if len(commit.parents) < 2]

    @property
    def signature(self) -> str:
        """That of whoever wrote most of its commits."""
        if not self.merged:
            return self.commit.signature
        authors = [commit.signature for commit in self.work]
        return authors[0] if len(authors) < 3 else Counter(authors).most_common(1)[0][0]

    @property
    def helpers(self) -> list[str]:
        """The signatures of all who had a hand in it besides its author."""
        hands = {hand for commit in (self.commit, *self.merged) for hand in hands_in(commit)}
        return sorted(hands - {self.signature, ""})


def steps_to(tip: str, unseen: dict[str, Commit]) -> list[Step]:
    """The changes that lead to `tip`, oldest first. Uses up `unseen`, the commits not yet mined."""
    steps = []
    # Not recursion: branches that merge each other can nest deeper than the call stack.
    pending = [(commit, True, False) for commit in _take_chain(tip, unseen)]
    while pending:
        commit, on_main_line, opened = pending.pop()
        if len(commit.parents) < 2:
            steps.append(Step(commit, (), on_main_line))
            continue
        others = [parent for parent in commit.parents[1:] if parent in unseen]
        if opened or not others:
            steps.append(Step(commit, [], on_main_line, only_carries=True))
        elif len(commit.parents) == 2 and _is_long_lived(commit, list(_chain(others[0], unseen))):
            pending.append((commit, on_main_line, True))
            pending.extend((side, False, False) for side in _take_chain(others[0], unseen))
        else:
            steps.append(Step(commit, _take_reachable(others, unseen), on_main_line))
    return steps


def merged_into(base: str, tip: str, commits: dict[str, Commit]) -> Step:
    """The one change that merging `tip` would make. Uses up `commits`, those that it brings."""
    head = commits[tip]
    if head.parents[0] == base:
        return Step(head, _take_reachable(head.parents[1:], commits))
    merge = Commit(tip, [base, tip], *head[2:5], "Merge branch 'change'")
    return Step(merge, _take_reachable([tip], commits))


def _chain(tip: str, unseen: dict[str, Commit]) -> Iterator[Commit]:
    while commit := unseen.get(tip):
        yield commit
        tip = commit.parents[0] if commit.parents else ""


def _take_chain(tip: str, unseen: dict[str, Commit]) -> list[Commit]:
    return [unseen.pop(commit.hash) for commit in list(_chain(tip, unseen))]


def _take_reachable(tips: Sequence[str], unseen: dict[str, Commit]) -> list[Commit]:
    taken, pending = [], list(reversed(tips))
    while pending:
        if commit := unseen.pop(pending.pop(), None):
            taken.append(commit)
            pending.extend(reversed(commit.parents))
    return taken


def _is_long_lived(merge: Commit, branch: list[Commit]) -> bool:
    if len(branch) > _LONGEST_PULL_REQUEST:
        return True
    if _MERGES_LONG_LIVED.match(merge.subject) or _PULLS_LONG_LIVED.match(merge.subject):
        return True
    # Whatever its name, a branch that takes pull requests is not one.
    return len(branch) > 1 and len(set(filter(None, map(_pull_request, branch)))) > 1


def _pull_request(commit: Commit) -> str | None:
    """Something by which to tell the one that it lands from others."""
    if named := _PULL_REQUEST.match(commit.message):
        return named[1] or named[2]
    return commit.hash if "See merge request" in commit.message else None
