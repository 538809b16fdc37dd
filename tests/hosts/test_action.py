"""The real action.yml under act, in a network namespace that has only loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.gate.scenario import (
    BOTS,
    CONFIG,
    RULES,
    four_reviews,
    module,
    open_pull_request,
    pull_request_event,
    push_a_fix,
)
from tests.hosts.fake_github import TOKEN, FakeGitHub
from tests.hosts.tools import program, tool_file
from tests.support import PROJECT, Repo

ISOLATED = ["unshare", "--net"] + (
    [] if os.name == "posix" and not os.getuid() else ["--map-root-user"]
)
ACTION_FILES = "action.yml .github pyproject.toml constraints.txt README.md LICENSE src templates"
STATUS = "qa-gate/verdict"
HOSTILE_KEY = '"; touch pwned; $(touch pwned)'

# Stand-ins for the three actions that ours calls, which need GitHub's own services.
STAND_INS = {
    "setup-python": ('echo "python-path=$TEST_PYTHON" >>"$GITHUB_OUTPUT"', "python-path"),
    "restore": (
        'if [ -d "$TEST_CACHE/$KEY" ]; then cp -R "$TEST_CACHE/$KEY" "$FOLDER"; '
        'echo "cache-hit=true" >>"$GITHUB_OUTPUT"; fi',
        "cache-hit",
    ),
    "save": ('cp -R "$FOLDER" "$TEST_CACHE/$KEY" && echo "Saved the cache"', "none"),
}
# Like setup-python's on a self-hosted runner, this Python starts only if it is led to its library.
PYTHON = """#!/bin/sh
[ -f "${LD_LIBRARY_PATH%%:*}/libpython.so" ] && exec REAL "$@"
"""
CHECK_OUT = 'git init -q . && git remote add origin "$TEST_ORIGIN" && ' + (
    "git fetch -q --depth=1 origin refs/pull/7/merge && git checkout -q FETCH_HEAD"
)
STATE = "env | grep -E '^(PATH|VIRTUAL_ENV|UV_|PYTHON|LD_|pythonLoc)' | sort; git status -s"
STEPS = [
    {"run": f'{CHECK_OUT} && ({STATE}) >"$RUNNER_TEMP/before"'},
    {
        "id": "gate",
        "uses": "acme/qa-gate@v1",
        "with": {
            "paths": "pool.py\n my app/ \n",
            "comment-key": HOSTILE_KEY,
            "budget": "30%",
            "coverage": "unit tests.info\r\nmore.info\n",
        },
    },
    {
        "if": "always()",
        "env": {"OUT": "${{ steps.gate.outputs.verdict }}/${{ steps.gate.outputs.comment }}"},
        "run": f'({STATE}) | diff - "$RUNNER_TEMP/before" && echo "Undisturbed: $OUT"',
    },
]


def isolated(scenario, folder):
    """What a function of this file returns, when it is run with no network."""
    act, wheels = program("act"), tool_file("wheels")
    if not (shutil.which("unshare") and shutil.which("ip")) or subprocess.call([*ISOLATED, "true"]):
        pytest.skip("act runs only in a network namespace, and none can be made here")
    module = [sys.executable, "-m", "tests.hosts.test_action", scenario.__name__]
    command = [*ISOLATED, *module, folder, act, wheels]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_first_push_creates_the_comment_and_the_second_edits_it(tmp_path):
    first, second = isolated(two_pushes, tmp_path)

    assert (first["status"], first["writes"]) == (0, ["POST"]), first["log"]
    assert "Undisturbed: advisory/created" in first["log"]
    assert "Saved the cache" in first["log"]

    assert (second["status"], second["writes"]) == (1, ["POST", "PATCH"]), second["log"]
    assert "Undisturbed: failed/updated" in second["log"]
    assert "Saved the cache" in second["log"]
    assert ["Installing scikit-learn" in each["log"] for each in (first, second)] == [False, True]
    for push in (first, second):
        (body,) = push["bodies"]
        assert push["head"] in body
        assert "my app/b.py" in body
        assert HOSTILE_KEY in body
        assert TOKEN not in push["log"]


def test_a_pull_request_goes_from_opened_to_a_passing_status_with_no_file(tmp_path):
    opened, found, approved, broken = isolated(a_review, tmp_path)
    for run, state in ((opened, "failure"), (found, "failure"), (approved, "success")):
        assert run["status"] == 0, run["log"]
        assert run["statuses"][-2:] == [[run["head"], STATUS, each] for each in ("pending", state)]
    assert "4 reviewers found 3 defects in 3 rounds, 3 not yet fixed" in found["bodies"][0]
    assert approved["bodies"][0].count("Fixed, approved by") == 3
    assert (broken["status"], broken["statuses"][-1][1:]) == (1, [STATUS, "error"]), broken["log"]


def lay_out_actions(folder):
    """Returns the options that make act take each action from this folder."""
    (folder / "ours").mkdir(parents=True)
    for name in ACTION_FILES.split():
        copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy
        copy(PROJECT / name, folder / "ours" / name)
    options = {f"acme/qa-gate@v1={folder / 'ours'}"}
    for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]:
        if "uses" in step:
            path, commit = step["uses"].split("@")
            script, output = STAND_INS[path.split("/")[-1]]
            run = {
                "id": "s",
                "shell": "bash",
                "env": {"FOLDER": "${{ inputs.path }}", "KEY": "${{ inputs.key }}"},
                "run": script,
            }
            action = {
                "inputs": {name: {} for name in step["with"]},
                "outputs": {
                    output: {"value": "${{ steps.s.outputs.NAME }}".replace("NAME", output)}
                },
                "runs": {"using": "composite", "steps": [run]},
            }
            Repo(folder).write({f"{path}/action.yml": yaml.safe_dump(action)})
            repository = "/".join(path.split("/")[:2])
            options.add(f"{repository}@{commit}={folder / repository}")
    return [f"--local-repository={option}" for option in options]


def push(repo, github, folder, command, event="pull_request"):
    """Make the test merge as GitHub would, and run the workflow."""
    github.head = repo.git("rev-parse", "work")
    repo.git("switch", "--quiet", "--detach", "main")
    repo.git("update-ref", "refs/pull/7/merge", repo.merge("work", "Test merge"))
    variables = github.environment(
        folder, "pull_request", pull_request_event(github.head, repo.git("rev-parse", "main"))
    )
    wanted = ("GITHUB_API_URL", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY")
    options = [f"--env={name}={variables[name]}" for name in wanted]
    options += [
        f"--env=GITHUB_GRAPHQL_URL={github.url}/graphql",
        f"--eventpath={folder}/event.json",
    ]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "ACT_DISABLE_VERSION_CHECK": "1",
    }
    environment["DOCKER_HOST"] = f"unix://{folder}/none.sock"
    done = subprocess.run(
        [*command, event, *options], cwd=repo.path, env=environment, capture_output=True, text=True
    )
    seen = {"head": github.head, "writes": github.writes, "bodies": github.bodies}
    seen["statuses"] = list(github.statuses)
    return seen | {"status": done.returncode, "log": done.stdout + done.stderr}


def act_on(workflow, act, folder):
    (folder / "workflow.yml").write_text(yaml.safe_dump(workflow))
    command = [act, "--platform=ubuntu-latest=-self-hosted", "--no-cache-server"]
    command += ["--action-offline-mode", "--container-daemon-socket=-"]
    command += [f"--secret=GITHUB_TOKEN={TOKEN}", f"--workflows={folder}/workflow.yml"]
    return command + lay_out_actions(folder / "actions")


def a_review(folder, act, _):
    """The workflow and the config that `init` writes. The other test covers the installing."""
    repo = Repo.create(folder / "repo")
    repo.run("init", "--action", "acme/qa-gate@v1")
    workflow = yaml.safe_load((repo.path / ".github/workflows/qa-gate.yml").read_text())
    config = yaml.safe_load((repo.path / CONFIG).read_text())
    config["gate"] |= RULES
    config["inspection"]["bots"] = BOTS
    workflow["on"] = workflow.pop(True)
    (job,) = workflow["jobs"].values()
    job["steps"][0] = {"run": CHECK_OUT}
    job["env"] = {"TEST_CACHE": str(folder), "TEST_ORIGIN": repo.path.as_uri(), "TEST_PYTHON": ""}
    command = act_on(workflow, act, folder)
    install = folder / "actions/ours/.github/install-action"
    install.write_text(f'echo "python={sys.executable}" >>"$GITHUB_OUTPUT"')
    open_pull_request(repo, config)
    with FakeGitHub() as github:
        runs = [push(repo, github, folder, command)]
        four_reviews(github)
        runs.append(push(repo, github, folder, command, "pull_request_review"))
        repo.git("switch", "--quiet", "work")
        github.head = push_a_fix(repo)
        github.approve("ana")
        github.approve("ben")
        runs.append(push(repo, github, folder, command, "pull_request_review"))
        install.write_text("exit 1")
        return [*runs, push(repo, github, folder, command, "pull_request_review")]


def two_pushes(folder, act, wheels):
    repo = Repo.create(folder / "repo")
    # Python would import these from the current folder, if it were allowed to.
    traps = dict.fromkeys(("pip.py", "typer.py", "qa_gate/__init__.py"), "open('pwned', 'w')")
    report = "SF:pool.py\nDA:1,0\nend_of_record\n"
    reports = dict.fromkeys(("unit tests.info", "more.info"), report)
    open_pull_request(
        repo, None, reports, files={"pool.py": module("a"), "my app/b.py": module("b")} | traps
    )
    python = PYTHON.replace("REAL", (wheels / "python").read_text().strip())
    Repo(folder).write(
        {"tool/bin/python": python, "tool/lib/libpython.so": "", "saved-cache/x": ""}
    )
    (folder / "tool/bin/python").chmod(0o755)
    variables = {
        "TEST_PYTHON": str(folder / "tool/bin/python"),
        "TEST_CACHE": str(folder / "saved-cache"),
        "TEST_ORIGIN": repo.path.as_uri(),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": str(wheels),
    }
    job = {"runs-on": "ubuntu-latest", "env": variables, "steps": STEPS}
    command = act_on({"on": "pull_request", "jobs": {"gate": job}}, act, folder)
    with FakeGitHub() as github:
        first = push(repo, github, folder, command)
        repo.git("switch", "--quiet", "main")
        repo.commit("Ask for inspections", {CONFIG: "model: dd\ngate: {inspect_above: 0}"})
        repo.git("switch", "--quiet", "work")
        repo.commit("Go on", {"pool.py": module("c")})
        return first, push(repo, github, folder, command)


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    print(json.dumps(globals()[sys.argv[1]](*map(Path, sys.argv[2:]))))
