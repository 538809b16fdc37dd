"""Time whole commands, with the peak memory of their largest process.

Linux starts a process's peak at the size of its parent, so small peaks are overstated.
"""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

PYTHON = Path(sys.executable)
QA_GATE = Path(os.environ.get("QA_GATE") or PYTHON.with_name("qa-gate"))
ratios = defaultdict(dict)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int = 0

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*command, cwd, repeats=1, before=None, env=None, statuses=(0,), stdout=subprocess.DEVNULL):
    """The median of the repeats. A program that fails may have done only part of its work."""
    runs = []
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=env and os.environ | env, stdout=stdout)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        runs.append(Run(time.perf_counter() - start, usage.ru_maxrss / 1024, process.returncode))
        if process.returncode not in statuses:
            sys.exit(f"{command} failed")
    return statistics.median_low(runs)


def mean_of(runs):
    seconds, megabytes, _ = zip(*runs, strict=True)
    return Run(statistics.geometric_mean(seconds), max(megabytes))


def output(*command, cwd, stdin=None):
    return subprocess.check_output(
        command, cwd=cwd, input=stdin, text=True, errors="surrogateescape"
    )


def report(subject, case, ours, *peers):
    beside = [f"{name} {theirs:.2f} s ({theirs / ours.seconds:.2f}x)" for name, theirs in peers]
    print(f"{subject:10} {case:34} {ours!s:18} {'; '.join(beside)}", flush=True)
    for name, theirs in peers:
        ratios[case, name][subject] = theirs / ours.seconds


def sum_up():
    for (case, peer), own in ratios.items():
        worst, mean = min(own, key=own.get), statistics.geometric_mean(own.values())
        print(f"{case} against {peer}: {mean:.2f}x, at worst {own[worst]:.2f}x on {worst}")
