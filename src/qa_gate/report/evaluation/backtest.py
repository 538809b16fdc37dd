"""A backtest as text, Markdown, HTML, JSON and CSV."""

from collections.abc import Iterator, Mapping
from typing import Any

from qa_gate.evaluation.backtest.baselines import OPTIMAL, OURS
from qa_gate.evaluation.backtest.replay import ScoredUnit
from qa_gate.evaluation.backtest.results import ENOUGH_DEFECTS, Backtest, Figure, Reading
from qa_gate.report.evaluation.flags import flag_data, flag_tables
from qa_gate.report.formats.layout import Block, Table, lay_out, literal
from qa_gate.text import counted, csv_text, json_text

_RELEASES_SHOWN = 20


def verdict(backtest: Backtest) -> str:
    """One plain sentence, whoever wins."""
    subject = (
        "tree" if backtest.whole_tree else "change" if backtest.releases is None else "release"
    )
    if not backtest.trials:
        lack = "no release between two tags" if subject == "release" else "no code"
        return f"There is too little history to tell: {lack} here is a year old yet."
    judged = counted(len(backtest.trials), f"past {subject}")
    defects = counted(round(backtest.defects), "defect")
    if backtest.defects < ENOUGH_DEFECTS or not backtest.told:
        return f"There is too little history to tell: later fixes traced {defects} to {judged}."
    best = backtest.best_baseline
    (ours, _), (theirs, lead) = map(backtest.headline, (backtest.methods[0], best))
    standing = (
        "ahead of every baseline"
        if lead.low > 0
        else f'behind the baseline "{best.name}"'
        if lead.high < 0
        else f'not clearly apart from the baseline "{best.name}"'
    )
    return (
        f"In {judged}, the first {backtest.budget:.0%} of both effort and lines in qa-gate's order "
        f"held {ours.value:.0%} of the {defects} that later fixes revealed, {standing} "
        f"({theirs.value:.0%})."
    )


def _details(backtest: Backtest, markdown: bool = False) -> Iterator[Block]:
    if backtest.period:
        first, last = backtest.period
        yield (
            f"{counted(backtest.units, 'unit')} from {first} to {last} were scored from what was "
            "known on their day, and judged by the fixes of the following year. Brackets hold 95% "
            "intervals."
        )
    if backtest.told:
        yield from _ranking_tables(backtest, backtest.told, markdown)
    yield from flag_tables(backtest.flags)


def _ranking_tables(backtest: Backtest, told: Reading, markdown: bool) -> Iterator[Table]:
    budget, methods = f"{backtest.budget:.0%}", backtest.methods
    each = "release" if backtest.releases else "change"
    yield Table(
        f"Defects found before {budget} of the effort or of the lines is spent",
        ["Order", "Pooled", f"Inside one {each}"],
        [
            [m.name, _share(m.found), _share(None if backtest.whole_tree else m.found_within)]
            for m in methods
        ],
    )
    if backtest.releases:
        yield _releases_table(backtest, backtest.releases, markdown)
    if not backtest.whole_tree:
        yield Table(
            f"{each.capitalize()} by {each}, as `rank` selects (over the budget when no unit fits)",
            ["Units", "Defects caught", "Effort spent", "Lines read"],
            [
                ["selected", *_reading(methods[0].selected)],
                ["all it said to read", *_reading(told)],
            ],
        )
    if backtest.gating:
        yield Table(
            "Do the riskiest changes hold more of the defects than the largest?",
            ["Changes by", "In the first quarter", "AUC"],
            [
                [name, _share(each.top_quarter), _share(each.auc)]
                for name, each in backtest.gating.items()
            ],
        )
    yield Table(
        f"The paper's measures, with effort as the only cost: {budget} of it, pooled",
        ["Order", "ddr", "Lines that ddr reads", "Popt"],
        [[m.name, *(_share(m.pooled[name]) for name in ("ddr", "lines", "popt"))] for m in methods],
    )
    yield Table(
        "What that order costs a reviewer",
        ["Order", "Share of units opened", "False alarms before the first hit"],
        [
            [m.name, _share(m.pooled["opened"]), _share(m.pooled["false_alarms"], digits=0)]
            for m in methods
        ],
    )
    yield Table(
        f"Calibration: expected over observed defects is {_share(backtest.calibration)}",
        ["Risk", "Units", "Expected", "Observed"],
        [
            [str(number), f"{group.units:,}", f"{group.expected:.1f}", f"{group.observed:.1f}"]
            for number, group in enumerate(backtest.bins, 1)
        ],
    )


