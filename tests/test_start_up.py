"""A run loads only what it uses."""

import subprocess
import sys

from tests.samples import long_history, module

SCRIPT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from qa_gate.__main__ import run
run()
"""
NOT_IN_THE_ACTION = "joblib matplotlib openpyxl pandas sklearn scipy threadpoolctl"


def without(libraries, repo, *words):
    command = [sys.executable, "-c", SCRIPT, libraries, *words]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True)


def test_check_and_rank_need_none_of_the_large_libraries(repo):
    long_history(repo, 60).git("switch", "-c", "work")
    repo.commit("More", {"src/new.py": module("a", "b", branches=9)})
    repo.write({".qa-gate/inspections/a.yml": "reviewers: [a, b]\ndefects: []\n"})
    for libraries, words in (("", ["check", "--reports=../out"]), (" httpx jinja2 yaml", ["rank"])):
        done = without(NOT_IN_THE_ACTION + libraries, repo, *words)
        assert (done.returncode, done.stderr) == (0, "")
    done = without(NOT_IN_THE_ACTION, repo, "rank", "--model=dd")
    assert done.returncode == 4 and "needs scikit-learn" in done.stderr


def test_pydantic_is_only_for_documents_and_numpy_only_for_scores(repo):
    """The first also holds Typer to a release that does without pydantic."""
    repo.commit("Start", {"tests/test_a.py": "def test_a():\n    assert a(1) == 2\n"})
    repo.write({"tests/test_a.py": "def test_a():\n    pass\n", "a.py": module("a")})
    repo.git("add", ".")
    hook = without("pydantic numpy rich", repo, "hook", "commit")
    assert "weakens-test" in hook.stdout and not hook.stderr
    ranked = without("pydantic", repo, "rank")
    assert (ranked.returncode, ranked.stderr) == (0, "")
