"""Kill, interrupt, crowd and starve qa-gate, and check that nothing is harmed.

    python benchmarks/faults.py CLONE [--head REV] [--kills 100] [--small-disk FOLDER]

CLONE is only read. An old --head keeps each run short. FOLDER is on a file system of about 20 MB
that may be filled, such as a tmpfs; without it, a limit on file size stands in. Needs POSIX and ps.
"""

import argparse
import os
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

CHANCE = random.Random(0)
RECORDS = Path(".qa-gate/inspections")
PROGRESS = re.compile(rb"qa-gate: [\w ]+: [\d,]+ of [\d,]+\n")
outcomes = Counter()
faults = []


def check(holds, fault):
    if not holds:
        faults.append(fault)
        print(f"FAULT: {fault}", flush=True)


def start(words, cwd, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "qa_gate", *map(str, words)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        **options,
    )


def finish(words, cwd):
    """The output of an undisturbed run, and its seconds."""
    began = time.perf_counter()
    run = start(words, cwd)
    output, errors = run.communicate()
    check(run.returncode == 0, f"{words} failed: {errors}")
    return output, time.perf_counter() - began


def has_children(run):
    """Whether a process of the run's group is still alive two seconds after it."""
    for _ in range(20):
        listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
        rows = map(str.split, listing.splitlines())
        if not any(int(group) == run.pid and state[0] != "Z" for group, state in rows):
            return False
        time.sleep(0.1)
    return True


def stop(run, sign, what):
    """Ctrl-C reaches the whole group. A kill reaches qa-gate alone, and orphans its children."""
    with suppress(ProcessLookupError):
        (os.killpg if sign == signal.SIGINT else os.kill)(run.pid, sign)
    run.wait()
    if has_children(run):
        check(False, f"{what}: a child outlived {sign.name}")
        os.killpg(run.pid, signal.SIGKILL)
    errors = run.communicate()[1]
    outcomes[what, sign.name, "stopped" if run.returncode else "had finished"] += 1
    if sign == signal.SIGINT:
        clean = run.returncode in (0, 130, -sign) and b"Traceback" not in errors
        check(clean, f"{what}: Ctrl-C ended with {run.returncode}: {errors[-1500:]}")


