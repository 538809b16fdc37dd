import os

import pytest

from tests.support import Repo


@pytest.fixture(autouse=True)
def _away_from_the_real_environment(monkeypatch):
    """No test sees the machine's git settings, or the CI job that runs it."""
    for name in list(os.environ):
        if name == "CI" or name.startswith(("GIT_", "GITHUB_", "GITLAB_", "CI_", "GH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("QA_GATE_TRACEBACK", "1")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")
