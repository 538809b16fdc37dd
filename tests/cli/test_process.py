"""qa-gate as a process: its output, its workers and its exit status."""

import os
import signal
import subprocess
import sys

import pytest

from tests.samples import long_history, module, ranked

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals and shells")
SLOW_JOBS = """import time
from qa_gate.workers import map_on_cores
for _ in map_on_cores(time.sleep, [[0], [60], [60], [60]], 180):
    print("started", flush=True)
"""


@pytest.fixture
def released(repo):
    repo.commit("Start", {"a.py": module("a")})
    repo.git("tag", "v1.0.0")
    repo.commit("Add", {"b.py": module("b")})
    return repo


def shell(repo, words):
    return subprocess.run(
        f"'{sys.executable}' -m qa_gate {words}", shell=True, cwd=repo.path, capture_output=True
    )


def test_a_report_in_the_work_tree_is_not_ranked(released):
    shell(released, "rank --format html > review.html")
    assert released.run("rank", "--format=html", "--output=again.html").out == ""
    for name in ("review.html", "again.html"):
        assert "since release v1.0.0" in (released.path / name).read_text()
    released.write({"page.html": "<p>Ours</p>\n"})
    assert [file["path"] for file in ranked(released)["files"]] == ["page.html"]
    assert released.run("rank", "--output=nowhere/a.txt").status == 2


@pytest.mark.parametrize("command", ["rank", "report", "backtest", "inspection estimate a"])
def test_each_command_with_a_page_writes_it_to_a_file(repo, tmp_path, command):
    long_history(repo, 120)
    repo.write({".qa-gate/inspections/a.yml": "reviewers: [a, b]\ndefects: []\n"})
    words = [*command.split(), "--format=html", *["--no-forests"] * (command == "backtest")]
    done = repo.run(*words, "-o", tmp_path / "page.html")
    assert (done.status, done.out) == (0, "")
    assert (tmp_path / "page.html").read_text().rstrip().endswith("</html>")
    assert "no folder" in repo.run(*words, "-o", tmp_path / "nowhere/page.html").err


def test_closed_streams_leave_the_exit_status_alone(released):
    assert shell(released, "check >&- 2>&-").returncode == 0


def test_a_crash_is_never_taken_for_a_failed_gate(released, monkeypatch):
    monkeypatch.setattr("qa_gate.ranking.pipeline.rank_scope", None)
    result = released.run("rank")
    assert (result.status, "Traceback" in result.err) == (3, True)


@pytest.mark.parametrize("start", ["spawn", "forkserver", "-m"])
def test_the_repositorys_code_is_never_imported(released, tmp_path, start):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    released.commit("Add", dict.fromkeys(("signal.py", "pickle.py", "typer.py"), trap))
    (tmp_path / "entry.py").write_text(
        "import multiprocessing\nfrom qa_gate import __main__ as entry, workers\n"
        "if __name__ == '__main__':\n    workers._WORTH_PROCESSES, workers.CORES = 0, 2\n"
        f"    multiprocessing.set_start_method({start!r})\n    entry.run()\n"
    )
    program = ["-m", "qa_gate"] if start == "-m" else [tmp_path / "entry.py"]
    done = subprocess.run(
        [sys.executable, *program, "rank"], cwd=released.path, capture_output=True
    )
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False), done.stderr


def test_ctrl_c_does_not_wait_for_running_jobs():
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SLOW_JOBS], **options) as run:
        assert run.stdout.readline() == b"started\n"
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=30) != 0


def test_ctrl_c_inside_a_finalizer_still_stops_the_run():
    program = """
import signal, time, weakref
from qa_gate import __main__ as entry, cli
def main():
    scratch = set()
    weakref.finalize(scratch, signal.raise_signal, signal.SIGINT)
    del scratch
    for _ in range(1000):
        time.sleep(0.01)
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main = main
entry.run()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
