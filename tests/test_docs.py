"""The manual says what the product does."""

import os
import random
import re
import shlex
import subprocess
import sys
from dataclasses import is_dataclass
from pathlib import Path

import pytest

from qa_gate.config import Config
from qa_gate.config.reading import parse_document
from tests.samples import long_history, module
from tests.support import PROJECT

PAGES = {page.name: page for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]}


def text(name):
    return PAGES[name].read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text(name), re.DOTALL)


def test_the_documented_commands_run(repo):
    long_history(repo, 90)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("tag", "v1.0.0", "HEAD~9")
    repo.git("remote", "add", "origin", repo.path.as_uri())
    repo.commit("feat: add a pool", {"src/pool.py": module("acquire", "release")})
    chance = random.Random(0)
    rows = (f"{n % 9 + 1},{chance.randrange(99)},{chance.randrange(2)}\n" for n in range(40))
    repo.write({"metrics.csv": "complexity,lines,bugs\n" + "".join(rows)})
    lines = [
        line
        for page in ("commands.md", "hosts.md", "release.md", "report.md")
        for block in blocks(page, "sh")
        for line in block.splitlines()
    ]
    assert len(lines) > 10
    for line in lines:
        program, *words = shlex.split(line.partition(" > ")[0])
        result = repo.run(*words)
        assert (program, result.status) == ("qa-gate", 0), (line, result.err)


def test_the_readmes_three_jobs_run_as_written(repo):
    long_history(repo, 30)
    repo.git("tag", "v1.0.0", "HEAD~9")
    jobs = [block for block in blocks("README.md", "sh") if ".venv" not in block]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = ["bash", "-ec", "".join(jobs)]
    said = subprocess.check_output(
        script, cwd=repo.path, env=os.environ | {"PATH": path}, text=True
    )
    assert len(jobs) == 3 and "2 reviewers found 3 defects" in said
    assert "to read" in (repo.path / "release.html").read_text("utf-8")


def test_ci_runs_the_readmes_test_command():
    (command,) = (block for block in blocks("README.md", "sh") if "pytest" in block)
    assert command in (PROJECT / ".ci/run").read_text()


def keys_of(settings, prefix=""):
    for name, value in vars(settings).items():
        if is_dataclass(value):
            yield from keys_of(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def test_the_config_reference_lists_exactly_the_schemas_keys():
    documented = set(re.findall(r"^\| `([\w.]+)` \|", text("config.md"), re.MULTILINE))
    assert documented == {key for key in keys_of(Config()) if not key.startswith("inspection.")}
    (example,) = blocks("config.md", "yaml")
    assert parse_document(Config, example.encode(), "example").budget == 0.25


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(name)):
        page = PAGES[name].parent / target if target else PAGES[name]
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
