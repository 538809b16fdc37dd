"""The sentences that every format of a ranking shares. They are plain text: escape them."""

from collections import defaultdict
from collections.abc import Sequence

from qa_gate.flags.flag import TRAILER, Flag
from qa_gate.ranking.budget import is_small
from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.text import counted, fine_percent, percent

OUTSIDE_FUNCTIONS = "outside functions"
FLAGS_SHOWN = 5
_NAMED = 3
_MECHANICAL_SHOWN = 4
STAR = "★"
_ROUNDING = 1e-9


def unit_name(unit: RankedUnit) -> str:
    declared = ", ".join(unit.declares[:_NAMED]) + (", …" if len(unit.declares) > _NAMED else "")
    return (unit.name or declared or OUTSIDE_FUNCTIONS) + (" (deleted)" if unit.deleted else "")


def risk_share(item: RankedUnit | RankedFile, ranking: Ranking) -> str:
    return (percent if ranking.base else fine_percent)(item.risk_share)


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
    """What to know of each row of a table. A fix that a row above has named is not named again."""
    rows, cited = [], set[str]()
    for unit in units:
        fresh = (each for each in _reasons(unit) if not any(fix in each for fix in cited))
        rows.append("; ".join(fresh))
        if unit.cited_fix:
            cited.add(f"`{unit.cited_fix[:7]}`")
    return rows


def star(unit: RankedUnit, ranking: Ranking) -> str:
    """What follows the name of a place that fits the budget, where others are listed too."""
    return f" {STAR}" if unit.selected and _has_stars(ranking) else ""


def _has_stars(ranking: Ranking) -> bool:
    shares = ranking.shares(ranking.selected)
    fits = max(shares.effort, shares.lines) <= ranking.budget + _ROUNDING
    return (
        ranking.is_change and not (ranking.small or ranking.team or ranking.all_mechanical) and fits
    )


def acceptance(flag: Flag) -> str:
    if flag.accepted is None:
        return ""
    who = f"by {flag.accepted_by}" if flag.accepted_by else "in a commit"
    return f"Accepted {who}: {flag.accepted}"


def list_title(ranking: Ranking) -> str:
    return "Riskiest first" if ranking.is_change or ranking.small else "Read first"


def how_to_accept(ranking: Ranking) -> str:
    if not any(flag.id for flag in ranking.open_flags):
        return ""
    return f"If a flagged edit is meant, say why in a commit's trailer: `{TRAILER}: ID REASON`."


def like_it(flags: Sequence[Flag]) -> str:
    """What follows the first of a group of flags."""
    return f", and {len(flags) - 1:,} more like it." if len(flags) > 1 else "."


def counted_units(units: list[RankedUnit]) -> str:
    return counted(len(units), "function" if all(unit.name for unit in units) else "place")


def headline(ranking: Ranking) -> str:
    """What to do, in lower case and with no full stop, so that it can follow "qa-gate: "."""
    if ranking.open_flags:
        return f"{counted(len(ranking.flag_groups), 'thing')} to check"
    return _reading(ranking, ranking.read_first)


def _reading(ranking: Ranking, units: list[RankedUnit]) -> str:
    if ranking.all_mechanical:
        return "all of its code changes are mechanical"
    if not ranking.files:
        return "no code to rank" if ranking.skipped else "nothing changed"
    if is_brief(ranking) or (ranking.small and not units):
        return "small: read it all"
    if len(units) == len(ranking.units) and not ranking.notably_mechanical:
        return "read it all"
    if not units:
        return "nothing stands out"
    named = counted_units(units)
    return f"start with this {named[2:]}" if len(units) == 1 else f"start with these {named}"


def is_brief(ranking: Ranking) -> bool:
    """Whether one line says all: the diff itself is short, and nothing in it is flagged."""
    is_short = ranking.small and is_small(ranking.effort, ranking.diff_lines)
    return is_short and not ranking.open_flags


