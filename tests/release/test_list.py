"""What a release's ranking holds."""

import csv

import pytest

from tests.release.story import GUARD, PEOPLE
from tests.samples import fixes, function, long_history, module, ranked, units


def test_each_unit_knows_the_change_that_wrote_it(story):
    found = units(ranked(story.repo))
    assert found["src/pool.py", "acquire"]["written_by"] == [story.pool, story.fix]
    assert found["src/part_5.py", "step_5_0"]["written_by"] == [story.authors["src/part_5.py"][1]]
    assert not any(path == "src/cache.py" for path, _ in found)


def test_sweeps_and_version_numbers_come_last_and_are_not_selected(story):
    found = units(ranked(story.repo, "--budget=100%"))
    sunk = [unit for (path, _), unit in found.items() if "user_" in path or "about" in path]
    rest = [unit for unit in found.values() if unit not in sunk]
    assert [unit["mechanical"] for unit in sunk].count(True) == 8 == len(sunk) - 1
    assert max(unit["priority"] for unit in sunk) < min(unit["priority"] for unit in rest)
    assert not any(unit["selected"] for unit in sunk) and all(unit["selected"] for unit in rest)


@pytest.mark.parametrize("files", [6, 60])
def test_real_work_inside_a_sweep_does_not_sink(repo, files):
    def callers(name):
        return {
            f"m{n}.py": f"def f{n}(a):\n    b = {name}(a, {n})\n    c = b + 1\n    return c\n"
            for n in range(files)
        }

    repo.commit("Start", {"core.py": function("core", 1), **callers("old")})
    repo.git("tag", "v1.0.0")
    repo.commit("Rename, and more", {"core.py": function("core", 4), **callers("new")})
    repo.commit("Note it", {"README.md": "Hello"})
    found = units(ranked(repo))
    assert [path for (path, _), unit in found.items() if not unit["mechanical"]] == ["core.py"]
    assert found["core.py", "core"]["selected"]


@pytest.mark.parametrize(
    ("old", "new", "sinks"),
    [
        ('"Could not open the file"', '"The file could not be opened"', True),
        ('"""Lists files.\n """', '"""Lists files.\n\n Use -a to see them all.\n """', True),
        ('"Could not open the file"', '"Could not open the file", a', False),
        ('a.__str__(), "Could not open it"', 'a.__repr__(), "It could not be read"', False),
        ('"/etc/hosts"', '"/etc/passwd"', False),
        ('"w", "Write to the file now"', '"a", "Append to the file now"', False),
        ('"select id from mail order by sent_to"', '"select id from mail order by to desc"', False),
    ],
)  # fmt: skip
def test_reworded_messages_sink_and_other_strings_do_not(repo, old, new, sinks):
    code = "def say(a):\n    if a:\n        a += 1\n    show({})\n    return a\n"
    repo.commit("Start", {"say.py": code.format(old)})
    repo.git("tag", "v1.0.0")
    repo.commit("Reword", {"say.py": code.format(new)})
    repo.commit("feat: more", {"more.py": function("more", 3)})
    assert units(ranked(repo, "--budget=100%"))["say.py", "say"]["selected"] != sinks


@pytest.mark.parametrize(
    ("path", "old", "new", "sinks"),
    [
        ("a.py", "def f(a, b=1):", "def f(a: int, b: int = 1) -> int:", True),
        ("a.py", "def f(a: list[int], b=1):", "def f(\n    a: set[int],\n    b=1,\n):", True),
        ("a.py", "def f(a, b=1):", "def f(a: int, b: int = 2):", False),
        ("a.py", "def f(a, b):", "def f(b: int, a: int):", False),
        ("a.py", "@app.get('/')\ndef f(a: int):", "@app.get('/')\ndef f(a: str):", False),
        ("a.ts", "function f(a: any) {", "function f<T>(a: T): T {", True),
        ("a.ts", "function f(a: any = {k: 1}) {", "function f(a: object = {k: 2}) {", False),
    ],
)
def test_type_annotations_sink_unless_they_run(repo, path, old, new, sinks):
    body = "\n    a += 1\n    a *= 2\n    a -= 3\n    return a\n" + "}\n" * (path == "a.ts")
    repo.commit("Start", {path: old + body})
    repo.git("tag", "v1.0.0")
    repo.commit("Annotate", {path: new + body})
    repo.commit("feat: more", {"more.py": function("more", 3)})
    assert units(ranked(repo))[path, "f"]["mechanical"] == sinks


def test_merged_changes_have_their_pull_requests_authors_and_later_fixes(story):
    release = ranked(story.repo)["release"]
    changes = {change["commit"]: change for change in release["changes"]}
    pool = changes[story.pool]
    assert (pool["pull_request"], pool["author"]) == (40, "Ben Ng")
    assert [fix["commit"] for fix in pool["fixed_by"]] == [story.fix]
    assert story.undoing in release["second_look"] and story.sweep not in release["second_look"]
    assert sum(change["risk_share"] for change in changes.values()) == pytest.approx(1)
    text = " ".join(story.repo.run("rank").out.split())
    assert "Changes worth a second look" in text and "from #40 by Ben Ng" in text


def test_a_fix_that_the_release_itself_took_back_is_flagged(story):
    (flag,) = ranked(story.repo)["flags"]
    assert (flag["kind"], flag["path"], flag["line"]) == ("undoes-fix", "src/queue.py", 2)
    assert (flag["commit"], flag["change"]) == (story.guard, story.undoing)


