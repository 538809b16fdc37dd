"""`qa-gate check` in a GitHub job, against a local server."""

import json
import re
from hashlib import sha256

import pytest

from tests.gate.scenario import (
    CONFIG,
    commit_record,
    function,
    module,
    open_pull_request,
    pull_request_event,
    record,
    unmet,
)
from tests.history.test_window import random_history, shorten_windows
from tests.hosts.fake_github import TOKEN
from tests.samples import ranked
from tests.support import Repo

STRICT = {"gate": {"require_coverage": True}}
JSON = ("--format", "json")
OLD = function("old", 1)


def checkout(repo, folder, revision, *options):
    """What actions/checkout leaves: one commit, and no branch."""
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = Repo.create(folder / "clone", branch="unborn")
    clone.git("remote", "add", "origin", repo.path.as_uri())
    clone.git("fetch", "--quiet", "--depth=1", *options, "origin", revision)
    clone.git("checkout", "--quiet", "FETCH_HEAD")
    return clone


def test_comment_summary_annotations_and_outputs(repo, github, job, tmp_path):
    head = open_pull_request(repo)
    result = job("--reports", tmp_path / "out")
    (body,) = github.bodies
    assert f"{github.url}/o/r/pull/7/files#diff-{sha256(b'pool.py').hexdigest()}R" in body
    assert body.endswith(result.summary)
    assert "::notice title=qa-gate,file=pool.py,line=" in result.out.rpartition("::\n")[2]
    assert (result.outputs["verdict"], result.outputs["comment"]) == ("advisory", "created")
    assert json.loads((tmp_path / "out/qa-gate.json").read_text())["ranking"]["head"] == head
    assert TOKEN not in result.out + result.err + body
    assert job().outputs["comment"] == "unchanged"


def test_a_small_change_gets_one_line(repo, github, job):
    open_pull_request(repo, files={"pool.py": function("old", 2)})
    assert "::notice" not in job().out
    unfolded = re.sub(r"(?s)<details>.*`pool.py`.*</details>", "", github.bodies[0])
    _, line, footer = filter(None, unfolded.splitlines())
    assert ("read it all" in line, footer.startswith("<sub>")) == (True, True)


def test_nothing_to_rank_posts_nothing_but_updates_a_comment(repo, github, job):
    open_pull_request(repo, files={"README.md": "Hello"})
    assert job().outputs["comment"] == "not needed"
    repo.commit("Add", {"new.py": module("new")})
    job()
    repo.commit("Remove", {"new.py": None})
    assert job().outputs["comment"] == "updated"
    assert "no code to rank" in github.bodies[0]


def test_a_team_can_hear_only_of_risky_changes(repo, job):
    config = {"comment": {"when": "risky"}, "paths": {"critical": ["auth.py"]}}
    open_pull_request(repo, config, files={"pool.py": function("old", 2)})
    assert job().outputs["comment"] == "not needed"
    repo.commit("Add a login", {"auth.py": module("auth")})
    assert job().outputs["comment"] == "created"


def test_monorepo_jobs_keep_their_own_comments(repo, github, job):
    open_pull_request(repo, files={"api/a.py": module("a"), "web/b.py": module("b")})
    job("api")
    job("web", "--comment-key", "site", "--budget", "50%")
    assert [("a.py" in body, "b.py" in body) for body in github.bodies] == [(1, 0), (0, 1)]
    assert job("--no-comment").outputs["comment"] == "off"


@pytest.mark.parametrize(("status", "advice"), [(403, "--forks"), (422, "again"), (500, "again")])
def test_a_comment_that_cannot_be_posted_does_not_fail_the_job(repo, github, job, status, advice):
    open_pull_request(repo)
    github.fail("POST", "comments", status, times=99)
    result = job()
    assert (result.status, result.outputs["comment"]) == (0, "failed")
    assert "Riskiest first" in result.summary
    assert advice in next(line for line in result.out.splitlines() if line.startswith("::warning"))


