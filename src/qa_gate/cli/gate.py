"""`check` and `init`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qa_gate.cli.shared import (
    FORMAT,
    Base,
    Budget,
    CacheDir,
    Head,
    progress_bar,
    read_budget,
    terminal,
    write,
)
from qa_gate.errors import InputError

if TYPE_CHECKING:
    from qa_gate.api.gate_job import Job
    from qa_gate.hosts.host import Skipped

app = typer.Typer(no_args_is_help=True)


@app.command()
def check(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Check only these paths.")
    ] = None,
    base: Base = None,
    head: Head = None,
    budget: Budget = None,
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
    cache_dir: CacheDir = None,
) -> None:
    """Rank a change, weigh its inspection and apply the gate's rules.

    On GitHub and GitLab, the range comes from the job and the result becomes a comment.
    The exit status is 1 if the gate fails.

    \b
    Examples:
      qa-gate check
      qa-gate check --base origin/main --format markdown
      qa-gate check services/api --comment-key api
    """
    from qa_gate.api.gate_job import Job, Request, run_job

    request = Request(
        base=base,
        head=head,
        paths=paths or (),
        budget=read_budget(budget),
        policy_from=policy_from,
        fetch=fetch,
        comment=comment,
        comment_key=comment_key,
        cache_dir=cache_dir,
    )
    with progress_bar() as progress:
        job = run_job(request, os.environ, progress)
    _show(job, output_format, reports)
    if isinstance(job, Job) and job.enforced:
        if job.verdict.problems:
            raise InputError("\n".join(job.verdict.problems))
        raise typer.Exit(int(job.verdict.status == "failed"))


def _show(job: "Job | Skipped", output_format: str, reports: Path | None) -> None:
    from qa_gate.api.gate_output import deliver, render
    from qa_gate.hosts.runner import on_runner, without_commands

    text = render(job, output_format, *terminal())
    # Only the text can start a line with a path. The other formats are safe as they are.
    guarded = output_format == "text" and on_runner(os.environ)
    write(without_commands(text) if guarded else text)
    sys.stdout.flush()
    for line in deliver(job, os.environ, reports):
        typer.echo(line, err=True)


@app.command()
def init(
    ci: Annotated[
        Literal["github", "gitlab", "none"] | None,
        typer.Option(help="Whose workflow to write. GitHub's, unless GitLab's CI is here."),
    ] = None,
    forks: Annotated[
        bool, typer.Option("--forks", help="Also write the workflow that comments on forks.")
    ] = False,
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPOSITORY@COMMIT", help="Where on GitHub qa-gate lives."),
    ] = None,
) -> None:
    """Write the config and the workflow. No file is overwritten.

    \b
    Examples:
      qa-gate init
      qa-gate init --forks
      qa-gate init --ci gitlab
    """
    from qa_gate.api.scaffolding import PLACEHOLDER, init

    done = init(Path(), ci, forks, action)
    for path in done.written:
        typer.echo(f"Wrote {path}")
    for path in done.kept:
        typer.echo(f"Kept {path}, which was already there")
    if done.needs_address:
        typer.echo(f"In the workflow, replace {PLACEHOLDER}\nwith qa-gate's repository and commit.")
    if done.ci == "gitlab":
        typer.echo("Include .gitlab/qa-gate.yml in .gitlab-ci.yml, as its first lines show.")
    if done.written:
        typer.echo("Then commit these files." if done.needs_address else "Commit these files.")
