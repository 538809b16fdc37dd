"""Why some lines are there, as text and JSON."""

from collections.abc import Iterator, Sequence

from qa_gate.change.line_past import LinePast, PastChange
from qa_gate.change.unit import spans_of
from qa_gate.report.formats.quoting import Quote, in_backticks
from qa_gate.text import counted, json_text, printable, shortened

_CHANGES_SHOWN, _SPANS_SHOWN = 5, 4
_LONGEST_SUBJECT, _LONGEST_BODY = 120, 300
_SHORT_HASH = 7


def render_lines(past: LinePast, form: str = "text", quote: Quote = in_backticks) -> str:
    if form == "json":
        return json_text({"schema": 1, **vars(past)})
    return "".join(f"{printable(line)}\n" for line in _lines(past, quote))


def _lines(past: LinePast, quote: Quote) -> Iterator[str]:
    place = f"{past.path}:{_spans(range(past.start_line, past.end_line + 1))}"
    yield f"{place}, in {quote(past.function)}" if past.function else place
    if past.uncommitted:
        yield f"Not committed yet: {_spans(past.uncommitted)}."
    for number, change in enumerate(past.written_by[:_CHANGES_SHOWN]):
        yield _told(change, quote)
        if change.body and (change.is_fix or not number):
            yield f"  {quote(shortened(' '.join(change.body.split()), _LONGEST_BODY))}"
    if more := past.written_by[_CHANGES_SHOWN:]:
        yield f"The other lines come from {counted(len(more), 'more change')}."
    if past.fixes:
        yield "Past fixes in this function:"
    elif past.function and not any(change.is_fix for change in past.written_by):
        yield "No past fix shows in this function."
    for fix in past.fixes[:_CHANGES_SHOWN]:
        yield f"  {_told(fix, quote)}"
    if older := past.fixes[_CHANGES_SHOWN:]:
        yield f"  and {len(older):,} older."


def _told(change: PastChange, quote: Quote) -> str:
    noun = "lines" if len(change.lines) > 1 else "line"
    did = "took out code after" if change.took_out else "wrote"
    return (
        f"{'Fix' if change.is_fix else 'Commit'} {change.commit[:_SHORT_HASH]} ({change.date}) "
        f"{did} {noun} {_spans(change.lines)}: {quote(shortened(change.subject, _LONGEST_SUBJECT))}"
    )


def _spans(lines: Sequence[int]) -> str:
    spans = [f"{first}-{last}" if last > first else str(first) for first, last in spans_of(lines)]
    return ", ".join(spans[:_SPANS_SHOWN]) + (", …" if len(spans) > _SPANS_SHOWN else "")
