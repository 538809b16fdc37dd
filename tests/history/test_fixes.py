"""Which changes count as fixes, however they were merged, and where their defects came from."""

import pytest

from tests.samples import fixes, function, module, past_defects, ranked

FIX = "fix: crash on empty input"


@pytest.fixture
def origin(repo):
    repo.commit("Start", {"app.py": module("first"), "other.py": module("other")})
    return repo.commit("Add a parser", {"app.py": module("first", "parse")})


def mend(repo, message=FIX, tag=1, path="app.py", **options):
    return repo.commit(message, {path: module("first", "parse", parse=tag)}, **options)


def links(repo):
    return [(fix["commit"], fix["introduced_by"]) for fix in fixes(repo)]


def test_a_fix_has_its_reason_files_date_and_origin(repo, origin):
    fix = mend(repo)
    (found,) = fixes(repo)
    assert (found["commit"], found["files"]) == (fix, ["app.py"])
    assert (found["introduced_by"], found["date"]) == ([origin], "2020-09-16")
    assert "fix" in found["reason"]
    assert past_defects(repo) == {"app.py": 1, "other.py": 0}
    assert origin[:10] in repo.run("fixes").out


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "text"},
        {"tests/test_app.py": module("check")},
        {"package-lock.json": "{}"},
        {"app.py": "# A comment\n" + module("first", "parse")},
        {"app.py": module("first", "parse").replace("    ", "  ")},
    ],
    ids=["docs", "tests", "dependencies", "comment", "whitespace"],
)
def test_a_change_without_product_code_is_no_fix(repo, origin, files):
    repo.commit(FIX, files)
    assert fixes(repo) == []


def test_the_config_adds_patterns_and_forces_commits(repo, origin):
    by_pattern, forced, refused = (
        mend(repo, "DEF-12 parse", 1),
        mend(repo, "Hm", 2),
        mend(repo, tag=3),
    )
    assert [commit for commit, _ in links(repo)] == [refused]
    config = f"fixes:\n  patterns: ['^DEF-\\d+']\n  include: [{forced[:9]}]\n  exclude: {refused}\n"
    repo.write({".qa-gate/config.yml": config})
    assert [commit for commit, _ in links(repo)] == [forced, by_pattern]


def test_a_pull_request_is_one_change_and_given_revisions_look_inside(repo):
    repo.commit("Start", {"app.py": module("first")})
    repo.git("switch", "-c", "parser")
    exact = repo.commit("Add a parser", {"app.py": module("first", "parse")})
    repo.commit("Add a helper", {"helper.py": module("helper")})
    repo.git("switch", "main")
    feature = repo.merge("parser", "Merge pull request #1 from ana/parser\n\nAdd a parser")
    repo.git("switch", "-c", "mend")
    mend(repo), mend(repo, "fix: the other crash", 2)
    repo.git("switch", "main")
    fix = repo.merge("mend", "Merge pull request #2 from ana/mend\n\nFix the crash in the parser")
    assert links(repo) == [(fix, [feature])]
    assert fixes(repo, fix)[0]["introduced_by"] == [exact]


@pytest.mark.parametrize("branch", ["develop", "stable", "2.3.x", "release/1.4"])
def test_a_long_lived_branch_opens_into_its_changes(repo, origin, branch):
    repo.git("switch", "-c", branch)
    first, second = mend(repo), mend(repo, "fix: hang on long input", 2)
    repo.git("switch", "main")
    repo.commit("Add a header", {"app.py": "import os\n" + module("first", "parse")})
    repo.merge(branch, f"Merge branch '{branch}'")
    third = repo.commit("fix: leak", {"app.py": "import os\n" + module("first", "parse", parse=3)})
    assert links(repo) == [(third, [second]), (second, [first]), (first, [origin])]
    assert past_defects(repo)["app.py"] == 3


def test_a_branch_that_takes_pull_requests_opens_whatever_its_name(repo, origin):
    repo.git("switch", "-c", "phoenix")
    commits = [mend(repo, f"{FIX} (#{number})", number) for number in (1, 2)]
    repo.git("switch", "main")
    repo.merge("phoenix", "Bring it all in")
    assert [commit for commit, _ in links(repo)] == commits[::-1]


