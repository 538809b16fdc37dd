"""Work out which change the user means."""

import re
from dataclasses import dataclass

from qa_gate.config import Config
from qa_gate.errors import InputError
from qa_gate.git.commits import authors_of, read_commits, rev_list
from qa_gate.git.diffs import changed_paths, tree_paths
from qa_gate.git.mainline import LONG_LIVED_BRANCH, Step, merged_into
from qa_gate.git.patches import PathChange
from qa_gate.git.releases import last_release
from qa_gate.git.repository import Repository
from qa_gate.git.signatures import signature_of
from qa_gate.git.worktree import WorkTree
from qa_gate.source.kinds import PathRules, path_matcher

_DEVELOP = "develop"
"""Under git-flow, features go here and not to the default branch."""
COMMITS_OF_A_RELEASE = 30
"""Few pull requests have more."""


@dataclass(frozen=True)
class Range:
    base: str | None
    """The merge base; None for the whole tree."""
    head: str
    description: str
    work_tree: WorkTree | None = None
    is_release: bool = False

    def paths(self, repository: Repository) -> list[PathChange]:
        if self.base is None:
            return tree_paths(repository.objects, self.head)
        committed: list[PathChange] = []
        if self.head != self.base:
            (committed,) = changed_paths(repository.objects, [[self.head, self.base]])
        return self.work_tree.on_top_of(committed, self.base) if self.work_tree else committed

    def step(self, repository: Repository) -> Step:
        """The range as the one change that merging it would make."""
        objects = repository.objects
        has_commits = self.base not in (None, self.head)
        commits = read_commits(objects, self.head, f"^{self.base}") if has_commits else {}
        if not commits:
            head = read_commits(objects, self.head, "--max-count=1")[self.head]
            return Step(
                head._replace(signature=_user(repository) or head.signature, message=""), []
            )
        return merged_into(str(self.base), self.head, commits)

    def signatures(self, repository: Repository) -> list[str]:
        """Those of all who had a hand in it, the newest first. A whole tree has none."""
        work = self.step(repository).work if self.base else []
        return [signature for commit in work for signature in authors_of(commit)]


def choose_range(
    repository: Repository,
    config: Config,
    base: str | None,
    head: str | None,
    whole_tree: bool,
    merging: bool = False,
) -> Range:
    """With `merging`, a long-lived branch is a change to the default branch, not a release."""
    if whole_tree and base is not None:
        raise InputError("--all ranks the whole tree, so it takes no --base. Drop one of them.")
    tip = repository.resolve("HEAD" if head is None else head)
    repository.require_history(tip)
    if whole_tree:
        return Range(None, tip, "the whole tree")
    work_tree = _uncommitted_code(repository, config, merging) if head is None else None
    if base is not None:
        fork = _fork(repository, tip, [repository.resolve(base)], work_tree)
        name = f"{short(head or 'HEAD')}{' and uncommitted work' if work_tree else ''}"
        is_release = _is_release(repository, config, base, head or "HEAD", f"{fork}..{tip}")
        return Range(fork, tip, f"{name} against {short(base)}", work_tree, is_release)
    usual = _usual_range(repository, config, head, tip, work_tree)
    default = config.default_branch or repository.default_branch()
    if merging and usual.is_release and default and (copies := repository.copies_of(default)):
        fork = repository.merge_base(tip, *copies)
        if fork != tip:
            return Range(fork, tip, f"{short(head or 'HEAD')} against {default}")
    return usual


def _is_release(repository: Repository, config: Config, base: str, head: str, span: str) -> bool:
    """A range that starts at a tag, or holds many commits of a branch that work is merged into."""
    if repository.is_tag(base):
        return True
    if not rev_list(repository.objects, [span], f"--skip={COMMITS_OF_A_RELEASE}", "-n1"):
        return False
    branch = repository.current_branch() if head == "HEAD" else _branch(repository, head)
    if repository.is_tag(head) or (branch and _is_release_branch(branch)):
        return True
    default = config.default_branch or repository.default_branch()
    copies = repository.copies_of(default) if default else []
    return any(repository.is_ancestor(span.partition("..")[2], copy) for copy in copies)


