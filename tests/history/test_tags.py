"""Which tag `rank` takes for the last release."""

import random

import pytest

from qa_gate.git.tags import Tag, final_releases, main_family
from tests.samples import module, ranked
from tests.support import DAY


def tagged(repo, history):
    """A commit for each word, a week apart. `+` joins the tags of one, and `.` has none."""
    for number, tags in enumerate([*history.split(), "."]):
        repo.commit("Add", {f"part{number}.py": module("a")}, days=7)
        for tag in tags.strip(".").split("+"):
            if tag:
                repo.git("tag", tag)


@pytest.mark.parametrize(
    ("history", "release"),
    [
        ("v1.0.0 v0.2.0 v0.3.0", "v0.3.0"),
        ("v9.9.9 app-1.0 app-1.1 app-1.2 app-1.3", "app-1.3"),
        ("rel-3-1-9 rel-3-1-10", "rel-3-1-10"),
        ("pcre2-10.9 pcre2-10.10", "pcre2-10.10"),
        ("Release-20250105 Release-20250612", "Release-20250612"),
        ("2025-05-02 2025-06-12 2025-06-12.2", "2025-06-12.2"),
        ("2025.06.12 2025.06.12-1", "2025.06.12-1"),
        ("RELEASE.2025-02-01T00-00-00Z", "RELEASE.2025-02-01T00-00-00Z"),
        ("tool-2-3-3-rel tool-2-4-rel", "tool-2-4-rel"),
        ("2025b 2025c", "2025c"),
        ("3.6 3.7 3.7a", "3.7a"),
        ("V_9_8_P1 V_9_9_P1", "V_9_9_P1"),
        ("7.1.2-9 7.1.2-10", "7.1.2-10"),
        # Candidates, and tags that move along with the releases.
        ("v1.0.0 v2.0.0-0", "v1.0.0"),
        ("v1.0.0-0 v1.0.0-1 v1.0.0 v1.1.0-0 v1.1.0-1", "v1.0.0"),
        ("1.0 2.0b", "1.0"),
        ("v1.0.0 v1.1.0 v1+v1.1", "v1.1.0"),
        # A second family.
        ("v1.0.0 2024.03.0 v1.0.1 v1.1.0 2024.05.1", "v1.1.0"),
        ("2024.1 v0.1.0 2024.2 2024.3 v0.1.1 2024.4", "2024.4"),
        ("v1.0 v1.1 chart-0.1.0 chart-0.2.0 chart-0.3.0", "v1.1"),
        ("web-1.0 web-extra-0.1 web-extra-0.2 web-1.1 web-extra-0.3", "web-1.1"),
        ("app-1.0 deploy-20250101 deploy-20250102 deploy-20250103", "app-1.0"),
        # A project that changes its habit.
        ("v1.0 v1.1 v1.2 2025.1 2025.2", "2025.2"),
        ("2024.1 2024.2 2024.3 v1.0.0 v1.1.0", "v1.1.0"),
        ("v1.0 v1.1 v1.2 app-v1.3", "app-v1.3"),
        ("1.0+app-1.0 1.1+app-1.1 app-1.2 app-1.3", "app-1.3"),
        ("app-1.0 app-1.1 app-1.2 app-1.3 v1.4", "v1.4"),
    ],
)  # fmt: skip
def test_the_last_release(repo, history, release):
    tagged(repo, history)
    ranking = ranked(repo)
    assert ranking["range"] == f"everything since release {release}"
    assert ranking["base"] == repo.git("rev-parse", release)


def test_bookmarks_are_no_releases(repo):
    tagged(repo, "backup-20250101 build-2025 issue-42 nightly-2025-06-12 nightly-2025-06-13")
    repo.git("tag", "v1.0.0", "HEAD^{tree}")
    assert ranked(repo)["base"] is None


def test_a_patch_of_an_older_branch_is_not_the_last_release_even_once_merged(repo):
    tagged(repo, "v1.0.0 . v2.0.0")
    repo.git("switch", "-c", "1.0.x", "v1.0.0")
    repo.commit("Patch", {"patch.py": module("a")})
    repo.git("tag", "v1.0.1")
    repo.git("switch", "main")
    assert ranked(repo)["range"].endswith("v2.0.0")
    repo.merge("1.0.x", "Merge branch '1.0.x'")
    assert ranked(repo)["range"].endswith("v2.0.0")


def test_a_release_comes_before_the_backport_that_was_made_from_it(repo):
    tagged(repo, "v3.0.0 v4.0.0")
    repo.git("switch", "-c", "releases/v3", "v4.0.0")
    repo.commit("Backport", {"patch.py": module("a")})
    repo.git("tag", "v3.1.0")
    repo.git("switch", "main")
    assert ranked(repo)["range"].endswith("v4.0.0")


def test_later_tags_do_not_change_the_release_of_an_earlier_head(repo):
    tagged(repo, "v1.0 v1.1")
    head = repo.git("rev-parse", "HEAD")
    tagged(repo, "2025.1 2025.2 2025.3")
    assert ranked(repo, "--head", head)["range"].endswith("v1.1")


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_the_output_names_the_tag(repo, form):
    tagged(repo, "rel-3-1-10")
    assert "rel-3-1-10" in repo.run("rank", "--format", form).out


@pytest.mark.parametrize("seed", range(40))
def test_any_habit_is_found_among_candidates_and_other_tags(seed):
    chance = random.Random(seed)
    prefix = chance.choice(["", "v", "rel-", "R_", "tool-", "tool2-v", "@scope/tool@", "release/"])
    separator, tags, version = chance.choice("._-"), [], [chance.choice([0, 3, 2024]), 0, 0]
    for number in range(chance.randint(5, 15)):
        version[chance.choice([1, 2])] += 1
        name = prefix + separator.join(map(str, version))
        noise = chance.choice([f"{name}-rc1", f"{name}.dev3", f"pr-{number}", "latest", "x" * 200])
        tags += [Tag(name, f"a{number}", number * DAY), Tag(noise, f"b{number}", number * DAY + 1)]
    chance.shuffle(tags)
    assert main_family(final_releases(tags))[-1].tag == name
