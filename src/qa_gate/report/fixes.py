"""The list of fixes as text, JSON and CSV."""

import textwrap
from collections.abc import Sequence
from typing import Any

from qa_gate.history.fixes import Fix
from qa_gate.report.text import counted, csv_text, printable

_NAMES_SHOWN = 3


def as_json(fixes: Sequence[Fix]) -> dict[str, Any]:
    return {"schema": 1, "fixes": [vars(fix) | {"date": fix.date.isoformat()} for fix in fixes]}


def as_csv(fixes: Sequence[Fix]) -> str:
    rows = (
        (
            fix.commit,
            fix.date,
            fix.subject,
            fix.reason,
            *map(";".join, (fix.files, fix.introduced_by)),
        )
        for fix in fixes
    )
    return csv_text(("commit", "date", "subject", "reason", "files", "introduced_by"), rows)


def as_text(fixes: Sequence[Fix], width: int) -> str:
    if not fixes:
        return "No fix was found.\n`fixes.patterns` in .qa-gate/config.yml can say how yours read."
    lines = [f"{counted(len(fixes), 'fix', 'fixes')}.", ""]
    for fix in fixes:
        origins = _few([commit[:10] for commit in fix.introduced_by]) or "could not be traced"
        lines.append(f"{fix.commit[:10]} {fix.date} {printable(fix.subject)}"[:width])
        for label, text in (("why", fix.reason), ("in", _few(fix.files)), ("from", origins)):
            line = f"  {label + ':':<6}{printable(text)}"
            lines += (
                textwrap.wrap(line, width, subsequent_indent=" " * 8) if line[width:] else [line]
            )
    return "\n".join(lines)


def _few(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
