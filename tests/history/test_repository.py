"""Repositories that cannot be ranked, and settings that must not matter."""

import os
import re
import subprocess

import pytest

from qa_gate.change.analyser import open_analyser
from qa_gate.git.diffs import hunks_between
from qa_gate.history.project import Project
from tests.samples import module, ranked, skipped
from tests.support import Repo, run


@pytest.fixture
def two_commits(repo):
    repo.commit("Start", {"app.py": module("a", "b"), "é old.py": module("c", "d", "e")})
    moved = {"é old.py": None, "é new.py": module("c", "d", "e", e=1)}
    repo.commit("fix: crash", {"app.py": module("a", "b", b=1)} | moved)
    return repo


def refusal(result, status=2):
    assert (result.status, result.out) == (status, "")
    assert "Traceback" not in result.err
    return result.err


def test_no_repository_and_no_commits(repo, tmp_path):
    assert "not in a git repository" in refusal(run("rank", cwd=tmp_path))
    assert "no commits yet" in refusal(repo.run("rank"))


@pytest.mark.parametrize("revision", ["nonesuch", "--output=written", "HEAD~9", "^HEAD", ""])
def test_an_unknown_revision(two_commits, revision):
    assert "Unknown revision" in refusal(two_commits.run("rank", f"--base={revision}"))
    assert not (two_commits.path / "written").exists()


def test_no_merge_base(two_commits):
    two_commits.git("switch", "--orphan", "pages")
    two_commits.commit("Start again", {"site.py": module("site")})
    assert "no merge base" in refusal(two_commits.run("rank"))


def test_a_bad_config_budget_or_path(two_commits):
    assert "out of range" in refusal(two_commits.run("rank", "--budget", "120%"))
    assert "No file in the repository matches" in refusal(two_commits.run("rank", "nonesuch"))
    two_commits.write({".qa-gate/config.yml": "effort: lines\nbuget: 10%\n"})
    assert re.search(r"config.yml\D+2.*budget", refusal(two_commits.run("rank")))


def test_a_repository_of_another_user(two_commits, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "another user" in refusal(two_commits.run("rank"))


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_an_incomplete_clone_gets_a_command_that_mends_it(two_commits, tmp_path, option):
    two_commits.git("config", "uploadpack.allowFilter", "true")
    two_commits.git("clone", option, two_commits.path.as_uri(), "../clone")
    clone = Repo(tmp_path / "clone")
    packs = clone.git("count-objects", "-v")
    message = refusal(clone.run("rank"))
    assert ("shallow" if "depth" in option else "partial") in message
    assert clone.git("count-objects", "-v") == packs
    subprocess.run(message.partition("Run: ")[2], shell=True, cwd=clone.path, check=True)
    assert ranked(clone) == ranked(two_commits)


def test_a_missing_object_matters_only_if_it_is_code(repo):
    repo.commit("Start", {"app.py": module("a"), "data.bin": "old"})
    repo.commit("Add", {"app.py": module("a", "b"), "data.bin": None, "video.mp4": "new"})
    repo.commit("Add", {"app.py": module("a", "b", "c")})

    def lose(name):
        blob = repo.git("rev-parse", name)
        file = repo.path / ".git/objects" / blob[:2] / blob[2:]
        file.rename(repo.path.parent / blob)
        return lambda: (repo.path.parent / blob).rename(file)

    lose("HEAD~2:data.bin")
    whole = repo.run("rank", "--base=HEAD~", "--format=json", "--cache-dir=../other")
    assert whole.err == ""
    restore = lose("HEAD~2:app.py")
    assert "app.py" in repo.run("rank", "--base=HEAD~").err
    assert "missing" in skipped(ranked(repo, "--base=HEAD~2"))["app.py"]
    restore()
    assert ranked(repo, "--base=HEAD~") == whole.json


def test_user_settings_change_no_byte(two_commits, monkeypatch, tmp_path):
    repo = two_commits
    repo.commit("Add", {"app.py": module("z", "a", "b", a=2), "é new.py": module("c", "e")})

    def outputs(cache):
        commands = (["rank", "--base=HEAD~2"], ["rank", "--base=HEAD~"], ["rank"], ["fixes"])
        return [repo.run(*words, "--format=json", f"--cache-dir=../{cache}") for words in commands]

    plain = outputs("plain")
    settings = """diff.noprefix=true diff.mnemonicPrefix=true diff.algorithm=patience
        diff.renames=false diff.external=false diff.odd.textconv=false diff.context=9
        log.showSignature=true core.quotePath=false color.ui=always core.abbrev=5
        diff.orderFile=nonesuch i18n.logOutputEncoding=UTF-16 diff.interHunkContext=9
        status.showUntrackedFiles=no log.follow=true core.bigFileThreshold=1
        format.pretty=oneline"""
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    (tmp_path / "global").write_text((repo.path / ".git/config").read_text())
    repo.write({".gitattributes": "*.py diff=odd linguist-generated\n", ".mailmap": "X <a@b>"})
    repo.write({".git/info/attributes": "*.py -diff\n"})
    environment = {"LC_ALL": "tr_TR.ISO-8859-9", "TZ": "Asia/Tokyo", "GIT_DIFF_OPTS": "-u7"}
    for name, value in (environment | {"GIT_CONFIG_GLOBAL": str(tmp_path / "global")}).items():
        monkeypatch.setenv(name, value)
    assert outputs("odd") == plain
    assert [result.status for result in plain] == [0] * 4


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses these names")
def test_odd_paths_are_ranked_under_their_names(repo):
    names = ["a b.py", 'q"uote.py', "co:lon.py", "t\tab.py", "new\nline.py", "é.py", "-x.py"]
    names += [":(top)*.py", "back\\slash.py", os.fsdecode(b"latin\xe9.py")]
    repo.commit("Start", {name: module(f"f{n}") for n, name in enumerate(names)})
    repo.commit("fix: crash", {name: module(f"f{n}", branches=3) for n, name in enumerate(names)})
    repo.write({name: module(f"f{n}", branches=4) for n, name in enumerate(names)})
    for options in ((), ("--all",)):
        files = ranked(repo, *options)["files"]
        assert {file["path"]: file["past_defects"] for file in files} == dict.fromkeys(names, 1)
    for output in ("text", "csv", "markdown"):
        assert repo.run("rank", "--format", output).status == 0
    assert repo.run("explain", "--", "-x.py").status == 0


def test_an_external_diff_program_is_not_asked_for_hunks(two_commits, monkeypatch):
    blobs = [two_commits.git("rev-parse", f"{commit}:app.py") for commit in ("HEAD~", "HEAD")]
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "true")
    project = Project.open(two_commits.path)
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        assert hunks_between(analyser.history.objects, *blobs)
