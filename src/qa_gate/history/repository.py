"""The user's repository: its refs, and whether it is whole. Nothing here writes to it."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from qa_gate.errors import InputError
from qa_gate.history.git import Git, GitError, settings
from qa_gate.history.objects import Objects
from qa_gate.source.kinds import MAX_SOURCE_BYTES

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop", "default")


class Repository:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder.")
        read_only = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        read_only |= {"GIT_NO_REPLACE_OBJECTS": "1"} | settings({"core.fsmonitor": "false"})
        try:
            facts = Git(path, read_only).text(
                "rev-parse",
                *("--is-shallow-repository", "--show-object-format", "--is-inside-work-tree"),
                *("--path-format=absolute", "--git-common-dir", "--git-path", "objects"),
                "--show-cdup",
            )
        except GitError as error:
            raise InputError(_why_not_a_repository(path, error.stderr)) from None
        shallow, self._hash_name, inside, git_dir, objects, *up = facts.split("\n")
        self._shallow = shallow == "true"
        self._object_dir = Path(objects)
        self.git_dir = Path(git_dir)
        self.has_work_tree = inside == "true"
        self.root = path.resolve().joinpath(*up).resolve() if self.has_work_tree else path
        self.git = Git(self.root, read_only)

    @cached_property
    def objects(self) -> Objects:
        return Objects(self._object_dir, self._hash_name, self._refuse_partial_clone)

    def run(self, *arguments: str) -> bytes:
        return self.git.run(*arguments)

    def find(self, revision: str) -> str | None:
        """The full hash of a commit, if there is one by this name."""
        try:
            # Peeling apart keeps revisions such as `:/message` whole.
            name = self.git.text("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
            if name.startswith("^"):
                return None
            return self.git.text("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        except GitError:
            return None

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        if revision == "HEAD":
            raise InputError("This branch has no commits yet. Commit something, then try again.")
        advice = "git fetch --unshallow" if self._shallow else "git fetch"
        raise InputError(f"Unknown revision '{revision}'. Check its spelling, or run: {advice}")

    def parents(self, commit: str) -> list[str]:
        return self.git.text("rev-parse", f"{commit}^@").split()

    def merge_base(self, first: str, *others: str) -> str:
        """With several others, the latest commit that `first` shares with any of them."""
        try:
            return self.git.text("merge-base", "--end-of-options", first, *others)
        except GitError:
            self.require_history(first, *others)
            names = [name if "/" in name else name[:12] for name in (first, others[0])]
            raise InputError(
                f"{' and '.join(names)} have no merge base: their histories are "
                "unrelated. Name another --base, or rank the whole tree with --all."
            ) from None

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
        if not self.has_work_tree and (current := self.current_branch()):
            return current
        for name in _USUAL_DEFAULT_BRANCHES:
            if self.copies_of(name):
                return name
        local = [ref for ref in self.branches if ref.startswith("refs/heads/")]
        return local[0].removeprefix("refs/heads/") if len(local) == 1 else None

    def copies_of(self, branch: str) -> list[str]:
        """A branch's refs, here and on the remotes."""
        pattern = re.compile(rf"refs/(heads|remotes(/[^/]+)?)/{re.escape(branch)}")
        return [ref for ref in self.branches if pattern.fullmatch(ref)]

    def read_files(self, commit: str, *paths: str) -> dict[str, bytes]:
        """The content at a commit of these files, and of the files in these folders."""
        return self.objects.read_files(self.objects.tree(commit, *paths))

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


def _why_not_a_repository(path: Path, stderr: str) -> str:
    if "safe.directory" in stderr:
        return f"This repository belongs to another user, so git refuses to read it.\n{stderr}"
    if "not a git repository" in stderr:
        return f"{path.resolve()} is not in a git repository. Run qa-gate inside a clone."
    return f"git cannot read this repository: {stderr}"
