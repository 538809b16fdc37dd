"""A whole tree's riskiest files, for the terminal and as Markdown."""

from collections.abc import Iterator, Sequence

from qa_gate.ranking.result import RankedFile, Ranking
from qa_gate.report.formats.layout import Table, lay_out
from qa_gate.report.formats.markdown import code, link, prose
from qa_gate.report.formats.screen import BOLD, CYAN, DIM, Screen, paragraphs
from qa_gate.report.ranking import release_words, tree_words, words
from qa_gate.text import fine_percent

_FILES_ON_A_SCREEN, _FILES_IN_MARKDOWN = 5, 10
_RISK_WIDTH = 7
_THE_PAGE = "`qa-gate rank --all --format html` writes the page, with every file."
_NEXT_STEPS = (
    "The page, with a map and code:  qa-gate rank --all --format html > tree.html",
    "Why a file is here:             qa-gate explain PATH",
    "What to check in your branch:   qa-gate rank",
)


def as_text(ranking: Ranking, width: int, color: bool) -> str:
    """It fits 24 lines of 80 columns, unless names are long."""
    screen, files = Screen(width, color), ranking.riskiest_files[:_FILES_ON_A_SCREEN]
    opening = (
        *screen.text(words.sentence(tree_words.headline(ranking, files)), BOLD),
        *screen.text(f"{words.scope(ranking)} {tree_words.basis(ranking)}".rstrip()),
        *screen.text(tree_words.RISK if files else ""),
    )
    sums = (
        tree_words.payoff(ranking, files),
        tree_words.selection(ranking),
        *(f"For {name}: {release_words.share_of(name, ranking)}" for name in ranking.team),
    )
    notes = (tree_words.limits(ranking), *(_NEXT_STEPS if files else ()))
    closing = (
        *(line for text in sums for line in screen.text(text)),
        *(line for text in notes for line in screen.text(text, DIM)),
    )
    return paragraphs((opening, _table(screen, files, ranking), closing))


def _table(screen: Screen, files: Sequence[RankedFile], ranking: Ranking) -> Iterator[str]:
    if files:
        title = "File, and the function to read or test first"
        yield from screen.row(title, ("Past defects", "Risk"), BOLD, _RISK_WIDTH)
        yield screen.paint("-" * screen.width, DIM)
    for file in files:
        unit, figures = file.riskiest, (f"{file.past_defects:,}", fine_percent(file.risk_share))
        # Terminals and editors open path:line.
        yield from screen.row(f"{file.path}:{unit.first_line}", figures, CYAN, _RISK_WIDTH)
        name = tree_words.name(unit, ranking)
        yield from screen.text(f"{name}: {tree_words.facts(unit)}", indent=2)


def as_markdown(ranking: Ranking) -> str:
    files = ranking.riskiest_files[:_FILES_IN_MARKDOWN]
    header = ("File", "Past defects", "Risk", "Read or test first", "Why")
    blocks = (
        f"**qa-gate: {tree_words.headline(ranking, files)}.** {tree_words.payoff(ranking, files)}",
        f"Ranked {code(ranking.range)} ({code(ranking.head[:7])}). {tree_words.basis(ranking)}",
        Table("Riskiest first", header, [_row(file, ranking) for file in files]) if files else "",
        f"{tree_words.selection(ranking)} {prose(tree_words.limits(ranking))}",
        f"<sub>{tree_words.RISK} {tree_words.PAST_DEFECTS} {_THE_PAGE}</sub>" if files else "",
    )
    stripped = (block.strip() if isinstance(block, str) else block for block in blocks)
    return lay_out(filter(None, stripped), markdown=True)


def _row(file: RankedFile, ranking: Ranking) -> list[str]:
    unit = file.riskiest
    url = ranking.links.file(ranking.head, file.path) if ranking.links else None
    name = link(code(tree_words.name(unit, ranking)), words.unit_url(unit, ranking))
    return [
        link(code(file.path), url),
        f"{file.past_defects:,}",
        fine_percent(file.risk_share),
        f"{name}, line {unit.first_line}",
        prose(words.unit_reasons(unit)),
    ]