def _usual_range(
    repository: Repository, config: Config, head: str | None, tip: str, work_tree: WorkTree | None
) -> Range:
    branch = repository.current_branch() if head in (None, "HEAD") else _branch(repository, head)
    default = config.default_branch or repository.default_branch()
    copies = repository.copies_of(default) if default else []
    if config.default_branch and not copies:
        raise InputError(f"default_branch is {default} in the config, but no such branch is here.")
    long_lived = bool(branch and (branch == default or _is_release_branch(branch)))
    if branch and not long_lived and not copies:
        raise InputError(
            f"Cannot tell what {branch} will be merged into. Give --base, or set default_branch "
            "in .qa-gate/config.yml."
        )
    fork = _fork(repository, tip, copies, work_tree) if copies and not long_lived else tip
    on_default = branch in (default, _DEVELOP) if branch else fork == tip
    if not (long_lived or (branch is None and (on_default or _is_tagged(repository, tip)))):
        # Only a guess, so it never narrows what a gate in CI judges: that names its head.
        if not (head or config.default_branch) and (develop := repository.copies_of(_DEVELOP)):
            nearer = _later_fork(repository, fork, tip, develop)
            if nearer != fork and (nearer != tip or work_tree):
                default, fork = _DEVELOP, _fork(repository, tip, develop, work_tree)
        name = (branch or tip[:12]) + (" and uncommitted work" if work_tree else "")
        return Range(fork, tip, f"{name} against {default}", work_tree)
    if work_tree:
        return Range(tip, tip, f"uncommitted work against {branch or tip[:12]}", work_tree)
    if release := last_release(repository, tip, config.release_tags, branch, on_default):
        fork = repository.merge_base(release.commit, tip)
        return Range(fork, tip, f"everything since release {release.tag}", is_release=True)
    return Range(None, tip, "the whole tree, as there is no earlier release tag", is_release=True)


def _fork(repository: Repository, tip: str, targets: list[str], work_tree: WorkTree | None) -> str:
    """What a merge in progress brings in from the targets is not the user's work."""
    fork = repository.merge_base(tip, *targets)
    incoming = repository.find("MERGE_HEAD") if work_tree else None
    return _later_fork(repository, fork, incoming, targets) if incoming else fork


def _later_fork(repository: Repository, fork: str, commit: str, targets: list[str]) -> str:
    """Where the commit leaves the targets, if that is after `fork`."""
    other = repository.find_merge_base(commit, *targets)
    return other if other and repository.is_ancestor(fork, other) else fork


def _is_release_branch(branch: str) -> bool:
    return branch.startswith(("release/", "releases/")) or bool(LONG_LIVED_BRANCH.fullmatch(branch))


def _is_tagged(repository: Repository, commit: str) -> bool:
    return bool(repository.tags("%(refname)", "--count=1", "--points-at", commit))


def _branch(repository: Repository, revision: str | None) -> str | None:
    for ref in (revision, f"refs/{revision}", f"refs/heads/{revision}", f"refs/remotes/{revision}"):
        if ref and ref in repository.branches:
            return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
    return revision if revision and repository.copies_of(revision) else None


def _uncommitted_code(repository: Repository, config: Config, merging: bool) -> WorkTree | None:
    """A stray note or a new config is not the work that the user wants ranked."""
    work_tree = WorkTree.read(repository)
    rules = PathRules(config.paths.include, config.paths.exclude, {})
    is_critical = path_matcher(config.paths.critical)
    gated = merging and any(
        is_critical(path) or not (path in work_tree.untracked or rules.kind(path).harmless)
        for path in work_tree.paths
    )
    return work_tree if gated or work_tree.holds_work(rules) else None


def _user(repository: Repository) -> str:
    name, address = (
        repository.git.text("config", "--default=", key) for key in ("user.name", "user.email")
    )
    return name and signature_of(name, address)


def short(revision: str) -> str:
    return re.sub(r"^([0-9a-f]{12})[0-9a-f]{28,}", r"\1", revision)
