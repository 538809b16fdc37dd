"""The diff, the task list, the page and the record."""

import re
from dataclasses import replace

import pytest
import yaml

from qa_gate import api
from qa_gate.links import links_to
from tests.release.story import TEAM
from tests.samples import function, module, ranked, units


def test_the_diff_holds_flags_and_then_the_selection_in_order(story):
    text, ranking = story.repo.run("rank", "--format=diff").out, ranked(story.repo)
    wanted = [unit for unit in units(ranking).values() if unit["selected"] or unit["beyond_budget"]]
    wanted.sort(key=lambda unit: -unit["expected_defects"])
    assert re.findall(r"^# Read \d+ of \d+, (\w+)", text, re.MULTILINE) == [
        unit["name"] for unit in wanted
    ]
    assert (
        text.index("# Check src/queue.py:2")
        < text.index("-    if value is None:")
        < text.index("# Read 1")
    )
    assert "\x1b" not in text and all(line[:1] in "#-+@ " for line in text.split("\n"))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_pull_requests_diff_is_true_to_both_versions(repo, ending):
    def text(*names, **options):
        return module(*names, **options).rstrip("\n").replace("\n", ending)

    before = {"a.py": text("a", "gone", "b", branches=40), "old.py": text("old"), "c.py": text("c")}
    after = {
        "a.py": text("a", "b", branches=40, a=1, b=2),
        "old.py": None,
        "new.py": text("new", branches=5),
        "c.py": f"LIMIT = f(3){ending}" + text("c"),
    }
    repo.commit("Start", before)
    repo.git("switch", "-c", "work")
    repo.commit("Change", after)
    output = repo.run("rank", "--format=diff", "--budget=100%").out
    signs = ""
    for part in output.split("\n\n# ")[1:]:
        sides = re.search(r"--- (?:a/)?(.*)\n\+\+\+ (?:b/)?(.*)", part).groups()
        for *numbers, body in re.findall(
            r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@.*((?:\n[-+ ].*)*)", part
        ):
            rows = body.split("\n")[1:]
            signs += "".join(row[0] for row in rows)
            for files, path, first, count, other in zip(
                (before, after), sides, numbers[::2], numbers[1::2], "+-", strict=True
            ):
                lines = files.get(path, "").splitlines()[int(first) - 1 :][: int(count)]
                assert [row[1:] for row in rows if row[0] != other] == lines
    assert output.count(" of 6, ") == len(units(ranked(repo))) == 6
    assert signs.count("-") > 80 and signs.count(" ") < 30


def test_code_in_the_diff_gives_a_runner_no_command(repo):
    text = 'def f(a):\n    """\n::error::hi\n    """\n    return g(a, {})\n'
    repo.commit("Start", {"a.py": text.format(1)})
    repo.write({"a.py": text.format('"##[error]"')})
    output = repo.run("rank", "--format=diff").out
    assert "error::hi" in output and not re.search(r"(?m)^\s*::|##\[", output)


def test_markdown_is_a_task_list_for_each_person(story):
    text = story.repo.run("rank", TEAM, "--format=markdown").out
    ranking = ranked(story.repo, TEAM)
    assert text.count("- [ ] ") == 1 + sum(
        bool(unit["assignee"]) for unit in units(ranking).values()
    )
    assert re.findall(r"### `(\w+)`", text) == ranking["team"]
    assert "(https://github.com/team/app/pull/40)" in text and "secret" not in text
    assert not re.search(r"@all|<img|\[a\]|\x1b", re.sub(r"`[^`]*`", "", text))


@pytest.mark.parametrize(("copies", "is_whole"), [(12, True), (40, True), (400, False)])
def test_a_long_task_list_fits_an_issue(story, copies, is_whole):
    ranking = api.rank(api.Project.open(story.repo.path))
    files = [
        replace(file, path=path, units=tuple(replace(unit, path=path) for unit in file.units))
        for number in range(copies)
        for file in ranking.files
        for path in [f"copy{number}/{file.path}"]
    ]
    large = replace(ranking, files=tuple(files))
    text = api.render_ranking(large, "markdown")
    assert 20_000 < len(text.encode()) <= 65_000
    assert (
        all(unit.path in text for unit in large.to_read)
        == is_whole
        == ("more. `qa-gate" not in text)
    )


@pytest.mark.parametrize(
    ("remote", "environment", "expected"),
    [
        ("git@github.com:a/b.git", {}, "https://github.com/a/b/pull/7"),
        ("ssh://git@ssh.github.com:443/a/b", {}, "https://github.com/a/b/pull/7"),
        ("git@github.com-work:a/b", {}, "https://github.com/a/b/pull/7"),
        (
            "https://x:token@gitlab.example.org/a/b/c.git/",
            {},
            "https://gitlab.example.org/a/b/c/-/merge_requests/7",
        ),
        (
            "git@code.example:a/b",
            {"GITHUB_SERVER_URL": "https://code.example"},
            "https://code.example/a/b/pull/7",
        ),
        ("git@code.example:a/b", {"GITHUB_SERVER_URL": "https://github.com"}, None),
        ("/srv/github.com/a/b", {}, None),
        ("https://github.com/a/b)<script>", {}, None),
    ],
)
def test_links_come_from_the_remote(remote, environment, expected):
    links = links_to(remote, environment)
    assert (links and links.pull(7)) == expected


def test_a_page_names_its_repository_as_the_host_does_or_else_by_its_folder(story, repo):
    repo.commit("Start", {"a.py": module("a")})
    assert "<title>team/app: " in story.repo.run("rank", "--format=html").out
    assert f"<header>{repo.path.name}</header>" in repo.run("rank", "--format=html").out


def test_a_tick_lasts_while_its_code_stays_the_same(repo):
    def keys():
        return set(
            re.findall(r'data-key="(.*?)"', repo.run("rank", "--format=html", "--budget=100%").out)
        )

    repo.commit("Start", {"a.py": module("a")})
    repo.write({"a.py": module("a", "b", "c")})
    before = keys()
    repo.write({"a.py": "# Moved down.\n" + module("a", "b") + function("c", 3)})
    assert len(before) == 2 and len(before & keys()) == 1


def test_the_whole_trees_page_shows_its_code_also_from_the_cache(story):
    pages = [story.repo.run("rank", "--all", "--format=html", TEAM).out for _ in range(2)]
    assert pages[0] == pages[1] and "acquire_step" in pages[0] and "class=add" not in pages[0]


def test_a_release_review_speaks_for_its_selection(story, tmp_path):
    path, ranking = tmp_path / "review.yml", ranked(story.repo)
    assert story.repo.run("inspection", "new", "--release", "-o", path).status == 0
    record = yaml.safe_load(path.read_text())
    read = {
        place: unit
        for place, unit in units(ranking).items()
        if unit["selected"] or unit["beyond_budget"]
    }
    assert {
        (file["path"], name) for file in record["files"] for name in file.get("places", ())
    } == read.keys()
    lines = sum(unit["lines"] for unit in read.values())
    assert record["changed_lines"] == lines
    path.write_text(path.read_text().replace("\nreviewers:", "\nreviewers: [ana, ben]"))
    text = " ".join(story.repo.run("inspection", "estimate", path).out.split())
    assert f"{lines / ranking['changed_lines']:.0%} of the release's changed lines" in text
    sample = story.repo.run("inspection", "estimate", path, "--format=json").json["sample"]
    assert sample["share_of_risk"] == pytest.approx(
        sum(u["risk_share"] for u in read.values()), abs=0.001
    )
    assert story.repo.run("inspection", "new", "--release", "--base=HEAD~2").status == 2
