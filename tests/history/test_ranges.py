"""What `rank` chooses with no arguments."""

import pytest

from tests.samples import module, ranked
from tests.support import Repo, run


def add(repo, name, *tags):
    commit = repo.commit(f"Add {name}", {f"{name}.py": module(name)})
    for tag in tags:
        repo.git("tag", tag)
    return commit


def paths(ranking):
    return sorted(file["path"] for file in ranking["files"])


def test_a_branch_and_its_uncommitted_work_against_the_default_branch(repo):
    fork = add(repo, "old", "v1.0.0")
    repo.git("branch", "topic")
    add(repo, "later")
    repo.git("switch", "topic")
    add(repo, "committed")
    assert paths(ranked(repo)) == ["committed.py"]
    repo.write({"new.py": module("new"), "staged.py": module("staged"), "old.py": module("edit")})
    repo.write({"ignored.py": module("no"), ".git/info/exclude": "ignored.py"})
    repo.git("add", "staged.py")
    ranking = ranked(repo)
    assert paths(ranking) == ["committed.py", "new.py", "old.py", "staged.py"]
    assert (ranking["base"], ranking["uncommitted"]) == (fork, True)
    assert "topic and uncommitted work against main" in repo.run("rank").out
    assert paths(ranked(repo, "--head", "topic")) == ["committed.py"]


def test_uncommitted_code_on_the_default_branch_but_not_a_stray_note(repo):
    add(repo, "old", "v1.0.0")
    add(repo, "unreleased")
    repo.write({"notes.txt": "Remember"})
    assert paths(ranked(repo)) == ["unreleased.py"]
    repo.write({"new.py": module("new")})
    assert paths(ranked(repo)) == ["new.py"]


def test_with_no_tag_the_whole_tree(repo):
    add(repo, "only")
    ranking = ranked(repo)
    assert (ranking["base"], paths(ranking), ranking["adapted"]) == (None, ["only.py"], False)
    assert "starting model ranked alone" in " ".join(repo.run("rank").out.split())


@pytest.mark.parametrize(
    ("older", "release", "decoys"),
    [
        ("v1.9.0", "v1.10.0", ["v2.0.0-rc.1", "v2.0.0rc1", "v2.0.0.dev0", "v2.0.0-beta.1.2"]),
        ("v0.9", "1.0", ["plugin@7.0.0", "plugin@7.1.0", "sub/v3.0.0", "nightly", "20260101"]),
        ("tool-8_9_1", "tool-8_10_0", ["tiny-tool-9_0_0", "rc-8_11_0-1"]),
        ("lib-4.0.Final", "lib-4.1.Final", ["lib-5.0.Alpha1"]),
    ],
)
def test_the_last_release_is_the_nearest_final_version_of_the_main_family(
    repo, older, release, decoys
):
    add(repo, "first", older)
    base = add(repo, "second", release)
    add(repo, "third", *decoys)
    add(repo, "fourth")
    ranking = ranked(repo)
    assert (ranking["base"], ranking["range"]) == (base, f"everything since release {release}")


def test_a_tag_on_head_is_not_counted_and_the_config_names_the_family(repo):
    first = add(repo, "first", "v1.0.0")
    second = add(repo, "second", "app-3")
    add(repo, "third")
    repo.git("tag", "-a", "-m", "Release", "v1.1.0")
    assert ranked(repo)["base"] == first
    repo.write({".qa-gate/config.yml": "release_tags: app-*\n"})
    assert ranked(repo)["base"] == second


def test_a_release_tagged_off_the_main_line_and_a_maintenance_branch(repo):
    add(repo, "first", "v1.0.0")
    fork = add(repo, "second")
    repo.git("switch", "-c", "1.1.x")
    release = add(repo, "version", "v1.1.0")
    add(repo, "patch")
    repo.git("switch", "main")
    add(repo, "third")
    assert ranked(repo)["base"] == fork
    add(repo, "fourth", "v2.0.0")
    repo.git("switch", "1.1.x")
    assert ranked(repo)["base"] == release


def test_other_default_branches_clones_and_detached_heads(tmp_path):
    repo = Repo.create(tmp_path / "repo", branch="canary")
    release = add(repo, "first", "v1.0.0")
    fork = add(repo, "second")
    assert ranked(repo)["base"] == release
    repo.git("clone", ".", "../clone")
    clone = Repo(tmp_path / "clone", repo.time)
    clone.git("switch", "--detach")
    assert ranked(clone)["base"] == release
    add(clone, "third")
    assert ranked(clone)["base"] == fork


