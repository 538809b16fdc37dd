"""The sentences that every format of a ranking shares. They are plain text: escape them."""

from collections import defaultdict
from collections.abc import Sequence

from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.text import counted, percent

OUTSIDE_FUNCTIONS = "outside functions"
FLAGS_SHOWN = 5
_NAMED = 3
_REASONS_IN_A_ROW = 3


def unit_name(unit: RankedUnit) -> str:
    declared = ", ".join(unit.declares[:_NAMED]) + (", …" if len(unit.declares) > _NAMED else "")
    return (unit.name or declared or OUTSIDE_FUNCTIONS) + (" (deleted)" if unit.deleted else "")


def unit_spans(unit: RankedUnit) -> tuple[tuple[int, int], ...]:
    """A function's span. Lines outside functions may lie far apart, so they are listed."""
    whole = ((unit.start_line, unit.end_line),)
    return whole if unit.name else unit.changed_lines or whole


def unit_lines(unit: RankedUnit, dash: str = "–") -> str:
    listed = unit_spans(unit)
    words = [f"{start}{dash}{end}" if end > start else str(start) for start, end in listed]
    return ", ".join(words[:3]) + (f" (+{len(words) - 3:,} more)" if len(words) > 3 else "")


def unit_line(unit: RankedUnit) -> int:
    return unit.start_line if unit.deleted else unit.first_line


def unit_url(unit: RankedUnit, ranking: Ranking) -> str | None:
    """Its lines on the host. A deleted function is at the base."""
    if not ranking.links:
        return None
    file = ranking.by_path[unit.path]
    if unit.deleted or file.deleted:
        path = file.old_path or unit.path
        return ranking.links.lines(ranking.base or "", path, unit.start_line, unit.end_line)
    first, last = (unit.start_line, unit.end_line) if unit.name else (unit.first_line,) * 2
    return (
        None if ranking.uncommitted else ranking.links.lines(ranking.head, file.path, first, last)
    )


def flag_url(flag: Flag, ranking: Ranking) -> str | None:
    excerpt = ranking.excerpts.get(flag)
    is_gone = excerpt and not excerpt.path
    if not ranking.links or (ranking.uncommitted and not is_gone):
        return None
    return ranking.links.lines(
        ranking.base or "" if is_gone else ranking.head, flag.path, flag.line, flag.line
    )


def _reasons(unit: RankedUnit) -> list[str]:
    critical = ["critical path"] if unit.beyond_budget == "critical" else []
    return [*critical, *unit.reasons]


def unit_reasons(unit: RankedUnit) -> str:
    return "; ".join(dict.fromkeys(_reasons(unit)))


def row_reasons(units: Sequence[RankedUnit]) -> list[str]:
    """Why to read each row of a table. What a row above has said is not said again."""
    said: set[str] = set()
    rows = []
    for unit in units:
        fresh = [reason for reason in _reasons(unit) if reason not in said]
        said.update(fresh[:_REASONS_IN_A_ROW])
        rows.append("; ".join(fresh[:_REASONS_IN_A_ROW]) or "as above")
    return rows


def like_it(flags: Sequence[Flag]) -> str:
    """What follows the first of a group of flags."""
    return f", and {len(flags) - 1:,} more like it." if len(flags) > 1 else "."


def counted_units(units: list[RankedUnit]) -> str:
    return counted(len(units), "function" if all(unit.name for unit in units) else "place")


def headline(ranking: Ranking, units: list[RankedUnit] | None = None) -> str:
    """What to do, in lower case and with no full stop, so that it can follow "qa-gate: "."""
    if ranking.flags:
        return f"{counted(len(ranking.flag_groups), 'thing')} to check"
    if not ranking.files:
        return "no code to rank" if ranking.skipped else "nothing changed"
    if ranking.small:
        return "small: read it all"
    units = units or ranking.read_first
    if len(units) == len(ranking.units):
        return "read it all"
    named = counted_units(units)
    return f"start with this {named[2:]}" if len(units) == 1 else f"start with these {named}"


