"""Time whole commands beside their peers, and print the figures of docs/speed.md.

    python benchmarks/speed.py CLONES [--only CASE...] [--gitfault PROGRAM] [--repowise PROGRAM]
        [--checkwash PROGRAM] [--earlier PROGRAM]

The clones are only read: each is timed in a copy. Run it on an idle Linux machine. To time another
version, name its program in QA_GATE. `--earlier` is the version to hold a release check and a
backtest against. Peers run with no network.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from generated import growth, start_up
from timing import PYTHON, QA_GATE, mean_of, output, report, run, sum_up

PULL_REQUESTS = 3
COMMITS = 50
RELEASE = ("HEAD~300", "HEAD")
PYDRILLER_SAMPLE = 50
FORMATS = ("text", "json", "csv", "markdown", "diff", "html")
API = "from qa_gate import api; import sys; api.rank(api.Project.open('.'), *sys.argv[1:])"


class Clone:
    def __init__(self, path, scratch):
        self.name, self.scratch, self.path = path.name, scratch, scratch / path.name
        output("git", "clone", "-q", "--shared", "--no-checkout", path, self.path, cwd=scratch)
        self.git("config", "user.name", "Someone")
        self.git("config", "user.email", "someone@example.com")
        # Peers stop at a file that a clone left out for its size. A stand-in only saves them time.
        for line in self.git("rev-list", "--objects", "--missing=print", "HEAD").split("\n"):
            if line.startswith("?"):
                stand_in = self.git("hash-object", "-w", "--stdin", stdin=line)
                self.git("update-ref", f"refs/replace/{line[1:]}", stand_in)
        self.git("reset", "-q", "--hard")
        self.cache = self.path / ".git/qa-gate"
        self.changes = self._typical_changes()

    def git(self, *words, stdin=None):
        return output("git", *words, cwd=self.path, stdin=stdin).strip()

    def _typical_changes(self):
        """The latest that add 20 to 200 lines in 2 to 6 source files, the oldest first."""
        sources = [f"*.{ending}" for ending in ("c", "h", "py", "ts", "js", "go", "rs", "java")]
        log = ("log", "--first-parent", "-m", "-n400", "--numstat", "--format=%x00%H")
        found = []
        for entry in self.git(*log, "--", *sources, ":!*test*").split("\0")[1:]:
            commit, *files = filter(None, entry.split("\n"))
            added = sum(int(file.split()[0].replace("-", "0")) for file in files)
            if 2 <= len(files) <= 6 and 20 <= added <= 200:
                found.append((self.git("rev-parse", f"{commit}~"), commit, files[0].split("\t")[2]))
        return [each for each in found if "=>" not in each[2]][: PULL_REQUESTS + 1][::-1]

    def pushed_again(self, head, path):
        """One more commit on a pull request, with a version of a file that nobody has parsed."""
        lines = output("git", "show", f"{head}:{path}", cwd=self.path).splitlines(keepends=True)
        blob = self.git("hash-object", "-w", "--stdin", stdin="".join(["\n", *lines]))
        self.git("read-tree", head)
        self.git("update-index", "--cacheinfo", f"100644,{blob},{path}")
        commit = self.git("commit-tree", self.git("write-tree"), "-p", head, "-m", "Go on")
        self.git("reset", "-q")
        return commit

    def qa_gate(self, *words, **options):
        return run(QA_GATE, *words, cwd=self.path, **options)

    def peer(self, *command, **options):
        # Repowise sends usage data unless it is told not to.
        return run("unshare", "-n", *command, cwd=self.path, env={"DO_NOT_TRACK": "1"}, **options)

    def rank(self, base, head, *words, **options):
        return self.qa_gate("rank", f"--base={base}", f"--head={head}", *words, **options)

    def forget(self, pattern="*"):
        for file in self.cache.glob(pattern):
            file.unlink()

    def kept(self):
        """Gives what puts the cache back as it is now."""
        copy = tempfile.mkdtemp(dir=self.scratch)
        shutil.copytree(self.cache, copy, dirs_exist_ok=True)
        return lambda: (shutil.rmtree(self.cache), shutil.copytree(copy, self.cache))


def first_run(clone, arguments):
    runs = [clone.rank(base, head, before=clone.forget) for base, head, _ in clone.changes[1:]]
    peers = []
    if arguments.gitfault:
        peers.append(("gitfault", clone.peer(arguments.gitfault, "hotspots").seconds))
    report(clone.name, "first rank", mean_of(runs), *peers)
    report(clone.name, "first rank, the slowest", max(runs), *peers)
    if arguments.pydriller:
        script = Path(__file__).with_name("pydriller_miner.py")
        scaled = float(output(PYTHON, script, clone.path, str(PYDRILLER_SAMPLE), cwd=clone.path))
        report(clone.name, "first rank", mean_of(runs), ("PyDriller, from a sample,", scaled))


def later_run(clone, arguments):
    """Each pull request meets the cache that the ones before it left. Then it gets a new commit."""
    clone.forget()
    clone.rank(*clone.changes[0][:2])
    new, again, theirs = [], [], []
    for base, head, path in clone.changes[1:]:
        new.append(clone.rank(base, head))
        again.append(
            clone.rank(base, clone.pushed_again(head, path), before=clone.kept(), repeats=3)
        )
        if arguments.repowise:
            command = (arguments.repowise, "risk", f"{base}..{head}")
            runs = [clone.peer(*command) for _ in range(1 if theirs else 2)]
            theirs.append(runs[-1])
    peers = [("Repowise", mean_of(theirs).seconds)] if theirs else []
    report(clone.name, "a new pull request", mean_of(new), *peers)
    report(clone.name, "a push to it", mean_of(again), *peers)


def commit_hook(clone, arguments):
    """Each of the latest changes is staged in turn, and meets the cache that the others left."""
    start, said = clone.git("branch", "--show-current"), clone.scratch / "hook.txt"
    ours, theirs = [], []
    clone.forget()
    for commit in clone.git("rev-list", "--first-parent", f"-n{COMMITS + 1}", "HEAD").split()[::-1]:
        clone.git("checkout", "-qf", "--detach", commit)
        clone.git("reset", "-q", "--soft", f"{commit}~")
        with said.open("w") as stdout:
            ours.append(clone.qa_gate("hook", "commit", stdout=stdout))
        # The hook exits with 0 whatever happens.
        if "qa-gate did not check" in said.read_text():
            sys.exit(said.read_text())
        if arguments.checkwash:
            # With 1 it would block. With 2 it gave up, as it does at a stand-in.
            theirs.append(clone.peer(arguments.checkwash, "check", statuses=(0, 1, 2)))
            if theirs[-1].status == 2:
                print(f"{clone.name}: {commit} is left out for both, since checkwash failed")
                del ours[-1], theirs[-1]
    clone.git("checkout", "-qf", start)
    # The first change only fills the caches.
    if ours[1:]:
        peers = [("checkwash", statistics.median_low(theirs[1:]).seconds)] if theirs else []
        report(clone.name, "the commit hook, median", statistics.median_low(ours[1:]), *peers)
        report(clone.name, "the commit hook, the slowest", max(ours[1:]))


def first_release(clone, arguments):
    words = ("rank", f"--base={RELEASE[0]}", f"--head={RELEASE[1]}")
    against_earlier(clone, arguments, "first release", words)


def against_earlier(clone, arguments, case, words):
    """Both start with an empty cache, and ours is left."""
    peers = []
    if arguments.earlier:
        theirs = run(arguments.earlier, *words, cwd=clone.path, before=clone.forget)
        peers.append(("the earlier qa-gate", theirs.seconds))
    report(clone.name, case, clone.qa_gate(*words, before=clone.forget), *peers)


def whole_tree(clone, _):
    files = json.loads(output(QA_GATE, "rank", "--all", "--format=json", cwd=clone.path))["files"]
    listing = clone.scratch / "files.txt"
    listing.write_text("\n".join(f["path"] for f in files if f["effort_from"] == "complexity"))
    # It exits with 1 when it finds a complex function.
    lizard = run(PYTHON.with_name("lizard"), "-f", listing, cwd=clone.path, statuses=(0, 1)).seconds
    ours = clone.qa_gate("rank", "--all", before=lambda: clone.forget("memo*"))
    report(clone.name, "rank --all", ours, ("lizard", lizard))
    report(clone.name, "rank --all again", clone.qa_gate("rank", "--all"), ("lizard", lizard))


def backtest(clone, arguments):
    words = ("backtest", "--no-forests")
    against_earlier(clone, arguments, "first backtest", words)
    report(clone.name, "backtest again", clone.qa_gate(*words))


def commands(clone, _):
    """A pull request and a release, with everything cached."""
    base, head, path = clone.changes[-1]
    ranges = {"pull request": (base, head), "release": RELEASE}
    for name, ends in ranges.items():
        clone.qa_gate("fixes")
        clone.rank(*ends)
        for form in FORMATS:
            report(clone.name, f"{name} as {form}", clone.rank(*ends, f"--format={form}"))
        report(clone.name, f"{name} for four", clone.rank(*ends, "--assign=ana,ben,chi,dee"))
        report(clone.name, f"{name} by the API", run(PYTHON, "-c", API, *ends, cwd=clone.path))
        for words in (["check"], ["inspection", "new", "--force", "-o", clone.scratch / "a.yml"]):
            ours = clone.qa_gate(*words, f"--base={ends[0]}", f"--head={ends[1]}")
            report(clone.name, f"{name}, {words[0]}", ours)
    for words in (
        ["explain", path, f"--base={base}", f"--head={head}"],
        ["fixes"],
        ["fixes", head],
    ):
        report(clone.name, words[0] + " REV" * (words == ["fixes", head]), clone.qa_gate(*words))


def main():
    cases = (first_run, later_run, commit_hook, first_release, whole_tree, backtest, commands)
    on_clones = {case.__name__: case for case in cases}
    alone = {case.__name__: case for case in (start_up, growth)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--only", nargs="+", choices=[*on_clones, *alone])
    for peer in ("gitfault", "repowise", "checkwash"):
        options.add_argument(f"--{peer}", default=shutil.which(peer), help="its program")
    options.add_argument("--earlier", help="the program of another qa-gate")
    options.add_argument("--pydriller", action="store_true", help="also time a plain script")
    arguments = options.parse_args()
    wanted = arguments.only or [*on_clones, *alone]
    with tempfile.TemporaryDirectory() as scratch:
        for path in (
            sorted(arguments.clones.resolve().iterdir()) if on_clones.keys() & wanted else ()
        ):
            clone = Clone(path, Path(scratch))
            for name in filter(wanted.__contains__, on_clones):
                on_clones[name](clone, arguments)
        for name in filter(wanted.__contains__, alone):
            alone[name](Path(scratch))
    sum_up()


if __name__ == "__main__":
    main()