def test_bare_clones_linked_work_trees_and_subfolders_agree(repo, tmp_path):
    add(repo, "first", "v1.0.0")
    repo.commit("Add", {"src/deep/a.py": module("a"), "src/b.py": module("b")})
    expected = ranked(repo)
    repo.git("clone", "--bare", ".", "../bare.git")
    repo.git("worktree", "add", "--detach", "../linked")
    for folder in (tmp_path / "bare.git", tmp_path / "linked", repo.path / "src"):
        assert run("rank", "--format=json", cwd=folder).json == expected
    assert run("-C", "repo", "rank", "--format=json", cwd=tmp_path).json == expected
    assert paths(run("rank", "deep", "--format=json", cwd=repo.path / "src").json) == [
        "src/deep/a.py"
    ]


def test_git_flow(repo):
    add(repo, "first", "v1.0.0")
    repo.git("switch", "-c", "develop")
    add(repo, "released")
    repo.git("switch", "main")
    repo.merge("develop", "Merge branch 'release/1.1'")
    repo.git("tag", "v1.1.0")
    repo.git("switch", "-c", "hotfix/crash")
    add(repo, "hotfix")
    assert paths(ranked(repo)) == ["hotfix.py"]
    repo.git("switch", "develop")
    add(repo, "unreleased")
    assert paths(ranked(repo)) == ["unreleased.py"]
    repo.git("switch", "-c", "feature/mine")
    add(repo, "mine")
    assert paths(ranked(repo)) == ["mine.py"]
    assert paths(ranked(repo, "--head=HEAD")) == ["mine.py", "unreleased.py"]


def test_a_fork_with_stale_copies_of_main_and_a_remote_that_is_deployed_to(repo):
    stale = add(repo, "first")
    fork = add(repo, "theirs")
    repo.git("switch", "-c", "topic")
    tip = add(repo, "mine")
    repo.git("branch", "--force", "main", stale)
    for remote, commit in {"origin": stale, "upstream": fork, "heroku": tip}.items():
        repo.git("update-ref", f"refs/remotes/{remote}/main", commit)
    assert ranked(repo)["base"] == fork
    repo.git("branch", "-D", "main")
    assert ranked(repo, "--base=main")["base"] == fork


def test_tags_and_numbers_that_name_no_earlier_release(repo):
    add(repo, "first", "v3.0.0")
    release = add(repo, "second", "v5.0.0")
    add(repo, "third")
    repo.git("tag", "-am", "Candidate", "v6.0.0-rc1")
    repo.git("tag", "-am", "A tag of that tag", "v6.0.0", "v6.0.0-rc1")
    assert ranked(repo)["base"] == release
    repo.git("switch", "--orphan", "library")
    add(repo, "theirs", "v9.0.0")
    repo.git("switch", "main")
    assert ranked(repo)["base"] == release
    repo.git("tag", "-d", "v6.0.0")
    repo.git("switch", "-c", "release/sprint-3")
    assert ranked(repo)["base"] == release


def test_a_branch_and_a_tag_of_one_name(repo):
    add(repo, "first", "topic")
    repo.git("switch", "-c", "topic")
    add(repo, "mine", "main")
    assert paths(ranked(repo)) == paths(ranked(repo, "--head=heads/topic")) == ["mine.py"]
    for option in ("--head=topic", "--base=main"):
        assert "ambiguous" in repo.run("rank", option).err


def test_grafts_and_replace_refs_are_ignored(repo):
    add(repo, "first", "v1.0.0")
    head = add(repo, "second")
    expected = ranked(repo)
    repo.git("replace", "--graft", head)
    repo.write({".git/info/grafts": head + "\n"})
    assert ranked(repo, "--cache-dir=../other") == expected


def test_a_bare_repository_whose_head_was_never_pushed(repo, tmp_path):
    add(repo, "first")
    repo.git("switch", "-c", "topic")
    add(repo, "mine")
    repo.git("init", "--bare", "--initial-branch=master", "../bare.git")
    repo.git("push", "../bare.git", "main", "topic")
    assert ranked(Repo(tmp_path / "bare.git"), "--head=topic") == ranked(repo)


def test_a_repository_with_sha256_hashes(tmp_path):
    (tmp_path / "repo").mkdir()
    repo = Repo(tmp_path / "repo")
    repo.git("init", "--object-format=sha256", "--initial-branch=main")
    add(repo, "first", "v1.0.0")
    add(repo, "second")
    assert paths(ranked(repo)) == ["second.py"]
