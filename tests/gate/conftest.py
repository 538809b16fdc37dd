import time
from types import SimpleNamespace

import pytest

from tests.gate.scenario import BY_REVIEWS, open_pull_request, pull_request_event
from tests.hosts.fake_github import FakeGitHub
from tests.hosts.fake_gitlab import FakeGitLab


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with FakeGitHub() as server:
        yield server


@pytest.fixture
def job(repo, github, tmp_path, monkeypatch):
    """Runs `check` as a GitHub job would, by default for the pull request as it is now."""

    def job(*options, event="pull_request", payload=None, clone=repo, **variables):
        github.head = repo.git("rev-parse", "work")
        environment = github.environment(
            tmp_path, event, payload or pull_request_event(github.head)
        )
        files = {name: tmp_path / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.write_text("")
        with monkeypatch.context() as patch:
            for name, value in (environment | files | variables).items():
                patch.setenv(name, str(value))
            result = clone.run("check", *options)
        outputs, result.summary = (file.read_text("utf-8") for file in files.values())
        result.outputs = dict(line.split("=", 1) for line in outputs.splitlines())
        return result

    return job


@pytest.fixture
def gitlab():
    with FakeGitLab() as server:
        yield server


@pytest.fixture
def pipeline(repo, gitlab, monkeypatch):
    """Runs `check` as a GitLab job would. A variable that is None is left out."""

    def pipeline(*options, clone=repo, **variables):
        base, head = repo.git("rev-parse", "main", "work").split()
        with monkeypatch.context() as patch:
            for name, value in (gitlab.environment(base, head) | variables).items():
                if value is not None:
                    patch.setenv(name, value)
            return clone.run("check", *options)

    return pipeline


@pytest.fixture(params=["github", "gitlab"])
def site(request, repo):
    """An open pull request on either host."""
    on_github = request.param == "github"
    host = request.getfixturevalue(request.param)
    check = request.getfixturevalue("job" if on_github else "pipeline")

    def comment():
        return (
            host.bodies[0]
            if on_github
            else next(note["body"] for note in host.notes if "qa-gate:" in note["body"])
        )

    host.push(open_pull_request(repo, BY_REVIEWS))
    suffix = "[bot]" * on_github
    return SimpleNamespace(host=host, check=check, pushed=host.push, comment=comment, suffix=suffix)


@pytest.fixture
def opened(repo, github):
    github.head = open_pull_request(repo, BY_REVIEWS)