def _releases_table(backtest: Backtest, tags: Mapping[str, str], markdown: bool) -> Table:
    rows = [
        [
            literal(tags[trial.change.commit], markdown),
            f"{len(trial.units):,}",
            f"{trial.defects.sum():.1f}",
            f"{trial.defects[trial.told].sum():.1f}",
        ]
        for trial in backtest.trials[-_RELEASES_SHOWN:]
    ]
    return Table(
        "The latest releases",
        ["Release", "Units", "Later defects", "In what it said to read"],
        rows,
    )


def _reading(reading: Reading) -> list[str]:
    return list(map(_share, vars(reading).values()))


def _share(figure: Figure | None, sign: str = "", digits: int = 2) -> str:
    if figure is None:
        return "-"
    value, low, high = (f"{number:{sign}.{digits}f}" for number in figure)
    return f"{value} [{low}, {high}]"


def render_backtest(backtest: Backtest, form: str = "text") -> str:
    """As `text`, `markdown`, `html` or `json`; or each scored unit, as `csv`."""
    if form == "json":
        return json_text(_as_json(backtest))
    if form == "csv":
        return csv_text(ScoredUnit._fields, (u for trial in backtest.trials for u in trial.units))
    if form == "html":
        return _as_html(backtest)
    return lay_out([verdict(backtest), *_details(backtest, form == "markdown")], form == "markdown")


def _as_html(backtest: Backtest) -> str:
    from qa_gate.report.formats import charts, html

    chart = None
    if backtest.methods:
        shown = (OURS, backtest.best_baseline.name, "hotspots", "dd", OPTIMAL)
        curves = {method.name: method.curve for method in backtest.methods if method.name in shown}
        figure = charts.lift_chart(curves, backtest.budget)
        chart = charts.inline_svg(figure, "Defects found by effort spent, pooled over all units.")
    blocks = list(_details(backtest))
    return html.render_page(
        "backtest.html.j2",
        verdict=verdict(backtest),
        notes=[block for block in blocks if isinstance(block, str)],
        tables=[block for block in blocks if isinstance(block, Table)],
        chart=chart,
    )


def _as_json(backtest: Backtest) -> dict[str, Any]:
    return {
        "schema": 1,
        "verdict": verdict(backtest),
        "whole_tree": backtest.whole_tree,
        "releases": None if backtest.releases is None else list(backtest.releases.values()),
        "budget": backtest.budget,
        "changes": len(backtest.trials),
        "units": backtest.units,
        "defects": backtest.defects,
        "period": backtest.period,
        "told": _data(backtest.told),
        "methods": {
            method.name: _data(
                {k: v for k, v in vars(method).items() if k not in ("name", "curve")}
            )
            for method in backtest.methods
        },
        "gating": {name: _data(each._asdict()) for name, each in backtest.gating.items()},
        "flags": flag_data(backtest.flags),
        "calibration": _data(backtest.calibration),
        "calibration_bins": [group._asdict() for group in backtest.bins],
    }


def _data(value: object) -> object:
    if isinstance(value, Reading):
        value = vars(value)
    if isinstance(value, dict):
        return {name: _data(item) for name, item in value.items()}
    return value._asdict() if isinstance(value, Figure) else value
