"""A change or a release for the terminal."""

from collections.abc import Iterator

from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.report.formats.screen import BOLD, CYAN, DIM, Screen, paragraphs
from qa_gate.report.ranking import release_words, words
from qa_gate.text import percent

_MOST_NAMES = 8
_MOST_CHANGES = 12
_COLUMNS = ("Lines", "Risk")


def render(ranking: Ranking, width: int = 80, color: bool = False) -> str:
    screen = Screen(width, color)
    opening = [
        *screen.text(words.sentence(words.headline(ranking)), BOLD),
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
        (line for note in _notes(ranking) for line in screen.text(note, DIM)),
        _unranked(screen, ranking, product=False),
    )
    return paragraphs(parts)


def _flags(screen: Screen, ranking: Ranking) -> Iterator[str]:
    groups = ranking.flag_groups
    for group in groups[: words.FLAGS_SHOWN]:
        # Terminals and editors open path:line.
        yield from screen.text(
            f"{group[0].path}:{group[0].line}" + (f" id {group[0].id}" if group[0].id else ""), CYAN
        )
        yield from screen.text(group[0].message + words.like_it(group), indent=2)
        yield from screen.text(_people(group[0], ranking), DIM, indent=2)
    if rest := sum(map(len, groups[words.FLAGS_SHOWN :])):
        yield from screen.text(f"... and {rest:,} more (all are in --format html or json)", DIM)


def _accepted(screen: Screen, ranking: Ranking) -> Iterator[str]:
    for flag in ranking.accepted_flags:
        yield from screen.text(f"{flag.path}:{flag.line} {flag.message}.", DIM)
        yield from screen.text(words.acceptance(flag), DIM, indent=2)


def _mechanical(screen: Screen, ranking: Ranking) -> Iterator[str]:
    if sentences := words.mechanical(ranking):
        yield screen.paint("Mechanical:", BOLD)
    for sentence in sentences:
        yield from screen.text(sentence, indent=2)


def _table(screen: Screen, ranking: Ranking) -> Iterator[str]:
    if units := ranking.read_first:
        yield from screen.row(words.list_title(ranking), _COLUMNS, BOLD)
        yield screen.paint("-" * screen.width, DIM)
    for unit, why in zip(units, words.row_reasons(units), strict=True):
        yield from screen.row(
            words.unit_name(unit) + words.star(unit, ranking),
            (f"{unit.lines:,}", percent(unit.risk_share)),
            BOLD,
        )
        yield from screen.text(f"{unit.path}:{words.unit_lines(unit, '-')}", CYAN, indent=2)
        yield from screen.text(why, indent=2)
        yield from screen.text(_people(unit, ranking), DIM, indent=2)


def _people(item: RankedUnit | Flag, ranking: Ranking) -> str:
    return "; ".join(release_words.people(item, ranking))


def _second_look(screen: Screen, ranking: Ranking) -> Iterator[str]:
    if changes := ranking.second_look:
        yield from screen.row("Changes worth a second look", ("", "Risk"), BOLD)
        yield screen.paint("-" * screen.width, DIM)
    for change in changes[:_MOST_CHANGES]:
        name = f"{release_words.change_name(change, ranking.links)} {release_words.subject(change)}"
        yield from screen.row(name, ("", percent(change.risk_share)))
        facts = (release_words.why_look_again(change, ranking), release_words.already_fixed(change))
        yield from screen.text("; ".join(filter(None, (f"by {change.author}", *facts))), DIM, 2)
    if rest := changes[_MOST_CHANGES:]:
        yield from screen.text(
            f"... and {len(rest):,} more (all are in --format html or json)", DIM
        )


def _team(screen: Screen, ranking: Ranking) -> Iterator[str]:
    for name in ranking.team:
        yield from screen.text(f"For {name}: {release_words.share_of(name, ranking)}")
    yield from screen.text(release_words.read_apart(ranking))


def _unranked(screen: Screen, ranking: Ranking, product: bool) -> Iterator[str]:
    style = "" if product else DIM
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