def test_a_branch_that_goes_on_after_it_was_merged_as_one_change(repo, origin):
    repo.git("switch", "-c", "phoenix")
    repo.commit("Add a step", {"app.py": module("first", "parse", "step")})
    repo.git("switch", "main")
    repo.commit("Add a header", {"app.py": "import os\n" + module("first", "parse")})
    repo.merge("phoenix", "Take the step")
    repo.git("switch", "phoenix")
    fix = repo.commit(FIX, {"app.py": module("first", "parse", "step", parse=1)})
    repo.git("switch", "main")
    repo.merge("phoenix", "Merge branch 'stable'")
    assert links(repo) == [(fix, [origin])]


def test_hundreds_of_commits_in_one_merge_open(repo, origin):
    repo.git("switch", "-c", "rewrite")
    fix, tip = mend(repo), "HEAD"
    for _ in range(101):
        tip = repo.git("commit-tree", "HEAD^{tree}", "-p", tip, "-m", "Work")
    repo.git("switch", "main")
    repo.merge(tip, "Bring it all in")
    assert links(repo) == [(fix, [origin])]


@pytest.mark.parametrize("options", [(), ("-x",)], ids=["plain", "with trailer"])
def test_a_backport_counts_once(repo, origin, options):
    repo.git("branch", "stable")
    fix = mend(repo)
    repo.git("switch", "stable")
    repo.commit("Prepare", {"version.py": "VERSION = 2\n"})
    repo.git("cherry-pick", *options, fix)
    repo.git("switch", "main")
    repo.merge("stable", "Merge branch 'stable'")
    assert links(repo) == [(fix, [origin])]
    assert past_defects(repo)["app.py"] == 1


def test_a_defect_that_came_back_counts_again(repo, origin):
    first = mend(repo)
    again = mend(repo, "Simplify the parser", 0)
    assert links(repo)[::-1] == [(first, [origin])]
    second = mend(repo)
    assert links(repo) == [(second, [again]), (first, [origin])]


def test_main_merged_into_a_pull_request_counts_its_fix_once(repo, origin):
    repo.git("branch", "feature")
    fix = mend(repo)
    repo.git("switch", "feature")
    repo.commit("Add more", {"more.py": module("more")})
    repo.merge("main", "Merge branch 'main' into feature")
    repo.git("switch", "main")
    repo.merge("feature", "Merge pull request #3 from ana/feature\n\nAdd more")
    assert links(repo) == [(fix, [origin])]


def test_octopus_merges_and_unrelated_roots(repo, origin):
    repo.git("switch", "--orphan", "tool")
    repo.commit("Start a tool", {"tool.py": module("tool")})
    repo.git("switch", "main")
    repo.merge("tool", "Take in the tool", "--allow-unrelated-histories")
    for branch, files in (("a", {"a.py": module("a")}), ("b", {"app.py": module("first")})):
        repo.git("switch", "-c", branch, "main")
        repo.commit(FIX, files)
    repo.git("switch", "main")
    repo.merge("a", "Merge branches 'a' and 'b'", "b")
    assert len(fixes(repo)) == 1
    assert past_defects(repo)["tool.py"] == 0


def test_a_revert_is_a_fix_of_what_it_reverts(repo, origin):
    repo.git("revert", "--no-edit", origin)
    assert links(repo) == [(repo.git("rev-parse", "HEAD"), [origin])]


def test_tracing_passes_over_reformats_comments_and_moves(repo, origin):
    text = module("first", "parse").replace("parse_result(value, 0)", "parse_result(\nvalue, 0\n)")
    repo.commit("Wrap lines", {"app.py": text})
    repo.commit("Explain", {"app.py": text.replace("value, 0\n", "value, 0  # why\n")})
    moved = text[text.index("def parse") :]
    repo.commit("Split", {"app.py": module("first"), "parse.py": moved})
    fix = repo.commit(FIX, {"parse.py": moved.replace("value, 0\n", "value, 1\n")})
    assert links(repo) == [(fix, [origin])]


