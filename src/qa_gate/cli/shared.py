"""Options and output that several commands share."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, TextIO

import typer

from qa_gate import api

_FIRST_LINE_SECONDS, _SECONDS_BETWEEN_LINES = 2, 10
_MANY_STEPS = 400
"""A shorter task is slow only on a busy machine, which is no news."""

FORMAT = typer.Option("--format", help="What to print.")
TextOrJson = Annotated[Literal["text", "json"], FORMAT]
TableFormat = Annotated[Literal["text", "json", "csv"], FORMAT]
PageFormat = Annotated[Literal["text", "json", "markdown", "html"], FORMAT]
Base = Annotated[
    str | None, typer.Option(metavar="REV", help="What the change will be merged into.")
]
Head = Annotated[str | None, typer.Option(metavar="REV", help="The end of the change.")]
Budget = Annotated[
    str | None, typer.Option(metavar="SHARE", help="Of the review effort; 20% by default.")
]
Coverage = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE", help="A report of which lines the tests ran, or a quoted glob. Repeatable."
    ),
]
CacheDir = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep the cache here, not in the git directory.")
]
OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", dir_okay=False, help="Write it here, not to stdout."
    ),
]


class ProgressLines:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._due = stream, time.monotonic() + _FIRST_LINE_SECONDS

    def __call__(self, task: str, done: int, total: int) -> None:
        if done < total and total >= _MANY_STEPS and time.monotonic() >= self._due:
            print(f"qa-gate: {task}: {done:,} of {total:,}", file=self._stream, flush=True)
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Show long work on stderr: a bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield ProgressLines(sys.stderr)
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        line = bar.add_task("", visible=False)
        yield lambda task, done, total: bar.update(
            line, description=task, completed=done, total=total, visible=done < total
        )


@contextmanager
def open_project(cache_dir: Path | None) -> Iterator["api.Project"]:
    with progress_bar() as progress:
        yield api.Project.open(cache_dir=cache_dir, progress=progress)


def read_budget(text: str | None) -> float | None:
    try:
        return None if text is None else api.parse_share(text)
    except ValueError as error:
        raise api.InputError(f"--budget: {error}") from None


def require_folder(option: str, file: Path | None) -> None:
    """Before the work, not after it."""
    if file and not file.parent.is_dir():
        raise api.InputError(f"{option}: there is no folder {file.parent}. Create it first.")


def terminal() -> tuple[int, bool]:
    """The width to fill, and whether to use colour."""
    if not sys.stdout.isatty():
        return 80, False
    return min(120, shutil.get_terminal_size().columns), not os.environ.get("NO_COLOR")


def write(text: str, output: Path | None = None) -> None:
    if output:
        output.write_text(text, "utf-8", newline="")
        say(f"Wrote {output}")
    else:
        print(text.rstrip("\n"))


def say(message: str) -> None:
    """A message is no result, so it goes to stderr."""
    print(api.printable(message), file=sys.stderr)
