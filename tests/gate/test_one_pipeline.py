"""Every command gets the same ranking and flags for a range."""

import json

import pytest
import yaml

from qa_gate import api
from tests.gate.scenario import CONFIG, RECORD, unmet
from tests.release.story import GUARD, tell
from tests.samples import long_history, module
from tests.support import Repo

JSON = ("--format", "json")


@pytest.mark.parametrize("base", ["v1.0.0", "HEAD~2"], ids=["release", "change"])
def test_every_command_agrees(repo, job, base):
    tell(repo)
    repo.git("branch", "work")
    expected = repo.run("rank", "--base", base, *JSON).json
    assert "src/queue.py" in [flag["path"] for flag in expected["flags"]]
    assert bool(expected["release"]) == (base == "v1.0.0")

    assert repo.run("check", "--base", base, *JSON).json["ranking"] == expected
    in_ci = job("--base", base, *JSON).json["ranking"]
    assert in_ci | {"range": expected["range"]} == expected

    project = api.Project.open(repo.path)
    for ranking in (
        api.rank(project, base),
        api.check(project, base).ranking,
        api.explain(project, "src/about.py", base).ranking,
    ):
        assert json.loads(api.render_ranking(ranking, "json")) == expected
    listed = {file.path for file in api.draft_record(project, base).files}
    assert listed >= {flag["path"] for flag in expected["flags"]}


def test_a_fix_that_a_release_took_back_needs_an_inspection_that_can_be_given(repo):
    config = {"flags": {"inspect": ["undoes-fix"]}, "gate": {"require_coverage": True}}
    queue = module("push", "pop")
    repo.commit("Start", {"queue.py": queue, CONFIG: yaml.safe_dump(config)})
    repo.git("tag", "v1.0.0")
    guarded = queue.replace("def push(value):\n", f"def push(value):\n{GUARD}")
    repo.commit("fix: crash on None", {"queue.py": guarded})
    repo.commit("Simplify", {"queue.py": queue})
    result = repo.run("check", *JSON)
    assert "such flags needs an inspection: queue.py" in result.json["rules"][0]["message"]
    assert result.status == 1

    draft = api.draft_record(api.Project.open(repo.path), release=True)
    files = [{"path": file.path} for file in draft.files]
    record = {"commit": draft.commit, "files": files, "reviewers": ["ben", "chi"], "defects": []}
    repo.commit("Record the inspection", {RECORD: yaml.safe_dump(record)})
    assert repo.run("check", *JSON).json["verdict"] == "passed"


def test_a_release_is_never_below_the_percentile(repo):
    long_history(repo, 70)
    repo.commit("Gate", {CONFIG: "gate:\n  inspect_above: 99\n"})
    repo.git("tag", "v1.0.0")
    repo.commit("Describe it", {"README.md": "Hello\n"})
    repo.commit("Describe it better", {"README.md": "Hello, you\n"})
    assert repo.run("check", *JSON).json["verdict"] == "passed"

    repo.commit("Add a", {"a.py": "a = 1\n"})
    result = repo.run("check", *JSON)
    assert (result.json["ranking"]["risk_percentile"], unmet(result)) == (None, ["inspection"])
    assert "A release has no risk percentile" in result.json["rules"][0]["message"]


def test_a_job_reads_coverage_of_its_shallow_merge_commit(repo, job, tmp_path):
    code = "def fee(n):\n    if n < 0:\n        return 0\n    return n\n"
    repo.commit("Start", {"fee.py": code, CONFIG: "flags:\n  inspect: [untested]\n"})
    repo.git("switch", "--create", "work")
    repo.commit("Refund", {"fee.py": code.replace("return 0", "return -n")})
    repo.git("switch", "main")
    repo.commit("Move on", {"fee.py": "import os\n" + code})
    repo.git("switch", "--create", "merge")
    repo.merge("work", "Merge")
    clone = Repo(tmp_path / "clone")
    repo.git("clone", "--depth=1", repo.path.as_uri(), clone.path)
    rows = "DA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,1\n"
    clone.write({"out/lcov.info": f"SF:fee.py\n{rows}end_of_record\n"})
    result = job("--fetch", "--coverage=**/lcov.info", *JSON, clone=clone)
    assert [flag["lines"] for flag in result.json["ranking"]["flags"]] == [[3]]
    assert result.status == 1
