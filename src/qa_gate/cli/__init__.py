"""Parse, call, print. Commands import their work when they run, so that `--help` is instant."""

import sys
from typing import Annotated

import typer

from qa_gate import __version__
from qa_gate.cli import evaluation, gate, inspection, ranking
from qa_gate.errors import QaGateError
from qa_gate.report.text import printable

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ranking.app)
app.add_typer(evaluation.app)
app.add_typer(gate.app)
app.add_typer(inspection.app, name="inspection")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"qa-gate {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Rank a change for review, and estimate the defects that a review leaves."""


def main() -> None:
    try:
        app(prog_name="qa-gate")
    except QaGateError as error:
        for line in str(error).split("\n"):
            print(f"qa-gate: {printable(line)}", file=sys.stderr)
        sys.exit(error.exit_status)
