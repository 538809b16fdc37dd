"""`inspection`: record who found what, and estimate the defects that remain."""

import json
import os
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from qa_gate import api
from qa_gate.cli.shared import (
    FORMAT,
    Base,
    Budget,
    CacheDir,
    Head,
    OutputFile,
    PageFormat,
    TextOrJson,
    open_project,
    progress_bar,
    read_budget,
    require_folder,
    say,
    write,
)

app = typer.Typer(
    no_args_is_help=True,
    help="""Record inspections, and estimate the defects that remain.

    \b
    Examples:
      qa-gate inspection new --pull-request 482
      qa-gate inspection estimate pr-482
    """,
)

SplitKey = StrEnum("SplitKey", ["domain", "technique", "team_size", "none"])

ReportFormat = Annotated[Literal["text", "json", "markdown"], FORMAT]
RecordName = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="NAME", help="A name in .qa-gate/inspections, or a .yml path."
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the record if it exists.")]
Domain = Annotated[str | None, typer.Option(help="The kind of work, such as backend.")]
Technique = Annotated[str | None, typer.Option(help="How the reviewers read, such as checklist.")]
Follows = Annotated[
    str | None, typer.Option(metavar="NAME", help="An earlier round on the same change.")
]
PullRequest = Annotated[int | None, typer.Option(metavar="N", min=1, help="Its pull request.")]
SplitBy = Annotated[
    list[SplitKey] | None,
    typer.Option(help="What past inspections must share with it, in place of the config's choice."),
]


@app.command()
def new(
    base: Base = None,
    head: Head = None,
    release: Annotated[
        bool, typer.Option("--release", help="Take the release that `rank` would, on any branch.")
    ] = False,
    budget: Budget = None,
    output: RecordName = None,
    pull_request: PullRequest = None,
    follows: Follows = None,
    domain: Domain = None,
    technique: Technique = None,
    force: Force = False,
    output_format: TextOrJson = "text",
    cache_dir: CacheDir = None,
) -> None:
    """Draft a record for the current change, with its commit and ranked files filled in.

    Outside a git repository, the draft is blank. The path of the draft is printed.

    \b
    Examples:
      qa-gate inspection new --pull-request 482
      qa-gate inspection new --release --output release-2.4
      qa-gate inspection new --follows pr-482 --output pr-482-second
    """
    with progress_bar() as progress:
        record, name = api.new_record(base, head, cache_dir, progress, release, read_budget(budget))
    if pull_request and not follows:
        name = f"pr-{pull_request}"
    record = record.with_values(
        follows=follows, domain=domain, technique=technique, pull_request=pull_request
    )
    path = api.save_record(record, output or name, force)
    _saved(path, output_format, "Fill in `reviewers` and `defects`, then run")


@app.command("import")
def import_(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="A CSV or xlsx file, or progress files from the release page."
        ),
    ] = None,
    output: RecordName = None,
    rows: Annotated[
        Literal["defects", "reviewers"] | None,
        typer.Option(help="What each row is, where the labels do not show it."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet to read.")] = None,
    reviewers: Annotated[
        str, typer.Option(metavar="NAMES", help="The headings that are reviewers, with commas.")
    ] = "",
    pull_request: PullRequest = None,
    merged_since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE", formats=["%Y-%m-%d"], help="Import each pull request merged since then."
        ),
    ] = None,
    redo: Annotated[
        bool,
        typer.Option(
            "--redo", help="With --merged-since: put right the size and risk in earlier imports."
        ),
    ] = False,
    follows: Follows = None,
    domain: Domain = None,
    technique: Technique = None,
    true_total: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="All its defects, if that is known.")
    ] = None,
    force: Force = False,
    output_format: TextOrJson = "text",
    cache_dir: CacheDir = None,
) -> None:
    """Make a record from a 0/1 matrix of defects and reviewers, or from progress files.

    With --pull-request and no file, make it from the reviews on GitHub or GitLab. --merged-since
    does that for each merged pull request; if it is stopped, run it again and it goes on.

    \b
    Examples:
      qa-gate inspection import findings.csv --reviewers ana,ben
      qa-gate inspection import reviews.xlsx --sheet March --rows reviewers
      qa-gate inspection import qa-gate-1a2b3c4-*.json
      qa-gate inspection import --pull-request 482
      qa-gate inspection import --merged-since 2025-01-01
      qa-gate inspection import --merged-since 2025-01-01 --redo
    """
    if redo and not merged_since:
        raise api.InputError(
            "--redo needs --merged-since DATE. To replace one record, use --force."
        )
    if merged_since:
        of_one = (
            files,
            output,
            pull_request,
            follows,
            domain,
            technique,
            true_total,
            force or None,
        )
        if any(value is not None for value in of_one):
            raise api.InputError(
                "--merged-since takes no file, and no option about one record. "
                "To measure its earlier records again, add --redo."
            )
        _import_merged(merged_since, redo, cache_dir, output_format)
        return
    if files:
        record, name, remarks = _read_files(files, rows, sheet, reviewers)
    elif pull_request:
        record = api.record_from_pull_request(Path(), pull_request, os.environ)
        name, remarks = f"pr-{pull_request}", []
    else:
        raise api.InputError(
            "Name a spreadsheet or progress files, or give --pull-request N or --merged-since DATE."
        )
    labels = {"follows": follows, "domain": domain, "technique": technique}
    record = record.with_values(**labels, pull_request=pull_request, true_total=true_total)
    path = api.save_record(record, output or name, force)
    found = len(record.defects)
    noun = "defect" if found == 1 else "defects"
    say(f"Read {found:,} {noun} from {', '.join(record.reviewers)}.")
    if record.escapes:
        say(f"Nobody found {len(record.escapes)} more, now listed under `escapes`.")
    for remark in remarks:
        say(remark)
    _saved(path, output_format, "Check the record, then run")


