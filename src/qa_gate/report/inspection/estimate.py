"""An estimate in words, for the terminal, Markdown and the HTML page."""

from collections.abc import Iterable, Iterator

from qa_gate.inspection.advice import what_would_be_enough
from qa_gate.inspection.estimators.bayes import REMEMBERED
from qa_gate.inspection.estimators.classical import Total
from qa_gate.inspection.estimators.estimate import Estimate, Remaining
from qa_gate.inspection.estimators.padberg import Range
from qa_gate.inspection.estimators.totals import BY_RISK, BY_SIZE, measure_for
from qa_gate.inspection.records.rounds import Finding, Inspection
from qa_gate.report.formats.layout import Block, Table, lay_out, literal
from qa_gate.text import counted, percent

METHOD_NAMES = {
    "bayes": "Bayesian model",
    "padberg": "Padberg",
    "mt": "Mt likelihood",
    "jackknife": "Jackknife",
    "chao": "Chao",
    "chapman": "Chapman",
    "dpm": "Detection profile",
}
_MOST_GRID_ROWS = 40
_MOST_GRID_COLUMNS = 10


def summary_line(estimate: Estimate) -> str:
    """What was found and what remains, without the decision. It holds no user's text."""
    inspection = estimate.inspection
    rounds = f" in {len(inspection.rounds)} rounds" if len(inspection.rounds) > 1 else ""
    unfixed = f", {inspection.unfixed:,} not yet fixed" if inspection.unfixed else ""
    team, found = counted(inspection.team_size, "reviewer"), counted(inspection.found, "defect")
    opening = f"{team} found {found}{rounds}{unfixed}."
    if estimate.remaining.estimate is None:
        reason = estimate.methods["padberg"].reason
        return f"{opening} Padberg's method gives no estimate: {reason}."
    return f"{opening} {_remaining(estimate.remaining, bool(inspection.found))}"


def _remaining(remaining: Remaining, has_findings: bool) -> str:
    kind = "Padberg's" if remaining.level is None else f"{remaining.level * 100:g}%"
    more = " more" if has_findings else ""
    amount = {0: "Probably none remains", 1: f"About 1{more} remains"}.get(
        remaining.estimate or 0, f"About {remaining.estimate:,}{more} remain"
    )
    return f"{amount} ({kind} interval {ranges_text([(remaining.low or 0, remaining.high)])})."


def ranges_text(ranges: Iterable[Range]) -> str:
    return ", ".join(
        f"{first} or more" if last is None else f"{first}–{last}" if first < last else str(first)
        for first, last in ranges
    )


def decision(estimate: Estimate) -> str:
    if not estimate.passed:
        return "Review again."
    unfixed = estimate.inspection.unfixed
    return (
        f"Pass, once {counted(unfixed, 'finding is', 'findings are')} fixed."
        if unfixed
        else "Pass."
    )


def explanation(estimate: Estimate, markdown: bool = False) -> Iterator[str]:
    """Paragraphs that follow the summary."""
    bayes, settings = estimate.bayes, estimate.settings
    upper = settings.decide_on == "upper"
    if sample := estimate.inspection.sample:
        yield (
            f"This speaks only for the places that were read: {percent(sample.share_of_lines)} of "
            f"the release's changed lines, which hold about {percent(sample.share_of_risk)} of its "
            "expected defects. It says nothing of the rest."
        )
    if not estimate.passed:
        places = [literal(file.path, markdown) for file in estimate.inspection.records[-1].files]
        yield what_would_be_enough(estimate, settings.max_remaining, upper, places)
    chance = "over 99%" if bayes.chance_of_any > 0.99 else f"{max(bayes.chance_of_any, 0.01):.0%}"
    number = "upper bound" if upper else "estimate"
    yield (
        f"To pass, the {number} of defects left to find must be at most "
        f"{settings.max_remaining:g}. The chance that there is any is {chance}. One more "
        f"reviewer is expected to find about {bayes.next_reviewer:.1f}."
    )
    if (deciding := estimate.deciding_number(upper)) != estimate.own_number(upper):
        yield (
            "Finding little proves little, so the review must also pass as if it had found one or "
            f"two defects. Then the number that decides is {deciding}."
        )
    if blind := estimate.without_overlap:
        yield (
            "No finding was unique to one reviewer, which does not show that none is left. So the "
            "review must also pass with that overlap set aside"
            + (", and by its upper bound" if estimate.rests_on_overlap else "")
            + f": then the estimate is {blind.estimate} ({blind.low}–{blind.high})."
        )
    if settings.headline == "padberg":
        yield _padberg(estimate)
    yield " ".join(_basis(estimate))


