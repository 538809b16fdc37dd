"""The first lines of a report: each answer, the evidence for it, and what to do."""

from collections import Counter
from typing import NamedTuple

from qa_gate.evaluation.backtest.results import ENOUGH_DEFECTS
from qa_gate.evaluation.period.policies import YOUNGEST_DAYS, Policy
from qa_gate.evaluation.period.summary import Report
from qa_gate.report.formats.quoting import Quote
from qa_gate.text import counted, percent

_LONGER = "For more to go on, give `--since` an earlier day."
_SHORTER = "For a comparison, give `--since` a later day."
_JUDGE = "Run `qa-gate backtest` to judge it on more changes."
_RISING_NAMED = 3
_FIXES_OF_A_HOTSPOT = 3
"""In a year. Among many files, chance alone gives some of them two."""


class Finding(NamedTuple):
    section: str
    """The one that has its figures."""
    answer: str
    evidence: str
    advice: str = ""


def findings(report: Report, quote: Quote) -> list[Finding]:
    """What a lead can act on comes first."""
    found = (
        _hotspot(report, quote),
        _policy(report),
        _trend(report),
        _pointing(report),
        _flags(report),
        _inspections(report),
    )
    return [each for each in found if each]


def _fixes(count: int) -> str:
    return counted(count, "fix", "fixes")


def _trend(report: Report) -> Finding:
    now, before = report.period, report.previous
    work = f"{counted(now.changes, 'change')}, with {_fixes(now.fixes)} among them."
    if not before or report.trend is None:
        advice = "" if before and report.history_since <= before.since else _SHORTER
        return Finding("period", "There is no earlier period to compare with.", work, advice)
    evidence = (
        f"{work} So far {now.needed_a_fix:,} of {counted(now.code_changes, 'change')} to code "
        f"needed a fix. In the period before, at the same age, {before.needed_a_fix:,} of "
        f"{before.code_changes:,} did."
    )
    if report.trend > 0:
        advice = "Look for what the escapes below have in common."
        return Finding("period", "More changes need a fix than before.", evidence, advice)
    if report.trend < 0:
        return Finding("period", "Fewer changes need a fix than before.", evidence)
    if now.needed_a_fix + before.needed_a_fix < ENOUGH_DEFECTS:
        return Finding("period", "Too few defects to tell better from worse.", evidence, _LONGER)
    return Finding("period", "Changes are not clearly better or worse than before.", evidence)


def _pointing(report: Report) -> Finding:
    pointing, kinds = report.pointing, Counter(each.pointed for each in report.escapes)
    if not report.escapes:
        advice = "If there were some, say how yours read under `fixes.patterns` in the config."
        return Finding("escapes", "No fix was found in the period.", "", advice)
    parts = {
        "in a change small enough to read whole": kinds["small"]
        + sum(bool(each.flag) for each in report.escapes if each.listed_lines_share is None),
        "in code over a year old": kinds["old"],
        "in nothing that was ranked": kinds["unranked"] + kinds["untraced"],
    }
    others = ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)
    if not pointing.defects:
        evidence = f"It helps only with large, recent changes. The defects fixed were: {others}."
        return Finding("escapes", "qa-gate's list had no defect to point at.", evidence)
    found = (
        f"In large changes, qa-gate had pointed at {pointing.pointed_at:,} of "
        f"{counted(pointing.defects, 'defect')}"
    )
    evidence = f"As many lines picked at random would hold about {pointing.by_chance:.0f}."
    if others:
        evidence += f" Its list cannot help with the other defects fixed: {others}."
    if pointing.defects < ENOUGH_DEFECTS:
        return Finding("escapes", f"{found}: too few to judge it by.", f"{evidence} {_JUDGE}")
    if pointing.direction > 0:
        advice = "In a large change, read the places that it lists first."
        return Finding("escapes", f"{found}: better than chance.", evidence, advice)
    advice = f"Do not review only the places that it lists. {_JUDGE}"
    return Finding("escapes", f"{found}: not clearly better than chance.", evidence, advice)


