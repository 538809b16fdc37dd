"""Find where a merged pull request begins, by whichever method it was merged."""

from collections import Counter
from collections.abc import Collection, Sequence

from qa_gate.git.commits import pull_request_of, read_commits, rev_list
from qa_gate.git.repository import Repository
from qa_gate.hosts.host import Merged, OwnCommit


def base_of(
    repository: Repository, merged: Merged, own: Sequence[OwnCommit], ends: Collection[str]
) -> str:
    """The commit that it was merged onto, or empty. `ends` are those that other merges made."""
    parents = repository.parents(merged.commit)
    hashes = {commit.hash for commit in own}
    if merged.commit in hashes:
        return _before_fast_forward(repository, merged.commit, hashes)
    if len(parents) != 1:
        return next(iter(parents), "")
    # A rebase keeps the subjects, but drops merges and the commits that it leaves empty.
    subjects = Counter(commit.subject for commit in own)
    options = ("--first-parent", f"--max-count={len(own)}")
    for commit in read_commits(repository.objects, *options, merged.commit).values():
        is_anothers = commit.hash != merged.commit and (
            commit.hash in ends or pull_request_of(commit) not in (None, merged.number)
        )
        if is_anothers or len(commit.parents) != 1 or not subjects[commit.subject]:
            break
        subjects[commit.subject] -= 1
        parents = list(commit.parents)
    return parents[0]


def _before_fast_forward(repository: Repository, tip: str, own: Collection[str | None]) -> str:
    """It may have merged the target branch into itself. The last such commit is its base."""
    waiting, seen = [tip], {tip}
    outside: list[str] = []
    while waiting:
        for parent in set(repository.parents(waiting.pop())) - seen:
            seen.add(parent)
            (waiting if parent in own else outside).append(parent)
    return (
        rev_list(repository.objects, sorted(outside), "--topo-order", "-n1")[0] if outside else ""
    )
