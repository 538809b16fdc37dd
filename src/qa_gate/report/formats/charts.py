"""Charts in one style, for a file or a page. Nothing here needs a display."""

import io
import re
import warnings
from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qa_gate.text import printable

if TYPE_CHECKING:
    from qa_gate.evaluation.measures import LiftCurve

COLORS = ("#1f66c1", "#c2500f", "#1b7f4b", "#8a4bbf", "#b3295f", "#6b7280")
"""Draw with these, black or white: a page swaps them for its own in dark mode."""
MUTED = COLORS[-1]

_VARIABLES = {"#000000": "var(--text)", "#ffffff": "var(--page)"} | {
    color: f"var(--series-{number})" for number, color in enumerate(COLORS)
}
# Dashes tell lines apart where colours do not.
_DASHES = ("solid", "dashed", "dashdot")


def new_chart(width: float = 6.4, height: float = 3.8) -> tuple[Figure, Axes]:
    """Sized in inches."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=(*COLORS[:-1], "#000000"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=MUTED, alpha=0.2)
    axes.set_axisbelow(True)
    return figure, axes


def lift_chart(curves: Mapping[str, "LiftCurve"], budget: float, title: str = "") -> Figure:
    """The cumulative lift chart of each named curve."""
    figure, axes = new_chart(height=4.8)
    for (name, curve), dashes in zip(curves.items(), cycle(_DASHES)):
        axes.plot(curve.effort, curve.defects, linestyle=dashes, label=name)
    axes.set(xlabel="Effort spent", ylabel="Defects found")
    axes.set_title(printable(title), parse_math=False)
    finish_lift_chart(axes, budget)
    return figure


def finish_lift_chart(axes: Axes, budget: float, diagonal: str = "random order") -> None:
    """Add a random order, the budget, the scales and the legend."""
    axes.plot([0, 1], [0, 1], color=MUTED, linestyle="dotted", label=diagonal)
    axes.axvline(budget, color=MUTED, linewidth=0.8, label=f"budget ({budget * 100:g}%)")
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", frameon=False)


def critical_difference_chart(mean_ranks: Mapping[str, float], difference: float) -> Figure:
    """Lessmann and others' form of the diagram, as the paper uses: one bar of length CD a model."""
    figure, axes = new_chart(height=1.4 + 0.4 * len(mean_ranks))
    names = list(mean_ranks)
    axes.errorbar(list(mean_ranks.values()), names, xerr=difference / 2, fmt="o", capsize=4)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Mean rank (1 is best)")
    axes.set_title(f"Bars that do not overlap are over CD = {difference:.3f} apart")
    return figure


def image(figure: Figure, kind: str, **options: Any) -> bytes:
    """The content of a png, svg or pdf file."""
    content = io.BytesIO()
    settings = matplotlib.rc_context({"svg.hashsalt": "qa-gate", "svg.fonttype": "none"})
    with settings, warnings.catch_warnings():
        # In SVG text stays text, so the viewer's fonts draw it.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format=kind, **options)
    return content.getvalue()


def svg(figure: Figure, transparent: bool = False) -> str:
    """An `<svg>` element. The same figure gives the same text."""
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    text = image(figure, "svg", transparent=transparent, metadata=no_metadata).decode()
    return text[text.index("<svg") :]


def inline_svg(figure: Figure, description: str) -> Markup:
    """The figure in a page's colours. The description is for those who cannot see it."""
    rest = svg(figure, transparent=True).removeprefix("<svg")
    rest = re.sub(
        r"(?:(?<=fill: )|(?<=stroke: ))#\w{6}", lambda m: _VARIABLES.get(m[0], m[0]), rest
    )
    # Matplotlib's style sheet would apply to the whole page, and its group ids repeat.
    rest = re.sub(r'(?s)<style.*?</style>|(?<=<g) id="[^"]*"| xmlns\S*="[^"]*"', "", rest)
    return Markup('<svg class="chart" role="img" aria-label="{}"').format(description) + Markup(
        rest
    )
