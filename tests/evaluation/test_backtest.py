import csv
from collections import defaultdict

import numpy as np
import pytest

from qa_gate.evaluation.backtest.found import Order, auc
from tests.samples import fixes, function, long_history, module, ranked, units
from tests.support import Repo


def exported(repo, *options):
    file = repo.path.parent / "units.csv"
    result = repo.run("backtest", "--format=json", "--export", file, *options).json
    with file.open(newline="") as rows:
        return result, list(csv.DictReader(rows))


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return long_history(Repo.create(tmp_path_factory.mktemp("backtest") / "repo"))


def test_its_scores_are_those_that_rank_gave_on_the_day(old):
    result, rows = exported(old, "--no-forests")
    by_commit = defaultdict(dict)
    for row in rows:
        by_commit[row["commit"]][row["path"], row["name"]] = (
            float(row["density"]),
            float(row["priority"]),
            int(row["effort"]),
            int(row["lines"]),
        )
    assert result["changes"] == len(by_commit) == 240 - 73 - 1
    for commit in list(by_commit)[::23]:
        ranking = ranked(old, f"--base={commit}~", f"--head={commit}", "--cache-dir=../rank")
        scores = {
            key: tuple(map(unit.get, ("density", "priority", "effort", "lines")))
            for key, unit in units(ranking).items()
        }
        assert scores == by_commit[commit]


def test_a_merged_pull_request_scores_as_it_did_while_open(repo):
    long_history(repo, 40)
    repo.git("switch", "-c", "topic")
    repo.commit("feat: add one", {"src/one.py": module("one", "two")})
    repo.commit("feat: add three", {"src/three.py": module("three")})
    while_open = units(ranked(repo))
    repo.git("switch", "main")
    repo.merge("topic", "Merge pull request #1 from ana/topic")
    repo.commit("Much later", days=400)
    _, rows = exported(repo, "--changes=1", "--no-forests")
    assert {row["name"]: float(row["density"]) for row in rows} == pytest.approx(
        {name: unit["density"] for (_, name), unit in while_open.items()}
    )


def test_a_change_scores_alike_whichever_others_are_replayed_with_it(repo):
    long_history(repo, 40)
    repo.commit("feat: add one", {"src/one.py": module("one")})
    overload = repo.commit("feat: overload it", {"src/one.py": module("one") + function("one", 4)})
    repo.commit("Much later", days=400)
    alone, together = (
        exported(repo, f"--changes={count}", "--no-forests", f"--cache-dir=../{count}")[1]
        for count in (1, 2)
    )
    assert alone and alone == [row for row in together if row["commit"] == overload]


def test_a_defect_is_split_by_traced_lines_and_expires_after_a_year(repo):
    repo.commit("Start", {"base.py": "LIMIT = 1\n"})
    repo.commit("Add", {"a.py": module("a", "b", "late")})
    repo.commit("fix: wrong results", {"a.py": module("a", "b", "late", a=1, b=1)}, days=100)
    repo.commit("fix: wrong result", {"a.py": module("a", "b", "late", a=1, b=1, late=1)}, days=300)
    result, rows = exported(repo)
    assert len(fixes(repo)) == 2
    assert {row["name"]: float(row["defects"]) for row in rows} == {"a": 0.5, "b": 0.5, "late": 0}
    assert "too little history" in result["verdict"]


def test_it_compares_with_every_baseline_and_reports_what_the_export_shows(old):
    result, rows = exported(old, "--changes=40")
    methods = result["methods"]
    assert list(methods) == [
        *("qa-gate", "random", "smallest first", "lines / effort", "decisions / cost"),
        *("past fixes", "hotspots"),
        *("rf", "ad", "dd", "optimal"),
    ]
    effort, defects, density = (
        np.array([float(row[name]) for row in rows]) for name in ("effort", "defects", "density")
    )
    order = np.lexsort((effort, -density))
    opened = order[np.cumsum(effort[order]) - effort[order] < 0.2 * effort.sum()]
    ddr = methods["qa-gate"]["pooled"]["ddr"]
    assert ddr["low"] <= ddr["value"] <= ddr["high"]
    assert ddr["value"] == pytest.approx(defects[opened].sum() / defects.sum(), abs=0.03)
    lines, priority = (
        np.array([float(row[name]) for row in rows]) for name in ("lines", "priority")
    )
    order = np.argsort(-priority)
    spent = np.maximum(*(np.cumsum(cost[order]) / cost.sum() for cost in (effort, lines)))
    found = np.interp(0.2, spent, np.cumsum(defects[order]) / defects.sum())
    assert methods["qa-gate"]["found"]["value"] == pytest.approx(found, abs=0.01)
    assert max(methods, key=lambda name: methods[name]["found"]["value"]) == "optimal"
    assert result["gating"]["risk"]["auc"]["value"] > 0.5
    assert max(methods, key=lambda name: methods[name]["pooled"]["popt"]["value"]) == "optimal"
    assert result["told"]["effort"]["value"] > methods["qa-gate"]["selected"]["effort"]["value"]


def test_the_first_sentence_admits_a_loss(repo):
    # Only the most trivial function of each change is ever at fault.
    repo.commit("Start", {"base.py": "LIMIT = 1\n"})
    for number in range(14):
        large = function(f"large_{number}").replace(
            "    return", "    run(a[b] + c)\n" * 40 + "    return"
        )
        rest = function(f"dull_{number}", 1).replace("(value)", "(value, *rest)") + large
        for message, tag in (("feat: add", 0), ("fix: wrong limit", 1)):
            repo.commit(message, {f"f{number}.py": f"LIMIT_{number} = {tag}\n" + rest})
    repo.commit("Much later", days=400)
    assert "behind the baseline" in repo.run("backtest", "--no-forests").out.split("\n\n")[
        0
    ].replace("\n", " ")


def test_the_whole_tree(old):
    result, rows = exported(old, "--all", "--no-forests")
    assert result["changes"] == 3
    commit = rows[-1]["commit"]
    scores = {
        key: unit["density"]
        for key, unit in units(ranked(old, "--all", f"--head={commit}")).items()
    }
    last = [row for row in rows if row["commit"] == commit]
    assert scores == {(row["path"], row["name"]): float(row["density"]) for row in last}
    assert result["defects"] > 0


def test_a_young_repository_and_the_other_formats(repo, old):
    repo.commit("Start", {"a.py": module("a")})
    for output in ("text", "markdown", "html", "json"):
        assert "too little history" in repo.run("backtest", "--format", output).out
    page = old.run("backtest", "--no-forests", "--format=html").out
    assert "<svg" in page
    assert "smallest first" in page


def test_reading_stops_at_either_limit_inside_a_unit():
    scores, effort, lines = np.array([[3.0, 2, 2, 1], [1, 2, 2, 5], [8, 1, 1, 10]])
    assert Order(scores, effort).share_read(0.2).tolist() == [1, 0.25, 0.25, 0]
    assert Order(scores, effort, lines).share_read(0.2).tolist() == [0.5, 0, 0, 0]


def test_auc_agrees_with_scikit_learn():
    from sklearn.metrics import roc_auc_score

    scores, positive, copies = np.random.default_rng(0).integers([[9], [2], [4]], size=(3, 99))
    assert auc(scores, positive, copies) == pytest.approx(
        roc_auc_score(positive, scores, sample_weight=copies)
    )
