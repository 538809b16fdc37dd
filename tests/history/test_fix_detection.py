import re
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_gate.history.fixes.detection import WEIGHTS, Conventions, DiffShape, fix_reason
from qa_gate.history.fixes.messages import named_commits, title_of
from tests.support import SHARED_DATA

SMALL = DiffShape(files=1, added=3, deleted=1, new_files=0, tests_changed=False)
SMALL_WITH_TEST = DiffShape(files=1, added=3, deleted=1, new_files=0, tests_changed=True)
HUGE = DiffShape(files=30, added=2000, deleted=50, new_files=4, tests_changed=True)
MERGE = "Merge pull request #7 from ana/topic\n\n"


def conventions_after(titles):
    conventions = Conventions()
    for title in titles:
        conventions = conventions.after(title)
    return conventions


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("fix(pool): release the lock", 'conventional commit "fix:"'),
        ("fix(build): keep the asset names", 'conventional commit "fix:"'),
        ("BUG: median of masked arrays", 'tagged "BUG:"'),
        ("[FIX] account: rounding of taxes", 'tagged "[FIX]"'),
        ("🐛 Release the lock", "gitmoji 🐛"),
        (":ambulance: Release the lock", "gitmoji :ambulance:"),
        ("\ufefffix:release the lock", 'conventional commit "fix:"'),
        ("Off-by-one in the pager", 'says "off by one"'),
        ("Fixes #12", "fixes #12"),
        ("Fixed the retry deadline", 'says "fixed"'),
        ("Stop the crash on startup\n\nCloses #12", 'says "crash" and closes #12'),
        ("url: one slash is enough\n\nFixes #3", "fixes #3"),
        ("Don't retry when the body is empty", 'hints at a fault with "not" and "empty"'),
        ('net: hold the lock\n\nFixes: 1a2b3c4d5e6f ("net: go")', "names 1a2b3c4 as the cause"),
        ('Revert "Cache the pool"\n\nThis reverts commit 1a2b3c4.', "reverts an earlier change"),
        ("Merge pull request #7 from ana/fix-ttl\n\nCount seconds", 'comes from branch "fix-ttl"'),
        ("Merge commit from fork", "merges the fix of a security advisory"),
    ],
)
def test_a_fix_has_a_readable_reason(message, reason):
    assert fix_reason(message, shape=SMALL) == reason


@pytest.mark.parametrize(
    "message",
    [
        "Fix the comment parser",
        "Fix crash caused by a typo",
        "Fix the return value, and a typo",
        "Fix the date format and tests",
        "Fix formatting of negative numbers",
        "perf: fix the sample count",
        "Memory leak in the parser",
        "Add a lock against the race\n\nFixes #12",
        "Merge branch 'ab/fetch'\n\nA ref was lost,\nwhich has been corrected.\n\n* ab/fetch:\n",
        "Corrige el cálculo del total",
        "Correção do cálculo",
        "Absturz beim Start behoben",
        "Исправлена ошибка входа",
        "修复登录失败的问题",
        "ログインの不具合を修正",
        "로그인 버그 수정",
        "Sửa lỗi đăng nhập",
        "Giriş hatası düzeltildi",
    ],
)
def test_fixes(message):
    assert fix_reason(message, shape=SMALL_WITH_TEST)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Add a retry option",
        "Add a prefix to the fixtures",
        "Use a fixed-size buffer",
        "Add a regression test",
        "Fix typo",
        "fix: typo in the help",
        "Fix spelling and grammar",
        "Fix lint errors",
        "Fix compiler warnings",
        "Fix the build on Windows",
        "Fix failing tests",
        "Fix docs for retry",
        "Minor style fixes",
        "Address review comments",
        "docs: fix the crash example",
        "fix(deps): update all dependencies",
        "fix(api)!: Rename pool to queue",
        "feat: retry when the server fails (fix #3)",
        "✨ Retry when the server fails",
        "Bump yaml from 1.0 to 1.1\n\nFixes a crash. Fixes #3.",
        "pool: share the counter\n\nCloses #123",
        'Revert "Revert "Cache the pool""',
        'Reapply "Fix the pool"',
        'Revert "chore: update yaml"',
        "Merge pull request #7 from ana/fix-typo\n\nUpdate pool.py",
        "Merge branch 'main' into fix/pool",
        "Dark mode (#7)\n\n* Add a dark theme\n\n* Add a switch\n\n* fix the switch",
        "Update the pool\n\ndiff --git a/x b/x\n+fix the crash, a bug",
        "fixup! Add a pool",
        "feat:add a fix command",
        "Fix whitespace",
        "Fix the copyright year",
        "Fix type annotations",
        "Release 1.2 with bug fixes",
        "Update dependencies to fix an advisory",
        "Send the rows one by one",
        "Added a timeout option.  This fixes #12",
        "Add a timeout option\n\nFixes #12",
        "Fixed docstring.  This fixes #45",
        "build: fix the version guard",
        "Fix linter warning about sprintf",
        "Corrige errata",
        "修复错别字",
    ],
)
def test_other_work(message):
    assert fix_reason(message, shape=SMALL_WITH_TEST) is None


def test_a_test_mended_in_product_code_alone_is_a_fix():
    assert fix_reason("Fix failing tests", shape=SMALL)


