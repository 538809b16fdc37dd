"""`check` and `init`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from qa_gate import api
from qa_gate.cli.shared import (
    FORMAT,
    Base,
    Budget,
    CacheDir,
    Coverage,
    Head,
    progress_bar,
    read_budget,
    terminal,
    write,
)

app = typer.Typer(no_args_is_help=True)


@app.command()
def check(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Check only these paths.")
    ] = None,
    base: Base = None,
    head: Head = None,
    budget: Budget = None,
    coverage: Coverage = None,
    output_format: Annotated[
        Literal["text", "markdown", "json", "sarif", "code-quality"], FORMAT
    ] = "text",
    reports: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save the other formats here.")
    ] = None,
    policy_from: Annotated[
        str | None,
        typer.Option(
            metavar="REV",
            help="Take the config, the template and past inspections from this commit. "
            "In CI they come from the default branch.",
        ),
    ] = None,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="First fetch the history that a CI checkout lacks.")
    ] = False,
    comment: Annotated[bool, typer.Option(help="In CI, comment on the pull request.")] = True,
    comment_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="Keep this job's comment apart from others.")
    ] = None,
    status: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="In CI, post the verdict as this commit status."),
    ] = None,
    cache_dir: CacheDir = None,
) -> None:
    """Rank a change, weigh its inspection and apply the gate's rules.

    On GitHub and GitLab, the range comes from the job and the result becomes a comment.
    The exit status is 1 if the gate fails, unless --status has posted that.

    \b
    Examples:
      qa-gate check
      qa-gate check --base origin/main --format markdown
      qa-gate check services/api --comment-key api
    """
    request = api.Request(
        base=base,
        head=head,
        paths=paths or (),
        budget=read_budget(budget),
        coverage=coverage or (),
        policy_from=policy_from,
        fetch=fetch,
        comment=comment,
        comment_key=comment_key,
        cache_dir=cache_dir,
        status=status,
    )
    with progress_bar() as progress:
        job = api.run_job(request, os.environ, progress)
    write(api.render_job(job, os.environ, output_format, *terminal()))
    sys.stdout.flush()
    for line in api.deliver(job, os.environ, reports):
        typer.echo(line, err=not api.shares_stream(os.environ, output_format))
    raise typer.Exit(api.exit_status(job))


@app.command()
def init(
    ci: Annotated[
        Literal["github", "gitlab", "none"] | None,
        typer.Option(help="Whose workflow to write. GitHub's, unless GitLab's CI is here."),
    ] = None,
    forks: Annotated[
        bool, typer.Option("--forks", help="Also write the workflow that comments on forks.")
    ] = False,
    report: Annotated[
        bool, typer.Option("--report", help="Also write the workflow that reports each week.")
    ] = False,
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPOSITORY@COMMIT", help="Where on GitHub qa-gate lives."),
    ] = None,
    agents: Annotated[
        bool,
        typer.Option("--agents", help="Set up coding agents instead or, with --ci, as well."),
    ] = False,
) -> None:
    """Write the config and the workflow. What files already hold is kept.

    \b
    Examples:
      qa-gate init
      qa-gate init --forks --report
      qa-gate init --ci gitlab
      qa-gate init --agents
    """
    if ci or forks or report or action or not agents:
        write(str(api.init(Path(), ci, forks, action, report)))
    if agents:
        write(str(api.init_agents(Path())))
