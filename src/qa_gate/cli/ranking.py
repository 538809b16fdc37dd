"""Commands that rank a change and show the history behind it."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qa_gate.cli.shared import (
    Base,
    Budget,
    CacheDir,
    Head,
    open_project,
    print_json,
    read_budget,
    terminal,
    write,
)

if TYPE_CHECKING:
    from qa_gate.api.project import Project
    from qa_gate.ranking.result import Ranking

app = typer.Typer(no_args_is_help=True)


class RankFormat(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    html = "html"


class ListFormat(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"


class PlainFormat(StrEnum):
    text = "text"
    json = "json"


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
    output_format: Annotated[RankFormat, typer.Option("--format")] = RankFormat.text,
    cache_dir: CacheDir = None,
) -> None:
    """Say which functions to read first.

    With no options it ranks your branch and uncommitted work against the default branch. On the
    default branch or a release branch it ranks everything since the last release.

    \b
    Examples:
      qa-gate rank
      qa-gate rank --base v2.3.0 --format html > release.html
      qa-gate rank --all --budget 5% src/
    """
    from qa_gate import api

    share = read_budget(budget)
    with open_project(cache_dir) as project:
        wanted = [_from_top(project, path) for path in paths or ()]
        ranking = api.rank(project, base, head, whole_tree, wanted, share, model)
    _name_unread(ranking)
    if output_format is RankFormat.text:
        from qa_gate.report import ranking_terminal

        write(ranking_terminal.render(ranking, *terminal()))
    elif output_format is RankFormat.markdown:
        from qa_gate.report import ranking_markdown

        write(ranking_markdown.render(ranking))
    elif output_format is RankFormat.html:
        from qa_gate.report import ranking_html

        write(ranking_html.render(ranking))
    else:
        from qa_gate.report import ranking_data

        if output_format is RankFormat.json:
            print_json(ranking_data.as_json(ranking))
        else:
            write(ranking_data.render_csv(ranking))


@app.command()
def explain(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file in the repository.")],
    base: Base = None,
    head: Head = None,
    whole_tree: WholeTree = False,
    model: Model = None,
    output_format: Annotated[PlainFormat, typer.Option("--format")] = PlainFormat.text,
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
    from qa_gate import api
    from qa_gate.report import explanation as report

    with open_project(cache_dir) as project:
        file = _from_top(project, path)
        explanation = api.explain(project, file, base, head, whole_tree, model)
    if output_format is PlainFormat.json:
        print_json(report.as_json(explanation))
    else:
        write(report.as_text(explanation, terminal()[0]))


@app.command()
def fixes(
    revisions: Annotated[
        list[str] | None, typer.Argument(metavar="[REV]...", help="Trace these as fixes.")
    ] = None,
    references: Annotated[
        bool, typer.Option(help="Believe a message that names the commit at fault.")
    ] = True,
    output_format: Annotated[ListFormat, typer.Option("--format")] = ListFormat.text,
    cache_dir: CacheDir = None,
) -> None:
    """List the fixes in history, each with its reason and what introduced its defect.

    \b
    Examples:
      qa-gate fixes | less
      qa-gate fixes 1a2b3c4 --no-references --format json
    """
    from qa_gate import api
    from qa_gate.report import fixes as report

    with open_project(cache_dir) as project:
        found = api.fixes(project, revisions or (), references)
    if output_format is ListFormat.json:
        print_json(report.as_json(found))
    elif output_format is ListFormat.csv:
        write(report.as_csv(found))
    else:
        write(report.as_text(found, terminal()[0]))


def _from_top(project: "Project", path: str) -> str:
    """Paths are typed from the current folder, as for git."""
    if not project.repository.has_work_tree:
        return path
    # Only the folder is resolved: the file itself may be a link.
    typed = Path.cwd() / path
    typed = typed.resolve() if typed.is_dir() else typed.parent.resolve() / typed.name
    root = project.repository.root
    return typed.relative_to(root).as_posix() if typed.is_relative_to(root) else path


def _name_unread(ranking: "Ranking") -> None:
    from qa_gate.report.text import printable

    if ranking.unread:
        names = printable(", ".join(ranking.unread[:5])) + ", ..." * (len(ranking.unread) > 5)
        advice = "Their past is incomplete; `git fsck` lists the objects."
        print(f"qa-gate: the clone lacks versions of {names}. {advice}", file=sys.stderr)
