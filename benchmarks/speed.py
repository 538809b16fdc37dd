"""Time whole commands beside their peers, with the peak memory of their largest process.

    python benchmarks/speed.py CLONES [--only CASE...] [--gitfault PROGRAM]

CLONES holds checked-out clones. They are only read. Run it on an idle POSIX machine.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PYTHON = Path(sys.executable)
QA_GATE = PYTHON.with_name("qa-gate")
PYDRILLER_SAMPLE = 50


class Run(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*command, cwd, repeats=1, before=None):
    """The median of the repeats."""
    runs = []
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        runs.append(Run(time.perf_counter() - start, usage.ru_maxrss / 1024))
        process.returncode = os.waitstatus_to_exitcode(status)
        # lizard exits with 1 when it finds a complex function.
        if process.returncode not in (0, 1):
            sys.exit(f"{command} failed")
    return statistics.median_low(runs)


def output(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, text=True)


def report(subject, case, ours, *peers):
    beside = [f"{name} {theirs:.2f} s ({theirs / ours.seconds:.2f}x)" for name, theirs in peers]
    print(f"{subject:10} {case:26} {ours!s:18} {'; '.join(beside)}", flush=True)


class Clone:
    def __init__(self, path, scratch):
        self.path, self.name, self.scratch = path, path.name, scratch
        self.cache = scratch / path.name
        self.commit = self._typical_change()

    def _typical_change(self):
        """The latest that alters 20 to 200 lines in 2 to 6 source files."""
        sources = [f"*.{ending}" for ending in ("c", "h", "py", "ts", "js", "go", "rs", "java")]
        log = ("git", "log", "--first-parent", "-m", "-n200", "--numstat", "--format=%x00%H")
        for entry in output(*log, "--", *sources, ":!*test*", cwd=self.path).split("\0")[1:]:
            commit, *files = filter(None, entry.split("\n"))
            added = sum(int(file.split()[0].replace("-", "0")) for file in files)
            if 2 <= len(files) <= 6 and 20 <= added <= 200:
                return commit
        return "HEAD"

    def change(self, back=0):
        return f"--base={self.commit}~{back + 1}", f"--head={self.commit}~{back}"

    def qa_gate(self, *words, **options):
        return run(QA_GATE, *words, f"--cache-dir={self.cache}", cwd=self.path, **options)

    def forget(self, pattern="*"):
        for file in self.cache.glob(pattern):
            file.unlink()


def first_run(clone, arguments):
    ours = clone.qa_gate("rank", *clone.change(), before=clone.forget, repeats=arguments.repeats)
    size = sum(file.stat().st_size for file in clone.cache.iterdir()) / 2**20
    peers = {"git": ("git", "log", "--first-parent", "-m", "-M", "-p", "-U0")}
    if arguments.gitfault:
        peers["gitfault"] = (arguments.gitfault, "hotspots")
    times = [(name, run(*command, cwd=clone.path).seconds) for name, command in peers.items()]
    report(clone.name, f"first rank ({size:.0f} MB cache)", ours, *times)
    if arguments.pydriller:
        copy = clone.scratch / f"{clone.name}-copy"
        subprocess.run(["git", "clone", "-q", "--shared", clone.path, copy], check=True)
        script = Path(__file__).with_name("pydriller_miner.py")
        scaled = float(output(PYTHON, script, copy, str(PYDRILLER_SAMPLE), cwd=copy))
        report(clone.name, "first rank", ours, ("PyDriller, scaled from a sample,", scaled))


def warm(clone, _):
    """The cache is one commit behind the base, and has not parsed this change."""
    clone.forget()
    clone.qa_gate("rank", *clone.change(back=1))
    primed = clone.scratch / f"{clone.name}-primed"
    shutil.copytree(clone.cache, primed)

    def restore():
        shutil.copytree(primed, clone.cache, dirs_exist_ok=True)

    imports = run(PYTHON, "-c", "import git, lizard, numpy", cwd=clone.scratch, repeats=5).seconds
    for command in ("rank", "check"):
        ours = clone.qa_gate(command, *clone.change(), before=restore, repeats=5)
        report(clone.name, f"warm {command}", ours, ("imports", imports))
    for words in (["fixes"], ["rank", "--format=html", *clone.change()]):
        report(clone.name, " ".join(words[:2]), clone.qa_gate(*words, repeats=3))


def whole_tree(clone, _):
    command = (QA_GATE, "rank", "--all", "--format=json", f"--cache-dir={clone.cache}")
    files = json.loads(output(*command, cwd=clone.path))["files"]
    measured = [file["path"] for file in files if file["effort_from"] == "complexity"]
    listing = clone.scratch / "files.txt"
    listing.write_text("\n".join(measured))
    lizard = run(PYTHON.with_name("lizard"), "-f", listing, cwd=clone.path, repeats=3).seconds
    ours = clone.qa_gate("rank", "--all", before=lambda: clone.forget("memo*"), repeats=3)
    report(clone.name, "rank --all", ours, ("lizard", lizard))
    report(clone.name, "again", clone.qa_gate("rank", "--all", repeats=3), ("lizard", lizard))


def backtest(clone, _):
    clone.qa_gate("fixes")
    first = clone.qa_gate("backtest", before=lambda: clone.forget("memo*"))
    report(clone.name, "backtest", first)
    report(clone.name, "again", clone.qa_gate("backtest"), ("first", first.seconds))


def generate(folder, commits, files, last_change=1):
    """Files of ten functions, then edits of one line; a fifth of the edits are fixes."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    chance, tags = random.Random(0), []
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE
    ) as git:
        for number in range(commits):
            touched = [number if number < files else chance.randrange(files)]
            touched = range(last_change) if number == commits - 1 else touched
            message = "fix: wrong result" if number % 5 == 0 else "feat: extend a step"
            who = f"Author {number % 300} <a@example.com> {10**9 + number * 1500} +0000"
            text = f"commit refs/heads/main\ncommitter {who}\ndata {len(message)}\n{message}\n"
            for file in touched:
                tags += [[0] * 10] * (file == len(tags))
                tags[file][chance.randrange(10)] = number
                code = "".join(
                    f"def f{file}_{n}(a):\n    if a:\n        return g({tag})\n\n"
                    for n, tag in enumerate(tags[file])
                )
                path = f"src/{file % 40}/{file // 40 % 40}/m{file}.py"
                text += f"M 100644 inline {path}\ndata {len(code)}\n{code}\n"
            git.stdin.write(text.encode())
    return folder


