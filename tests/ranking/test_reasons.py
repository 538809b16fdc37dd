"""Each reason is true of the code that it is said of."""

import pytest

from qa_gate import api
from tests.samples import ranked, units


def work(*lines):
    return "def work(a, b):\n" + "".join(f"    {line}\n" for line in (*lines, "return a"))


def reasons(repo, content):
    repo.commit("Change", {"app.py": content})
    return units(ranked(repo, "--base=HEAD~"))["app.py", "work"]["reasons"]


EDITS = [
    (["go(a < b)"], ["go(a <= b)"], ["now passes `a <= b` to `go`, not `a < b`"]),
    (["if a < 3: go()"], ["if a < 30: go()"], ["now tests `a < 30`, not `a < 3`"]),
    (["if a and b: go()"], ["if a: go()"], ["drops `and b` from the condition `a and b`"]),
    (["go(a)"], ["go(a, b)"], ["now also passes `b` to `go`"]),
    (["go(a, b)"], ["go(a)"], ["no longer passes `b` to `go`"]),
    (["go(a, b)"], ["go(b, a)"], ["passes the arguments of `go` in another order"]),
    (["go(a, b)"], ["stop(a, b)"], ["now calls `stop`, not `go`"]),
    (["b = min(a, 9)"], ["b = a"], ["now sets `b` to `a`, not `min(a, 9)`"]),
    (["if b: raise Busy()"], ["if b: return None"], ["`raise Busy()` became `return None`"]),
    (["if b: raise Busy()"], [], ["drops a guard: `raise Busy()` if `b`"]),
    ([], ["if b: raise Busy()"], ["adds a guard: `raise Busy()` if `b`"]),
    (["b.close()", "go()"], ["go()"], ["drops `b.close()`"]),
    (["a.save()"], ["if b:", "    a.save()"], ["`a.save()` now runs inside `if b`"]),
    (["if b:", "    a.save()"], ["a.save()"], ["`a.save()` no longer runs inside `if b`"]),
    (
        ["a.check()", "a.save()"],
        ["a.save()", "a.check()"],
        ["`a.save()` now runs before `a.check()`"],
    ),
    # What is only said in another way is not told as lost.
    (
        ["a.cache = load(b)"],
        ["if not a.cache:", "    a.cache = load(b, 1)"],
        [
            "`a.cache = load(b, 1)` now runs inside `if not a.cache`",
            "now also passes `1` to `load`",
        ],
    ),
    (["go(size(a) + 1)"], ["n = size(a)", "go(n + 1)"], ["edited"]),
    ([], ["go(a)  # why"], ["adds `go(a)`"]),
    ([], [f"step_{n}(a)" for n in range(5)], ["only adds code"]),
    # Long texts are cut to where they differ.
    (
        [f"go('{'word ' * 20}old end')"],
        [f"go('{'word ' * 20}new end')"],
        ["`…word word word old end'` became `…word word word new end'` in the call of `go`"],
    ),
]


@pytest.mark.parametrize(("before", "after", "expected"), EDITS)
def test_what_an_edit_does(repo, before, after, expected):
    repo.commit("Start", {"app.py": work(*before)})
    assert reasons(repo, work(*after)) == expected


def test_whole_functions_and_defaults(repo):
    repo.commit("Start", {"app.py": "LIMIT = 1\n"})
    assert reasons(repo, work("go()")) == ["new"]
    assert reasons(repo, work("go()").replace("b)", "b=1)")) == ["now takes `b=1`, not `b`"]
    assert reasons(repo, "LIMIT = 1\n") == ["deleted"]


def test_a_row_says_that_it_is_not_all_and_json_has_the_rest(repo):
    repo.commit("Start", {"app.py": work(*(f"step_{n}({n})" for n in range(5)))})
    assert reasons(repo, work(*(f"step_{n}({n + 1})" for n in range(5))))[3:] == [
        "has 2 other edits"
    ]
    edits = units(ranked(repo, "--base=HEAD~"))["app.py", "work"]["edits"]
    assert edits[4] == {"line": 6, "message": "now passes `5` to `step_4`, not `4`"}


@pytest.mark.parametrize(("edits", "clauses"), [(4, 4), (5, 1)])
def test_a_row_of_a_large_change_tells_all_of_its_edits_or_none(repo, edits, clauses):
    repo.commit("Start", {"app.py": work(*(f"step_{n}({n})" for n in range(edits)))})
    table = "".join(f"LIMIT_{n} = {n}\n" for n in range(70))
    said = reasons(repo, work(*(f"step_{n}({n + 1})" for n in range(edits))) + table)
    assert len(said) == clauses and (said == ["edited"]) == (clauses == 1)


def test_a_past_fix_is_called_one(repo):
    repo.commit("Start", {"app.py": work("go()")})
    fix = repo.commit("fix: crash in `go`", {"app.py": work("check(a)", "go()")})
    cited = f"`{fix[:7]}` `fix: crash in 'go'`"
    assert reasons(repo, work("check(a)", "go(b)")) == ["now also passes `b` to `go`"]
    assert reasons(repo, work("check(b)", "go(a)")) == [
        "now passes `b` to `check`, not `a`",
        "now passes `a` to `go`, not `b`",
        f"rewrites lines of the fix {cited}",
    ]


def test_the_lines_of_a_large_fix_are_not_cited_but_repeated_fixes_are(repo):
    repo.commit("Start", {"app.py": work("go()")})
    table = "".join(f"LIMIT_{n} = {n}\n" for n in range(70))
    repo.commit("fix: crash", {"app.py": work("check(a)", "go()"), "limits.py": table})
    fix = repo.commit("fix: hang", {"app.py": work("check(a)", "go()", "stop()")})
    assert reasons(repo, work("check(b)", "go()", "stop()"))[1:] == [
        f"was fixed 2 times in the past year, last by `{fix[:7]}` `fix: hang`"
    ]


def test_callers_outside_the_diff_are_named_but_not_namesakes_or_tests(repo):
    call = "from app import work\n\nwork(1, 2)\n"
    others = {"own.py": "def work():\n    pass\n\n\nwork()\n", "tests/test_app.py": call}
    repo.commit("Start", {"app.py": work("go(1)"), "a.py": call, "b.py": call} | others)
    said = reasons(repo, work("go(2)"))
    assert said[1] == "is called outside the diff, in `a.py` and at least 1 other file"


def test_a_row_outside_functions_points_past_its_imports(repo):
    repo.commit("Start", {"app.py": "import os\n\nNAME = 1\n"})
    content = "import os\nfrom a.long.way.away import retries\n\nNAME = 1\nWAIT = 2 * retries()\n"
    repo.commit("Change", {"app.py": content})
    ranking = api.rank(api.Project.open(repo.path), "HEAD~")
    (unit,) = ranking.units
    assert (unit.first_line, unit.reasons[0]) == (5, "adds `WAIT = 2 * retries()`")


@pytest.mark.parametrize("filler", ["a", "1", " "])
def test_a_very_long_run_of_one_letter_is_ranked(repo, filler):
    """A pattern that tries each start of it would take minutes."""
    run = filler * 300_000
    repo.commit("Start", {"app.py": work("go(a.size)"), "CHANGELOG.md": "# Changes\n"})
    content = work(f"go(a.size, x{run}.size)  # {run}.", "go(b)")
    repo.commit("Embed", {"app.py": content, "CHANGELOG.md": f"# Changes\n\n- {run}x\n"})
    assert ("app.py", "work") in units(ranked(repo, "--base=HEAD~"))
