"""Commands that git and coding agents run."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from qa_gate import api
from qa_gate.cli.shared import CacheDir, ProgressLines, progress_bar

app = typer.Typer(no_args_is_help=True)


@app.command()
def hook(
    name: Annotated[Literal["commit", "push", "claude"], typer.Argument(metavar="HOOK")],
    _from_git: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    cache_dir: CacheDir = None,
) -> None:
    """Run as a hook of git or of Claude Code.

    `commit` lists the flags of what is staged, and never fails. `push` exits with 1 if a flag is
    not accepted. `claude` answers Claude Code's SessionStart and Stop events.

    \b
    Examples:
      qa-gate hook commit
      qa-gate hook push
    """
    if name == "claude":
        print(api.claude_hook(sys.stdin.buffer.read(), cache_dir), end="")
        return
    with ExitStack() as stack:
        progress = _progress(stack)
        if name == "commit":
            result = api.commit_hook(Path(), cache_dir, progress)
        else:
            lines = None if sys.stdin is None or sys.stdin.isatty() else sys.stdin
            result = api.push_hook(Path(), os.environ, lines, cache_dir, progress)
    print(result.text, end="")
    raise typer.Exit(result.exit_status)


def _progress(stack: ExitStack) -> Callable[[str, int, int], None]:
    if "PRE_COMMIT" in os.environ:
        # A hook manager holds a hook's output back until it ends, and a bar would erase its own.
        with suppress(OSError):
            return ProgressLines(stack.enter_context(Path("/dev/tty").open("w")))
    return stack.enter_context(progress_bar())


@app.command()
def mcp(cache_dir: CacheDir = None) -> None:
    """Serve this repository's flags and past to a coding agent, on stdio.

    It only reads. `qa-gate init --agents` registers it.

    \b
    Examples:
      qa-gate mcp
      qa-gate -C .. mcp
    """
    api.serve(Path(), cache_dir)
