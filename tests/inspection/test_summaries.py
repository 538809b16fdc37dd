"""What a review's summary is taken to say."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate.inspection.reviews.conversation import Remark
from qa_gate.inspection.reviews.summaries import is_praise, tenor_of

PEOPLE = {
    "clean": [
        *("LGTM", "Looks good to me, thanks!", "lgtm 👍", "**LGTM** :shipit:", "+1"),
        *("I have read this.", "No concerns from me.", "Looks good overall, just a few nits."),
        *("Reviewed, no issues found", "LGTM\r\n\r\nnit: rename x", "Nice work, this looks great"),
        *("LGTM, with one minor nit", "Code looks good!", "No blockers"),
        "Tested locally, works. LGTM",
    ],
    "aside": [
        *("", "Thanks!", "A few comments inline.", "Will review tomorrow", "cc @ben", "🎉"),
        *("nit: the title has a typo", "Thanks for the PR! Left some comments."),
    ],
    "unclear": [
        *("LGTM?", "Not LGTM", "Looks good, but it refunds twice", "LGTM once the race is fixed"),
        *("This breaks old clients.", "Das erstattet doppelt.", "これは二重に返金されます", "❌"),
        *("I haven't read this", "Looks good at first sight. It is wrong.", "No.", "> LGTM\n\nno"),
        *("nit: rename. Also it pays twice.", "```diff\n- pay()\n```", "I'd rather we did not"),
        *("Nice, but no", "Good idea but", "Only looked at the docs, LGTM", "~~LGTM~~"),
        "Note: this refunds twice",
    ],
    "objects": [
        *("Please do not merge.", "Don’t merge yet", "This shouldn't be merged as is", "NACK"),
        *("-1", "👎", "Hold off until Monday", "nit: fix this before merging", "Needs work"),
        *("I can't approve this", "Blocking: it pays twice", "DO NOT MERGE"),
    ],
}
READ = "changed files in this pull request and generated"
CLEAN = [
    (
        "copilot",
        f"Adds an error for a rate limit.\n\nCopilot reviewed 2 out of 2 {READ} no comments.",
    ),
    ("copilot", "<!-- v2 -->\n\n### 🟢 Approval recommended\n\n**Findings:** None"),
    ("coderabbitai", "**Actionable comments posted: 0**\n\n<details>Nitpick comments</details>"),
    ("gemini-code-assist", "## Code Review\n\nSkips failed jobs. I have no feedback to provide."),
    ("cursor", "✅ Bugbot reviewed your changes and found no new issues!"),
    ("greptile-apps", "<sub>3 files reviewed, no comments</sub>"),
    ("codex", "Codex Review: Didn't find any major issues. Nice work!"),
    ("devin-ai-integration", "## ✅ Devin Review: No Issues Found\n\nDevin analyzed this PR."),
    ("other", "**No issues found** across 1 file"),
    ("copilot", "Copilot reviewed 1 out of 1 changed file and generated no comments."),
    ("claude", "No issues found. Checked for bugs and CLAUDE.md compliance."),
    ("sourcery-ai", "Hey - I've reviewed your changes and they look great!"),
    ("other", "I reviewed the refund logic and found no bugs."),
]
NOT_CLEAN = [
    "Copilot encountered an error and was unable to review this pull request.",
    f"Copilot reviewed 0 out of 3 {READ} no comments.",
    f"Copilot reviewed 3 out of 3 {READ} 2 comments.",
    f"Copilot reviewed 3 out of 3 {READ} no comments.\n\nThis must not be merged.",
    "### 🔵 Needs a closer look\n\n**Findings:** None",
    "You have reached your Codex usage limits for code reviews.",
    "> [!WARNING]\n> You have reached your daily quota limit.",
    "Gemini is unable to generate a review for this pull request. I have no feedback to provide.",
    "Review skipped\n\nAuto reviews are disabled on this branch.",
    "**Actionable comments posted: 0**\n\n> [!IMPORTANT]\n> ## Review skipped\n> Path filters.",
    "**Actionable comments posted: 0**\n<details><summary>Outside diff range comments (1)",
    "Bugbot free trial expires on August 7.",
    "Skipping Bugbot: no new issues",
    "Sorry, your pull request is larger than the review limit of 150000 diff characters",
    "0 files reviewed, no comments",
    "The review timed out. No issues found.",
    "No reviewable files. No findings.",
    "Draft detected. No comments.",
    "Your subscription has lapsed. No issues were identified.",
    "Review in progress, no issues found",
    "Looks good, but a retry pays twice.",
    "Thanks! Your review is queued.",
    "Überprüfung fehlgeschlagen. LGTM",
    "Reviewed",
    "I checked your spend and it is exhausted. No findings.",
    "Reviewed the diff and found a double refund. No other issues.",
    "",
]
BOTS = ["other", *dict.fromkeys(bot for bot, _ in CLEAN)]


def tenor(body, bot=""):
    return tenor_of(Remark(None, datetime.now(UTC), body), bot and f"{bot}[bot]")


@pytest.mark.parametrize(("expected", "bodies"), PEOPLE.items())
def test_a_persons_summary(expected, bodies):
    assert {body: tenor(body) for body in bodies if tenor(body) != expected} == {}


def test_a_bot_is_clean_only_if_it_reports_a_reading_and_nothing_else():
    assert [body for bot, body in CLEAN if tenor(body, bot) != "clean"] == []
    assert {body for body in NOT_CLEAN for bot in BOTS if tenor(body, bot) == "clean"} == set()


def test_praise_holds_nothing_else():
    assert all(map(is_praise, ("Nice!", "👍", "Good catch, thanks", "LGTM")))
    assert not any(map(is_praise, ("", "Nice, but it leaks", "Good?", "See below", "Nice, but")))


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PEOPLE["clean"] + PEOPLE["aside"]), max_size=3),
    st.sampled_from(["It pays twice", "Der Wert läuft über", "Why is the lock gone?"]),
    st.integers(0, 3),
)
def test_no_kind_words_hide_an_unknown_sentence(kind, sentence, place):
    kind.insert(place, sentence)
    assert tenor("\n".join(kind)) == "unclear"


def test_an_objection_after_a_long_start_is_not_lost():
    assert tenor("LGTM. " * 2000 + "It pays twice") == "unclear"
