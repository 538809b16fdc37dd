"""Commands that rank a change and show the history behind it."""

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
    TableFormat,
    TextOrJson,
    open_project,
    read_budget,
    require_folder,
    say,
    terminal,
    write,
)

app = typer.Typer(no_args_is_help=True)


_WITH_CODE = ("html", "diff", "markdown")

WholeTree = Annotated[bool, typer.Option("--all", help="Rank the whole tree, not a change.")]
Model = Annotated[
    Literal["default", "rf", "ad", "dd"] | None,
    typer.Option(help="The default model, or one of the paper's forests."),
]


@app.command()
def rank(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Rank only these.")
    ] = None,
    base: Base = None,
    head: Head = None,
    whole_tree: WholeTree = False,
    budget: Budget = None,
    model: Model = None,
    coverage: Coverage = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Divide the reading among these people, with commas."),
    ] = None,
    output_format: Annotated[
        Literal["text", "json", "csv", "markdown", "html", "diff"], FORMAT
    ] = "text",
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write it here, not to stdout."),
    ] = None,
    cache_dir: CacheDir = None,
) -> None:
    """Say which functions to read first.

    With no options it ranks your branch and uncommitted work against the default branch. On the
    default branch or a release branch it ranks everything since the last release.

    \b
    Examples:
      qa-gate rank
      qa-gate rank --format diff | less
      qa-gate rank --base v2.3.0 --assign ana,ben --format html > release.html
      qa-gate rank --all --budget 5% src/
    """
    share = read_budget(budget)
    require_folder("--output", output)
    with open_project(cache_dir) as project:
        wanted = list(map(project.repository.from_top, paths or ()))
        options = (share, model, coverage or (), assign or (), output_format in _WITH_CODE)
        ranking = api.rank(project, base, head, whole_tree, wanted, *options)
    for warning in ranking.warnings:
        say(f"qa-gate: {warning}")
    if output:
        output.write_text(api.render_ranking(ranking, output_format), "utf-8", newline="")
    else:
        write(api.render_ranking(ranking, output_format, *terminal()))


@app.command()
def explain(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file in the repository.")],
    base: Base = None,
    head: Head = None,
    whole_tree: WholeTree = False,
    model: Model = None,
    output_format: TextOrJson = "text",
    cache_dir: CacheDir = None,
) -> None:
    """Say why a file ranks where it does.

    It is explained within the change that `rank` would choose or, if that change does not touch
    it, within the whole tree.

    \b
    Examples:
      qa-gate explain src/pool.py
      qa-gate explain src/pool.py --base v2.3.0
    """
    with open_project(cache_dir) as project:
        file = project.repository.from_top(path)
        explanation = api.explain(project, file, base, head, whole_tree, model)
    write(api.render_explanation(explanation, output_format, terminal()[0]))


@app.command()
def fixes(
    revisions: Annotated[
        list[str] | None, typer.Argument(metavar="[REV]...", help="Trace these as fixes.")
    ] = None,
    references: Annotated[
        bool, typer.Option(help="Believe a message that names the commit at fault.")
    ] = True,
    output_format: TableFormat = "text",
    cache_dir: CacheDir = None,
) -> None:
    """List the fixes in history, each with its reason and what introduced its defect.

    \b
    Examples:
      qa-gate fixes | less
      qa-gate fixes 1a2b3c4 --no-references --format json
    """
    with open_project(cache_dir) as project:
        found = api.fixes(project, revisions or (), references)
    write(api.render_fixes(found, output_format, terminal()[0]))
