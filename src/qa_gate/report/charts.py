"""Charts, as matplotlib figures. Nothing here needs a display."""

import io
import warnings
from collections.abc import Mapping
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qa_gate.evaluation.measures import LiftCurve
from qa_gate.report.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#000000", "#56b4e9")
_DASHES = ("solid", "dashed", "dashdot")
_GUIDE = "#888888"


def lift_chart(curves: Mapping[str, LiftCurve], budget: float, title: str = "") -> Figure:
    """The cumulative lift chart of each named curve, with a random order and the budget."""
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    lines = [
        axes.plot(curve.effort, curve.defects, color=colour, linestyle=dashes)[0]
        for curve, colour, dashes in zip(curves.values(), cycle(_COLOURS), cycle(_DASHES))
    ]
    lines += axes.plot([0, 1], [0, 1], color=_GUIDE, linestyle="dotted")
    lines.append(axes.axvline(budget, color=_GUIDE, linewidth=0.8))
    names = [*map(_literal, curves), "random order", f"budget ({budget * 100:g}%)"]
    axes.legend(lines, names, loc="lower right")
    axes.set(xlim=(0, 1), ylim=(0, 1.02), title=_literal(title))
    axes.set(xlabel="Effort spent", ylabel="Defects found")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def critical_difference_chart(mean_ranks: Mapping[str, float], difference: float) -> Figure:
    """Lessmann and others' form of the diagram, as the paper uses: one bar of length CD a model."""
    figure = Figure(figsize=(6.4, 1.4 + 0.4 * len(mean_ranks)), layout="constrained")
    axes = figure.subplots()
    names = [_literal(name) for name in mean_ranks]
    axes.errorbar(list(mean_ranks.values()), names, xerr=difference / 2, fmt="o", capsize=4)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Mean rank (1 is best)")
    axes.set_title(f"Bars that do not overlap are over CD = {difference:.3f} apart")
    axes.grid(axis="x", alpha=0.3)
    return figure


def svg(figure: Figure) -> str:
    """An `<svg>` element, for a file or a page. The same figure gives the same text."""
    text = io.StringIO()
    settings = matplotlib.rc_context({"svg.hashsalt": "qa-gate", "svg.fonttype": "none"})
    with settings, warnings.catch_warnings():
        # Text stays text, so the viewer's fonts draw it.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=metadata)
    return "<svg" + text.getvalue().partition("<svg")[2]


def _literal(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return printable(text).replace("$", r"\$")