def whole_task(ranking: Ranking) -> str:
    """The headline of a format that holds every flag and the whole selection."""
    if not ranking.open_flags:
        return _reading(ranking, ranking.listed)
    task = f"{counted(len(ranking.open_flags), 'thing')} to check"
    if ranking.listed and not ranking.small:
        task += f", and {counted_units(ranking.listed)} to read"
    return task


def mechanical_share(ranking: Ranking) -> str:
    if ranking.all_mechanical or ranking.release or not ranking.notably_mechanical:
        return ""
    lines = sum(each.lines for each in ranking.notably_mechanical)
    return f"{lines:,} of the {ranking.diff_lines:,} changed lines of code are mechanical."


def mechanical(ranking: Ranking) -> list[str]:
    """A sentence for each of the largest parts. Users' text stands between backticks."""
    parts = ranking.notably_mechanical
    sentences = [f"{each.message}." for each in parts[:_MECHANICAL_SHOWN]]
    if rest := parts[_MECHANICAL_SHOWN:]:
        sentences.append(f"And {len(rest):,} more, which `--format json` lists.")
    if any(each.kind == "repeated" for each in parts[:_MECHANICAL_SHOWN]):
        sentences.append("A repeated edit can change behaviour, so read one of each.")
    return sentences


def payoff(ranking: Ranking, units: Sequence[RankedUnit] | None = None) -> str:
    """What the budget costs and gives. `units` are those shown: by default, the rows."""
    if not ranking.files or ranking.all_mechanical:
        return ""
    if ranking.small:
        if not is_small(ranking.effort, ranking.diff_lines):
            return ""
        lines = counted(ranking.diff_lines or ranking.changed_lines, "changed line")
        files = counted(len(ranking.files), "file")
        return "" if ranking.open_flags else f"It has {lines} of code in {files}."
    units = ranking.read_first if units is None else units
    if _has_stars(ranking):
        return _of_stars(ranking, units)
    if len(units) == len(ranking.units):
        return "That is all the code to read."
    return (
        f"{'This is' if len(units) == 1 else 'These are'} {_shares(ranking, units)}."
        if units
        else ""
    )


def _of_stars(ranking: Ranking, shown: Sequence[RankedUnit]) -> str:
    selected, budget = ranking.selected, f"{ranking.budget * 100:g}% budget"
    others = [unit for unit in selected if unit not in shown]
    if len(others) == len(selected):
        places = counted(len(others), "smaller place")
        return f"A {budget} holds none of these, only {places}: {_shares(ranking, selected)}."
    more = f"with {counted(len(others), 'smaller place')}, " if others else ""
    return f"{STAR} fits a {budget}: {more}{_shares(ranking, selected)}."


def _shares(ranking: Ranking, units: Sequence[RankedUnit]) -> str:
    shares = ranking.shares(units)
    risk = percent(shares.risk)
    about = "about " if risk[0].isdigit() else ""
    lines = "lines to read" if ranking.base else "lines"
    return f"{percent(shares.lines)} of the {lines} and {about}{risk} of the risk"


def whole_selection(ranking: Ranking) -> str:
    """Where the budget holds far more than a table does, as in a release."""
    units = ranking.to_read
    if ranking.small or ranking.is_change or len(units) <= len(ranking.read_first):
        return ""
    budget = f"The budget of {ranking.budget * 100:g}%"
    more = ", with what lies beyond it," if ranking.beyond_budget else ""
    return f"{budget}{more} holds {counted_units(units)}. {payoff(ranking, units)}"


def fix_rate(ranking: Ranking) -> str:
    rate = ranking.fix_rate
    # The rate knows nothing of flags, so a low one must not soothe beside them.
    if not rate or ranking.all_mechanical or (ranking.open_flags and rate.similar < rate.usual):
        return ""
    if not ranking.files:  # it is learned from changes to code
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
