"""Padberg's paper and the reference estimates from R, through the command line."""

import csv

import pytest

from tests.support import SHARED_DATA, needs_shared_data

pytestmark = needs_shared_data
DATA = SHARED_DATA / "inspections"


def table(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def by_run(name):
    return {row["run"]: row for row in table(f"padberg/{name}.csv")}


def ranges(text):
    return [[int(end) for end in part.split("-")] for part in text.split()]


@pytest.fixture
def paper(folder):
    printed, counts = by_run("runs_printed"), by_run("runs_experiment_counts")
    for run, row in by_run("replay_inputs_reconstructed").items():
        each = [min(int(count), int(row["max_w"])) for count in counts[run]["w"].split()]
        text = f"counts: {each}\nfound: {row['found']}\ntrue_total: {row['true_total']}\n"
        folder.write(run, text + f"domain: {printed[run]['domain']}\n")
    return folder


def test_the_running_example(paper):
    result = paper.json("estimate", "A1", "--split-by", "none")
    padberg = result["methods"]["padberg"]
    assert padberg["ranges"] == [[29, 29], [33, 38]]
    assert padberg["points"] == {"lower": 29, "median": 34, "upper": 38}
    assert (padberg["confidence"], padberg["support"], padberg["total"]) == ("high", 3, 29)
    assert result["methods"]["mt"]["total"] == 24


@pytest.mark.parametrize("run", ["A1", "C3"])
def test_likelihood_tables(paper, run):
    steps = paper.json("estimate", run, "--split-by", "none")["methods"]["padberg"]["likelihood"]
    assert [list(step.values()) for step in steps] == [
        [int(cell) if cell else None for cell in list(row.values())[1:6]]
        for row in table("padberg/likelihood_tables.csv")
        if row["run"] == run
    ]


def test_all_sixteen_intervals_and_the_advice_to_split(paper):
    result = paper.json("validate", "--split-by", "none")
    for run, row in zip(result["runs"], by_run("runs_printed").values(), strict=True):
        padberg = run["methods"]["padberg"]
        assert run["signature"] == {key: int(row[key]) for key in ("efficiency_class", "span")}
        assert padberg["ranges"] == ranges(row["interval"])
        assert padberg["support"] == int(row["support_out_of_15"])
        assert (padberg["total"] is not None) == (row["kept_section_3_1"] == "1")
    generic = result["domains"][0]
    assert generic["point"] == "lower"
    expected = {"lower": 0.065, "median": 0.121, "upper": 0.203}
    assert generic["point_errors"] == pytest.approx(expected, abs=0.001)
    assert generic["scores"]["padberg"]["coverage"] == 4 / 8
    assert "Split the history by domain" in paper.run("validate", "--split-by", "none").out


def test_the_split_by_domain(paper):
    rows = by_run("replay_inputs_reconstructed").values(), by_run("runs_printed").values()
    for run, replayed, printed in zip(paper.json("validate")["runs"], *rows, strict=True):
        padberg = run["methods"]["padberg"]
        assert padberg["ranges"] == ranges(replayed["interval_same_domain"])
        assert (padberg["total"] is not None) == (printed["kept_section_3_3"] == "1")


def test_mt_on_the_experiments_counts(folder):
    runs = by_run("runs_experiment_counts")
    for run, row in runs.items():
        counts = row["w"].replace(" ", ", ")
        folder.write(run, f"counts: [{counts}]\nfound: {row['found']}\ntrue_total: 30")
    totals = [run["methods"]["mt"]["total"] for run in folder.json("validate")["runs"]]
    assert totals == [int(row["mt_mle"]) for row in runs.values()]


def test_classical_estimators_agree_with_r_on_every_matrix(folder):
    folder.configure("{level: 95%}")
    names = {
        "mt_mle_continuous": "mt",
        "mh_jackknife1": "jackknife",
        "mh_chao2": "chao",
        "chapman_first_two": "chapman",
        "detection_profile": "dpm",
    }
    rows = [row for row in table("oracle_values.csv") if row["estimator"] in names]
    results = {}
    for matrix in {row["matrix"] for row in rows}:
        assert folder.run("import", DATA / "matrices" / f"{matrix}.csv").status == 0
        results[matrix] = folder.json("estimate", matrix)
    assert len(results) == 16
    for row in rows:
        result = results[row["matrix"]]
        ours = result["methods"][names[row["estimator"]]]
        if ours["total"] is None:
            # With no overlap there is no maximum, and R reports where its search gave up.
            assert sum(result["counts"]) == result["found"], row
            assert not row["estimate"] or float(row["estimate"]) > 1000, row
        elif row["estimator"] == "mt_mle_continuous":
            assert abs(ours["total"] - float(row["estimate"])) <= 1, row
        else:
            assert ours["total"] == pytest.approx(float(row["estimate"]), abs=0.001), row
            if row["lower95"] and ours["low"]:
                expected = [float(row["lower95"]), float(row["upper95"])]
                assert [ours["low"], ours["high"]] == pytest.approx(expected, rel=0.001), row
