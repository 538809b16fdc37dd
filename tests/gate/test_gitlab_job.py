import json

import pytest

from tests.gate.scenario import CONFIG, commit_record, module, open_pull_request, record
from tests.hosts.fake_gitlab import TOKEN
from tests.hosts.server import Server
from tests.support import Repo

ON_A_BRANCH = {
    "CI_MERGE_REQUEST_IID": None,
    "CI_COMMIT_BRANCH": "work",
    "CI_PROJECT_PATH": "o/r",
}


def test_one_note_edited_in_place(repo, gitlab, pipeline, tmp_path):
    open_pull_request(repo)
    for number in range(150):
        gitlab.note("eve", "<!-- qa-gate: -->\ncopy", system=number % 2)
    pipeline()
    repo.commit("More", {"more.py": module("more")})
    pipeline()
    pipeline("--reports", tmp_path)
    assert (gitlab.writes, len(gitlab.notes)) == (["POST", "PUT"], 151)
    assert "/o/r/-/merge_requests/7/diffs?file_path=more.py#" in gitlab.notes[-1]["body"]
    assert json.loads((tmp_path / "gl-code-quality-report.json").read_text())


def test_reviewers_approve_or_comment_on_the_diff_and_a_label_waives(repo, gitlab, pipeline):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    commit_record(repo, record(repo, ["ana", "ben"]))
    gitlab.approve("ana")
    gitlab.note("ben", "Later")
    assert pipeline().status == 1
    gitlab.label("lead", "qa-gate-waived")
    assert "Gate waived. lead applied" in pipeline().out
    gitlab.find("ben", "pool.py", "Off by one")
    assert "Gate passed" in pipeline().out


@pytest.mark.parametrize(("name", "level"), [("ben", 0), ("ben", 10), ("project_5_bot_a1", 40)])
def test_outsiders_guests_and_bots_are_no_reviewers(repo, gitlab, pipeline, name, level):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    commit_record(repo, record(repo, [name]))
    gitlab.access_levels[name] = level
    gitlab.approve(name)
    assert "No review of this pull request comes from" in pipeline().out


def test_a_branchs_pipeline_is_gated_before_and_after_its_merge_request_opens(
    repo, gitlab, pipeline
):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    commit_record(repo, record(repo, ["ana"]))
    gitlab.approve("ana")
    assert pipeline(**ON_A_BRANCH).status == 1
    assert pipeline(**ON_A_BRANCH, CI_OPEN_MERGE_REQUESTS="up/o/r!3,o/r!7").status == 0
    assert "Gate passed" in gitlab.notes[-1]["body"]


@pytest.mark.parametrize("branch", ["main", "release"])
def test_what_is_merged_is_not_gated_and_reports_no_code_quality(repo, pipeline, branch):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    variables = ON_A_BRANCH | {"CI_COMMIT_BRANCH": branch, "CI_COMMIT_REF_PROTECTED": "true"}
    result = pipeline("--format", "code-quality", **variables)
    assert (result.status, result.json) == (0, [])


def test_a_forks_pipeline_takes_branches_and_policy_from_upstream(repo, pipeline, tmp_path):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    repo.commit("Loosen", {CONFIG: "{}"})
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "upstream.git")
    Repo(tmp_path / "upstream.git").git("symbolic-ref", "HEAD", "refs/heads/main")
    repo.git("clone", "--quiet", "--bare", "--single-branch", ".", tmp_path / "fork.git")
    repo.git("clone", "--quiet", "--depth=1", (tmp_path / "fork.git").as_uri(), tmp_path / "clone")
    result = pipeline(
        "--fetch",
        clone=Repo(tmp_path / "clone"),
        CI_DEFAULT_BRANCH="work",
        CI_PROJECT_URL=(tmp_path / "fork").as_uri(),
        CI_MERGE_REQUEST_PROJECT_URL=(tmp_path / "upstream").as_uri(),
    )
    assert (result.status, "Gate failed" in result.out) == (1, True)


def test_without_the_diffs_base_the_target_branch_serves(repo, pipeline):
    open_pull_request(repo)
    result = pipeline("--format", "json", CI_MERGE_REQUEST_DIFF_BASE_SHA=None)
    assert result.json["ranking"]["base"] == repo.git("rev-parse", "main")


def test_without_a_token_it_says_how_to_get_one(repo, gitlab, pipeline):
    open_pull_request(repo)
    result = pipeline(GITLAB_TOKEN="")
    assert (result.status, "GITLAB_TOKEN" in result.err, gitlab.requests) == (0, True, [])


def test_a_redirect_does_not_carry_the_token_away(repo, gitlab, pipeline):
    open_pull_request(repo)
    with Server() as other:
        gitlab.fail("GET", "notes", 302, {"Location": other.url})
        result = pipeline()
    assert (other.requests, TOKEN in result.err, "another host" in result.err) == ([], False, True)


def test_no_path_becomes_a_quick_action(repo, gitlab, pipeline):
    open_pull_request(repo, files={"a\n/merge\n.py": module("a"), "b\r/approve\r.md": "text"})
    pipeline()
    body = gitlab.notes[0]["body"]
    assert "/merge" in body
    assert not [line for line in body.splitlines() if line.lstrip().startswith("/")]
