"""The budget, the reasons, the models and the formats."""

import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate import api
from qa_gate.ranking.budget import Costs, select
from tests.samples import function, long_history, module, ranked, units


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(1, 60), st.integers(1, 90)), min_size=1, max_size=30
    ),
    st.floats(0.01, 1),
)
def test_either_limit_is_exceeded_only_when_nothing_fits(scored, budget):
    priorities, *costs = np.array(scored, float).T
    chosen, costs = select(priorities, Costs(*costs), budget), np.array(costs).T
    limits = budget * costs.sum(axis=0) + 1e-9
    if (costs > limits).any(axis=1).all():
        assert priorities[chosen].tolist() == [priorities.max()]
        return
    assert (costs[chosen].sum(axis=0) <= limits).all()
    for unit in set(range(len(costs))) - set(chosen):
        before = [other for other in chosen if priorities[other] >= priorities[unit]]
        assert (costs[[*before, unit]].sum(axis=0) > limits - 1e-9).any()


def change(repo, text, config=""):
    repo.commit("Start", {"base.py": module("base"), ".qa-gate/config.yml": config})
    repo.commit("Add", text if isinstance(text, dict) else {"a.py": text})
    return ranked(repo, "--base=HEAD~")


@pytest.mark.parametrize("budget", ["10%", "0.2", "50"])
def test_selected_units_fit_both_limits_and_files_fall_in_density(repo, budget):
    change(repo, {f"f{n}.py": module(f"a{n}", f"b{n}", branches=n) for n in range(8)})
    ranking = ranked(repo, "--base=HEAD~", "--budget", budget)
    spent = sum(unit["effort"] for unit in units(ranking).values() if unit["selected"])
    assert (
        0 < spent <= ranking["budget"] * 72 == pytest.approx(ranking["budget"] * ranking["effort"])
    )
    lines = sum(unit["lines"] for unit in units(ranking).values() if unit["selected"])
    assert lines <= ranking["budget"] * ranking["changed_lines"]
    densities = [file["density"] for file in ranking["files"]]
    assert densities == sorted(densities, reverse=True)
    for file in ranking["files"]:
        assert file["selected"] == any(unit["selected"] for unit in file["units"])
        assert file["density"] == pytest.approx(file["expected_defects"] / file["effort"], rel=1e-5)


def test_the_budget_hides_neither_the_main_risk_nor_a_critical_path(repo):
    files = {"a.py": function("large", 30) + function("tiny"), "auth.py": function("login", 12)}
    found = units(change(repo, files, "paths: {critical: [auth.py]}\n"))
    assert found["a.py", "large"]["beyond_budget"] == "main risk"
    assert found["auth.py", "login"]["beyond_budget"]
    text = repo.run("rank", "--base=HEAD~").out
    table = text.partition("Riskiest first")[2]
    assert table.index("large") < table.index("login")
    assert "tiny" not in table


def test_one_line_in_a_complex_function_can_win_and_a_long_table_cannot(repo):
    repo.commit("Start", {"a.py": function("knotty", 10)})
    table = "NAMES = [\n" + "".join(f'    "name {n}",\n' for n in range(300)) + "]\n"
    edit = function("knotty", 10).replace("value > 7:", "value >= 7:")
    repo.commit("Add", {"a.py": edit, "b.py": table, "c.py": module("x", "y", branches=30)})
    found = units(ranked(repo, "--base=HEAD~"))
    assert (found["a.py", "knotty"]["selected"], found["a.py", "knotty"]["lines"]) == (True, 2)
    assert (found["b.py", ""]["selected"], found["b.py", ""]["effort"]) == (False, 1)


def test_the_rate_of_later_fixes_is_given_only_where_history_supports_it(repo):
    long_history(repo, 300)
    repo.commit("feat: add", {"src/tiny.py": "LIMIT = 1\n"})
    repo.commit("feat: add", {"src/large.py": module(*"abcd", branches=5)})
    tiny, large = (
        ranked(repo, f"--base=HEAD~{n + 1}", f"--head=HEAD~{n}")["fix_rate"] for n in (1, 0)
    )
    assert tiny["similar"] < tiny["usual"] == large["usual"] < large["similar"]
    repo.run("backtest", "--no-forests", "--export=../units.csv")
    with (repo.path.parent / "units.csv").open() as file:
        rows = list(csv.DictReader(file))
    fixed = {row["commit"] for row in rows if float(row["defects"])}
    assert large["usual"] == pytest.approx(
        len(fixed) / len({row["commit"] for row in rows}), abs=0.03
    )
    for words in (
        ("--base=HEAD~200", "--head=HEAD~199"),
        ("--base=HEAD~40",),
        ("--base=HEAD~2", "src/tiny.py"),
    ):
        assert ranked(repo, *words)["fix_rate"] is None


