import csv
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from qa_gate import api
from qa_gate.evaluation.backtest.baselines import OURS
from qa_gate.evaluation.backtest.flags import KindRecord
from qa_gate.evaluation.backtest.found import Order, auc
from qa_gate.evaluation.backtest.results import Figure
from qa_gate.evaluation.backtest.summary import summarise
from qa_gate.report.evaluation.answer import answer, limits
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
    text = " ".join(repo.run("backtest", "--no-forests").out.split())
    assert text.startswith("qa-gate does not help here: another order finds defects sooner.")
    assert "Do not let its order decide" in text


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
    files = defaultdict(lambda: np.zeros(4))
    for row in rows:
        columns = ("expected_defects", "effort", "lines", "defects")
        files[row["commit"], row["path"]] += [float(row[name]) for name in columns]
    sums = np.cumsum([np.zeros(4), *sorted(files.values(), key=lambda file: -file[0])], axis=0)
    _, effort, lines, defects = (sums / sums[-1]).T
    found = min(np.interp(0.2, cost, defects) for cost in (effort, lines))
    assert result["whole_files"]["value"] == pytest.approx(found)


def test_a_young_repository(repo):
    repo.commit("Start", {"a.py": module("a")})
    for output in ("text", "markdown", "html", "json"):
        assert "too little history" in repo.run("backtest", "--format", output).out


@pytest.fixture(scope="module")
def judged(old):
    return api.backtest(api.Project.open(old.path), forests=False)


@pytest.mark.parametrize("releases", [False, True])
def test_the_chart_shows_the_measure_of_the_answer(judged, releases):
    trials = judged.trials[-70:]
    tags = {trial.change.commit: "v1" for trial in trials} if releases else None
    result = summarise(trials, 0.15, False, tags)
    contest, ours = result.headline, result.methods[0]
    assert contest.ours == (ours.found_within if releases else ours.found)
    assert {name: (curve[0], curve[0.15], curve[1]) for name, curve in result.curves.items()} == {
        "qa-gate": pytest.approx((0, contest.ours.value, 1)),
        contest.rival: pytest.approx((0, contest.theirs.value, 1)),
    }
    lead, chart = re.search(
        r'(?s)class="lead">(.*?)<.*?(<svg.*</svg>)', api.render_backtest(result, "html")
    ).groups()
    for figure in (contest.ours, contest.theirs):
        assert f"covered {figure.value:.0%}" in lead and f">{figure.value:.0%}<" in chart


def test_the_tables_are_folded_and_explained(judged):
    text, details = (api.render_backtest(judged, "text", each) for each in (False, True))
    page, markdown = (api.render_backtest(judged, form) for form in ("html", "markdown"))
    assert "█" in text and "--details" in text and max(map(len, details.splitlines())) <= 80
    for term in ("ddr", "Popt", "AUC", "All together"):
        assert term not in text and term in details
        for folded in (page, markdown):
            assert term not in re.sub("(?s)<details>.*?</details>", "", folded)
            assert folded.count(term) > 1


def test_it_says_where_it_does_not_help_and_only_there(judged):
    def claims(**values):
        return " ".join(limit.claim for limit in limits(replace(judged, **values)))

    def flagged(fired, fixed):
        return claims(flags=[KindRecord("any", fired, 0.1, fixed, 0.2)])

    assert "Flagged changes needed no more fixes" in flagged(30, 0.2)
    assert "Flagged changes did not clearly need more" in flagged(10, 0.3)
    assert "Flagged" not in flagged(100, 0.3) + claims()
    alike = dict.fromkeys(judged.gating, judged.gating["risk"])
    assert "no better than size" in claims(gating=alike, risk_lead=Figure(0, -0.1, 0.1))
    assert "size" not in claims(risk_lead=Figure(0.2, 0.1, 0.3))
    risk, size = (judged.gating[name].top_quarter.value for name in ("risk", "added lines"))
    assert judged.risk_lead.value == pytest.approx(risk - size)
    assert "too many" in claims(calibration=Figure(2, 1.5, 2.5))
    assert "too few" in claims(calibration=Figure(0.5, 0.4, 0.6))
    assert "expects" not in claims(calibration=Figure(2, 0.9, 3))
    assert "whole files" in claims(whole_files=Figure(0.01, 0, 0.1))
    level = [replace(each, found_within_lead=Figure(0, -0.1, 0.1)) for each in judged.methods]
    assert "Inside one change, it has no clear lead" in claims(methods=level)
    for form in ("text", "markdown", "html", "json"):
        miscounted = replace(judged, calibration=Figure(2, 1.5, 2.5))
        assert "It expects too many defects." in api.render_backtest(miscounted, form)


@pytest.mark.parametrize(
    ("low", "lead_low", "rival", "words"),
    [
        (0.3, 0.1, "hotspots", "helps here"),
        (0.3, -0.1, "hotspots", "beats chance here"),
        (0.3, -0.1, "random", "not clearly beat"),
        (0.1, -0.1, "hotspots", "not clearly beat"),
    ],
)
def test_the_answer_claims_only_what_the_intervals_show(judged, low, lead_low, rival, words):
    found, lead = Figure(0.4, low, 0.5), Figure(0.15, lead_low, 0.2)
    both = [each for each in judged.methods if each.name in (OURS, rival)]
    methods = [replace(each, found=found, found_lead=lead) for each in both]
    assert words in answer(replace(judged, methods=methods)).headline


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