def test_upkeep_bots_fix_nothing_but_other_bots_may():
    assert fix_reason("fix: the lock file", author="renovate[bot]") is None
    assert fix_reason("fix: the lock file", author="copilot-swe-agent[bot]")


def test_configured_patterns_overrule_the_rest():
    patterns = [re.compile(r"^DEF-\d+")]
    assert "DEF-" in fix_reason("DEF-1 Add a typo", patterns=patterns, shape=HUGE)
    assert fix_reason(MERGE + "DEF-1 Add a pool", patterns=patterns)
    assert fix_reason("Add a pool", patterns=patterns) is None


@pytest.mark.parametrize(
    ("title", "branch", "is_fix"),
    [
        ("Add a pool", ["Add a pool", "fix review comments"], False),
        ("Connection pool", ["feat: pool", "fix: pool size"], False),
        ("Pool timeouts", ["test: show the timeout", "fix: release the lock"], True),
        ("Fix the pool", ["wip", "Refactor"], True),
        ("", ["Fix the pool"], True),
        ("", ["Fix typo"], False),
    ],
)
def test_a_branch_speaks_where_its_title_leaves_doubt(title, branch, is_fix):
    for commits in (branch, branch[::-1]):
        assert bool(fix_reason(MERGE + title, branch_messages=commits)) == is_fix


def test_a_large_change_needs_plainer_words():
    assert fix_reason("Pool rework and fixes", shape=SMALL)
    assert fix_reason("Pool rework and fixes", shape=HUGE) is None


def test_conventions_change_what_a_title_means():
    typed = conventions_after(["feat: a", "fix: b"] * 30)
    assert fix_reason("perf: fix the sample count", conventions=typed) is None
    numbered = conventions_after(["Bug 1 - Add a pool"] * 60)
    assert fix_reason("Bug 12 - Pool sizes")
    assert fix_reason("Bug 12 - Pool sizes", conventions=numbered) is None
    assert fix_reason("Bug 12 - Fix pool sizes", conventions=numbered)
    assert Conventions.unpacked(typed.packed()) == pytest.approx(typed)


@pytest.mark.parametrize(
    "message",
    [
        "Free the pool\r\n\r\nWhy.",
        MERGE + "Free the pool",
        "Merge branch 'a' into 'main'\n\nFree the pool\n\nSee merge request g/p!1",
        "Merged in a (pull request #1)\n\nFree the pool\n\nApproved-by: Ana",
        "Pull request #1: Free the pool\n\nMerge in P/r from a to main",
        "Merged PR 1: Free the pool",
        "Merge pull request 'Free the pool' (#1) from a into main",
        'Merge "Free the pool" into main',
        "Merge #1\n\n1: Free the pool r=ana a=ben\n\nWhy.",
        "Auto merge of #1 - ana:a, r=ben\n\nFree the pool\n\nWhy.",
        "Merge branch 'ab/pool'\n\nFree the\npool\n\n* ab/pool:\n  pool: free it\n",
    ],
)
def test_title_of_each_hosts_merge(message):
    assert title_of(message) == "Free the pool"


def test_title_of_a_bare_merge():
    merge = "Merge branch 'a'\n\n# Conflicts:\n#\tpool.py"
    assert title_of(merge, ["Free the pool\n\nWhy."]) == "Free the pool"
    assert title_of(merge, ["One", "Two"]) == "Merge branch 'a'"
    assert title_of("Merge sort for long lists\n\nWhy.") == "Merge sort for long lists"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('Fixes: 1a2b3c4d ("a")\nFixes: 5e6f7a8b ("b")', ["1a2b3c4d", "5e6f7a8b"]),
        ("This reverts commit 1a2b3c4d, reversing\nchanges made to 5e6f7a8b.", ["1a2b3c4d"]),
        ("Regression from 1A2B3C4D and 5e6f7a8b", ["1a2b3c4d", "5e6f7a8b"]),
        ("It was introduced\nin commit `1a2b3c4d`.", ["1a2b3c4d"]),
        ("Broken by https://example.org/a/b/commit/1a2b3c4d", ["1a2b3c4d"]),
        ("1a2b3c4d (pool: share it, 2020-01-01) accidentally broke this.", ["1a2b3c4d"]),
        ("Long text. " * 2000 + "\nFixes: 1a2b3c4d", ["1a2b3c4d"]),
        ("(cherry picked from commit 1a2b3c4d)", []),
        ("See also 1a2b3c4d. Fixed in 5e6f7a8b.", []),
        ("Fixes #12345678", []),
        ("Fix defaced pages", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_named_commits(text, named):
    assert named_commits(f"Title\n\n{text}") == named


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_gets_an_answer(message, branch):
    assert fix_reason(message, branch_messages=branch) != ""
    assert "\n" not in title_of(message, branch)


@pytest.mark.parametrize("filler", ["a", "fix ", "(", "1a2b3c4 ", "\n", "\0", "a/"])
def test_a_huge_message_is_judged_by_its_title(filler):
    assert fix_reason("Fix the pool\n\n" + filler * 1_000_000)


def test_shipped_weights_are_what_the_benchmark_fits():
    labels = SHARED_DATA / "commit-labels"
    if not labels.is_dir():
        pytest.skip("the labelled commits are not here")
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fix_detection.py"))
    assert benchmark["fit"](benchmark["read_labels"](labels)) == pytest.approx(WEIGHTS, abs=0.03)
