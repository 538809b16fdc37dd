"""The commit hook, which advises, and the push hook, which stops flags that are not accepted."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from qa_gate.errors import InputError
from qa_gate.flags.accepting import line_to_accept
from qa_gate.flags.work import OpenFlags, open_flags
from qa_gate.git.work import Pushed, Staged
from qa_gate.history.project import Project
from qa_gate.progress import Progress, no_progress
from qa_gate.report.flag_lines import flag_lines
from qa_gate.text import printable

_HOW_TO_ACCEPT = (
    "If you meant it, put your reason in its trailer, and push again:\n"
    '  git commit --allow-empty --only -m "Accept a flag" -m "TRAILER"\n'
)


class HookResult(NamedTuple):
    text: str
    exit_status: int = 0


def commit_hook(
    folder: Path, cache_dir: Path | None = None, progress: Progress = no_progress
) -> HookResult:
    """It never stops a commit, not even by a fault of its own."""
    try:
        project = Project.open(folder, None, cache_dir, progress)
        return HookResult(_report(open_flags(project, Staged())))
    except Exception as error:
        return HookResult(f"qa-gate did not check this commit: {printable(str(error))}\n")


def push_hook(
    folder: Path,
    environment: Mapping[str, str],
    lines: Iterable[str] | None = None,
    cache_dir: Path | None = None,
    progress: Progress = no_progress,
) -> HookResult:
    """`lines` are those that git gives a pre-push hook. A hook manager reads them itself."""
    project = Project.open(folder, None, cache_dir, progress)
    pushed = [open_flags(project, push) for push in _pushes(environment, lines)]
    text = "".join(map(_report, pushed))
    if flags := [flag for each in pushed for flag in each.flags]:
        return HookResult(text + _HOW_TO_ACCEPT.replace("TRAILER", line_to_accept(flags[0].id)), 1)
    return HookResult(text)


def _pushes(environment: Mapping[str, str], lines: Iterable[str] | None) -> Iterator[Pushed]:
    if "PRE_COMMIT" in environment or lines is None:
        # A push that starts at a root commit comes with its ref, and with no commits.
        head = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH")
        ref = environment.get("PRE_COMMIT_REMOTE_BRANCH")
        if _holds_work(ref or ""):
            yield Pushed(head or "HEAD", environment.get("PRE_COMMIT_FROM_REF"), _branch(ref))
        return
    for line in filter(str.strip, lines):
        if len(fields := line.rsplit(maxsplit=3)) != 4:
            raise InputError("`hook push` reads what git gives a pre-push hook. This is not that.")
        _, head, ref, before = fields
        # A deletion pushes a hash of zeros.
        if head.strip("0") and _holds_work(ref):
            yield Pushed(head, before, _branch(ref))


def _holds_work(ref: str) -> bool:
    return not ref.startswith("refs/notes/")


def _branch(ref: str | None) -> str | None:
    return ref and ref.removeprefix("refs/heads/")


def _report(found: OpenFlags) -> str:
    notes = "".join(f"qa-gate: {printable(warning)}\n" for warning in found.warnings)
    return notes + flag_lines(found.flags)
