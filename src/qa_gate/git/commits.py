"""Commits, and questions about their graph."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from qa_gate.git.objects import Objects
from qa_gate.git.signatures import signature_of, split_signature
from qa_gate.patterns import regex

_MESSAGE_BYTES = 8000
_ENTRY = regex(rb"([^\0]*+)\0" * 9)
_PULL_REQUEST = regex(r"(?:^Merge pull request #|^Merged PR |\([#!](?=\d+\)\s*$))(\d{1,18})")
# GitLab names the merge request in the body.
_MERGE_REQUEST = regex(r"(?m)^See merge request \S*!(\d{1,18})$")
_CO_AUTHOR = regex(r"(?im)^co-authored-by: *([^<\n]*[^<\s]) *<([^>\n]*)")
_REVIEWER = regex(r"(?im)^(?:reviewed|acked|approved)-by: *([^<\n]*[^<\s]) *(?:<([^>\n]*)>|$)")


class Commit(NamedTuple):
    hash: str
    parents: Sequence[str]
    signature: str
    """Its author's, without `.mailmap`."""
    author_time: int
    time: int
    message: str
    committer: str = ""

    @property
    def author(self) -> str:
        return split_signature(self.signature)[0]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def read_commits(objects: Objects, *revisions: str) -> dict[str, Commit]:
    return _log(objects, revisions)


def commits_named(objects: Objects, hashes: Sequence[str]) -> dict[str, Commit]:
    """Just these, however many they are."""
    options = ("--no-walk=unsorted", "--stdin")
    return _log(objects, options, "\n".join(hashes).encode()) if hashes else {}


def messages_with(objects: Objects, pattern: str, *revisions: str) -> dict[str, str]:
    """The whole messages that match an extended expression in any case, the oldest first."""
    options = ("-z", "--format=%H %B", "--reverse", "--topo-order", "-i", "-E", f"--grep={pattern}")
    log = objects.run("log", *options, *revisions, "--").decode(errors="replace")
    entries = (entry.partition(" ") for entry in log.split("\0")[:-1])
    return {commit: message for commit, _, message in entries}


def _log(objects: Objects, words: Sequence[str], stdin: bytes = b"") -> dict[str, Commit]:
    fields = "--format=%H%x00%P%x00%an%x00%ae%x00%at%x00%cn%x00%ce%x00%ct%x00%B"
    log = objects.run("log", "-z", fields, *words, "--", stdin=stdin)
    commits = {}
    # Entry by entry, and with each name held once: a history can have a million commits.
    for entry in _ENTRY.finditer(log):
        name, parents, author, address, author_time, *committer, time, message = entry.groups()
        commit = Commit(
            intern(name.decode()),
            tuple(map(intern, parents.decode().split())),
            _signature(author, address),
            _seconds(author_time),
            _seconds(time),
            message[:_MESSAGE_BYTES].decode(errors="replace").strip(),
            _signature(*committer),
        )
        commits[commit.hash] = commit
    return commits


@lru_cache(maxsize=1 << 12)
def _signature(name: bytes, address: bytes) -> str:
    return intern(signature_of(name.decode(errors="replace"), address.decode(errors="replace")))


def _seconds(time: bytes) -> int:
    """Broken commits hold no date, or one past the calendar's end."""
    return min(int(time), 2**37) if time.isdigit() else 0


def rev_list(objects: Objects, revisions: Iterable[str], *options: str) -> list[str]:
    """The lines that `git rev-list` prints, for any number of revisions."""
    listing = objects.run("rev-list", *options, "--stdin", stdin="\n".join(revisions).encode())
    return listing.decode().splitlines()


def parents_of(objects: Objects, commits: Iterable[str]) -> dict[str, list[str]]:
    """By each commit's full hash, newest commit first. The hashes given may be abbreviated."""
    lines = map(str.split, rev_list(objects, commits, "--no-walk", "--parents"))
    return {commit: parents for commit, *parents in lines}


def first_parent_line(objects: Objects, tip: str, count: int = 64) -> Iterator[str]:
    """From the tip backwards. It is read in growing parts, since callers seldom go far."""
    skip = 0
    while True:
        commits = rev_list(objects, [tip], "--first-parent", f"--skip={skip}", f"-n{count}")
        yield from commits
        if len(commits) < count:
            return
        skip, count = skip + count, count * 16


def first_to_reach(objects: Objects, head: str, commits: list[str]) -> str | None:
    """The oldest commit of head's main line that reaches as many of these commits as head does."""
    merged = set(commits).difference(rev_list(objects, [*commits, f"^{head}"]))
    if not merged:
        return None
    line = rev_list(objects, [head], "--first-parent", "--reverse")
    places = {commit: place for place, commit in enumerate(line)}
    aside = sorted(merged.difference(places))

    def reaches_all(tip: str) -> bool:
        return not aside or not rev_list(objects, [*aside, f"^{tip}"], "--max-count=1")

    first = max(places.get(commit, 0) for commit in merged)
    return line[bisect_left(line, True, first, len(line) - 1, key=reaches_all)]


def pull_request_of(commit: Commit) -> int | None:
    """The number of the pull request that a host's merge or squash names."""
    named = _PULL_REQUEST.search(commit.subject) or _MERGE_REQUEST.search(commit.message)
    return int(named[1]) if named else None


def authors_of(commit: Commit) -> list[str]:
    """The signatures of its author and its co-authors. A merge has none."""
    if len(commit.parents) > 1:
        return []
    return [commit.signature, *(signature_of(*each) for each in _CO_AUTHOR.findall(commit.message))]


def hands_in(commit: Commit) -> list[str]:
    """The signatures of all who wrote, reviewed, committed or merged it."""
    if "-by:" not in commit.message.lower():
        return [commit.signature, commit.committer]
    named = _CO_AUTHOR.findall(commit.message) + _REVIEWER.findall(commit.message)
    return [commit.signature, commit.committer, *(signature_of(*each) for each in named)]