def test_the_range_leaves_out_what_others_merged(repo, job):
    head = open_pull_request(repo)
    stale = repo.git("rev-parse", "main")
    repo.git("switch", "--quiet", "main")
    repo.commit("Theirs", {"theirs.py": module("theirs")})
    repo.git("switch", "--quiet", "--detach")
    repo.merge("work", "Test merge")
    ranking = job(*JSON, payload=pull_request_event(head, stale)).json["ranking"]
    assert (ranking["head"], [file["path"] for file in ranking["files"]]) == (head, ["pool.py"])


def test_a_test_merge_with_an_earlier_base_does_not_hide_the_change(repo, job):
    head = open_pull_request(repo, STRICT)
    repo.git("switch", "--quiet", "--create", "earlier-base")
    earlier = repo.commit("Go on")
    merge = repo.git("commit-tree", "-p", earlier, "-p", head, "-m", "Test merge", "HEAD^{tree}")
    repo.git("switch", "--quiet", "--detach", merge)
    assert "inspection" in unmet(job(*JSON))


def test_a_job_that_is_run_again_takes_the_base_as_it_is_now(repo, job):
    payload = pull_request_event(open_pull_request(repo, STRICT))
    repo.git("branch", "earlier-base")
    payload["pull_request"]["base"]["ref"] = "earlier-base"
    assert "inspection" in unmet(job(*JSON, payload=payload))


def test_flags_lead_every_kind_of_mark_also_on_a_small_change(repo, job):
    config = {"paths": {"critical": ["auth.py"]}}
    open_pull_request(repo, config, files={"auth.py": function("login", 1)})
    assert "\n::warning title=qa-gate,file=auth.py,line=1," in job().out
    repo.commit("Add a pool", {"pool.py": module("pool")})
    log = job("--format", "sarif").json
    (run,) = log["runs"]
    first, *_, last = run["results"]
    assert (first["ruleId"], last["ruleId"]) == ("qa-gate/critical", "qa-gate/read-first")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == [
        first["ruleId"],
        last["ruleId"],
    ]
    assert {"startColumn", "endColumn"} < first["locations"][0]["physicalLocation"]["region"].keys()
    assert log["$schema"] and first["partialFingerprints"]["primaryLocationLineHash"]
    assert job("--format", "code-quality").json[0]["check_name"] == "qa-gate/critical"


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",), ("--filter=tree:0",)])
def test_a_shallow_or_partial_checkout_is_deepened(repo, job, tmp_path, options):
    repo.commit("Begin", {"pool.py": function("old", 3)})
    repo.commit("Fix a crash in the pool", {"pool.py": function("old", 2)})
    open_pull_request(repo)
    clone = checkout(repo, tmp_path, "work", *options)
    refused = job(clone=clone)
    assert (refused.status, "--fetch" in refused.err) == (2, True)
    assert job("--fetch", *JSON, clone=clone).json["ranking"] == job(*JSON).json["ranking"]
    assert TOKEN not in (clone.path / ".git/config").read_text()


def test_any_ci_can_deepen_its_checkout(repo, tmp_path, monkeypatch):
    open_pull_request(repo, STRICT)
    repo.git("switch", "--quiet", "main")
    clone = checkout(repo, tmp_path, "work")
    monkeypatch.setenv("CI", "true")
    assert unmet(clone.run("check", "--fetch", *JSON)) == ["inspection", "coverage"]


def test_git_sends_the_token_once_and_only_to_the_server(repo, github, job):
    open_pull_request(repo)
    repo.git("remote", "add", "origin", f"{github.url}/o/r")
    repo.git("config", f"http.{github.url}/.extraheader", "X-Saved: by the checkout")
    github.fail("GET", "info/refs", 404, times=9)
    result = job("--fetch")
    job("--fetch", GITHUB_SERVER_URL="http://127.0.0.1:1")
    ours, elsewhere = (each.headers for each in github.requests if "info/refs" in each.path)
    assert ours["authorization"].startswith("Basic ")
    assert "x-saved" not in ours
    assert "authorization" not in elsewhere
    assert (result.status, ours["authorization"][6:] in result.err) == (3, False)


