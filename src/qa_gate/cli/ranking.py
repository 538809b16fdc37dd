"""Commands that rank a change and show the history behind it."""

import re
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
    OutputFile,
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
_PLACE = r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?(?::\d*)?"
"""As editors and hosts write it. A column may follow."""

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
    staged: Annotated[bool, typer.Option("--staged", help="Rank what is staged.")] = False,
    budget: Budget = None,
    model: Model = None,
    coverage: Coverage = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Divide the reading among these people, with commas."),
    ] = None,
    readers: Annotated[
        int, typer.Option(metavar="N", min=1, help="Give the riskiest places to N of them.")
    ] = 1,
    output_format: Annotated[
        Literal["text", "json", "csv", "markdown", "html", "diff", "brief"], FORMAT
    ] = "text",
    fail_on: Annotated[
        Literal["flags"] | None, typer.Option(help="Exit with 1 if a flag is not accepted.")
    ] = None,
    output: OutputFile = None,
    cache_dir: CacheDir = None,
) -> None:
    """Say which functions to read first.

    With no options it ranks your branch and uncommitted work against the default branch. On the
    default branch or a release branch it ranks everything since the last release.

    \b
    Examples:
      qa-gate rank
      qa-gate rank --staged --format brief --fail-on flags
      qa-gate rank --format diff | less
      qa-gate rank --assign ana,ben,chi --readers 2 --format html -o release.html
      qa-gate rank --all --budget 5% src/
    """
    share = read_budget(budget)
    require_folder("--output", output)
    with open_project(cache_dir) as project:
        wanted = list(map(project.repository.from_top, paths or ()))
        options = (share, model, coverage or (), assign or (), output_format in _WITH_CODE)
        ranking = api.rank(project, base, head, whole_tree, wanted, *options, staged, readers)
    for warning in ranking.warnings:
        say(f"qa-gate: {warning}")
    if output:
        write(api.render_ranking(ranking, output_format), output)
    elif text := api.render_ranking(ranking, output_format, *terminal()):
        write(text)
    if fail_on and ranking.open_flags:
        raise typer.Exit(1)


@app.command()
def explain(
    path: Annotated[
        str, typer.Argument(metavar="PATH[:LINE]", help="A file, or its lines, as 12 or 12-20.")
    ],
    base: Base = None,
    head: Head = None,
    whole_tree: WholeTree = False,
    model: Model = None,
    output_format: TextOrJson = "text",
    cache_dir: CacheDir = None,
) -> None:
    """Say why a file ranks where it does, or why a line is there.

    A file is explained within the change that `rank` would choose or, if that change does not touch
    it, within the whole tree. For lines, it names the commits that wrote them, and the past fixes
    in their function.

    \b
    Examples:
      qa-gate explain src/pool.py
      qa-gate explain src/pool.py --base v2.3.0
      qa-gate explain src/pool.py:42
    """
    if (place := re.fullmatch(_PLACE, path)) and not Path(path).exists():
        if base or whole_tree or model:
            raise api.InputError("A line has a past but no rank. Drop --base, --all and --model.")
        with open_project(cache_dir) as project:
            file = project.repository.from_top(place[1])
            past = api.explain_lines(project, file, int(place[2]), int(place[3] or place[2]), head)
        write(api.render_lines(past, output_format))
        return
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
