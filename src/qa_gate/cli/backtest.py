"""The command that replays history."""

from pathlib import Path
from typing import Annotated

import typer

from qa_gate import api
from qa_gate.cli.shared import (
    Budget,
    CacheDir,
    OutputFile,
    PageFormat,
    open_project,
    read_budget,
    require_folder,
    write,
)

app = typer.Typer(no_args_is_help=True)


@app.command()
def backtest(
    changes: Annotated[
        int, typer.Option(metavar="N", min=1, help="Judge the last N that are a year old.")
    ] = 1000,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write each scored unit here, as CSV."),
    ] = None,
    head: Annotated[str | None, typer.Option(metavar="REV", help="The end of history.")] = None,
    whole_tree: Annotated[
        bool, typer.Option("--all", help="Judge rankings of the whole tree instead.")
    ] = False,
    releases: Annotated[
        bool, typer.Option("--releases", help="Judge the releases that hold those changes instead.")
    ] = False,
    budget: Budget = None,
    forests: Annotated[
        bool, typer.Option(help="Compare with the paper's forests, which takes longer.")
    ] = True,
    details: Annotated[
        bool, typer.Option("--details", help="Add the tables, which other formats always have.")
    ] = False,
    output_format: PageFormat = "text",
    output: OutputFile = None,
    cache_dir: CacheDir = None,
) -> None:
    """See how the ranking would have done on this repository's past.

    Each change is scored as `rank` would have scored it on its day, and judged by the fixes of
    the following year.

    \b
    Examples:
      qa-gate backtest
      qa-gate backtest --changes 300 --no-forests --export units.csv
      qa-gate backtest --releases --no-forests --details
      qa-gate backtest --format html -o backtest.html
    """
    share = read_budget(budget)
    require_folder("--export", export)
    require_folder("--output", output)
    with open_project(cache_dir) as project:
        result = api.backtest(project, changes, head, whole_tree, share, forests, releases)
    if export:
        export.write_text(api.render_backtest(result, "csv"), encoding="utf-8", newline="")
    write(api.render_backtest(result, output_format, details), output)
