"""What the HTML reports share: one self-contained page.

A page's template extends page.html.j2 and fills the blocks `title` and `content`. A table of
class `sortable` sorts by any column, on a cell's `data-sort` if it has one.
"""

from jinja2 import Environment, FunctionLoader, StrictUndefined

from qa_gate import __version__
from qa_gate.files import shipped_template
from qa_gate.text import counted, percent, printable


def render_page(template: str, repository: str = "", **values: object) -> str:
    """`repository` is its name, as `Project.name` gives it, for the title and the top line."""
    environment = Environment(
        loader=FunctionLoader(shipped_template),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["counted"] = counted
    environment.globals.update(version=__version__, percent=percent, repository=repository)
    page = environment.get_template(template).render(**values)
    # In ASCII, the page survives whatever encoding a shell redirects it in.
    return page.encode("ascii", "xmlcharrefreplace").decode()
