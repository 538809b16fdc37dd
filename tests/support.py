"""Real git repositories, and the command line as a user runs it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from qa_gate.cli import main

PROJECT = Path(__file__).parent.parent
SHARED_DATA = PROJECT.parent / "shared" / "data"
needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the public data sets are not in ../shared/data"
)
DAY = 86_400


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


def run(*args, cwd):
    """Run qa-gate's entry point in this process, which saves the imports."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="") for _ in range(2))
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "argv", ["qa-gate", *map(str, args)]),
        pytest.raises(SystemExit) as exited,
    ):
        main()
    out.seek(0)
    err.seek(0)
    return Result(exited.value.code or 0, out.read(), err.read())


@dataclass
class Repo:
    path: Path
    time: int = 1_600_000_000

    @classmethod
    def create(cls, path, branch="main"):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", "--initial-branch", branch)
        return repo

    def git(self, *args, author="Ana <ana@example.com>", stdin=None):
        name, email = author.removesuffix(">").split(" <")
        who = {"NAME": name, "EMAIL": email, "DATE": f"{self.time} +0000"}
        env = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
        done = subprocess.run(
            ["git", *args], cwd=self.path, env=os.environ | env, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Write text or bytes to each path; None deletes it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, message, files=None, days=1, **who):
        self.time += int(days * DAY)
        self.write(files or {})
        self.git("add", "--all")
        text = message.encode() if isinstance(message, str) else message
        self.git("commit", "--allow-empty", "--allow-empty-message", "-F-", stdin=text, **who)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, message, *options):
        self.time += DAY
        self.git("merge", "--no-ff", "-m", message, *options, branch)
        return self.git("rev-parse", "HEAD")

    def run(self, *args):
        return run(*args, cwd=self.path)
