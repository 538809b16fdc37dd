"""A ranking as `path:line: message`, for editors, hooks and coding agents."""

from collections.abc import Sequence

from qa_gate.config.flags import FlagKind
from qa_gate.flags.accepting import line_to_accept
from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.formats.quoting import Quote, in_backticks
from qa_gate.report.ranking.words import risk_share, row_reasons
from qa_gate.text import counted, printable, shortened

_MOST_PLACES = 3
_LONGEST_REASONS = 160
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


def render(ranking: Ranking, quote: Quote = in_backticks, most_flags: int | None = None) -> str:
    """The open flags, and where to read first in a change that is too large to read whole."""
    places = [] if ranking.small else ranking.read_first[:_MOST_PLACES]
    flags = flag_lines(ranking.open_flags[:most_flags], quote)
    return flags + "".join(
        _place(unit, risk_share(unit, ranking), why, quote)
        for unit, why in zip(places, row_reasons(places), strict=True)
    )


def flag_lines(flags: Sequence[Flag], quote: Quote = in_backticks) -> str:
    """Each line stands alone, since an editor or a review tool shows it alone."""
    return "".join(
        _line(
            flag.path,
            flag.line,
            f"{flag.kind}: {flag.text(quote).removesuffix('.')}. {_WHAT_TO_DO[flag.kind]}, "
            f'or accept it with the commit trailer "{line_to_accept(flag.id)}".',
        )
        for flag in flags
    )


def summary(ranking: Ranking) -> str:
    flags = ranking.open_flags
    text = f"{counted(len(flags), 'flag') if flags else 'No flags'} to check in {ranking.range}"
    accepted = len(ranking.flags) - len(flags)
    return printable(f"{text}; {accepted} accepted." if accepted else f"{text}.")


def riskiest_files(ranking: Ranking, most: int, quote: Quote = in_backticks) -> str:
    """Each at its riskiest function."""
    files = ranking.riskiest_files[:most]
    return "".join(_file(file, risk_share(file, ranking), quote) for file in files)


def _file(file: RankedFile, risk: str, quote: Quote) -> str:
    unit = file.riskiest
    text = f"{risk} of the risk"
    if unit.name:
        text += f", above all in {quote(unit.name)}"
    if file.past_fixes:
        fix = file.past_fixes[0]
        text += f"; last fixed on {fix.date}: {quote(shortened(fix.subject, _LONGEST_REASONS))}"
    return _line(file.path, unit.start_line, text)


def _place(unit: RankedUnit, risk: str, reasons: str, quote: Quote) -> str:
    text = f"read first: {quote(unit.name) if unit.name else 'outside functions'}"
    text += f", {risk} of the risk"
    # Reasons cite code and commits within their sentences.
    if reasons := shortened(reasons, _LONGEST_REASONS):
        text += f"; {reasons if quote is in_backticks else quote(reasons)}"
    return _line(unit.path, unit.first_line, text)


def _line(path: str, line: int, message: str) -> str:
    return printable(f"{path}:{line}: {message}") + "\n"