def whole_task(ranking: Ranking) -> str:
    """The headline of a format that holds every flag and the whole selection."""
    if not ranking.flags:
        return headline(ranking, ranking.to_read)
    reading = (
        f", and {counted_units(ranking.to_read)} to read"
        if ranking.files and not ranking.small
        else ""
    )
    return f"{counted(len(ranking.flags), 'thing')} to check{reading}"


def payoff(ranking: Ranking, units: Sequence[RankedUnit] | None = None) -> str:
    """What reading these units costs and gives; by default, those that a comment lists."""
    if not ranking.files:
        return ""
    if ranking.small:
        lines = counted(ranking.changed_lines, "changed line")
        size = f"{lines} of code in {counted(len(ranking.files), 'file')}"
        return f"It is small, so read it all: {size}." if ranking.flags else f"It has {size}."
    units = ranking.read_first if units is None else units
    if len(units) == len(ranking.units):
        return "That is all the code to read."
    shares = ranking.shares(units)
    are, hold = ("This is", "holds") if len(units) == 1 else ("These are", "hold")
    risk = percent(shares.risk)
    about = "about " if risk[0].isdigit() else ""
    lines = "changed lines" if ranking.base else "lines"
    size = f"{percent(shares.lines)} of the {lines}"
    return f"{are} {size}, and {hold} {about}{risk} of the expected defects."


def whole_selection(ranking: Ranking) -> str:
    """Where the budget holds far more than a table does, as in a release."""
    units = ranking.to_read
    shown = len(ranking.read_first)
    if ranking.small or len(units) <= (shown if ranking.release else 2 * shown + _NAMED):
        return ""
    budget = f"The budget of {ranking.budget * 100:g}%"
    more = ", with what lies beyond it," if ranking.beyond_budget else ""
    return f"{budget}{more} holds {counted_units(units)}. {payoff(ranking, units)}"


def fix_rate(ranking: Ranking) -> str:
    rate = ranking.fix_rate
    # The rate knows nothing of flags, so a low one must not soothe beside them.
    if not rate or (ranking.flags and rate.similar < rate.usual):
        return ""
    similar, usual = _odds(rate.similar), _odds(rate.usual)
    against = ", as usual" if similar == usual else f"; the usual is {usual}"
    return f"About {similar} changes like this one later needed a fix here{against}."


def _odds(share: float) -> str:
    """No more exact than the figure behind it."""
    if share > 0.58:
        return f"{min(9, round(10 * share))} in 10"
    out_of = 1 / max(share, 0.01)
    return (
        "2 in 5"
        if 0.37 < share < 0.45
        else f"1 in {round(out_of if out_of < 15 else round(out_of, -1))}"
    )


def summary(ranking: Ranking) -> str:
    """The sentences that follow the headline."""
    return " ".join(filter(None, (payoff(ranking), fix_rate(ranking))))


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def scope(ranking: Ranking) -> str:
    commits = "..".join(commit[:7] for commit in (ranking.base, ranking.head) if commit)
    return (
        f"Ranked {ranking.range} ({commits}{' + uncommitted work' if ranking.uncommitted else ''})."
    )


def model_note(ranking: Ranking) -> str:
    history = (
        f"{counted(ranking.history_fixes, 'fix', 'fixes')} in "
        f"the last {counted(ranking.history_changes, 'change')}"
    )
    if ranking.adapted:
        return f"The {ranking.model} model learned from this repository's {history}."
    return (
        f"The starting model ranked alone: there is too little history to learn from ({history})."
    )


def unranked(ranking: Ranking, product: bool) -> dict[str, list[str]]:
    """The paths without a unit that may alter the product, or the others, under each reason."""
    paths = defaultdict(list)
    for file in ranking.skipped:
        if file.product == product:
            paths[file.reason].append(file.path)
    return paths
