"""`--staged`, the brief, the push hook's range, and why a line is there."""

import io
import re
import sys

import pytest

from qa_gate.cli import shared
from tests.agents.story import FIX, GUARDED, UNGUARDED, pay, trailer_in, with_a_fix
from tests.samples import long_history, module
from tests.support import Repo
from tests.test_start_up import without

BRIEF = ("rank", "--format", "brief", "--fail-on", "flags")
TEST = "def test_pay():\n    assert pay(card, 1) == 1\n"


def test_only_what_is_staged_counts_and_a_trailer_lets_it_pass(repo):
    fix = with_a_fix(repo)
    repo.git("switch", "--quiet", "--create", "work")
    repo.write(UNGUARDED | {"later.py": module("later")})
    repo.git("add", "--intent-to-add", "later.py")
    result = repo.run(*BRIEF, "--staged")
    assert (result.status, result.out, result.err) == (0, "", "")
    repo.git("add", "pay.py")
    repo.write(GUARDED)
    index = (repo.path / ".git/index").read_bytes()
    result = repo.run(*BRIEF, "--staged")
    assert re.fullmatch(rf"pay\.py:3: undoes-fix: .*{fix[:7]}.*Keep the fix, .*\n", result.out)
    assert (result.status, index) == (1, (repo.path / ".git/index").read_bytes())
    repo.git("commit", "-m", f"Simplify\n\n{trailer_in(result.out)}")
    result = repo.run(*BRIEF, "--staged", "--base", "main")
    assert (result.status, result.out) == (0, "")
    assert repo.run("rank", "--staged", "--all").status == 2


def test_a_large_change_names_a_few_places_each_on_one_line(repo):
    repo.write({f"src/new\n{n}.py": module(f"a{n}", f"b{n}", branches=9) for n in range(9)})
    repo.git("add", "--all")
    result = repo.run(*BRIEF, "--staged")
    assert re.fullmatch(r"(src/new\\n\d\.py:\d+: read first: .*\n){1,3}", result.out)
    assert (result.status, len(result.out) < 1000) == (0, True)


def test_an_uncommitted_edit_of_a_test_alone_is_work(repo):
    with_a_fix(repo, files={"tests/test_pay.py": TEST})
    repo.write({"tests/test_pay.py": "@pytest.mark.skip\n" + TEST})
    assert "weakens-test" in repo.run(*BRIEF).out


def test_a_merge_is_not_blamed_for_what_it_brings_in(repo):
    with_a_fix(repo)
    repo.git("branch", "work")
    repo.commit("Simplify", UNGUARDED)
    repo.git("switch", "--quiet", "work")
    repo.commit("More", {"more.py": "more = 1\n"})
    repo.git("merge", "--no-commit", "main")
    assert repo.run("hook", "commit").out == ""


def test_a_hook_mines_nothing_for_work_that_edits_no_code(repo):
    with_a_fix(repo, files={"tests/test_pay.py": TEST})
    repo.write({"tests/test_pay.py": "@pytest.mark.skip\n" + TEST, "new.py": module("new")})
    repo.git("add", "--all")
    said = repo.run("hook", "commit").out
    assert not list(repo.path.glob(".git/qa-gate/history-*"))
    assert "weakens-test" in said and said in repo.run(*BRIEF, "--staged").out


def test_the_commit_hook_never_fails(repo):
    with_a_fix(repo, files={".qa-gate/config.yml": "budgte: 1%\n"})
    result = repo.run("hook", "commit")
    assert (result.status, "did not check" in result.out) == (0, True)


@pytest.fixture
def push(repo, monkeypatch):
    """Runs the hook as git does, with no hook manager."""

    def push(branch, head="HEAD", before="0" * 40):
        head = repo.git("rev-parse", head)
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"x {head} refs/heads/{branch} {before}\n"))
        return repo.run("hook", "push", "origin", "url")

    return push


def test_a_push_is_judged_as_its_pull_request_will_be(repo, push):
    repo.git("update-ref", "refs/remotes/origin/main", with_a_fix(repo))
    repo.git("switch", "--quiet", "--create", "work")
    pushed = repo.commit("Simplify", UNGUARDED)
    repo.commit("More", {"more.py": "more = 1\n"})
    assert push("work", before=pushed).status == 1
    assert push("work", head="0" * 40, before=pushed).status == 0
    # What a shared branch has already is not this push's doing.
    assert push("main", before=pushed).status == 0
    repo.git("update-ref", "refs/remotes/origin/develop", pushed)
    assert push("work").status == 0


def test_a_shallow_clone_leaves_no_false_past_in_the_cache(repo, tmp_path):
    with_a_fix(repo)
    clone = Repo(tmp_path / "clone")
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), clone.path)
    clone.write(UNGUARDED)
    clone.git("add", "--all")
    result = clone.run(*BRIEF, "--staged")
    assert "removes-guard" in result.out and "shallow clone" in result.err
    clone.git("fetch", "--quiet", "--unshallow")
    result = clone.run(*BRIEF, "--staged")
    assert (FIX in result.out, result.err) == (True, "")


def test_why_a_line_is_there(repo):
    repo.commit("Start", {"pay.py": pay(guard="    charge(card, amount)\n"), "a.md": "A\n"})
    twice = repo.commit("Fix double charge", UNGUARDED)
    fix = repo.commit(f"{FIX}\n\nThe gateway hangs on one.", GUARDED)
    repo.write({"pay.py": "import os\n" + pay()})
    told = repo.run("explain", "pay.py:4").out.splitlines()
    assert told[0] == "pay.py:4, in `pay`"
    assert re.fullmatch(rf"Fix {fix[:7]} \(.*\) wrote line 4: `{FIX}`", told[1])
    assert told[2] == "  `The gateway hangs on one.`"
    assert twice[:7] in told[4] and "took out code after line 3" in told[4]
    past = repo.run("explain", "pay.py:1-2", "--format", "json").json
    assert (past["uncommitted"], past["written_by"][0]["subject"]) == ([1], "Start")
    assert FIX in repo.run("explain", "pay.py:3:9", "--head", "HEAD").out
    assert "`Start`" in repo.run("explain", "a.md:1").out
    for place in ("pay.py:0", "pay.py:99", "pay.py:3-2", "gone.py:1", "../pay.py:1"):
        assert repo.run("explain", place).status == 2


def test_a_long_first_run_shows_progress_without_a_terminal(repo, monkeypatch):
    monkeypatch.setattr(shared, "_FIRST_LINE_SECONDS", 0)
    long_history(repo, 450)
    assert re.match(r"qa-gate: Reading history: \d+ of 4\d\d\n", repo.run(*BRIEF, "--staged").err)


def test_the_server_without_its_extra_says_what_to_install(repo):
    done = without("mcp", repo, "mcp")
    assert (done.returncode, "qa-gate[mcp] @ git+" in done.stderr) == (2, True)
