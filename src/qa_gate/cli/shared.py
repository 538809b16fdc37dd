"""Options and output that several commands share."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qa_gate.errors import InputError
from qa_gate.history.progress import Progress, no_progress

if TYPE_CHECKING:
    from qa_gate.api.project import Project

Base = Annotated[
    str | None, typer.Option(metavar="REV", help="What the change will be merged into.")
]
Head = Annotated[str | None, typer.Option(metavar="REV", help="The end of the change.")]
Budget = Annotated[
    str | None, typer.Option(metavar="SHARE", help="Of the review effort; 20% by default.")
]
CacheDir = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep the cache here, not in the git directory.")
]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show long work on stderr, when that is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        line = bar.add_task("", visible=False)
        yield lambda task, done, total: bar.update(
            line, description=task, completed=done, total=total, visible=done < total
        )


@contextmanager
def open_project(cache_dir: Path | None) -> Iterator["Project"]:
    from qa_gate.api.project import Project

    with progress_bar() as progress:
        yield Project.open(cache_dir=cache_dir, progress=progress)


def read_budget(text: str | None) -> float | None:
    from qa_gate.config.ranking import parse_share

    try:
        return None if text is None else parse_share(text)
    except ValueError as error:
        raise InputError(f"--budget: {error}") from None


def terminal() -> tuple[int, bool]:
    """The width to fill, and whether to use colour."""
    if not sys.stdout.isatty():
        return 80, False
    return min(120, shutil.get_terminal_size().columns), not os.environ.get("NO_COLOR")


def write(text: str) -> None:
    print(text.rstrip("\n"))


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))
