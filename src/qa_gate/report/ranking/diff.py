"""The flagged and selected code as a diff in reading order, for a pager or a review agent.

Each line that is not part of a diff starts with `#`.
"""

from collections.abc import Iterator

from qa_gate.change.excerpts import Excerpt
from qa_gate.flags.flag import Flag
from qa_gate.patterns import regex
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.report.ranking import release_words, words
from qa_gate.text import printable_code

_CONTEXT = 3
_STYLES = {"#": "1", "@": "36", "-": "31", "+": "32"}
# A CI runner obeys these at the start of a line, after any blanks.
_RUNNER_COMMAND = regex(
    r"(?i)^(\s*:)(?=:(?:(?:set|add|save|stop|remove|internal)-"
    r"|(?:error|warning|notice|debug|(?:end)?group|echo)[ :]))"
)


def render(ranking: Ranking, color: bool = False) -> str:
    lines = (_RUNNER_COMMAND.sub(r"\1\\", printable_code(line)) for line in _lines(ranking))
    if color:
        lines = (
            f"\x1b[{_STYLES[line[0]]}m{line}\x1b[0m" if line[:1] in _STYLES else line
            for line in lines
        )
    return "\n".join(lines) + "\n"


def _lines(ranking: Ranking) -> Iterator[str]:
    units = ranking.listed
    yield f"# {words.scope(ranking)}"
    yield f"# {words.sentence(words.whole_task(ranking))} {words.payoff(ranking, units)}".rstrip()
    yield from (f"# Mechanical: {sentence}" for sentence in words.mechanical(ranking))
    for flag in ranking.accepted_flags:
        yield f"# {flag.path}:{flag.line} {flag.message}. {words.acceptance(flag)}"
    for flag in ranking.open_flags:
        yield ""
        yield f"# Check {flag.path}:{flag.line}: {flag.message}{_people(flag, ranking)}"
        yield from _hunks(ranking.excerpts.get(flag), "")
    for number, unit in enumerate(units, 1):
        name = words.unit_name(unit) + words.star(unit, ranking)
        risk = words.risk_share(unit, ranking)
        yield ""
        yield (
            f"# Read {number} of {len(units)}, {name} ({risk} of the risk): "
            f"{words.unit_reasons(unit)}{_people(unit, ranking)}"
        )
        yield from _hunks(ranking.excerpts.get(unit.place), unit.name)
    for reason, paths in words.unranked(ranking, product=True).items():
        yield ""
        yield f"# Changed too, and could not be ranked ({reason}): {', '.join(paths)}"


def _people(item: RankedUnit | Flag, ranking: Ranking) -> str:
    return "".join(f"; {part}" for part in release_words.people(item, ranking))


def _hunks(excerpt: Excerpt | None, section: str) -> Iterator[str]:
    if not excerpt or not (blocks := excerpt.blocks(_CONTEXT)):
        return
    yield f"--- a/{excerpt.old_path}" if excerpt.old_path else "--- /dev/null"
    yield f"+++ b/{excerpt.path}" if excerpt.path else "+++ /dev/null"
    for rows in blocks:
        old, new = (sum(row.sign != other for row in rows) for other in "+-")
        # As in git's diffs, a side without lines names the line before.
        numbers = f"-{rows[0].old - (not old)},{old} +{rows[0].new - (not new)},{new}"
        yield f"@@ {numbers} @@ {section}".rstrip()
        yield from (row.sign + row.text for row in rows)