def _padberg(estimate: Estimate) -> str:
    padberg = estimate.padberg
    interval = f"Padberg's interval for the total is {ranges_text(padberg.ranges)}"
    if padberg.reason is None:
        return (
            f"{interval}, with {padberg.confidence} confidence: support from {padberg.support} "
            f"of {counted(padberg.past, 'past inspection')}."
        )
    if padberg.ranges and estimate.inspection.independent:
        return f"{interval}, but it is discarded: {padberg.reason}."
    return f"Padberg's method gives no interval: {padberg.reason}."


def _basis(estimate: Estimate) -> Iterator[str]:
    inspection = estimate.inspection
    if estimate.past:
        some = f"the latest {REMEMBERED} of " if estimate.past > REMEMBERED else ""
        yield f"The model learned from {some}{counted(estimate.past, 'past inspection')}."
    else:
        yield "This rests on other teams' reviews, until records of your own have a `true_total`."
    if measure_for(inspection) not in (BY_RISK, BY_SIZE) and not estimate.past:
        yield "Add `changed_lines` to the record to say how large the change is."
    if not inspection.independent:
        yield "Reviewers saw each other's findings, so their overlap is not used."
    if inspection.true_total is not None:
        yield f"The recorded total is {inspection.true_total:,}; the estimate does not use it."
    elif inspection.escapes:
        yield f"The estimate does not use the {counted(inspection.escapes, 'escape')} on record."


def deciding_method(estimate: Estimate) -> str:
    name = "The Bayesian model" if estimate.settings.headline == "bayes" else "Padberg's method"
    return f"{name} decides. The other methods are only for comparison."


def comparison(estimate: Estimate) -> list[str]:
    """What goes above the table of methods."""
    return [_padberg(estimate)] if estimate.settings.headline == "bayes" else []


def methods_table(estimate: Estimate) -> Table:
    """The one that decides comes first."""
    names = sorted(estimate.methods, key=lambda name: name != estimate.settings.headline)
    rows = [_method_row(name, estimate.methods[name], estimate) for name in names]
    rows[0][-1] = "; ".join(filter(None, ("decides", rows[0][-1])))
    return Table("All defects, found or not", ["Method", "Total", "Interval", "Note"], rows)


def _method_row(name: str, total: Total, estimate: Estimate) -> list[str]:
    point = "-" if total.total is None else f"{round(total.total, 1):g}"
    interval, note = "-", total.reason or ""
    if total.low is not None and total.high is not None:
        interval = ranges_text([(round(total.low), round(total.high))])
    if name == "padberg" and estimate.padberg.reason:
        note = "see above"
    elif name == "padberg":
        interval = ranges_text(estimate.padberg.ranges)
    elif name == "chapman" and total.total is not None and estimate.inspection.team_size > 2:
        note = f"from the first two reviewers{note and '; '}{note}"
    return [METHOD_NAMES[name], point, interval, note]


def grid(inspection: Inspection, markdown: bool, most_rows: int | None = None) -> Table:
    """Who found what or, for a summary, how many each found."""
    names = [literal(name, markdown) for name in inspection.reviewers.values()]
    rows = [
        [
            *(_mark(member, finding) for member in inspection.reviewers),
            "yes" if finding.fixed else "no",
            literal(finding.defect.title or f"defect {number}", markdown),
        ]
        for number, finding in enumerate((inspection.findings or ())[:most_rows], 1)
    ]
    hidden = inspection.found - len(rows)
    label = f"in all, with {hidden:,} not shown" if rows and hidden else "in all"
    rows.append([*map(str, inspection.counts), "", label])
    key = " (- did not read that place)" if any("-" in row[:-1] for row in rows) else ""
    return Table(f"Who found what{key}", [*names, "Fixed", "Defect"], rows)


def _mark(member: str, finding: Finding) -> str:
    if member in finding.finders:
        return "x"
    return "-" if finding.defect.read_by and member not in finding.readers else "."


def render(estimate: Estimate, markdown: bool = False) -> str:
    verdict = f"**{decision(estimate)}**" if markdown else decision(estimate)
    blocks: list[Block] = [f"{verdict} {summary_line(estimate)}", *explanation(estimate, markdown)]
    blocks += [*comparison(estimate), methods_table(estimate)]
    if estimate.inspection.findings and estimate.inspection.team_size <= _MOST_GRID_COLUMNS:
        blocks.append(grid(estimate.inspection, markdown, _MOST_GRID_ROWS))
    return lay_out(blocks, markdown)
