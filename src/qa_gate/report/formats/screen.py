"""Lines for a terminal of some width. Long text is wrapped, never cut."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from qa_gate.text import printable

BOLD, DIM, CYAN = "1", "2", "36"


class Screen:
    def __init__(self, width: int, color: bool) -> None:
        self.width, self._color = min(max(width, 40), 120), color

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._color and style and text else text

    def text(self, text: str, style: str = "", indent: int = 0) -> Iterator[str]:
        for line in _wrap(text, self.width - indent):
            yield " " * indent + self.paint(line, style)

    def row(
        self, label: str, cells: Sequence[str], style: str = "", last_width: int = 5
    ) -> Iterator[str]:
        """A label with figures to its right: on a line of their own, rather than break it."""
        figures = f"{cells[0]} {cells[1]:>{last_width}}"
        figures = " " + figures.lstrip()
        lines = _wrap(label, self.width)
        last = lines.pop() if cell_len(lines[-1] + figures) < self.width else ""
        yield from (self.paint(line, style) for line in lines)
        yield self.paint(last, style) + figures.rjust(self.width - cell_len(last))


def paragraphs(parts: Iterable[Iterable[str]]) -> str:
    """Each part is some lines, or none."""
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _wrap(text: str, width: int) -> list[str]:
    """Break at spaces; a word longer than a line after a slash, or else anywhere."""
    lines = [""]
    for word in printable(text).split(" "):
        parts = [word] if cell_len(word) <= width else word.replace("/", "/\n").split("\n")
        gap = " "
        for piece in (piece for part in parts for piece in chop_cells(part, width) or [""]):
            joined = lines[-1] + gap + piece if lines[-1] else piece
            if cell_len(joined) <= width:
                lines[-1] = joined
            else:
                lines.append(piece)
            gap = ""
    return [line for line in lines if line]
