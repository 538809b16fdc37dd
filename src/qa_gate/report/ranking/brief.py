"""A ranking as `path:line: message`, for editors, hooks and coding agents."""

from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.flag_lines import flag_lines, line_at
from qa_gate.report.formats.quoting import Quote, in_backticks
from qa_gate.report.ranking.words import risk_share, row_reasons
from qa_gate.text import counted, printable, shortened

_MOST_PLACES = 3
_LONGEST_REASONS = 160


def render(ranking: Ranking, quote: Quote = in_backticks, most_flags: int | None = None) -> str:
    """The open flags, and where to read first in a change that is too large to read whole."""
    places = [] if ranking.small else ranking.read_first[:_MOST_PLACES]
    flags = flag_lines(ranking.open_flags[:most_flags], quote)
    return flags + "".join(
        _place(unit, risk_share(unit, ranking), why, quote)
        for unit, why in zip(places, row_reasons(places), strict=True)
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
    return line_at(file.path, unit.start_line, text)


def _place(unit: RankedUnit, risk: str, reasons: str, quote: Quote) -> str:
    text = f"read first: {quote(unit.name) if unit.name else 'outside functions'}"
    text += f", {risk} of the risk"
    # Reasons cite code and commits within their sentences.
    if reasons := shortened(reasons, _LONGEST_REASONS):
        text += f"; {reasons if quote is in_backticks else quote(reasons)}"
    return line_at(unit.path, unit.first_line, text)
