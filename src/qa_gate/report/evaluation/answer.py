"""What a backtest means, in plain words: one answer, what to do, and where it does not help."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.evaluation.backtest.baselines import OPTIMAL, OURS
from qa_gate.evaluation.backtest.results import Backtest, Contest, needed_more_fixes
from qa_gate.text import counted, percent

READS_FIRST = {
    OURS: "the most expected defects for the cost",
    "random": "any place, by lot",
    "smallest first": "the smallest places",
    "lines / effort": "the most lines for the cost",
    "decisions / cost": "the most branches for the cost",
    "past fixes": "the files with the most recent fixes",
    "hotspots": "complex code in often changed files",
    "rf": "what the paper's plain forest picks",
    "ad": "what that forest picks for the effort",
    "dd": "what the paper's density forest picks",
    OPTIMAL: "the defects, with hindsight",
}
_NOTABLE = 0.05
"""As a share of all defects."""
_TOLERANCE = 1.25
"""Expected defects that are off by less than this factor are good enough to plan with."""


class Answer(NamedTuple):
    headline: str
    evidence: str
    advice: str


class Limit(NamedTuple):
    claim: str
    evidence: str
    """With what to do about it."""


def answer(backtest: Backtest) -> Answer:
    if not (contest := backtest.headline):
        return _no_answer(backtest)
    each = f"each {backtest.subject}'s" if backtest.is_judged_inside else "the"
    evidence = (
        f"In {_judged(backtest)}, reading {backtest.budget * 100:g}% of {each} code in its order "
        f"would have covered {percent(contest.ours.value)} of the {round(backtest.defects):,} "
        "defects that were fixed later. The best other order, "
        f'"{contest.rival}", covered {percent(contest.theirs.value)}: it starts with '
        f"{READS_FIRST[contest.rival]}."
    )
    headline, advice = _standing(contest, backtest)
    return Answer(headline, evidence, advice)


def _standing(contest: Contest, backtest: Backtest) -> tuple[str, str]:
    use = {
        "change": "With more changes to review than time, follow `qa-gate rank`.",
        "release": "Before a release, read what `qa-gate rank` lists.",
        "tree": "Review or test the places that `qa-gate rank --all` marks.",
    }[backtest.subject]
    distrust = "Do not let its order decide what goes unread."
    if contest.lead.low > 0:
        return "qa-gate helps here: its order finds defects sooner.", use
    if contest.lead.high < 0:
        return "qa-gate does not help here: another order finds defects sooner.", distrust
    if contest.ours.low > backtest.budget and contest.rival != "random":
        return "qa-gate beats chance here, but a simpler order may do as well.", use
    return "qa-gate does not clearly beat chance here.", distrust


def _judged(backtest: Backtest) -> str:
    noun = ("past state of the tree", "past states of the tree") if backtest.whole_tree else None
    return counted(len(backtest.trials), *noun or (f"past {backtest.subject}",))


def _no_answer(backtest: Backtest) -> Answer:
    if backtest.trials:
        defects = counted(round(backtest.defects), "defect")
        reason = f"Later fixes traced only {defects} to {_judged(backtest)}."
    else:
        lack = "No release between two tags" if backtest.subject == "release" else "No code"
        reason = f"{lack} here is a year old yet."
    advice = "`qa-gate rank` works all the same. Try this again when there are more fixes."
    return Answer("There is too little history to tell.", reason, advice)


def limits(backtest: Backtest) -> list[Limit]:
    """Only those that this history shows."""
    finders = (_inside_a_change, _whole_files, _risk_against_size, _flags, _level)
    return [limit for find in finders for limit in find(backtest)] if backtest.can_tell else []


def _inside_a_change(backtest: Backtest) -> Iterator[Limit]:
    inside, pooled = backtest.inside, backtest.headline
    if backtest.subject != "change" or not inside or not pooled:
        return
    evidence = (
        f"With a budget for each change it found {percent(inside.ours.value)}, and "
        f'"{inside.rival}" {percent(inside.theirs.value)}. Read a pull request whole if you can.'
    )
    if inside.lead.low <= 0:
        yield Limit("Inside one change, it has no clear lead.", evidence)
    elif inside.ours.value < pooled.ours.low:
        yield Limit("Inside one change, it helps less.", evidence)


def _whole_files(backtest: Backtest) -> Iterator[Limit]:
    files, contest = backtest.whole_files, backtest.headline
    if files and contest and files.value < contest.ours.value - _NOTABLE:
        yield Limit(
            "Reading whole files finds less.",
            f"As much code from the top of the list of files held {percent(files.value)}. Read "
            "the marked functions, and not all of each file.",
        )


def _risk_against_size(backtest: Backtest) -> Iterator[Limit]:
    if backtest.risk_lead and backtest.risk_lead.low <= 0:
        risk, size = (backtest.gating[name].top_quarter.value for name in ("risk", "added lines"))
        yield Limit(
            "Risk does not clearly pick changes better than size."
            if _looks_higher(risk, size)
            else "Risk picks changes no better than size.",
            f"The riskiest quarter of changes held {percent(risk)} of the defects, and the largest "
            f"quarter {percent(size)}. A limit on added lines would serve as well as "
            "`inspect_above`.",
        )


def _flags(backtest: Backtest) -> Iterator[Limit]:
    if (flagged := backtest.flagged) and not needed_more_fixes(flagged):
        fixed, usual = flagged.fixed or 0, flagged.peers_fixed or 0
        yield Limit(
            "Flagged changes did not clearly need more fixes."
            if _looks_higher(fixed, usual)
            else "Flagged changes needed no more fixes than others.",
            f"Of {counted(flagged.fired, 'flagged change')}, {percent(fixed)} needed one, against "
            f"{percent(usual)} of others of their size. Take a flag as a fact to check, and not "
            "as a forecast.",
        )


def _looks_higher(share: float, other: float) -> bool:
    return round(share, 2) > round(other, 2)


def _level(backtest: Backtest) -> Iterator[Limit]:
    ratio = backtest.calibration
    if ratio and not (ratio.low <= 1 <= ratio.high or 1 / _TOLERANCE < ratio.value < _TOLERANCE):
        yield Limit(
            f"It expects too {'many' if ratio.value > 1 else 'few'} defects.",
            f"It expected {ratio.value * backtest.defects:,.0f}, and fixes revealed "
            f"{backtest.defects:,.0f}. Do not plan with its counts.",
        )