def test_a_listed_sweep_is_neither_fix_nor_origin(repo, origin):
    sweep = mend(repo, "fix: apply the new style", 7)
    repo.commit("List it", {".git-blame-ignore-revs": f"# Style\n{sweep}\n"})
    assert links(repo) == []
    fix = mend(repo)
    assert links(repo) == [(fix, [origin])]


def test_a_mass_edit_or_import_is_neither_fix_nor_origin(repo, origin):
    def library(tag):
        return {f"lib/part_{n}.py": function(f"part_{n}", 1, tag) for n in range(60)}

    repo.commit("fix: crash, by importing a library", library(0))
    repo.commit("fix: crash, by calling the new interface", library(1))
    fix = repo.commit(FIX, {"lib/part_1.py": function("part_1", 1, 2)})
    assert links(repo) == [(fix, [])]


def test_past_defects_follow_the_code_and_only_that_code(repo, origin):
    mend(repo)
    text = module("first", "parse", parse=1)
    repo.commit("Move", {"app.py": None, "core/app.py": text + "LIMIT = 1\n"})
    repo.commit("Reuse the name", {"app.py": module("unrelated")})
    assert past_defects(repo) == {"core/app.py": 1, "app.py": 0, "other.py": 0}


@pytest.mark.parametrize("shared", ["", "# Copyright and a long licence.\n" * 30])
def test_files_that_share_no_code_are_no_rename(repo, shared):
    repo.commit("Start", {"old.py": shared + "LIMIT = 1\n"})
    repo.commit(FIX, {"old.py": shared + "LIMIT = 2\n"})
    repo.commit("Empty it", {"old.py": shared})
    repo.commit("Swap", {"old.py": None, "new.py": shared})
    repo.commit("Fill it", {"new.py": shared + "NAME = 'x'\n"})
    assert past_defects(repo) == {"new.py": 0}


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"Caf\xe9 au lait",
        b"Add\n\ndiff --git a/x b/x\n@@ -1 +1 @@\n-a\n+b\n:100644 100644 a b M",
        b"Add \x1b[31m\x01\x1e",
        b"Add\n\n" + b"word " * 200_000,
    ],
    ids=["empty", "latin-1", "diff", "controls", "huge"],
)
def test_odd_messages_change_no_count(repo, origin, message):
    repo.commit(message, {"other.py": module("other", "more")})
    fix = mend(repo, FIX.encode() + b"\n\n" + message)
    assert links(repo) == [(fix, [origin])]


@pytest.mark.parametrize("date", ["1 +0000", "4102444800 +0000", "1600000000 +9999", "x y"])
def test_odd_dates_change_no_count(repo, origin, date):
    repo.commit("Add more", {"other.py": module("other", "more")})
    tree, who = repo.git("rev-parse", "HEAD^{tree}"), f"Ana <ana@example.com> {date}"
    raw = f"tree {tree}\nparent {origin}\nauthor {who}\ncommitter {who}\n\nAdd more\n".encode()
    repo.git(
        "reset", repo.git("hash-object", "-tcommit", "-w", "--literally", "--stdin", stdin=raw)
    )
    fix = mend(repo)
    assert links(repo) == [(fix, [origin])]
    assert past_defects(repo)["app.py"] == 1


def test_one_person_under_several_addresses_and_no_bots(repo):
    repo.commit("Start", {".mailmap": "Ben Li <ben@example.com> <b@old.example.com>\n"})
    repo.commit("Add", {"app.py": module("a")}, author="ben <b@old.example.com>")
    repo.commit("Add", {"app.py": module("a", "b")}, author="Ben Li <ben@example.com>")
    bot = "dependabot[bot] <bot@example.com>"
    repo.commit("fix(deps): bump c from 1 to 2", {"app.py": module("a", "b", "c")}, author=bot)
    repo.commit("Change", {"app.py": module("a", "b", "c", a=1, b=1, c=1)})
    (file,) = ranked(repo, "--base", "HEAD~")["files"]
    assert (file["experts"], file["past_defects"]) == (["Ben Li"], 0)
