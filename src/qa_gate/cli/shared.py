"""Options and output that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from qa_gate.history.progress import Progress, no_progress

Base = Annotated[
    str | None, typer.Option(metavar="REV", help="What the change will be merged into.")
]
Head = Annotated[str | None, typer.Option(metavar="REV", help="The end of the change.")]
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