class Ranks:
    """Rankings with different bases, and their cold results."""

    def __init__(self, clone, head, scratch):
        self.clone, self.cache = clone, scratch / "cache"
        ends = [(f"--base={head}~{back + 5}", f"--head={head}~{back}") for back in (0, 30, 150)]
        self.ranges = [*ends, ("--all", f"--head={head}~10")]
        self.cold = {}
        for chosen in self.ranges:
            self.forget()
            self.cold[chosen] = finish(self.words(chosen), clone)

    def words(self, chosen):
        return ["rank", "--format=json", f"--cache-dir={self.cache}", *chosen]

    def forget(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def verify(self, chosen, after):
        for file in self.cache.glob("*.sqlite"):
            # A copy, so that the next run is the first to open what the fault left.
            with tempfile.TemporaryDirectory() as folder:
                for part in self.cache.glob(f"{file.name}*"):
                    shutil.copy(part, folder)
                with closing(sqlite3.connect(Path(folder, file.name))) as database:
                    verdict = database.execute("PRAGMA integrity_check").fetchone()
            check(verdict == ("ok",), f"{file.name} is corrupt after {after}")
        output, _ = finish(self.words(chosen), self.clone)
        check(output == self.cold[chosen][0], f"{chosen} differs from cold after {after}")

    def stopped(self, sign, times):
        for _ in range(times):
            self.forget()
            chosen = CHANCE.choice(self.ranges)
            run = start(self.words(chosen), self.clone)
            time.sleep(CHANCE.uniform(0.1, 0.95) * self.cold[chosen][1])
            stop(run, sign, "rank")
            self.verify(chosen, sign.name)

    def at_once(self, times):
        for _ in range(times):
            self.forget()
            runs = [(chosen, start(self.words(chosen), self.clone)) for chosen in self.ranges * 2]
            for chosen, run in runs:
                output, errors = run.communicate()
                quiet = not PROGRESS.sub(b"", errors)
                check(output == self.cold[chosen][0] and quiet, f"at once: {chosen}: {errors}")
                outcomes["rank", "8 at once", "ran"] += 1
            self.verify(CHANCE.choice(self.ranges), "runs at once")

    def starved(self, disk):
        """With a small disk, first only the cache is on it, then the temporary files too."""
        self.cache = disk / "cache" if disk else self.cache
        for room in (0, 20_000, 100_000, 400_000, 1_500_000):
            for folder in (None, disk) if disk else (None,):
                self.forget()
                chosen = CHANCE.choice(self.ranges)
                output = run_starved(self.words(chosen), self.clone, disk, room, folder)
                check(output in (None, self.cold[chosen][0]), f"wrong with {room} bytes free")
                self.verify(chosen, "a full disk")
        self.forget()


def run_starved(words, cwd, disk, room, temporary=None):
    """The output of a run with only this many bytes to write, or None if it gave up."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    if disk:
        (disk / "filler").write_bytes(bytes(max(0, shutil.disk_usage(disk).free - room)))
    environment = os.environ | ({"TMPDIR": str(temporary)} if temporary else {})
    run = start(words, cwd, env=environment, preexec_fn=None if disk else limit)
    output, errors = run.communicate()
    if disk:
        (disk / "filler").unlink()
    clear = run.returncode == 3 and b"Traceback" not in errors and b"report it" not in errors
    check(run.returncode == 0 or clear, f"a full disk ended with {run.returncode}: {errors}")
    outcomes[words[0], "full disk", "refused" if run.returncode else "ran"] += 1
    return None if run.returncode else output


def inspected_repository(folder):
    """A change with 20 records, its later fix, and a matrix to import over one of them."""

    def git(*words, year=2020):
        dates = {f"GIT_{role}_DATE": f"{year}-01-01T12:00Z" for role in ("AUTHOR", "COMMITTER")}
        command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *words]
        return subprocess.check_output(command, cwd=folder, env=os.environ | dates, text=True)

    (folder / RECORDS).mkdir(parents=True)
    git("init", "--quiet")
    for number in range(21):
        (folder / f"part{number}.py").write_text(f"def part{number}(a):\n    return a + 1\n")
        git("add", "*.py")
        git("commit", "-m", f"Add part {number}")
        record = f"version: 1\ncommit: {git('rev-parse', 'HEAD')}reviewers: [a, b]\ndefects: []\n"
        if number:
            (folder / RECORDS / f"part{number}.yml").write_text(record)
    (folder / "part1.py").write_text("def part1(a):\n    return a - 1\n")
    git("commit", "-am", "fix: wrong sign", year=2022)
    rows = "".join(f"Defect {number},1,{number % 2}\n" for number in range(200))
    (folder / "matrix.csv").write_text("defect,a,b\n" + rows)


def records_survive(words, folder, times, disk):
    """Each record must be either as it was or as a whole run leaves it."""

    def records():
        return {file: file.read_bytes() for file in (folder / RECORDS).glob("*.yml")}

    def verify(after_what):
        now = records()
        whole = all(now[file] in (before[file], after[file]) for file in now)
        check(whole and now.keys() == before.keys(), f"{words[1]}: damage after {after_what}")
        restore()

    def restore():
        for file, content in before.items():
            file.write_bytes(content)

    before = records()
    finish(words, folder)
    after = records()
    check(after != before, f"{words} wrote nothing")
    restore()
    for _ in range(times):
        # Writing takes a few milliseconds, so aim at it: it starts when the folder changes.
        quiet = (folder / RECORDS).stat().st_mtime_ns
        run = start(words, folder)
        while run.poll() is None and (folder / RECORDS).stat().st_mtime_ns == quiet:
            time.sleep(0.0001)
        time.sleep(CHANCE.uniform(0, 0.001))
        stop(run, CHANCE.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]), words[1])
        verify("a kill")
    run_starved(words, folder, disk, 0)
    verify("a full disk")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--head", default="HEAD")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--small-disk", type=Path)
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > 2**28:
        parser.error("--small-disk is filled, so it must hold at most 256 MB")
    # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory() as scratch,
        tempfile.TemporaryDirectory(dir=options.small_disk and options.small_disk.resolve()) as own,
    ):
        os.environ["TMPDIR"] = scratch
        disk = Path(own) if options.small_disk else None
        ranks = Ranks(options.clone, options.head, Path(scratch))
        ranks.stopped(signal.SIGINT, options.kills // 5)
        check(not list(Path(scratch).glob("qa-gate-*")), "Ctrl-C left a scratch folder")
        ranks.stopped(signal.SIGKILL, options.kills)
        ranks.at_once(max(1, options.kills // 30))
        ranks.starved(disk)
        folder = Path(own, "inspected")
        inspected_repository(folder)
        for words in (["escapes", "--write"], ["import", "matrix.csv", "-o", "part1", "--force"]):
            records_survive(["inspection", *words], folder, options.kills // 5, disk)
    for names, count in sorted(outcomes.items()):
        print(f"{count:4}", *names, sep="  ")
    print(f"{len(faults)} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