def _hotspot(report: Report, quote: Quote) -> Finding | None:
    files = [each for each in report.hotspots if each.kind == "file" and each.fixes_in_a_year]
    if not files:
        return None
    first = files[0]
    if (most := max(each.fixes_in_a_year for each in files)) < _FIXES_OF_A_HOTSPOT:
        evidence = f"None needed more than {_fixes(most)} in the last year."
        return Finding("hotspots", "No file stands out for its defects.", evidence)
    evidence = (
        f"It needed {_fixes(first.fixes_in_a_year)} in the last year, and {first.fixes:,} in this "
        "period."
    )
    if rising := [quote(each.path) for each in files if each.trend == "rising"]:
        more = len(rising) - _RISING_NAMED
        names = ", ".join(rising[:_RISING_NAMED]) + (f" and {more} more" if more > 0 else "")
        evidence += f" Fixes are rising in {names}."
    advice = "Put tests and a second reviewer there first."
    return Finding("hotspots", f"The main hotspot is {quote(first.path)}.", evidence, advice)


def _policy(report: Report) -> Finding:
    if not report.policies or report.policies[0].passing_defects_share is None:
        evidence = (
            f"That takes {ENOUGH_DEFECTS} defects traced to changes that are {YOUNGEST_DAYS} days "
            "old."
        )
        return Finding("policies", "There is too little history to choose a policy.", evidence)
    today, suggested = report.policies[0], report.suggested
    shown = today if today.inspect_above else suggested
    if today.changes_share:
        evidence = f"Today's config {_asks(today)}"
    else:
        evidence = "Today the gate asks for no inspection."
    if not shown:
        evidence += " Every setting of `inspect_above` lets half of the defects pass, or more."
        advice = "Review every change."
        return Finding("policies", "Risk does not single out the faulty changes.", evidence, advice)
    if shown is not today:
        evidence += f" {_setting(shown)} {_asks(shown)}"
    size = shown.size_limit
    assert size, "each threshold has one"
    limit = f"changes that add over {counted(size.added_lines, 'line')}"
    evidence += f" A plain rule for {limit} lets {percent(size.passing_defects_share)} pass."
    answer = {
        1: "Risk is better than size at picking the changes to inspect.",
        0: "Risk is not clearly better than size at picking the changes to inspect.",
        -1: "Size is better than risk at picking the changes to inspect.",
    }[shown.against_size]
    if not suggested:
        advice = "Every setting lets half of the defects pass, or more, so review every change."
    elif suggested.current:
        advice = "Keep today's setting: no cheaper one lets under half of the defects pass."
    else:
        advice = (
            f"Inspect the riskiest {percent(suggested.changes_share)} of changes: set "
            f"{_setting(suggested)}. It is the cheapest that lets under half of the defects pass."
        )
    if suggested and not suggested.current and not shown.against_size:
        advice += " A rule of your own on size would serve as well."
    if shown.against_size < 0:
        advice = f"Prefer a rule of your own for {limit}."
    return Finding("policies", answer, evidence, advice)


def _setting(policy: Policy) -> str:
    return f"`gate.inspect_above: {policy.inspect_above:g}`"


def _asks(policy: Policy) -> str:
    return (
        f"asks for an inspection of {percent(policy.changes_share)} of changes, with "
        f"{percent(policy.lines_share)} of the lines, and lets "
        f"{percent(policy.passing_defects_share)} of later defects pass without one."
    )


def _flags(report: Report) -> Finding | None:
    now = report.period
    if not now.flags:
        return None
    hits = sum(each.pointed == "flagged" for each in report.escapes)
    recent = sum(each.name is not None for each in report.escapes)
    answer = f"Flags had pointed at {hits or 'none'} of {counted(recent, 'defect')} in recent code."
    evidence = (
        f"The period raised {counted(now.flags, 'flag')} on "
        f"{counted(now.flagged_changes, 'change')}. Their authors gave a reason for "
        f"{now.accepted_flags or 'none'}. A flag says what a change does, not that it is wrong."
    )
    if not recent:
        answer = "There is no recent defect to judge the flags by."
    is_open = now.accepted_flags < now.flags
    advice = "Check that the flagged edits, listed below, were meant." if is_open else ""
    return Finding("flags", answer, evidence, advice)


def _inspections(report: Report) -> Finding | None:
    if not report.records:
        return None
    now, missed = report.period, sum(each.inspection == "missed" for each in report.escapes)
    answer = f"{counted(now.inspections, 'inspection')} found "
    answer += f"{counted(now.found_by_inspections, 'defect')} in the period."
    evidence = f"{_fixes(missed)} repaired what an inspection had missed."
    if report.unplaced_records:
        evidence += f" History lacks the change of {counted(report.unplaced_records, 'record')}."
    advice = "`qa-gate inspection escapes --write` adds those to the records." if missed else ""
    return Finding("period", answer, evidence, advice)
