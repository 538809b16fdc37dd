"""The action's scripts and the job's template, each where its host differs from a laptop."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.gate.scenario import open_pull_request
from tests.hosts.fake_github import TOKEN, FakeGitHub
from tests.support import PROJECT

needs_bash = pytest.mark.skipif(os.name != "posix", reason="the scripts are run with bash")


def run_step(name, folder, **variables):
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    (step,) = (each for each in steps if each.get("name") == name)
    environment = os.environ | dict.fromkeys(step["env"], "") | variables
    environment["GITHUB_ACTION_PATH"] = str(PROJECT)
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def check(folder, temporary, **variables):
    usual = {"PYTHON": sys.executable, "COMMENT": "true", "RUNNER_TEMP": str(temporary)}
    return run_step("Run qa-gate check", folder, **usual | variables)


@needs_bash
def test_it_starts_in_a_checkout_of_another_owner_and_keeps_the_jobs_settings(repo, tmp_path):
    open_pull_request(repo, files={"my app/a.py": "a = 1\n"})
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    repo.git("remote", "add", "origin", "own:origin.git")
    # Only the job's own two settings make the remote reachable.
    settings = {
        f"url.{tmp_path}/.insteadOf": "own:",
        "remote.origin.uploadpack": "env -u GIT_TEST_ASSUME_DIFFERENT_OWNER git-upload-pack",
    }
    variables = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_COUNT": "2"}
    for number, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    refused = subprocess.run(
        ["git", "status"], cwd=repo.path, env=os.environ | variables, capture_output=True
    )
    assert b"safe.directory" in refused.stderr
    done = check(repo.path / "my app", tmp_path, **variables)
    assert done.returncode == 0, done.stderr


@needs_bash
def test_the_report_joins_the_job_summary(repo, tmp_path):
    repo.commit("Start", {"a.py": "a = 1\n"})
    summary = tmp_path / "summary.md"
    summary.write_text("Earlier\n")
    variables = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    done = run_step("Run qa-gate report", repo.path, PYTHON=sys.executable, **variables)
    assert done.returncode == 0, done.stderr
    assert summary.read_text().startswith("Earlier\n## qa-gate: ")


@needs_bash
def test_each_line_of_coverage_is_handed_on_unexpanded(tmp_path):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o755)
    (tmp_path / "a.info").touch()
    lines = ["*.info", "my reports/**/lcov.info", "{a,b}.xml"]
    given = check(tmp_path, tmp_path, PYTHON=str(python), COVERAGE="\r\n".join(lines)).stdout
    assert [each for each in given.splitlines() if each.startswith("--coverage")] == [
        f"--coverage={line}" for line in lines
    ]


@needs_bash
@pytest.mark.skipif(not shutil.which("curl"), reason="curl is missing")
def test_the_error_status_needs_no_path_that_windows_lacks(tmp_path):
    # Like Windows' curl, this one cannot open what bash's <(...) names.
    curl = tmp_path / "curl"
    curl.write_text(
        f'#!/bin/sh\ncase "$*" in */dev/fd/*) exit 26;; esac\nexec {shutil.which("curl")} "$@"\n'
    )
    curl.chmod(0o755)
    with FakeGitHub() as github:
        done = run_step(
            "Post that qa-gate did not finish",
            tmp_path,
            **github.environment(tmp_path, "pull_request", {}),
            **{"TOKEN": TOKEN, "STATUS": "verdict", "COMMIT": "abc"},
            PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        )
    assert (done.returncode, github.statuses) == (0, [("abc", "verdict", "error")]), done.stderr
    assert github.requests[0].headers["authorization"] == f"Bearer {TOKEN}"


def test_gitlabs_default_branch_shares_its_cache_with_merge_requests(repo):
    repo.commit("Start")
    repo.run("init", "--ci", "gitlab")
    job = yaml.safe_load((repo.path / ".gitlab/qa-gate.yml").read_text())["qa-gate"]
    assert job["cache"]["unprotect"] is True


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which cores may be used")
def test_workers_are_as_many_as_the_cores_that_may_be_used():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        "from qa_gate.workers import CORES; print(CORES)"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", program])) == 1
