"""The user's repository: its refs, and whether it is whole. Nothing here writes to it."""

import copy
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from qa_gate.errors import InputError
from qa_gate.files import find_root
from qa_gate.git.command import Git, GitError, settings
from qa_gate.git.objects import Objects
from qa_gate.source.kinds import MAX_SOURCE_BYTES

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop", "default")
_OWN_REMOTES = ("refs/remotes/origin/", "refs/remotes/upstream/")


class Repository:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder.")
        read_only = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        read_only |= {"GIT_NO_REPLACE_OBJECTS": "1"} | settings({"core.fsmonitor": "false"})
        read_only |= {"GIT_GRAFT_FILE": ""} | _location(path)
        try:
            facts = Git(path, read_only).text(
                "rev-parse",
                *("--is-shallow-repository", "--show-object-format", "--path-format=absolute"),
                *("--git-common-dir", "--git-path", "objects", "--git-path", "index"),
                *("--git-path", "info/sparse-checkout", "--show-cdup"),
            )
        except GitError as error:
            raise InputError(_why_not_a_repository(path, error.stderr)) from None
        shallow, self._hash_name, git_dir, objects, index, sparse, *up = facts.split("\n")
        self._shallow = shallow == "true"
        self._object_dir = Path(objects)
        self.git_dir = Path(git_dir)
        self.root = path.resolve().joinpath(*up).resolve()
        self.has_work_tree = bool(up)
        self.is_checked_out = self.has_work_tree and Path(index).exists()
        self.is_sparse = Path(sparse).exists()
        self.git = Git(self.root, read_only)

    @cached_property
    def objects(self) -> Objects:
        return Objects(self._object_dir, self._hash_name, self._refuse_partial_clone)

    def find(self, revision: str) -> str | None:
        """The full hash of a commit, if there is one by this name."""
        try:
            verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
            # A suffix would become a part of a revision such as `:/message`.
            name = self.git.text(*verify, revision) if ":" in revision else revision
            return None if name.startswith("^") else self.git.text(*verify, f"{name}^{{commit}}")
        except GitError:
            return None

    def resolve(self, revision: str) -> str:
        commit = self.find(revision)
        if revision == "HEAD":
            if commit:
                return commit
            raise InputError("This branch has no commits yet. Commit something, then try again.")
        if commit:
            for ref in (f"refs/heads/{revision}", f"refs/remotes/{revision}"):
                if ref in self.branches and self.find(ref) != commit:
                    raise InputError(
                        f"'{revision}' is ambiguous: it names {ref}, but also a tag or another "
                        "branch. Give the full name of the one that you mean."
                    )
            return commit
        # A clone often has a branch only on its remote.
        if copies := self.copies_of(revision):
            return self.resolve(copies[-1])
        if ".." in revision:
            raise InputError(f"'{revision}' is a range. Give a single revision.")
        advice = "git fetch --unshallow" if self._shallow else "git fetch"
        raise InputError(f"Unknown revision '{revision}'. Check its spelling, or run: {advice}")

    def parents(self, commit: str) -> list[str]:
        return self.git.text("rev-parse", f"{commit}^@").split()

    def find_merge_base(self, first: str, *others: str) -> str | None:
        """With several others, the latest commit that `first` shares with any of them."""
        with suppress(GitError):
            return self.git.text("merge-base", "--end-of-options", first, *others)
        return None

    def merge_base(self, first: str, *others: str) -> str:
        if fork := self.find_merge_base(first, *others):
            return fork
        self.require_history(first, *others)
        names = [name if "/" in name else name[:12] for name in (first, others[0])]
        raise InputError(
            f"{' and '.join(names)} have no merge base: their histories are "
            "unrelated. Name another --base, or rank the whole tree with --all."
        )

    def is_ancestor(self, older: str, newer: str) -> bool:
        return not self.git.text("rev-list", "--max-count=1", older, f"^{newer}", "--")

    @cached_property
    def branches(self) -> dict[str, str]:
        """Each local and remote branch, and the ref that it points to if it is symbolic."""
        listing = self.git.text(
            "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
        )
        return dict(line.split(" ") for line in listing.split("\n") if line)

    def current_branch(self) -> str | None:
        return self.git.text("branch", "--show-current") or None

    def default_branch(self) -> str | None:
        """The name of the branch that work is merged into, without its remote."""
        for remote in ("upstream", "origin"):
            if target := self.branches.get(f"refs/remotes/{remote}/HEAD"):
                return target.removeprefix(f"refs/remotes/{remote}/")
        current = None if self.has_work_tree else self.current_branch()
        for name in (current, *_USUAL_DEFAULT_BRANCHES):
            if name and self.copies_of(name):
                return name
        local = [ref for ref in self.branches if ref.startswith("refs/heads/")]
        return local[0].removeprefix("refs/heads/") if len(local) == 1 else None

    def copies_of(self, branch: str) -> list[str]:
        """A branch's refs, here and on the remotes."""
        pattern = re.compile(rf"refs/(heads|remotes(/[^/]+)?)/{re.escape(branch)}")
        copies = [ref for ref in self.branches if pattern.fullmatch(ref)]
        # The `main` of a remote that is deployed to may already hold unmerged work.
        own = [ref for ref in copies if ref.startswith(_OWN_REMOTES)]
        return [ref for ref in copies if not own or ref in own or ref.startswith("refs/heads/")]

    def tags(self, fields: str, *filters: str) -> list[str]:
        """A line for each tag, in a format of `git for-each-ref`."""
        listing = self.git.text("for-each-ref", f"--format={fields}", *filters, "refs/tags")
        return listing.split("\n") if listing else []

    def is_tag(self, revision: str) -> bool:
        if re.search(r"[~^:]|@\{|^HEAD$|^[0-9a-f]{40,}$", revision):
            return False
        name = "refs/tags/" + re.sub(r"^(?:refs/)?tags/", "", revision)
        return name in self.git.text("for-each-ref", "--format=%(refname)", name).split("\n")

    def remote_url(self, remote: str) -> str:
        with suppress(GitError):
            return self.git.text("remote", "get-url", remote)
        return ""

    def from_top(self, path: str, folder: Path = Path()) -> str:
        """A path that was typed in a folder, as the repository names it."""
        if not self.has_work_tree:
            return path
        # Only the folder is resolved: the file itself may be a link.
        typed = folder / path
        typed = typed.resolve() if typed.is_dir() else typed.parent.resolve() / typed.name
        return typed.relative_to(self.root).as_posix() if typed.is_relative_to(self.root) else path

    def read_files(self, commit: str, *paths: str) -> dict[str, bytes]:
        """The content at a commit of these files, and of the files in these folders."""
        return self.objects.read_files(self.objects.tree(commit, *paths))

    def cut_short(self) -> tuple[Self, list[str]]:
        """One that takes a shallow clone's oldest commits for its first, and those commits."""
        if not self._shallow:
            return self, []
        oldest, partial = (self.git_dir / "shallow").read_text(), copy.copy(self)
        partial._shallow = False
        partial.objects = Objects(self._object_dir, self._hash_name, self._refuse_partial_clone)
        (partial.objects.folder / "shallow").write_text(oldest)
        return partial, oldest.split()

    def require_history(self, *commits: str) -> None:
        """Refuse to take a part of history for all of it."""
        if not self._shallow:
            return
        roots = self.git.text("rev-list", "--max-parents=0", *commits, "--").split()
        if set(roots) & set((self.git_dir / "shallow").read_text().split()):
            raise InputError(
                "This is a shallow clone, and qa-gate learns from all of history. "
                "Run: git fetch --unshallow"
            )

    def _refuse_partial_clone(self) -> None:
        """Called when an object is missing: fine only if the clone left out just huge files."""
        with suppress(GitError):
            found = self.git.text("config", "--get-regexp", r"^remote\..*\.partialclonefilter$")
            for key, rule in (line.split(" ", 1) for line in found.split("\n")):
                limit = re.fullmatch(r"blob:limit=(\d+)", rule)
                if not limit or int(limit[1]) <= MAX_SOURCE_BYTES:
                    remote = key.removeprefix("remote.").removesuffix(".partialclonefilter")
                    raise InputError(
                        "This is a partial clone, and qa-gate reads old versions of files. "
                        f"Run: git config --unset {key} && git fetch --refetch {remote}"
                    )


def _location(path: Path) -> dict[str, str]:
    """Where the environment puts the repository, in terms that hold in any of its folders."""
    names = [name for name in ("GIT_DIR", "GIT_WORK_TREE") if os.environ.get(name)]
    location = {name: str((path / os.environ[name]).resolve()) for name in names}
    # Hooks may get GIT_DIR alone, and git then takes whichever folder it runs in for the top.
    if names == ["GIT_DIR"]:
        link = find_root(path) / ".git"
        if link.is_file() or str(link) == location["GIT_DIR"]:
            location["GIT_WORK_TREE"] = str(link.parent)
    return location


def _why_not_a_repository(path: Path, stderr: str) -> str:
    if "safe.directory" in stderr:
        return f"This repository belongs to another user, so git refuses to read it.\n{stderr}"
    if "not a git repository" in stderr:
        return f"{path.resolve()} is not in a git repository. Run qa-gate inside a clone."
    return f"git cannot read this repository: {stderr}"
