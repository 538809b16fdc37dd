"""Parse, call, print. Commands import their work when they run, so that `--help` is instant."""

import io
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from qa_gate import __version__, api
from qa_gate.cli import agents, backtest, evaluation, gate, inspection, ranking, report
from qa_gate.cli.shared import say

_CLOSED_PIPE = 141

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ranking.app)
app.add_typer(report.app)
app.add_typer(backtest.app)
app.add_typer(evaluation.app)
app.add_typer(gate.app)
app.add_typer(agents.app)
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
    folder: Annotated[
        Path | None,
        typer.Option("-C", metavar="DIR", exists=True, file_okay=False, help="Run in this folder."),
    ] = None,
) -> None:
    """Rank a change for review, and estimate the defects that a review leaves.

    \b
    Examples:
      qa-gate rank
      qa-gate init
      qa-gate rank --help
    """
    if folder:
        os.chdir(folder)


def main() -> None:
    # The matrices are small: starting a thread for each core would cost more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python gives None for a stream that was closed before it started.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run()
    except api.QaGateError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free space.", 3)
    except Exception as error:
        # Python's own exit status for a crash is 1, which would read as a failed gate.
        if os.environ.get("QA_GATE_TRACEBACK"):
            traceback.print_exc()
        advice = "Please report it, with what QA_GATE_TRACEBACK=1 prints."
        _fail(f"qa-gate failed with {type(error).__name__}: {error}\n{advice}", 3)


def _run() -> None:
    try:
        try:
            app(prog_name="qa-gate")
        finally:
            sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as end:
        # Typer turns a closed pipe into status 1, which is the gate's.
        if not any(isinstance(cause, BrokenPipeError) for cause in (end, end.__context__)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_CLOSED_PIPE)


def _fail(message: str, status: int) -> NoReturn:
    for line in message.split("\n"):
        say(f"qa-gate: {line}")
    sys.exit(status)