def test_so_is_the_guard_of_a_fix_whose_other_lines_stand(repo):
    plain = module("push", "pop")
    guarded = plain.replace("def push(value):\n", f"def push(value):\n{GUARD}")
    repo.commit("Start", {"queue.py": plain, "sizes.py": function("size")})
    repo.git("tag", "v1.0.0")
    fix = repo.commit("fix: crash", {"queue.py": guarded, "sizes.py": function("size", 20)})
    dropping = repo.commit("Simplify", {"queue.py": plain})
    (flag,) = ranked(repo)["flags"]
    assert (flag["kind"], flag["commit"], flag["change"]) == ("undoes-fix", fix, dropping)


def test_flags_name_their_change_and_lapse_once_put_right(repo):
    plain = module("push", "pop")
    guarded = plain.replace("def push(value):\n", f"def push(value):\n{GUARD}")
    repo.commit("Start", {"old.py": guarded, "new.py": plain.replace("pop", "peek")})
    repo.git("tag", "v1.0.0")
    repo.commit("feat: more", {"old.py": guarded + function("size")})
    dropping = repo.commit("Simplify", {"old.py": plain + function("size")}, author=PEOPLE["ben"])
    for message, text in (("fix: crash", guarded), ("Tidy", plain), ("Guard again", guarded)):
        own = (
            text.replace("pop", "peek")
            .replace("value is None", "closed()")
            .replace("ValueError(value)", "Closed")
        )
        repo.commit(message, {"new.py": own})
    (flag,) = ranked(repo)["flags"]
    assert (flag["kind"], flag["path"], flag["change"]) == ("removes-guard", "old.py", dropping)


def test_a_release_is_compared_with_releases_or_with_nothing(repo):
    long_history(repo, 70)
    repo.git("tag", "v1.5.0", "HEAD~20")
    alone = ranked(repo)
    assert (alone["risk_percentile"], alone["fix_rate"], alone["release"]["earlier"]) == (
        None,
        None,
        [],
    )
    assert "riskier" not in repo.run("rank").out
    for minor, back in enumerate((66, 36, 30, 25), 1):
        repo.git("tag", f"v1.{minor}.0", f"HEAD~{back}")
    earlier = ranked(repo)["release"]["earlier"]
    assert [(each["tag"], each["changes"]) for each in earlier] == [
        ("v1.5.0", 5),
        ("v1.4.0", 5),
        ("v1.3.0", 6),
        ("v1.2.0", 30),
    ]
    assert "riskier than 3 of the last 4 releases" in " ".join(repo.run("rank").out.split())


def test_a_release_after_a_patch_release_on_a_branch(repo):
    repo.commit("Start", {"a.py": module("a"), "b.py": module("b")})
    repo.git("switch", "-c", "stable")
    repo.commit("fix: crash", {"a.py": module("a", a=1)})
    repo.git("tag", "v1.0.1")
    repo.git("switch", "main")
    early = repo.commit("feat: grow b", {"b.py": module("b", branches=5)})
    repo.merge("stable", "Merge branch 'stable'")
    late = repo.commit("feat: grow a", {"a.py": module("a", branches=6, a=1)})
    for _ in ("cold", "warm"):
        ranking = ranked(repo)
        assert [units(ranking)[f"{name}.py", name]["written_by"] for name in "ab"] == [
            [late],
            [early],
        ]
        assert len(ranking["release"]["changes"]) == 2


def test_only_a_range_of_merged_changes_is_a_release(story):
    repo = story.repo
    assert (
        ranked(repo, "--base=v1.0.0")["release"] and ranked(repo, "--base=tags/v1.0.0")["release"]
    )
    assert ranked(repo, "--base=HEAD~9")["release"] is None
    assert (
        ranked(repo, "--base=v1.0.0", "--head", story.authors["src/part_0.py"][1])["release"]
        is None
    )


def test_uncommitted_work_on_top_of_a_release(repo):
    repo.commit("Start", {"a.py": module("a")})
    repo.git("tag", "v1.0.0")
    first = repo.commit("feat: b", {"a.py": module("a", "b")})
    repo.commit("feat: c", {"c.py": module("c")})
    repo.write({"a.py": module("z", "a", "b"), "d.py": module("d")})
    found = units(ranked(repo, "--base=v1.0.0"))
    assert (found["a.py", "b"]["written_by"], found["d.py", "d"]["written_by"]) == ([first], [])
    assert repo.run("rank", "--base=v1.0.0", "--assign=ana", "--format=html").status == 0


def test_the_backtest_scores_releases_as_rank_did(repo, tmp_path):
    long_history(repo, 200, days=4)
    assert "too little history" in repo.run("backtest", "--releases").out
    for minor, back in enumerate((190, 160, 130, 100, 10)):
        repo.git("tag", f"v1.{minor}.0", f"HEAD~{back}")
    export = tmp_path / "units.csv"
    result = repo.run(
        "backtest", "--releases", "--no-forests", "--format=json", "--export", export
    ).json
    assert result["releases"] == ["v1.1.0", "v1.2.0", "v1.3.0"] and result["defects"] > 0
    assert result["methods"].keys() >= {"qa-gate", "random", "hotspots", "optimal"}
    commit = repo.git("rev-parse", "v1.2.0")
    rows = [
        row for row in csv.DictReader(export.read_text().splitlines()) if row["commit"] == commit
    ]
    then = units(ranked(repo, "--base=v1.1.0", "--head=v1.2.0"))
    assert {(row["path"], row["name"]): float(row["priority"]) for row in rows} == {
        place: unit["priority"] for place, unit in then.items()
    }
    later = {
        fix["subject"].split()[-1]
        for fix in fixes(repo)
        if fix["commit"] in repo.git("rev-list", "v1.2.0..")
    }
    assert {row["name"] for row in rows if float(row["defects"])} <= later
    assert "v1.3.0" in repo.run("backtest", "--releases", "--no-forests", "--details").out
    assert repo.run("backtest", "--releases", "--all").status == 2
