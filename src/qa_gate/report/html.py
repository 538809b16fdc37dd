"""What the HTML reports share: one self-contained page, with charts that follow its colours.

A page's template extends page.html.j2 and fills the blocks `title` and `content`. A table of
class `sortable` sorts by any column, on a cell's `data-sort` if it has one.
"""

import io
import re
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from qa_gate import __version__
from qa_gate.report.text import counted, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLORS = ("#1f66c1", "#c2500f", "#1b7f4b", "#8a4bbf", "#b3295f", "#6b7280")
"""Draw with these, black or white: the page swaps them for its own in dark mode."""
MUTED = COLORS[-1]

_VARIABLES = {"#000000": "var(--text)", "#ffffff": "var(--page)"} | {
    color: f"var(--series-{number})" for number, color in enumerate(COLORS)
}


def render_page(template: str, **values: object) -> str:
    environment = Environment(
        loader=FunctionLoader(lambda name: (files("qa_gate.templates") / name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["counted"] = counted
    page = environment.get_template(template).render(version=__version__, **values)
    # In ASCII, the page survives whatever encoding a shell redirects it in.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def new_chart(width: float = 6.4, height: float = 3.8) -> tuple["Figure", "Axes"]:
    """A figure in the reports' style, sized in inches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=COLORS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=MUTED, alpha=0.2)
    axes.set_axisbelow(True)
    return figure, axes


def inline_svg(figure: "Figure", description: str) -> Markup:
    """The figure as an element of the page. The description is for those who cannot see it."""
    from matplotlib import rc_context

    buffer = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": description}):
        figure.savefig(buffer, format="svg", transparent=True, metadata=no_metadata)
    svg = buffer.getvalue().partition("<svg")[2]
    svg = re.sub(r"(?:(?<=fill: )|(?<=stroke: ))#\w{6}", lambda m: _VARIABLES.get(m[0], m[0]), svg)
    # Matplotlib's style sheet would apply to the whole page, and its group ids repeat.
    svg = re.sub(r'<style.*?</style>|(?<=<g) id="[^"]*"| xmlns\S*="[^"]*"', "", svg, flags=re.S)
    return Markup('<svg class="chart" role="img" aria-label="{}"').format(description) + Markup(svg)
