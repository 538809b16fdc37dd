"""Measure the flags on each clone in a folder, and print the tables of docs/flags.md.

    python benchmarks/flags.py undo CLONES --cache DIR      undo past fixes, alone and buried
    python benchmarks/flags.py rates CLONES --cache DIR     how often each kind fires

`rates --sample FILE` also writes flags drawn at random, to be judged beside their diffs.
The clones are not written to.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from qa_gate.change.analyser import open_analyser
from qa_gate.change.scope import files_to_follow
from qa_gate.config import Config
from qa_gate.flags.edits import FINDERS, edit_flags
from qa_gate.git.ranges import choose_range
from qa_gate.history.project import Project

BURYING_LINES = range(250, 351)


def print_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


class Workshop:
    """A throwaway repository that borrows a clone's objects, to make commits in."""

    def __init__(self, clone, folder, cache):
        self.folder = folder
        subprocess.run(["git", "clone", "-q", "--bare", "--shared", clone, folder], check=True)
        self.project = Project.open(folder, Config(), cache)
        # With an older base's own attributes, history would be mined again for each.
        self.rules = self.project.rules(self.project.repository.resolve("HEAD"))

    def git(self, *arguments, stdin=None, check=True):
        who = ["-c", "user.name=Someone", "-c", "user.email=someone@example.com"]
        command = ["git", "-C", self.folder, *who, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, check=check)
        return None if done.returncode else done.stdout

    def undone(self, edits, tree, parent):
        """A commit on `parent` with this tree less the edits, or None if they do not merge out.

        Each edit is a file's path in that tree, and its content with and without the fix.
        """
        contents = {}
        for path, fixed, unfixed in edits:
            now = self.git("cat-file", "blob", f"{tree}:{path}", check=False)
            if now is None:
                return None
            for name, content in (("now", now), ("fixed", fixed), ("unfixed", unfixed)):
                (Path(self.folder) / name).write_bytes(content)
            contents[path] = self.git("merge-file", "-p", "now", "fixed", "unfixed", check=False)
            # Where the merge changes nothing, a later change has undone the fix already.
            if contents[path] in (None, now):
                return None
        self.git("read-tree", tree)
        for path, content in contents.items():
            blob = self.git("hash-object", "-w", "--stdin", stdin=content).decode().strip()
            self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
        written = self.git("write-tree").strip()
        return self.git("commit-tree", written, "-p", parent, "-m", "Update").decode().strip()

    def edits_of(self, fix, history):
        """What it did to product code, under the paths at the end of this history."""
        for version in history.versions(fix.position, fix.position):
            if version.fixed:
                sides = (f"{commit}:{version.path}" for commit in (fix.commit, f"{fix.commit}^"))
                contents = (self.git("cat-file", "blob", side, check=False) for side in sides)
                yield history.latest(version.file).path, *(content or b"" for content in contents)

    def cites(self, fix, base, head):
        repository = self.project.repository
        chosen = choose_range(repository, self.project.config, base, head, False)
        only = files_to_follow(chosen.paths(repository), self.rules.paths)
        with open_analyser(self.project, chosen.base, self.rules, only) as analyser:
            step = chosen.step(repository)
            change = analyser.change(step, chosen.paths(repository))
            return any(flag.commit == fix.commit for flag in edit_flags(change))


def undoings(workshop, history, half, buried):
    """Fixes in random order, each with the base and the head of a change that undoes it.

    Buried, a fix is undone inside a real change that came later. Alone, it is undone at the tip
    or, once no more reverse cleanly there, after a later change.
    """
    fixes = [fix for fix in history.fixes() if int(fix.commit, 16) % 2 == half]
    hosts = [each for each in history.changes() if each.on_main_line and each.role == "work"]
    if buried:
        hosts = [each for each in hosts if each.added + each.deleted in BURYING_LINES]
    chance, used = random.Random(0), set()
    chance.shuffle(fixes)
    for places in (hosts if buried else [history.change(history.position)], hosts):
        for fix in fixes:
            later = [host for host in places if host.position > fix.position]
            if fix in used or not later:
                continue
            host = chance.choice(later)
            base = f"{host.commit}^" if buried else host.commit
            edits = list(workshop.edits_of(fix, history.at(host.position)))
            if edits and (head := workshop.undone(edits, host.commit, base)):
                used.add(fix)
                yield fix, base, head


def undo(clones, arguments):
    rows = []
    for clone in clones:
        with tempfile.TemporaryDirectory() as folder:
            workshop, row = Workshop(clone, folder, arguments.cache / clone.name), [clone.name]
            for buried in (False, True):
                with workshop.project.history(
                    workshop.project.repository.resolve("HEAD")
                ) as history:
                    found = undoings(workshop, history, arguments.half, buried)
                    drawn = list(islice(found, arguments.fixes))
                missed = [each[0] for each in drawn if not workshop.cites(*each)]
                for fix in missed:
                    print("Missed", clone.name, buried, fix.commit[:10], fix.title, file=sys.stderr)
                row += [len(drawn), len(drawn) - len(missed)]
        rows.append(row)
    rows.append(["all", *(sum(row[at] for row in rows) for at in range(1, 5))])
    print_table(["Repository", "Undone alone", "Flagged", "Buried", "Flagged"], rows)


def rates(clones, arguments):
    rows, drawn = [], []
    for clone in clones:
        print(f"Replaying {clone.name}", file=sys.stderr)
        project = Project.open(clone, Config(), arguments.cache / clone.name)
        fired = Counter()
        with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
            merged = [change for change in analyser.history.changes(2) if change.role != "carrier"]
            earlier = merged[: len(merged) - arguments.skip]
            for change in analyser.past_changes(earlier[-arguments.changes :]):
                flags = edit_flags(change)
                fired.update({flag.kind for flag in flags}, any=bool(flags), changes=1)
                about = {"repository": clone.name, "change": change.record.commit}
                drawn += [
                    about | {"kind": f.kind, "path": f.path, "line": f.line, "message": f.message}
                    for f in flags
                ]
        rows.append((clone.name, fired))
    rows.append(("all", sum((fired for _, fired in rows), Counter())))
    kinds = [*FINDERS, "any"]
    print_table(
        ["Repository", "Changes", *kinds],
        [[name, n["changes"], *(f"{n[k] / n['changes']:.1%}" for k in kinds)] for name, n in rows],
    )
    if arguments.sample:
        random.Random(0).shuffle(drawn)
        arguments.sample.write_text("".join(json.dumps(flag) + "\n" for flag in drawn))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("measure", choices=["undo", "rates"])
    options.add_argument("clones", type=Path)
    options.add_argument("--cache", type=Path, required=True)
    options.add_argument("--fixes", type=int, default=25)
    options.add_argument(
        "--half", type=int, choices=[0, 1], default=1, help="of the fixes: tune on 0, score on 1"
    )
    options.add_argument("--changes", type=int, default=1000)
    options.add_argument("--skip", type=int, default=0, help="leave out so many of the newest")
    options.add_argument("--sample", type=Path, help="write all flags here, in random order")
    arguments = options.parse_args()
    measure = undo if arguments.measure == "undo" else rates
    measure(sorted(arguments.clones.iterdir()), arguments)


if __name__ == "__main__":
    main()
