"""A backtest as text, Markdown, HTML, JSON and CSV."""

from collections.abc import Iterator
from typing import Any

from qa_gate.evaluation.backtest.baselines import OURS
from qa_gate.evaluation.backtest.replay import ScoredUnit
from qa_gate.evaluation.backtest.results import Backtest, Figure, Reading
from qa_gate.report.evaluation.answer import answer, limits
from qa_gate.report.evaluation.tables import sections
from qa_gate.report.formats.layout import Block, Point, Table, lay_out
from qa_gate.text import counted, csv_text, json_text, percent

_LONGEST_BAR = 40
_CHANCE = "chance"


def render_backtest(backtest: Backtest, form: str = "text", details: bool = False) -> str:
    """As `text`, `markdown`, `html` or `json`; or each scored unit, as `csv`.

    Text cannot fold its tables, so it has them only with `details`.
    """
    if form == "json":
        return json_text(_as_json(backtest))
    if form == "csv":
        return csv_text(ScoredUnit._fields, (u for trial in backtest.trials for u in trial.units))
    if form == "html":
        return _as_html(backtest)
    markdown = form == "markdown"
    return lay_out([*_opening(backtest, markdown), *_tables(backtest, markdown, details)], markdown)


def _opening(backtest: Backtest, markdown: bool) -> Iterator[Block]:
    bold = "**{}**" if markdown else "{}"
    headline, evidence, advice = answer(backtest)
    yield f"{bold.format(headline)} {evidence}"
    if contest := backtest.headline:
        shares = {OURS: contest.ours.value, contest.rival: contest.theirs.value}
        shares[_CHANCE] = backtest.budget
        rows = [
            [name, percent(share), "█" * round(_LONGEST_BAR * share / max(shares.values()))]
            for name, share in shares.items()
        ]
        title = f"Later defects in the first {backtest.budget * 100:g}% of the code"
        yield Table(title, ["Order", "Found", ""], rows)
    yield advice
    if found := limits(backtest):
        points = [f"{bold.format(limit.claim)} {limit.evidence}" for limit in found]
        yield Point(bold.format("Where it does not help here:"), points)


def _tables(backtest: Backtest, markdown: bool, details: bool) -> Iterator[Block]:
    if not (found := list(sections(backtest, markdown))):
        return
    if not (markdown or details):
        yield "Add --details for every order, each flag and the paper's measures."
        return
    yield _method(backtest)
    for table, explanation in found:
        if markdown:
            yield from (f"<details><summary>{table.title}</summary>", table, explanation)
            yield "</details>"
        else:
            yield from (table, explanation)


def _method(backtest: Backtest) -> str:
    if not backtest.period:
        return ""
    first, last = backtest.period
    return (
        f"{counted(backtest.units, 'place')} from {first} to {last} were scored from what was "
        "known on their day, and judged by the fixes of the following year. A place is a function, "
        "or a file's lines outside functions. A range in brackets is a 95% interval."
    )


def _as_html(backtest: Backtest) -> str:
    from qa_gate.report.formats import html

    return html.render_page(
        "backtest.html.j2",
        backtest.repository,
        subject=backtest.subject,
        answer=answer(backtest),
        chart=_chart(backtest) if backtest.curves else None,
        limits=limits(backtest),
        method=_method(backtest),
        sections=list(sections(backtest)),
    )


def _chart(backtest: Backtest) -> str:
    """The answer's own measure, with its two figures marked."""
    from qa_gate.report.formats import charts

    figure, axes = charts.new_chart(4.8, 3.7)
    budget, marks = backtest.budget, []
    highest = max(backtest.curves, key=lambda name: backtest.curves[name][budget])
    for (name, curve), color in zip(backtest.curves.items(), charts.COLORS, strict=False):
        dashes = "solid" if name == OURS else "dashed"
        axes.plot(list(curve), list(curve.values()), color=color, linestyle=dashes, label=name)
        point, found = (budget, curve[budget]), percent(curve[budget])
        axes.plot(*point, "o", color=color)
        offset = (-30, 5) if name == highest else (6, -14)
        label = axes.annotate(found, point, offset, textcoords="offset points", color=color)
        label.set(weight="bold", bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5})
        marks.append(f"{name} {found}")
    axes.set(xlabel="Share of the code read", ylabel="Share of later defects found")
    charts.finish_lift_chart(axes, budget, _CHANCE)
    return charts.inline_svg(figure, f"Defects found within the budget: {', '.join(marks)}.")


def _as_json(backtest: Backtest) -> dict[str, Any]:
    headline, evidence, _ = answer(backtest)
    methods = {
        method.name: {name: value for name, value in vars(method).items() if name != "name"}
        for method in backtest.methods
    }
    return {
        "schema": 1,
        "verdict": f"{headline} {evidence}",
        "limits": [" ".join(limit) for limit in limits(backtest)],
        "whole_tree": backtest.whole_tree,
        "releases": None if backtest.releases is None else list(backtest.releases.values()),
        "budget": backtest.budget,
        "changes": len(backtest.trials),
        "units": backtest.units,
        "defects": backtest.defects,
        "period": backtest.period,
        "told": _data(backtest.told),
        "methods": _data(methods),
        "whole_files": _data(backtest.whole_files),
        "gating": {name: _data(each._asdict()) for name, each in backtest.gating.items()},
        "flags": [record._asdict() for record in backtest.flags],
        "calibration": _data(backtest.calibration),
        "calibration_bins": [group._asdict() for group in backtest.bins],
    }


def _data(value: object) -> object:
    if isinstance(value, Reading):
        value = vars(value)
    if isinstance(value, dict):
        return {name: _data(item) for name, item in value.items()}
    return value._asdict() if isinstance(value, Figure) else value
