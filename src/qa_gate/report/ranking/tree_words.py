"""The sentences that every format of a whole tree shares. They are plain text: escape them."""

from collections.abc import Sequence

from qa_gate.ranking.result import RankedFile, RankedUnit, Ranking
from qa_gate.report.ranking import words
from qa_gate.text import counted, percent

RISK = "Risk is a file's share of the defects that the next year is expected to reveal."
PAST_DEFECTS = "Past defects are the fixes that changed its code."


def headline(ranking: Ranking, shown: Sequence[RankedFile]) -> str:
    """In lower case and with no full stop."""
    if not shown:
        return "no code to rank"
    if ranking.small:
        return "small: read it all"
    files = f"these {len(shown)} files" if shown[1:] else "this file"
    return f"the next defects are likeliest in {files}"


def payoff(ranking: Ranking, shown: Sequence[RankedFile]) -> str:
    if len(shown) == len(ranking.files):
        return ""
    shares = ranking.shares([unit for file in shown for unit in file.units])
    return (
        f"These {len(shown)} of {len(ranking.files):,} files hold {percent(shares.risk)} of the "
        f"risk, in {percent(shares.lines)} of the lines."
    )


def basis(ranking: Ranking) -> str:
    fixes = counted(ranking.history_fixes, "past fix", "past fixes")
    model = "" if ranking.model == "default" else f", with the {ranking.model} model"
    return f"Judged by its code and {fixes}{model}." if ranking.files else ""


def selection(ranking: Ranking, where: str = "on the page") -> str:
    """For as many lines, these usually hold more defects than whole files do."""
    if ranking.small or not (units := ranking.to_read):
        return ""
    budget = f"{ranking.budget * 100:g}%"
    return (
        f"With time for {budget} of the code, read the {words.counted_units(units)} marked {where}."
    )


def name(unit: RankedUnit, ranking: Ranking) -> str:
    is_all = not unit.name and len(ranking.by_path[unit.path].units) == 1
    return "the whole file" if is_all else words.unit_name(unit)


def facts(unit: RankedUnit) -> str:
    """Its size and its past, in less than a line."""
    fixes = counted(unit.recent_fixes, "fix", "fixes")
    return unit.reasons[0] + (f", {fixes} in the past year" if unit.recent_fixes else "")


def limits(ranking: Ranking) -> str:
    alone = "The starting model ranked alone." if ranking.files and not ranking.adapted else ""
    return f"{_unranked(ranking)} {alone}".strip()


def _unranked(ranking: Ranking) -> str:
    """The commonest reasons. The page and JSON name each file."""
    if not (groups := words.unranked(ranking, True) | words.unranked(ranking, False)):
        return ""
    reasons = sorted(groups, key=lambda reason: -len(groups[reason]))
    named = "; ".join(reasons[:2]) + ("; ..." if reasons[2:] else "")
    return f"Not ranked: {counted(len(ranking.skipped), 'file')} ({named})."
