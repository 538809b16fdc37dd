"""The command that sums up a period."""

from datetime import datetime
from typing import Annotated

import typer

from qa_gate import api
from qa_gate.cli.shared import CacheDir, OutputFile, PageFormat, open_project, require_folder, write

app = typer.Typer(no_args_is_help=True)


@app.command()
def report(
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=["%Y-%m-%d"],
            help="The first day, as YYYY-MM-DD. By default, the period is the 90 days up to the "
            "latest change.",
        ),
    ] = None,
    head: Annotated[str | None, typer.Option(metavar="REV", help="The end of the period.")] = None,
    output_format: PageFormat = "text",
    output: OutputFile = None,
    cache_dir: CacheDir = None,
) -> None:
    """Sum up a period: where the defects are, and what the gate is worth.

    It compares the period with the one before, says whether qa-gate had pointed at what was then
    fixed, and tries each policy on past changes. It judges code, and ranks no people.

    \b
    Examples:
      qa-gate report
      qa-gate report --since 2025-01-01 --format markdown
      qa-gate report --format html --output report.html
    """
    require_folder("--output", output)
    with open_project(cache_dir) as project:
        result = api.report(project, since.date() if since else None, head)
    write(api.render_report(result, output_format), output)
