"""An estimate as charts, in a file or on a page."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from qa_gate.errors import InputError
from qa_gate.files import write_atomically
from qa_gate.inspection.estimators.estimate import Estimate
from qa_gate.inspection.folder import root_of
from qa_gate.inspection.records.rounds import record_name
from qa_gate.report.formats.charts import COLORS, MUTED, image, inline_svg, new_chart
from qa_gate.report.formats.html import render_page
from qa_gate.report.inspection import estimate as words
from qa_gate.text import printable

_FORMATS = ("png", "svg", "pdf")


def estimate_page(estimate: Estimate) -> str:
    charts = {}
    for method, draw in _drawings(estimate).items():
        figure, axes = new_chart(4.8, 3)
        draw(axes, estimate)
        charts[method] = inline_svg(figure, axes.get_title())
    return render_page(
        "inspection.html.j2",
        root_of(Path(estimate.inspection.name).parent).name,
        names=[record_name(name) for name in estimate.inspection.names],
        decision=words.decision(estimate),
        summary=words.summary_line(estimate),
        paragraphs=list(words.explanation(estimate)),
        chart=charts.pop(estimate.settings.headline, None),
        deciding_method=words.deciding_method(estimate),
        comparison=words.comparison(estimate),
        other_charts=list(charts.values()),
        methods=words.methods_table(estimate),
        grid=words.grid(estimate.inspection, markdown=False),
    )


def _drawings(estimate: Estimate) -> dict[str, Callable[[Axes, Estimate], None]]:
    """For each method that has something to draw."""
    return {"bayes": _posterior} | ({"padberg": _likelihood} if estimate.padberg.support else {})


def save_charts(estimate: Estimate, path: Path) -> None:
    kind = path.suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(f"--plot: end the file's name with one of: .{', .'.join(_FORMATS)}")
    drawings = [*_drawings(estimate).values(), *([_grid] if estimate.inspection.findings else [])]
    figure = Figure(figsize=(7.2, 3.2 * len(drawings)), layout="constrained")
    for axes, draw in zip(
        figure.subplots(len(drawings), squeeze=False).flat, drawings, strict=True
    ):
        draw(axes, estimate)
    write_atomically(path, image(figure, kind), overwrite=True)


def _posterior(axes: Axes, estimate: Estimate) -> None:
    level = estimate.settings.level
    _, low, high = estimate.bayes.summary(level)
    chances = estimate.bayes.chances[: max(estimate.bayes.summary(0.99)[2], 5) + 1]
    edges = np.arange(len(chances) + 1) - 0.5
    axes.stairs(chances, edges, fill=True, color=MUTED, alpha=0.4)
    inside = chances[low : high + 1], edges[low : high + 2]
    axes.stairs(*inside, fill=True, color=COLORS[0], label=f"{level * 100:g}% interval")
    axes.set(
        title="What the Bayesian model expects", xlabel="Defects left to find", ylabel="Chance"
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


def _likelihood(axes: Axes, estimate: Estimate) -> None:
    padberg = estimate.padberg
    title = "Padberg's likelihood" + (" (estimate discarded)" if padberg.reason else "")
    axes.set(title=title, xlabel="All defects, found or not", ylabel="Past inspections in support")
    last = max(index for index, step in enumerate(padberg.likelihood) if step.support)
    steps = padberg.likelihood[: last + 1]
    end = steps[-1].last or 2 * steps[-1].first
    edges = np.array([*(step.first for step in steps), end + 1]) - 0.5
    support = np.array([step.support for step in steps])
    axes.stairs(support, edges, fill=True, color=MUTED, alpha=0.4)
    label = f"interval: {words.ranges_text(padberg.ranges)}"
    best = np.where(support == padberg.support, support, 0)
    axes.stairs(best, edges, fill=True, color=COLORS[1], label=label)
    axes.set_ylim(0, 1.2 * padberg.support)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


def _grid(axes: Axes, estimate: Estimate) -> None:
    reviewers, findings = estimate.inspection.reviewers, estimate.inspection.findings or ()
    marks = [
        (number, row)
        for number, finding in enumerate(findings, 1)
        for row, member in enumerate(reviewers)
        if member in finding.finders
    ]
    axes.plot(
        *zip(*marks, strict=True), "s", color=COLORS[0], markersize=min(12, 300 / len(findings))
    )
    names = [printable(name)[:30] for name in reviewers.values()]
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(title="Who found what", xlabel="Defect", ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