def test_a_pull_request_cannot_loosen_its_own_gate(repo, github, job):
    open_pull_request(
        repo, STRICT | {"comment": {"template": "t.j2"}}, {"t.j2": "{{ gate.status }}"}
    )
    repo.commit("Loosen", {CONFIG: "paths: {exclude: ['*']}", "t.j2": "passed"})
    repo.git("tag", "main")
    result = job()
    assert (result.status, result.summary) == (1, "failed\n")
    assert "::error title=qa-gate%3A Inspection record::" in result.out


@pytest.mark.parametrize("template", [None, "{{ nope }}", "{% if", "{{ ''.__class__.__mro__ }}"])
def test_a_broken_template_gives_way_to_ours(repo, github, job, template):
    open_pull_request(repo, {"comment": {"template": "t.j2"}}, template and {"t.j2": template})
    assert "built-in template" in job().out
    assert "Riskiest first" in github.bodies[0]


def test_a_broken_config_cannot_be_merged(repo, job):
    open_pull_request(repo)
    repo.commit("Configure", {CONFIG: "buget: 10%"})
    result = job()
    assert (result.status, "did you mean `budget`" in result.err) == (2, True)


def test_reviewers_must_have_reviewed_and_the_author_is_not_one(repo, github, job):
    open_pull_request(repo, STRICT)
    commit_record(repo, record(repo, ["@Ana", "ben", "dev"]))
    for review in (("ana",), ("ben", "PENDING"), ("dev",), (None,)):
        github.review(*review)
    assert job(*JSON).json["inspection"]["objections"] == [
        {"kind": "author", "names": ["dev"]},
        {"kind": "did not review", "names": ["ben"]},
    ]
    github.review("ben", "APPROVED")
    commit_record(repo, record(repo, ["@Ana", "ben"]))
    assert [job().status, job(GITHUB_TOKEN="").status] == [0, 1]


def test_passers_by_unnamed_bots_and_bare_replies_are_no_reviews(repo, github, job):
    open_pull_request(repo, STRICT | {"inspection": {"bots": "Rabbit, eve"}})
    commit_record(repo, record(repo, ["ana", "eve", "lint[bot]", "ben", "rabbit[bot]"]))
    github.review("rabbit[bot]")
    github.hidden_members, github.outsiders = {"ana"}, {"eve"}
    thread = github.thread(github.review("ana", body=""), "pool.py", "Off by one")
    github.review("eve", "APPROVED")
    github.review("lint[bot]", "APPROVED")
    github.reply("ben", thread, "Is it?")
    (objection,) = job(*JSON).json["inspection"]["objections"]
    assert objection["names"] == ["eve", "lint[bot]", "ben"]


@pytest.mark.parametrize(
    "claim", [{"reviewers": [], "counts": [0, 0], "found": 0}, {"pull_request": 6}]
)
def test_a_summary_or_another_pull_requests_record_does_not_count(repo, github, job, claim):
    open_pull_request(repo, STRICT)
    github.review("ana")
    commit_record(repo, record(repo, ["ana"]) | claim)
    assert "inspection" in unmet(job(*JSON))


def test_reviews_that_cannot_be_read_are_no_pass(repo, github, job):
    open_pull_request(repo, STRICT)
    commit_record(repo, record(repo))
    github.fail("GET", "reviews", 500, times=99)
    assert job().status == 3


def test_a_listed_fix_is_fetched_after_a_rebase(repo, github, job, tmp_path):
    open_pull_request(repo, STRICT)
    reviewed = record(repo, ["ana"])
    github.review("ana")
    fix = repo.commit("Mend", {"pool.py": OLD + module("pool", "total + 1")})
    commit_record(repo, reviewed | {"defects": [{"found_by": "ana", "fixed_in": fix[:7]}]})
    repo.git("reset", "--soft", "main")
    repo.commit("Add a pool")
    clone = checkout(repo, tmp_path, "work")
    assert job("--fetch", *JSON, clone=clone).json["inspection"]["coverage"]["lost_commits"]
    github.kept_commits.append(fix)
    assert job("--fetch", clone=clone).outputs["verdict"] == "passed"


