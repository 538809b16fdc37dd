"""What review comments are taken to say."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate.inspection.reviews.duplicates import Report, group_duplicates
from qa_gate.inspection.reviews.wording import correction_in, mark_of, title_of

BADGE = "**<sub><sub>![P{0} Badge](https://img.shields.io/badge/P{0}-red)</sub></sub>  Close it**"
MARKS = {
    "nit": [
        *("nit: x", "Nit, x", "**nitpick (non-blocking):** x", "[nitpick] x", "(nit) x"),
        *("🔧 minor nit: x", "typo: x", "**suggestion** (non-blocking): x", "style: x"),
        *("<!-- id -->\nnit: x", "typo - x", "Typo — x", "**Optional** - x", "Typo."),
        *("non-blocking: x", "(Not blocking) x"),
    ],
    "question": ["question: why?", "**Question:** why", "Q: why", "question – why"],
    "praise": ["praise: good"],
    None: [
        *("This leaks", "Note that this leaks", "Doesn't this leak?", "nitrogen is unset"),
        *("issue (non-blocking): x", "question (blocking): x", "> nit: x\n\nNo, it leaks"),
        *("`style`: is unset", "", "style-src allows all", "Typo in the key makes this crash"),
        "Non-blocking sockets raise here",
    ],
}
BOTS_MARKS = {
    "coderabbitai": {
        "_🧹 Nitpick_ | _🔵 Trivial_\n\nx": "nit",
        "_🛠️ Refactor suggestion_\n\nx": "nit",
        "_🛠️ Refactor suggestion_ | _🟠 Major_\n\nx": None,
        "_⚠️ Potential issue_ | _🟡 Minor_": None,
    },
    "gemini-code-assist": {
        "![low](https://www.gstatic.com/low.svg)\n\nx": "nit",
        "![security-high](a) ![high](b)": None,
    },
    "codex": {BADGE.format(3): "nit", BADGE.format(1): None},
    "greptile-apps": {
        '<a href="#"><img alt="P3" src="p3.svg"></a> **x**': "nit",
        '<a href="#"><img alt="P2" src="p2.svg"></a> **x**': None,
    },
    "devin-ai-integration": {"<!-- id -->\n\n📝 **Info: x**": "nit", "🟡 **Counted twice**": None},
    "claude": {
        "🟡 **Nit** x": "nit",
        "🟣 **Pre-existing** x": "older code",
        "🔴 x": None,
        "🟡 **Medium**: x": None,
    },
    "cursor": {"### Leak\n\n**Low Severity**": None},
}


@pytest.mark.parametrize(("mark", "bodies"), MARKS.items())
def test_marks(mark, bodies):
    assert [body for body in bodies if {mark_of(body), mark_of(body, "cursor")} != {mark}] == []


@pytest.mark.parametrize(("bot", "marks"), BOTS_MARKS.items())
def test_a_bots_mark_is_believed_of_that_bot_alone(bot, marks):
    assert {body: mark_of(body, f"{bot}[bot]") for body in marks} == marks
    # One that spells out `Nit` is anyone's mark.
    others = {mark_of(body, "other[bot]") for body in marks if "**Nit**" not in body}
    assert others == {None}


def test_a_title_is_the_first_line_of_prose():
    bodies = (
        BADGE.format(1),
        "### Close it\n\n**High Severity**",
        "_a_ | _b_\r\n\r\n**Close it**\nx",
    )
    assert set(map(title_of, bodies)) == {"Close it"}


REPLIES = {
    "not a defect": ["Not a bug.", "`not a defect`", "false positive: it is checked", "nit"],
    "defect": ["defect", "This is a real bug!"],
    "fixed": ["Fixed, thanks", "fixed in 5d6e7f8"],
    "open": ["Not fixed - see line 3"],
    "accepted": ["accepted: it is behind a flag"],
    "duplicate": ["Duplicate of https://host/pull/7#discussion_r1"],
    None: [
        *("nit: also rename it", "Not a bug?", "not a bug in Python 2, but it is here"),
        *("Fixed-size buffers overflow", "fixed, but now it leaks", "accepted", "> not a defect"),
        *("Separate the two cases", "bug: it also leaks", "Dismiss the dialog first"),
    ],
}


@pytest.mark.parametrize(("command", "replies"), REPLIES.items())
def test_only_a_plain_reply_is_a_correction(command, replies):
    assert [each for each in replies if (correction_in(each) or [None])[0] != command] == []


def test_place_and_wording_both_decide_what_is_a_duplicate():
    leak = Report("ana", "The lock is never released when acquire times out", "a.py", 10)
    reworded = leak._replace(source="ben", text="A timeout in acquire leaves the lock unreleased")
    assert group_duplicates([leak, reworded]) == [[0, 1]]
    for change in ({"source": "ana"}, {"path": "b.py"}, {"line": 400}, {"text": "Sum overflows"}):
        assert group_duplicates([leak, reworded._replace(**change)]) == [[0], [1]]


WORDS = st.lists(st.sampled_from(["lock", "leak", "retry", "max_size", "é", "<!--"]), max_size=6)
REPORTS = st.builds(
    Report, st.integers(0, 3), WORDS.map(" ".join), st.just("a"), st.integers(1, 60)
)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(REPORTS, max_size=12))
def test_each_report_is_in_one_group_and_never_beside_its_own_source(reports):
    groups = group_duplicates(reports)
    assert sorted(index for group in groups for index in group) == list(range(len(reports)))
    assert all(len({reports[index].source for index in group}) == len(group) for group in groups)
