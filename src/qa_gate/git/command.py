"""Run git."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from qa_gate.errors import QaGateError
from qa_gate.git.paths import decode_path

# We read some of git's messages.
_IN_ENGLISH = {"LC_ALL": "C", "LANGUAGE": "C"}


class GitError(QaGateError):
    def __init__(self, command: str, status: int, stderr: str) -> None:
        super().__init__(f"git {command} failed: {stderr or f'exit status {status}'}")
        self.command, self.status, self.stderr = command, status, stderr

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can leave a worker process."""
        return GitError, (self.command, self.status, self.stderr)


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str]

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = subprocess.run(
            [_program(os.environ.get("PATH")), *arguments],
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env={**os.environ, **_IN_ENGLISH, **self.environment},
            check=False,
        )
        if done.returncode:
            errors = done.stderr.decode(errors="replace").removesuffix("\n")
            raise GitError(arguments[2 if arguments[0] == "-c" else 0], done.returncode, errors)
        return done.stdout

    def text(self, *arguments: str) -> str:
        return decode_path(self.run(*arguments)).removesuffix("\n")


@cache
def _program(search_path: str | None) -> str:
    """Never from the current folder, which holds the repository's files."""
    folders = (Path(folder) for folder in (search_path or os.defpath).split(os.pathsep))
    name = "git.exe" if os.name == "nt" else "git"
    found = (shutil.which(folder / name) for folder in folders if folder.is_absolute())
    if program := next(filter(None, found), None):
        return str(program)
    raise QaGateError("git was not found. Install it, and put it on PATH.")


def settings(values: Mapping[str, str]) -> dict[str, str]:
    """The environment that adds these settings to those that the caller's environment holds."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(values))}
    for number, (key, value) in enumerate(values.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment
