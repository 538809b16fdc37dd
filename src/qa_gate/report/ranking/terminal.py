"""A ranking for the terminal. Long text is wrapped, never cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells

from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.report.ranking import release_words, words
from qa_gate.text import percent, printable

_MOST_NAMES = 8
_MOST_CHANGES = 12
_COLUMNS = ("Lines", "Risk")
_BOLD, _DIM, _CYAN = "1", "2", "36"


@dataclass(frozen=True)
class _Screen:
    width: int
    color: bool

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.color and style and text else text

    def text(self, text: str, style: str = "", indent: int = 0) -> Iterator[str]:
        for line in _wrap(text, self.width - indent):
            yield " " * indent + self.paint(line, style)

    def row(self, label: str, cells: Sequence[str], style: str = "") -> Iterator[str]:
        """A label with figures to its right: on a line of their own, rather than break it."""
        figures = "{:>8}{:>6}".format(*cells)
        figures = " " + figures.lstrip()
        lines = _wrap(label, self.width)
        last = lines.pop() if cell_len(lines[-1] + figures) < self.width else ""
        yield from (self.paint(line, style) for line in lines)
        yield self.paint(last, style) + figures.rjust(self.width - cell_len(last))


def render(ranking: Ranking, width: int = 80, color: bool = False) -> str:
    screen = _Screen(min(max(width, 40), 120), color)
    opening = [
        *screen.text(words.sentence(words.headline(ranking)), _BOLD),
        *screen.text(words.mechanical_share(ranking)),
        *screen.text(words.fix_rate(ranking)),
    ]
    parts = (
        (*screen.text(words.scope(ranking)), *screen.text(release_words.overview(ranking))),
        opening,
        _flags(screen, ranking),
        _table(screen, ranking),
        screen.text(words.payoff(ranking)),
        _mechanical(screen, ranking),
        _accepted(screen, ranking),
        _second_look(screen, ranking),
        _team(screen, ranking),
        _unranked(screen, ranking, product=True),
        (line for note in _notes(ranking) for line in screen.text(note, _DIM)),
        _unranked(screen, ranking, product=False),
    )
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _flags(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    groups = ranking.flag_groups
    for group in groups[: words.FLAGS_SHOWN]:
        # Terminals and editors open path:line.
        yield from screen.text(f"{group[0].path}:{group[0].line} {group[0].id}", _CYAN)
        yield from screen.text(group[0].message + words.like_it(group), indent=2)
        yield from screen.text(_people(group[0], ranking), _DIM, indent=2)
    if rest := sum(map(len, groups[words.FLAGS_SHOWN :])):
        yield from screen.text(f"... and {rest:,} more (all are in --format html or json)", _DIM)


def _accepted(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    for flag in ranking.accepted_flags:
        yield from screen.text(f"{flag.path}:{flag.line} {flag.message}.", _DIM)
        yield from screen.text(words.acceptance(flag), _DIM, indent=2)


def _mechanical(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    if sentences := words.mechanical(ranking):
        yield screen.paint("Mechanical:", _BOLD)
    for sentence in sentences:
        yield from screen.text(sentence, indent=2)


def _table(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    if units := ranking.read_first:
        yield from screen.row(words.list_title(ranking), _COLUMNS, _BOLD)
        yield screen.paint("-" * screen.width, _DIM)
    for unit, why in zip(units, words.row_reasons(units), strict=True):
        yield from screen.row(
            words.unit_name(unit) + words.star(unit, ranking),
            (f"{unit.lines:,}", percent(unit.risk_share)),
            _BOLD,
        )
        yield from screen.text(f"{unit.path}:{words.unit_lines(unit, '-')}", _CYAN, indent=2)
        yield from screen.text(why, indent=2)
        yield from screen.text(_people(unit, ranking), _DIM, indent=2)


def _people(item: RankedUnit | Flag, ranking: Ranking) -> str:
    return "; ".join(release_words.people(item, ranking))


def _second_look(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    if changes := ranking.second_look:
        yield from screen.row("Changes worth a second look", ("", "Risk"), _BOLD)
        yield screen.paint("-" * screen.width, _DIM)
    for change in changes[:_MOST_CHANGES]:
        name = f"{release_words.change_name(change, ranking.links)} {release_words.subject(change)}"
        yield from screen.row(name, ("", percent(change.risk_share)))
        facts = (release_words.why_look_again(change, ranking), release_words.already_fixed(change))
        yield from screen.text("; ".join(filter(None, (f"by {change.author}", *facts))), _DIM, 2)
    if rest := changes[_MOST_CHANGES:]:
        yield from screen.text(
            f"... and {len(rest):,} more (all are in --format html or json)", _DIM
        )


def _team(screen: _Screen, ranking: Ranking) -> Iterator[str]:
    for name in ranking.team:
        yield from screen.text(f"For {name}: {release_words.share_of(name, ranking)}")
    yield from screen.text(release_words.read_apart(ranking))


def _unranked(screen: _Screen, ranking: Ranking, product: bool) -> Iterator[str]:
    style = "" if product else _DIM
    if groups := words.unranked(ranking, product):
        yield screen.paint("Could not be ranked:" if product else "Not ranked:", style)
    for reason, paths in groups.items():
        most = _MOST_NAMES if product else 2
        more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
        yield from screen.text(f"{', '.join(paths[:most])}{more} ({reason})", style, indent=2)


def _notes(ranking: Ranking) -> Iterator[str]:
    if selection := words.whole_selection(ranking):
        yield f"{selection} All are in --format html, diff or csv."
    yield release_words.set_aside(ranking)
    yield words.how_to_accept(ranking)
    if ranking.files:
        yield words.model_note(ranking)
        yield "To see why a file ranks where it does: qa-gate explain PATH"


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