def test_experts_are_still_active(repo):
    repo.commit("Start", {"a.py": module("a")}, author="Old <old@example.com>")
    repo.commit("Edit", {"a.py": module("a", a=1)}, days=400, author="Ben <ben@example.com>")
    repo.commit("Edit", {"a.py": module("a", a=2)})
    assert ranked(repo, "--base=HEAD~")["files"][0]["experts"] == ["Ben"]


def test_a_small_change_is_read_whole(repo):
    assert change(repo, module("a"))["small"]
    assert "Small: read it all" in repo.run("rank", "--base=HEAD~").out


def test_a_files_reasons_and_past_agree_with_git(repo):
    long_history(repo, 120)
    path = repo.path / "src/part_1.py"
    repo.commit("feat: add", {"src/part_1.py": path.read_text() + function("fresh", 4)})
    ranking = ranked(repo, "--base=HEAD~")
    (unit,) = units(ranking).values()
    assert unit["reasons"][0] == "new"
    fixed = repo.git("log", "--format=%H", "--grep=^fix", "--", path).split()
    assert ranking["files"][0]["past_defects"] == len(fixed) > 0
    explanation = repo.run("explain", path, "--base=HEAD~", "--format=json").json
    assert [fix["commit"] for fix in explanation["fixes"]] == fixed
    assert "raised by" in repo.run("explain", path, "--base=HEAD~").out


def test_a_larger_change_is_riskier_than_more_recent_ones(repo):
    long_history(repo, 60)
    repo.commit("feat: add", {"src/tiny.py": "LIMIT = 1\n"})
    repo.commit("feat: add", {"src/large.py": module(*"abcdefghij", branches=6)})
    tiny, large = (ranked(repo, f"--base=HEAD~{n + 1}", f"--head=HEAD~{n}") for n in (1, 0))
    assert tiny["risk_percentile"] < 50
    assert large["risk_percentile"] > 90


def test_explain_falls_back_to_the_whole_tree_and_names_skipped_files(repo):
    change(repo, module("a"))
    assert "whole tree" in repo.run("explain", "base.py", "--base=HEAD~").out
    assert "not ranked: configuration" in repo.run("explain", ".qa-gate/config.yml").out
    assert repo.run("explain", "nonesuch.py").status == 2


def test_the_papers_forests(repo):
    long_history(repo, 100)
    rankings = {name: ranked(repo, "--base=HEAD~3", "--model", name) for name in ("rf", "ad", "dd")}
    assert [ranking["model"] for ranking in rankings.values()] == ["rf", "ad", "dd"]
    rf, ad, dd = map(units, rankings.values())
    for key, unit in rf.items():
        assert 0 <= ad[key]["density"] <= unit["density"] <= 1
        assert dd[key]["expected_defects"] == pytest.approx(dd[key]["density"] * unit["effort"])
    young = ranked(repo, "--base=HEAD~97", "--head=HEAD~96", "--model=dd")
    assert (young["model"], young["adapted"]) == ("default", False)


def test_the_formats_and_the_api_agree(repo):
    long = "a_very_long_folder_name/" * 5 + "file.py"
    ranking = change(repo, {long: module(*"abcdef"), "=cmd.py": module("g")})
    rows = list(csv.DictReader(io.StringIO(repo.run("rank", "--base=HEAD~", "--format=csv").out)))
    assert {row["path"] for row in rows} == {long, "'=cmd.py"}
    assert len(rows) == len(units(ranking)) == 7
    assert max(map(len, repo.run("rank", "--base=HEAD~").out.splitlines())) <= 80
    direct = api.rank(api.Project.open(repo.path), base="HEAD~")
    assert direct.expected_defects == ranking["expected_defects"]


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--help", "numpy git jinja2"),
        ("--version", "numpy git jinja2"),
        ("rank --base=HEAD~", "sklearn scipy pandas matplotlib httpx"),
    ],
)
def test_commands_import_only_what_they_need(repo, words, unwanted):
    change(repo, module("a"))
    command = [sys.executable, "-X", "importtime", "-m", "qa_gate", *words.split()]
    log = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint(unwanted.split())
