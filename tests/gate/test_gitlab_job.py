import json

import pytest

from tests.gate.scenario import commit_record, module, open_pull_request, record
from tests.hosts.fake_gitlab import TOKEN, FakeGitLab
from tests.hosts.server import Server


@pytest.fixture
def gitlab():
    with FakeGitLab() as server:
        yield server


@pytest.fixture
def pipeline(repo, gitlab, monkeypatch):
    def pipeline(*options, **variables):
        base, head = repo.git("rev-parse", "main", "work").split()
        for name, value in (gitlab.environment(base, head) | variables).items():
            monkeypatch.setenv(name, value)
        return repo.run("check", *options)

    return pipeline


def test_one_note_edited_in_place(repo, gitlab, pipeline, tmp_path):
    open_pull_request(repo)
    for number in range(150):
        gitlab.note("eve", "<!-- qa-gate: -->\ncopy", system=number % 2)
    pipeline()
    head = repo.commit("More", {"more.py": module("more")})
    pipeline()
    pipeline("--reports", tmp_path)
    assert (gitlab.writes, len(gitlab.notes)) == (["POST", "PUT"], 151)
    assert f"/o/r/-/blob/{head}/more.py#L" in gitlab.notes[-1]["body"]
    assert json.loads((tmp_path / "gl-code-quality-report.json").read_text())


def test_reviewers_approve_or_comment_on_the_diff_and_a_label_waives(repo, gitlab, pipeline):
    open_pull_request(repo, {"gate": {"inspect_above": 0}})
    commit_record(repo, record(repo, ["ana", "ben"]))
    gitlab.approvers.append("ana")
    gitlab.note("ben", "Later")
    assert pipeline().status == 1
    gitlab.labels["qa-gate-waived"] = "lead"
    assert "Gate waived. lead applied" in pipeline().out
    gitlab.note("ben", "Off by one", kind="DiffNote")
    assert "Gate passed" in pipeline().out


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