def _read_files(
    files: list[Path], rows: Literal["defects", "reviewers"] | None, sheet: str | None, names: str
) -> tuple["api.Record", str, list[str]]:
    """The record, a name for it, and what to check in it."""
    if any(".json" in map(str.lower, file.suffixes) for file in files):
        if rows or sheet or names:
            raise api.InputError("--rows, --sheet and --reviewers are for spreadsheets. Drop them.")
        reading = api.import_progress(files)
        return reading.record, reading.name, api.render_team_reading(reading).split("\n")
    if len(files) > 1:
        raise api.InputError("Import one spreadsheet at a time. Progress files end in .json.")
    named = [name.strip() for name in names.split(",") if name.strip()]
    record, ignored = api.import_matrix(files[0], rows, sheet, named)
    return record, files[0].stem, [f"Left out: {', '.join(ignored)}."] if ignored else []


def _import_merged(since: datetime, redo: bool, cache_dir: Path | None, output_format: str) -> None:
    with open_project(cache_dir) as project:
        result = api.import_merged(project, since.date(), os.environ, redo)
    if output_format == "json":
        paths = {
            key: [api.printable(str(path)) for path in listed]
            for key, listed in (("written", result.written), ("redone", result.redone))
        }
        write(json.dumps({"schema": 1, **vars(result), **paths}, indent=2))
    else:
        write("\n".join(map(api.printable, str(result).split("\n"))))
    if result.redone:
        say("Check any `escapes` in those records: they were traced from the wrong commits.")
    if result.written or result.redone:
        say("To add the defects that those reviews missed, run: qa-gate inspection escapes --write")


@app.command()
def estimate(
    file: Annotated[Path, typer.Argument(help="A record, or its name.")],
    history: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Past records, if not in .qa-gate/inspections."),
    ] = None,
    split_by: SplitBy = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the charts as .png, .svg or .pdf.")
    ] = None,
    output_format: PageFormat = "text",
    output: OutputFile = None,
) -> None:
    """Estimate the defects that remain, and decide: pass, or review again.

    The exit status is 0 either way; `qa-gate check` is the command that fails a build.

    \b
    Examples:
      qa-gate inspection estimate pr-482
      qa-gate inspection estimate pr-482 --format html -o review.html
    """
    require_folder("--output", output)
    result = api.estimate_file(file, history, _keys(split_by))
    if plot is not None:
        api.save_charts(result, plot)
    write(api.render_estimate(result, output_format), output)


@app.command()
def validate(
    history: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="The records, if not in .qa-gate/inspections."),
    ] = None,
    split_by: SplitBy = None,
    output_format: ReportFormat = "text",
) -> None:
    """Estimate each completed inspection from the others, and say which method to trust.

    \b
    Examples:
      qa-gate inspection validate
      qa-gate inspection validate --split-by none --format json
    """
    write(api.render_validation(api.validate_folder(history, _keys(split_by)), output_format))


@app.command()
def escapes(
    record: Annotated[bool, typer.Option("--write", help="Add them to the records.")] = False,
    head: Annotated[str, typer.Option(metavar="REV", help="Whose history to search.")] = "HEAD",
    output_format: ReportFormat = "text",
    cache_dir: CacheDir = None,
) -> None:
    """Find later fixes of defects that inspections missed, and the totals that are now known.

    \b
    Examples:
      qa-gate inspection escapes
      qa-gate inspection escapes --write
    """
    with open_project(cache_dir) as project:
        proposals = api.find_escapes(project, head)
    if record:
        api.write_escapes(proposals)
    write(api.render_escapes(proposals, output_format, record))


@app.command()
def schema() -> None:
    """Print the JSON Schema of a record, for editors.

    \b
    Examples:
      qa-gate inspection schema > .qa-gate/inspection.schema.json
    """
    write(api.record_schema())


def _keys(split_by: list[SplitKey] | None) -> list[Any] | None:
    return [key.value for key in split_by if key != "none"] if split_by else None


def _saved(path: Path, output_format: str, next_step: str) -> None:
    if output_format == "json":
        write(json.dumps({"schema": 1, "path": api.printable(str(path))}, indent=2))
    else:
        write(api.printable(str(path)))
    say(f"{next_step}: qa-gate inspection estimate {path}")
