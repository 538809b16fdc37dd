"""Time the Action's own steps, from installing to the comment, against a local GitHub.

    python -m benchmarks.action CLONE [--action FOLDER]

Packages come from the folder that .ci/install-tools fills, so the time leaves out their download,
whose size is printed. FOLDER is a checkout of another version of the Action.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.timing import output, run
from tests.gate.scenario import pull_request_event
from tests.hosts.fake_github import FakeGitHub
from tests.hosts.tools import tool_file
from tests.support import PROJECT


def megabytes_downloaded(python, wheels):
    def name(file):
        return re.sub(r"[._]", "-", file.name.partition("-")[0].lower())

    installed = {name(each) for each in Path(python).parents[1].glob("lib/*/*/*.dist-info")}
    return (
        sum(
            each.stat().st_size
            for each in wheels.glob("*.whl")
            if name(each) in {*installed, "uv", "setuptools"}
        )
        / 1e6
    )


def job(action, origin, folder, github):
    work, wheels = Path(tempfile.mkdtemp(dir=folder)), tool_file("wheels")
    output("git", "clone", "-q", "--depth=1", "--branch=work", origin.as_uri(), work, cwd=folder)
    outputs = folder / "outputs"
    outputs.write_text("")
    variables = github.environment(folder, "pull_request", pull_request_event(github.head))
    variables |= {
        "RUNNER_TEMP": str(folder),
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_OUTPUT": str(outputs),
    }
    variables |= {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": str(wheels),
    }
    variables |= {
        "PYTHON": (wheels / "python").read_text().strip(),
        "SET_UP_PYTHON": "",
        "COMMENT": "true",
    }
    variables["PYTHONDONTWRITEBYTECODE"] = ""
    steps = {
        step.get("id"): step
        for step in yaml.safe_load((action / "action.yml").read_text())["runs"]["steps"]
    }
    install = run("bash", "-e", "-c", steps["install"]["run"], cwd=work, env=variables)
    variables["PYTHON"] = re.search("python=(.*)", outputs.read_text())[1]
    start = time.perf_counter()
    output("git", "fetch", "-q", "--unshallow", "origin", "main", cwd=work)
    fetching = time.perf_counter() - start
    check = run("bash", "-e", "-c", steps["check"]["run"], cwd=work, env=variables)
    assert github.bodies, "no comment was posted"
    size = megabytes_downloaded(variables["PYTHON"], wheels)
    times = {"install": install.seconds, "fetch": fetching, "check": check.seconds}
    return f"{size:.0f} MB; " + ", ".join(f"{step} {time:.1f} s" for step, time in times.items())


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clone", type=Path)
    options.add_argument("--action", type=Path, default=PROJECT)
    options.add_argument("--head", default="HEAD", help="the commit that is the pull request")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch, FakeGitHub() as github:
        origin = Path(scratch, "origin")
        subprocess.run(
            ["git", "clone", "-q", "--bare", "--shared", arguments.clone, origin], check=True
        )
        github.head = output("git", "rev-parse", arguments.head, cwd=origin).strip()
        for branch, commit in (("work", github.head), ("main", f"{github.head}~")):
            output("git", "update-ref", f"refs/heads/{branch}", commit, cwd=origin)
        for case in ("cold", "warm"):
            print(case, job(arguments.action.resolve(), origin, Path(scratch), github), flush=True)


if __name__ == "__main__":
    main()
