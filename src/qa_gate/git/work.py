"""The ranges of work that is not pushed yet. None of them is ever a release."""

from collections.abc import Callable
from dataclasses import dataclass

from qa_gate.config import Config
from qa_gate.git.mainline import LONG_LIVED_BRANCH
from qa_gate.git.ranges import Range, short
from qa_gate.git.repository import Repository
from qa_gate.git.worktree import Index, WorkTree

RangeChooser = Callable[[Repository, Config], Range]


@dataclass(frozen=True)
class Staged:
    """What `git commit` would commit or, with a base, the branch with that on top."""

    base: str | None = None

    def __call__(self, repository: Repository, config: Config) -> Range:
        head = repository.find("HEAD") or repository.objects.empty_commit()
        index = Index.against(repository, head)
        if self.base is not None:
            fork = repository.merge_base(repository.resolve("HEAD"), repository.resolve(self.base))
            return Range(fork, head, f"HEAD and staged work against {short(self.base)}", index)
        # What a merge brings in from the shared branches is not the user's work.
        incoming = repository.find("MERGE_HEAD")
        if incoming and _fork(repository, incoming, _targets(repository, config)) == incoming:
            return Range(incoming, head, "the merge against what it brings in", index)
        return Range(head, head, "staged work", index)


@dataclass(frozen=True)
class Current:
    """The commits that no shared branch has, and all that is uncommitted."""

    start: str | None = None
    """Where the work began, for a default branch that has no remote to tell that."""

    def __call__(self, repository: Repository, config: Config) -> Range:
        work_tree = WorkTree.read(repository)
        if (head := repository.find("HEAD")) is None:
            empty = repository.objects.empty_commit()
            return Range(empty, empty, "the current work", work_tree)
        start = self.start and repository.find(self.start)
        targets = _targets(repository, config) or ([start] if start else [])
        heads = list(filter(None, [head, repository.find("MERGE_HEAD")]))
        forks = list(filter(None, (_fork(repository, each, targets) for each in heads)))
        fork = forks[0] if forks else _fork(repository, head, _upstream(repository)) or head
        if len(forks) > 1 and repository.is_ancestor(*forks):
            fork = forks[1]
        return Range(fork, head, "the current work", work_tree if work_tree.paths else None)


@dataclass(frozen=True)
class Pushed:
    """What a push adds to the shared branches: for a pull request, all of it."""

    head: str = "HEAD"
    before: str | None = None
    """What the remote has of this branch already."""
    branch: str | None = None
    """Its name on the remote."""

    def __call__(self, repository: Repository, config: Config) -> Range:
        head = repository.resolve(self.head)
        known = list(filter(None, [self.before and repository.find(self.before)]))
        default = config.default_branch or repository.default_branch()
        branch = self.branch or repository.current_branch()
        targets = _remote_branches(repository, default)
        if branch and _is_shared(branch, default):
            targets += known
        elif default and not targets:
            targets = repository.copies_of(default)
        fork = _fork(repository, head, targets) or _fork(repository, head, known)
        return Range(fork or head, head, "this push" if fork else "a push with no base to compare")


def _is_shared(branch: str, default: str | None) -> bool:
    return branch == default or bool(LONG_LIVED_BRANCH.fullmatch(branch))


def _remote_branches(repository: Repository, default: str | None) -> list[str]:
    """Those that work is merged into."""
    remote = (ref for ref in repository.branches if ref.startswith("refs/remotes/"))
    names = {ref.split("/", 3)[-1] for ref in remote}
    shared = (name for name in sorted(names) if _is_shared(name, default))
    copies = (ref for name in shared for ref in repository.copies_of(name))
    return [ref for ref in copies if ref.startswith("refs/remotes/")]


def _targets(repository: Repository, config: Config) -> list[str]:
    """What the checked-out branch may be merged into."""
    default = config.default_branch or repository.default_branch()
    local = f"refs/heads/{default}"
    is_target = local in repository.branches and repository.current_branch() != default
    return _remote_branches(repository, default) + ([local] if is_target else [])


def _upstream(repository: Repository) -> list[str]:
    """All that a clone of one branch has to go by."""
    return list(filter(None, [repository.find("@{upstream}")]))


def _fork(repository: Repository, commit: str, targets: list[str]) -> str | None:
    return repository.find_merge_base(commit, *targets) if targets else None
