"""A backtest's tables, each with the words that it takes to read it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from qa_gate.evaluation.backtest.flags import KindRecord
from qa_gate.evaluation.backtest.results import Backtest, Figure, Reading
from qa_gate.report.evaluation.answer import READS_FIRST
from qa_gate.report.formats.layout import Table, literal
from qa_gate.text import percent

_RELEASES_SHOWN = 20


class Section(NamedTuple):
    table: Table
    explanation: str


def sections(backtest: Backtest, markdown: bool = False) -> Iterator[Section]:
    if backtest.methods:
        yield _orders(backtest)
        if backtest.releases:
            yield _releases(backtest, backtest.releases, markdown)
        if backtest.methods and backtest.told and not backtest.whole_tree:
            yield _lists(backtest.subject, backtest.methods[0].selected, backtest.told)
        if backtest.gating:
            yield _gating(backtest)
    if backtest.flags:
        yield flag_section(backtest.flags)
    if backtest.methods:
        yield _calibration(backtest)
        yield from _papers_measures(backtest)


def _orders(backtest: Backtest) -> Section:
    subject, header = backtest.subject, ["Order", "All together"]
    rows = [[method.name, _share(method.found)] for method in backtest.methods]
    text = (
        f"The share of later defects that each order finds before {_budget(backtest)} of the "
        "lines or of the effort is spent. Effort is cyclomatic complexity, and a place's cost "
        f'counts both. "All together" gives one budget to all {subject}s, so a risky one gets more.'
    )
    if not backtest.whole_tree:
        text += f' "Inside one" gives each {subject} of three or more places its own.'
        header.append("Inside one")
        for row, method in zip(rows, backtest.methods, strict=True):
            row.append(_share(method.found_within))
    rows = [[*row, READS_FIRST[row[0]]] for row in rows]
    return Section(Table("How every order did", [*header, "Starts with"], rows), text)


def _releases(backtest: Backtest, tags: Mapping[str, str], markdown: bool) -> Section:
    rows = [
        [
            literal(tags[trial.change.commit], markdown),
            f"{len(trial.units):,}",
            f"{trial.defects.sum():.1f}",
            f"{trial.defects[trial.told].sum():.1f}",
        ]
        for trial in backtest.trials[-_RELEASES_SHOWN:]
    ]
    return Section(
        Table("The latest releases", ["Release", "Places", "Later defects", "In its list"], rows),
        "The defects that each release shipped, and how many lay in the places that qa-gate "
        "listed. A defect in several places is split among them.",
    )


def _lists(subject: str, selected: Reading, told: Reading) -> Section:
    rows = [
        [name, *map(_share, vars(reading).values())]
        for name, reading in (("within the budget", selected), ("all that it listed", told))
    ]
    header = ["Places", "Defects in them", "Effort spent", "Lines read"]
    return Section(
        Table(f"What following the list of each {subject} would have cost", header, rows),
        "These can cost more than the budget, so they do not compare with the answer above. "
        f"Where no place fits, the best one is taken. The list also has all of a small {subject}, "
        "and the main risk of any other.",
    )


def _gating(backtest: Backtest) -> Section:
    rows = [
        [name, _share(each.top_quarter), _number(each.auc)]
        for name, each in backtest.gating.items()
    ]
    header = ["Changes by", "Defects in the first quarter", "AUC"]
    return Section(
        Table("Whether risk picks changes better than size", header, rows),
        'Whole changes are put in order. "Risk" is what `inspect_above` goes by. AUC is the chance '
        "that a change that later needed a fix comes before one that did not: 0.5 is a coin toss.",
    )


def flag_section(records: Sequence[KindRecord]) -> Section:
    rows = [
        [each.kind, f"{each.fired:,} ({each.share:.1%})", *map(percent, each[-2:])]
        for each in records
    ]
    header = ["Kind", "Fired on", "Needed a fix", "Unflagged, of their size"]
    return Section(
        Table("How flagged changes fared", header, rows),
        "How many changes raised each kind of flag, and the share of them that needed a fix within "
        "a year. Large changes do both more often, so the last column compares like with like.",
    )


def _calibration(backtest: Backtest) -> Section:
    names = [*("lowest", "low", "middle", "high")[: len(backtest.bins) - 1], "highest"]
    rows = [
        [name, f"{group.units:,}", f"{group.expected:.1f}", f"{group.observed:.1f}"]
        for name, group in zip(names, backtest.bins, strict=True)
    ]
    header = ["Risk of a place", "Places", "Expected", "Revealed"]
    return Section(
        Table("Whether it expects the right number of defects", header, rows),
        "Places are grouped from the least risky to the riskiest, so that each group expects about "
        f"as many defects. In all, it expected {_number(backtest.calibration)} times as many as "
        "fixes revealed.",
    )


def _papers_measures(backtest: Backtest) -> Iterator[Section]:
    pooled = {method.name: method.pooled for method in backtest.methods}
    rows = [
        [n, _share(m["ddr"]), _share(m["lines"]), _number(m["popt"])] for n, m in pooled.items()
    ]
    yield Section(
        Table("The paper's measures", ["Order", "ddr", "Lines that ddr reads", "Popt"], rows),
        "Mende and Koschke's paper, on which the ranking builds, counts complexity as the only "
        f"cost. Its ddr (defect detection rate) is the share of defects in {_budget(backtest)} "
        "of the complexity. That often looks better than the answer above, because it may read far "
        "more of the lines. Popt scores a whole order, from 0 for the worst to 1 for the best.",
    )
    rows = [[n, _share(m["opened"]), _number(m["false_alarms"], 0)] for n, m in pooled.items()]
    yield Section(
        Table(
            "What ddr's order costs a reviewer", ["Order", "Places opened", "False alarms"], rows
        ),
        "The share of all places that ddr opens, and how many are read in vain before the first "
        "that holds a defect.",
    )


def _budget(backtest: Backtest) -> str:
    return f"{backtest.budget * 100:g}%"


def _share(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:.0%} ({100 * figure.low:.0f}–{100 * figure.high:.0f})"


def _number(figure: Figure | None, digits: int = 2) -> str:
    return "{} ({}–{})".format(*(f"{each:.{digits}f}" for each in figure)) if figure else "-"
