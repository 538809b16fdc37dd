"""The rows and captions that every format of a period's report shares."""

from collections.abc import Callable
from operator import attrgetter

from qa_gate.evaluation.period.escapes import Escape, Pointed
from qa_gate.evaluation.period.policies import Policy, Shares
from qa_gate.evaluation.period.summary import Report
from qa_gate.evaluation.period.tallies import Tally
from qa_gate.text import counted, percent

POINTED: dict[Pointed, tuple[str, str]] = {
    "flagged": ("flagged", "a flag was raised in that function"),
    "listed": ("listed", "the function was among those to read"),
    "missed": ("missed", "it was not among those to read"),
    "small": ("small change", "qa-gate said to read it all"),
    "unranked": ("not ranked", "a first commit, an import, or lines in no ranked unit"),
    "old": ("old code", "written over a year before the fix"),
    "untraced": ("not traced", "no earlier line is to blame"),
}
"""Each answer's name and meaning, in the order in which escapes are shown."""

HOTSPOTS = (
    "They are ordered by the last year's fixes plus the defects that the next is expected to find "
    "in today's code. The trend sets this period against the three before it. A folder stands for "
    "the files directly in it."
)
ESCAPES = (
    "Each fix, the change that it traces to, and what qa-gate says of that change from what was "
    "known on its day. Finding and tracing fixes is guesswork, so read a row before you act on it."
)
FLAGS = "Only a commit's trailer counts as accepting one: git does not hold reviews."

_COUNTS: dict[str, Callable[[Tally], int]] = {
    "Changes": attrgetter("changes"),
    "Changes to code": attrgetter("code_changes"),
    "Of those, needed a fix by the period's end": attrgetter("needed_a_fix"),
    "Lines of code changed": attrgetter("lines"),
    "Fixes": attrgetter("fixes"),
    "Flags raised": attrgetter("flags"),
    "Flags accepted": attrgetter("accepted_flags"),
}
_FROM_RECORDS: dict[str, Callable[[Tally], int]] = {
    "Inspections": attrgetter("inspections"),
    "Defects that they found": attrgetter("found_by_inspections"),
}


def span(tally: Tally) -> str:
    return f"{tally.since} to {tally.until}"


def comparison(report: Report) -> list[list[str]]:
    """With its header first."""
    tallies = list(filter(None, (report.period, report.previous)))
    counts = _COUNTS | _FROM_RECORDS if report.records else _COUNTS
    rows = [[name, *(f"{count(each):,}" for each in tallies)] for name, count in counts.items()]
    return [["Count", "This period", "Before"][: 1 + len(tallies)], *rows]


def about_comparison(report: Report) -> str:
    before = report.previous
    if not before:
        return f"History begins on {report.history_since}."
    if report.history_since > before.since:
        return f"Before is {span(before)}, but history begins only on {report.history_since}."
    return (
        f"Before is {span(before)}, as it looked on its last day, so that young changes do not "
        "look better."
    )


def about_policies(report: Report) -> str:
    basis = report.policy_basis
    assert basis, "there are policies only if there is one"
    return (
        "The setting is the risk percentile from which a change needs an inspection. With each is "
        "the limit on added lines that inspects about as many changes. They were tried on "
        f"{counted(basis.changes, 'change')} to code, from {basis.since} to {basis.until}, in "
        f"which fixes have found {counted(round(basis.defects), 'defect')}. Take the shares "
        "as a rough guide: next year's can differ widely."
    )


def setting(policy: Policy) -> str:
    name = "off" if policy.inspect_above is None else f"{policy.inspect_above:g}"
    return f"{name} (today)" if policy.current else name


def shares(of: Shares) -> list[str]:
    return list(map(percent, (of.changes_share, of.lines_share, of.passing_defects_share)))


def by_threshold(report: Report) -> list[Policy]:
    """From the most inspection to the least."""
    return sorted(report.policies, key=lambda p: (p.inspect_above is None, p.inspect_above))


def by_answer(report: Report) -> list[Escape]:
    return sorted(report.escapes, key=lambda each: list(POINTED).index(each.pointed))


def answer(escape: Escape) -> str:
    return POINTED[escape.pointed][0]


def details(escape: Escape) -> list[str]:
    """What else was known of its change."""
    percentile = escape.risk_percentile
    inspection = {"missed": "an inspection missed it", "found": "an inspection found it", None: ""}
    risk = "" if percentile is None else f"risk percentile {int(percentile)}"
    return list(filter(None, (escape.flag, risk, inspection[escape.inspection])))


def legend(report: Report) -> list[tuple[str, str, int]]:
    """Each answer that occurs, its meaning and its count."""
    answers = [each.pointed for each in report.escapes]
    return [(*words, answers.count(kind)) for kind, words in POINTED.items() if kind in answers]