def growth(scratch):
    last = ("rank", "--base=HEAD~", "--head=HEAD")
    for commits in (40_000, 400_000):
        folder = generate(scratch / f"long-{commits}", commits, commits // 8)
        report("generated", f"{commits:,} commits", run(QA_GATE, *last, cwd=folder))
        report("generated", "again", run(QA_GATE, *last, cwd=folder, repeats=3))
    for files in (300, 3000):
        folder = generate(scratch / f"wide-{files}", 4000, 3000, last_change=files)
        run(QA_GATE, "fixes", cwd=folder)
        report("generated", f"a change to {files:,} files", run(QA_GATE, *last, cwd=folder))


def start_up(scratch):
    report("", "--help", run(QA_GATE, "--help", cwd=scratch, repeats=5))
    records, chance = scratch / ".qa-gate" / "inspections", random.Random(0)
    records.mkdir(parents=True)
    for number in range(1001):
        finders = (chance.sample("abc", chance.randint(1, 3)) for _ in range(chance.randint(3, 12)))
        defects = [f"  - {{title: Defect, found_by: [{', '.join(names)}]}}\n" for names in finders]
        total = f"true_total: {len(defects) + chance.randrange(6)}\n" * bool(number)
        text = f"version: 1\nreviewers: [a, b, c]\n{total}defects:\n{''.join(defects)}"
        (records / f"{number}.yml").write_text(text)
    for words in (["estimate", records / "0.yml"], ["validate"]):
        ours = run(QA_GATE, "inspection", *words, cwd=scratch, repeats=3)
        report("", f"{words[0]}, 1,000 records", ours)


def main():
    on_clones = {case.__name__: case for case in (warm, first_run, whole_tree, backtest)}
    alone = {case.__name__: case for case in (start_up, growth)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--only", nargs="+", choices=[*on_clones, *alone])
    options.add_argument("--gitfault", default=shutil.which("gitfault"), help="its program")
    options.add_argument("--no-pydriller", dest="pydriller", action="store_false")
    options.add_argument("--repeats", type=int, default=1, help="of a first run")
    arguments = options.parse_args()
    wanted = arguments.only or [*on_clones, *alone]
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(arguments.clones.resolve().iterdir()):
            clone = Clone(path, Path(scratch))
            for name in filter(wanted.__contains__, on_clones):
                on_clones[name](clone, arguments)
        for name in filter(wanted.__contains__, alone):
            alone[name](Path(scratch))


if __name__ == "__main__":
    main()
