"""The gate weighs a pull request's own reviews, on both hosts."""

import pytest
import yaml

from tests.gate.scenario import (
    BOTS,
    BY_REVIEWS,
    RULES,
    commit_record,
    findings,
    four_reviews,
    function,
    module,
    open_pull_request,
    push_a_fix,
    record,
    unmet,
)
from tests.gate.test_github_job import JSON, checkout
from tests.samples import long_history


def test_from_opened_to_a_passing_status_with_no_file(repo, site):
    options = (*JSON, "--status", "verdict")
    assert unmet(site.check(*options)) == ["inspection", "coverage", "remaining"]
    assert "Have someone with a role" in site.comment()
    four_reviews(site.host, site.suffix)
    result = site.check(*options)
    bots = [f"{name}[bot]" for name in BOTS]
    assert findings(result) == [(bots, "open"), (["ana"], "open"), (["ben"], "open")]
    assert result.json["inspection"]["reviews"]["rounds"] == [bots, ["ana"], ["ben"]]
    assert (result.status, unmet(result)) == (0, ["findings"])
    assert site.host.statuses[-1][2] in ("failure", "failed")
    (row,) = (line for line in site.comment().splitlines() if line.startswith("| `The lock is"))
    assert row.count(f"]({site.host.url}/o/r/") == 2
    head = push_a_fix(repo)
    site.pushed(head)
    assert unmet(site.check(*options)) == ["coverage", "findings"]
    site.host.approve("ana")
    result = site.check(*options)
    assert ([state for _, state in findings(result)], unmet(result)) == (["fixed"] * 3, [])
    assert site.host.statuses[-1] == (head, "verdict", "success")


def test_a_force_push_keeps_a_review_only_for_the_same_content(repo, github, job, opened, tmp_path):
    github.approve("ana")
    github.approve("ben")
    repo.git("switch", "--quiet", "main")
    repo.commit("Theirs", {"theirs.py": function("theirs", 1)})
    repo.git("rebase", "--quiet", "main", "work")
    clone = checkout(repo, tmp_path, "work")
    assert unmet(job("--fetch", *JSON, clone=clone)) == []
    repo.git("reset", "--quiet", "--hard", "main")
    repo.commit("Add a pool", {"pool.py": function("old", 1) + "x = 1\n" * 9 + module("b", "0")})
    repo.commit("More", {"more.py": module("more")})
    result = job(*JSON)
    assert result.json["inspection"]["objections"] == [
        {"kind": "outdated", "names": ["ana", "ben"]}
    ]
    assert result.status == 1


def test_by_default_reviews_are_reported_and_meet_no_rule(repo, github, job):
    github.head = open_pull_request(repo, {"gate": RULES})
    github.approve("ana")
    result = job()
    assert (result.status, result.outputs["remaining"].isdigit()) == (1, True)
    assert "**Review so far:** 1 reviewer found 0 defects" in github.bodies[0]
    commit_record(repo, record(repo, ["ana"]))
    github.fail("POST", "graphql", 500, times=99)
    assert job(*JSON).json["inspection"]["source"] == "records"


@pytest.mark.parametrize(("config", "status"), [({}, 0), (BY_REVIEWS, 3)])
def test_reviews_that_cannot_be_read_stop_only_a_gate_that_needs_them(
    repo, github, job, config, status
):
    github.head = open_pull_request(repo, config)
    github.approve("ana")
    github.fail("GET", "pulls/7/comments", 500, times=99)
    result = job()
    assert (result.status, "500" in result.out + result.err) == (status, True)


def test_a_monorepos_job_leaves_out_the_threads_of_other_parts(repo, github, job):
    github.head = open_pull_request(
        repo, BY_REVIEWS, files={"api/a.py": "a = 1", "web/b.py": "b = 1"}
    )
    github.find("ana", "web/b.py", "This overflows")
    assert job("api").status == 1
    github.approve("ben")
    assert [job(part).status for part in ("api", "web")] == [0, 1]


def test_a_committed_record_wins(repo, github, job, opened):
    github.find("ana", "pool.py", "This overflows")
    github.approve("ben")
    commit_record(repo, record(repo, ["ana", "ben"]))
    result = job(*JSON)
    assert (result.json["inspection"]["source"], unmet(result)) == ("records", [])


def test_reviewing_a_change_that_needs_no_review_cannot_fail_it(repo, github, job):
    long_history(repo, 90)
    config = {"gate": BY_REVIEWS["gate"] | {"inspect_above": 99}}
    github.head = open_pull_request(repo, config, files={"pool.py": function("old", 1, "0")})
    github.find("ana", "pool.py", "This overflows")
    result = job(*JSON)
    assert (result.json["verdict"], findings(result)) == ("passed", [(["ana"], "open")])


def test_an_author_cannot_choose_the_prior(repo):
    def risk():
        draft = repo.run("inspection", "new", "--force", "-o", "draft").out.strip()
        return yaml.safe_load((repo.path / draft).read_text())["expected_defects"]

    open_pull_request(repo, base_files={".gitignore": "draft.yml"})
    plain = risk()
    repo.git("commit", "--amend", "-m", "Fix a crash in pool1", author="New <new@example.com>")
    repo.commit("Add a test", {"tests/test_pool.py": "def test(): assert 1\n"}, days=300)
    assert risk() == plain
    repo.commit("Hide some code", {"logic.unknown": "step\n" * 200})
    assert risk() > plain + 0.2


def test_the_measured_risk_sets_the_prior_and_the_verdict_says_what_would_be_enough(
    repo, github, job
):
    files = {f"part{n}.py": module(f"part{n}") for n in range(4)}
    github.head = open_pull_request(repo, BY_REVIEWS, files=files)
    github.approve("ana")
    (text,) = (rule["message"] for rule in job(*JSON).json["rules"] if not rule["met"])
    assert "would be enough" in text and "Start with part" in text
    for number in range(int(text.partition(" more reviewer")[0].split()[-1])):
        assert job().status == 1
        github.approve(f"person{number}")
    assert job().status == 0
    commit_record(repo, record(repo, ["ana"], expected_defects=0, changed_lines=1))
    assert unmet(job(*JSON)) == ["remaining"]
