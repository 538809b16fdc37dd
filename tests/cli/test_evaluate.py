import csv
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support import PROJECT, SHARED_DATA, needs_shared_data, run

QUICK = ("--defects", "bugs", "--effort", "cc", "--repeats", 1, "--trees", 10, "--jobs", 1)


def write_table(path, rows=200, seed=0, signal=1.5, header="cc,churn,noise,bugs"):
    """Churn drives the defects, unless `signal` is 0."""
    random = np.random.default_rng(seed)
    effort, (churn, noise) = random.integers(1, 10, rows), random.normal(size=(2, rows))
    defects = random.poisson(0.06 * effort * np.exp(signal * churn))
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, np.c_[effort, churn, noise, defects], "%g", ",", header=header, comments="")
    return path


@pytest.fixture
def evaluate(tmp_path):
    return lambda *args: run("evaluate", *QUICK, "--folds", 3, *args, cwd=tmp_path)


def by_model(result, measure):
    return {row["model"]: row[measure] for row in result.json["results"]}


def test_models_learn_a_real_signal(evaluate, tmp_path):
    result = evaluate(write_table(tmp_path / "files.csv", rows=600), "--format", "json")
    ddr = by_model(result, "ddr")
    assert list(ddr) == ["rf", "ad", "dd", "blend", "smallest", "optimal"]
    assert ddr["optimal"] > ddr["blend"] > ddr["rf"] > ddr["smallest"] + 0.1
    assert ddr["dd"] > ddr["smallest"] + 0.2
    assert (result.json["schema"], result.json["comparison"]) == (1, None)
    assert result.json["results"][0]["dataset"] == "files"


def test_no_model_sees_the_rows_that_score_it(evaluate, tmp_path):
    table = write_table(tmp_path / "noise.csv", rows=1500, signal=0)
    ddr = by_model(evaluate(table, "--format", "json"), "ddr")
    assert ddr.pop("optimal") > 0.7
    assert list(ddr.values()) == pytest.approx([0.2] * 5, abs=0.06)


def test_the_seed_changes_results_and_processes_do_not(evaluate, tmp_path):
    args = write_table(tmp_path / "files.csv"), "--format", "json"
    first = by_model(evaluate(*args), "ce")
    assert by_model(evaluate(*args, "--jobs", 2), "ce") == first
    assert by_model(evaluate(*args, "--seed", 1), "ce") != first


def test_workers_end_when_their_parent_is_killed(tmp_path):
    script = f"""if True:
        import os, pathlib
        from qa_gate import api
        api.evaluate(
            [pathlib.Path({str(write_table(tmp_path / "files.csv"))!r})],
            api.Columns(["bugs"], ["cc"]),
            api.Protocol(trees=2),
            jobs=2,
            progress=lambda task, done, total: done and os._exit(9),
        )
    """
    # The workers share the pipes, so this returns only when the last of them has ended.
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).returncode
        == 9
    )


def test_any_budget(evaluate, tmp_path):
    args = write_table(tmp_path / "files.csv"), "--format", "json", "--model", "smallest"
    assert by_model(evaluate(*args, "--budget", "100%"), "strict_ddr") == {"smallest": 1}


def test_several_tables_are_compared_and_drawn(evaluate, tmp_path):
    tables = [
        write_table(tmp_path / "one" / "$a_$ & b.csv"),
        write_table(tmp_path / "two" / "$a_$ & b.csv", seed=1, header="cc,churn,x,post"),
    ]
    relative = [table.relative_to(tmp_path) for table in tables]
    result = evaluate(*relative, "--defects", "post", "--drop", "x", "--charts", "charts")
    assert "Mean of 2 tables" in result.out
    assert "Nemenyi: CD = 4.313" in result.out
    diagram, _, second = (
        list(ElementTree.parse(path).getroot().itertext())
        for path in sorted((tmp_path / "charts").iterdir())
    )
    assert "blend" in diagram
    assert "optimal" not in diagram
    assert {str(relative[1]), "optimal", "budget (20%)"} <= set(second)


def test_csv_holds_no_formula(evaluate, tmp_path):
    result = evaluate(write_table(tmp_path / "=1+1.csv"), "--format", "csv", "--model", "optimal")
    [row] = csv.DictReader(result.out.splitlines())
    assert (row["dataset"], row["popt"]) == ("'=1+1", "1.0")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("defective", "folds"), [(2, 2), (20, 4)])
def test_a_small_table_with_nothing_to_learn_gets_fewer_folds(evaluate, tmp_path, defective, folds):
    rows = [f"1,{'' if row else 5},{int(row < defective)}" for row in range(20)]
    (tmp_path / "small.csv").write_text("\n".join(["cc,sparse,bugs", *rows]))
    result = evaluate("small.csv", "--folds", 10, "--format", "json")
    assert result.json["datasets"][0]["folds"] == folds


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["files.csv", "./files.csv"], "given twice"),
        (["files.csv", "tiny.csv"], "tiny: cross-validation needs at least 10 modules"),
        (["files.csv", "--model", "blnd"], "did you mean `blend`?"),
        (["files.csv", "--budget", "120%"], "--budget: 120% is out of range"),
    ],
)
def test_bad_usage(evaluate, tmp_path, args, cause):
    write_table(tmp_path / "files.csv")
    write_table(tmp_path / "tiny.csv", rows=6)
    result = evaluate(*args)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


@needs_shared_data
def test_a_small_case_of_the_papers_benchmark(monkeypatch, capsys):
    options = "--sets", "kc1", "--trees", "20", "--repeats", "1", "--jobs", "1"
    monkeypatch.setattr(sys, "argv", ["paper.py", str(SHARED_DATA / "defect-datasets"), *options])
    status = runpy.run_path(str(PROJECT / "benchmarks" / "paper.py"))["main"]()
    out = capsys.readouterr().out
    assert status == 0, out
    assert "ok   ddr of each large set" in out
    assert "F_F = 45.43" in out
