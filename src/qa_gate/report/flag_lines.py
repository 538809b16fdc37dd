"""Flags as `path:line: message`, for editors, hooks and coding agents."""

from collections.abc import Sequence

from qa_gate.config.flags import FlagKind
from qa_gate.flags.accepting import line_to_accept
from qa_gate.flags.flag import Flag
from qa_gate.report.formats.quoting import Quote, in_backticks
from qa_gate.text import printable

_WHAT_TO_DO: dict[FlagKind, str] = {
    "undoes-fix": "Keep the fix",
    "removes-guard": "Keep the guard",
    "disables-code": "Let the code run",
    "weakens-test": "Keep the test as strict",
    "weakens-check": "Keep the check as strict",
    "destroys-data": "Keep the data",
    "hidden-edit": "Undo that edit",
    "skips-cleanup": "Clean up on this path too",
    "left-behind": "Update this too",
    "untested": "Add a test",
    "critical": "Leave it as it was",
}


def flag_lines(flags: Sequence[Flag], quote: Quote = in_backticks) -> str:
    """Each line stands alone, since an editor or a review tool shows it alone."""
    return "".join(
        line_at(
            flag.path,
            flag.line,
            f"{flag.kind}: {flag.text(quote).removesuffix('.')}. {_WHAT_TO_DO[flag.kind]}, "
            f'or accept it with the commit trailer "{line_to_accept(flag.id)}".',
        )
        for flag in flags
    )


def line_at(path: str, line: int, message: str) -> str:
    return printable(f"{path}:{line}: {message}") + "\n"