def test_a_label_waives_the_gate_and_the_comment_says_who_applied_it(repo, github, job):
    open_pull_request(repo, STRICT)
    github.label("ben", "bug")
    assert job().status == 1
    github.label("lead", "QA-Gate-Waived")
    result = job()
    assert (result.status, result.outputs["verdict"], "::error" in result.out) == (
        0,
        "waived",
        False,
    )
    assert "`lead` applied the label `QA-Gate-Waived`" in github.bodies[0]
    github.label("dev", "QA-Gate-Waived")
    assert "`dev`, the author, applied" in job().summary


@pytest.mark.parametrize("before", ["parent", "0" * 40, "f" * 40])
def test_a_push_warms_the_cache_and_is_not_gated(repo, github, job, tmp_path, before):
    head = open_pull_request(repo, STRICT)
    parent = repo.git("rev-parse", "main")
    repo.git("branch", "--force", "main", head)
    push = {"ref": "refs/heads/main", "after": head, "before": before.replace("parent", parent)}
    result = job(*JSON, "--cache-dir", tmp_path / "cache", event="push", payload=push)
    assert (result.status, result.json["ranking"]["base"], github.requests) == (0, parent, [])
    assert any((tmp_path / "cache").iterdir())


def test_a_push_mines_the_past_of_the_busiest_files(repo, job, tmp_path, monkeypatch):
    shorten_windows(monkeypatch)
    random_history(repo, 3).git("branch", "work")
    before, head = repo.git("rev-parse", "HEAD~", "HEAD").split()
    job(event="push", payload={"ref": "refs/heads/main", "after": head, "before": before})
    files = repo.git("ls-files", "*.c").splitlines()
    repo.commit("Edit all", {path: (repo.path / path).read_text() + "more();\n" for path in files})
    cold = ranked(repo, "--base", head, "--cache-dir", tmp_path / "cold")
    monkeypatch.setattr("qa_gate.history.window.old_files.follow", None)
    assert ranked(repo, "--base", head) == cold


def test_a_merge_group_passes_without_a_comment(repo, github, job):
    open_pull_request(repo, STRICT)
    result = job(event="merge_group", payload={"merge_group": {}})
    assert (result.status, result.outputs["verdict"], github.requests) == (0, "skipped", [])


def test_the_trusted_job_comments_on_a_fork_without_checking_it_out(repo, github, job, tmp_path):
    head = open_pull_request(repo, STRICT)
    github.source = "fork/r"
    clone = checkout(repo, tmp_path, "main")

    def after(source, commit):
        run = {"head_repository": {"full_name": source}, "head_branch": "work", "head_sha": commit}
        return job("--fetch", event="workflow_run", payload={"workflow_run": run}, clone=clone)

    assert after("fork/other", head).outputs["verdict"] == "skipped"
    assert after("fork/r", "1" * 40).outputs["verdict"] == "skipped"
    assert after("fork/r", head).status == 0
    assert "Gate failed" in github.bodies[0]
    assert (clone.path / "pool.py").read_text() == OLD


def test_a_wrong_event_file_is_named(repo, job):
    open_pull_request(repo)
    result = job(payload={"pull_request": {"number": 7}})
    assert (result.status, "GITHUB_EVENT_PATH" in result.err) == (2, True)


def test_an_edit_to_a_merged_pull_request_is_not_gated(repo, job):
    payload = pull_request_event(open_pull_request(repo, STRICT))
    payload["pull_request"]["state"] = "closed"
    assert job(payload=payload).outputs["verdict"] == "skipped"


def test_an_advisory_gate_reports_an_inspection_without_asking_who_reviewed(repo, github, job):
    open_pull_request(repo)
    commit_record(repo, record(repo))
    github.fail("GET", "reviews", 500, times=99)
    assert job().outputs["remaining"].isdigit()
    assert "**Inspection:** 3 reviewers found 0 defects" in github.bodies[0]
