"""Change one token inside the moved or re-indented code of real changes, and see it isolated.

    python benchmarks/pairing.py CLONES [--tries 200] [--seed N] [--misses]

git's own `--color-moved` says which lines moved, so the pairing does not choose its trials. A try
succeeds if the pairing then has an edit in which that token is a difference by itself, and adds or
deletes nothing more.
"""

import argparse
import random
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from qa_gate.change.exchange import Rewritten, exchanging
from qa_gate.change.pairing import Fate, Pairing
from qa_gate.source.document import Document
from qa_gate.source.kinds import Kind, PathRules
from qa_gate.source.lexing.words import subjects

CHANGES_SEARCHED = 3000
MOST_FILES = 20
FEWEST_LINES = 3
MOVED = b"\x1b[35m+"
RULES = PathRules([], [], {})


class Versions(NamedTuple):
    documents: tuple[Document, Document]


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout


def moved_lines(clone, commit, paths):
    """The lines at head, in runs of several, that git takes for moved or only indented anew."""
    options = ["-U0", "--color", "--color-moved=blocks", "--color-moved-ws=ignore-all-space"]
    patch = git(
        clone,
        "-c",
        "color.diff.newMoved=magenta",
        "diff",
        *options,
        f"{commit}^",
        commit,
        "--",
        *paths,
    )
    runs, path, line = [[]], "", 0
    for row in patch.split(b"\n"):
        plain = re.sub(rb"\x1b\[[\d;]*m", b"", row)
        if plain.startswith(b"+++ b/"):
            path = plain[6:].decode()
        elif hunk := re.match(rb"@@ \S+ \+(\d+)", plain):
            line = int(hunk[1])
        if row.startswith(MOVED):
            runs[-1].append((path, line))
        elif runs[-1]:
            runs.append([])
        line += plain.startswith(b"+") and not plain.startswith(b"+++ ")
    return [place for run in runs if len(run) >= FEWEST_LINES for place in run]


def outcome(files):
    """The differences of each edited statement, and how many are added or deleted."""
    versions = {
        path: Versions(tuple(Document(side, RULES.language(path)) for side in sides))
        for path, sides in files.items()
    }
    texts = {path: Rewritten(RULES.language(path), [a], [b]) for path, (a, b) in files.items()}
    pairing = Pairing(versions, exchanging(texts))
    pairs = {pair for path in files for pair in pairing.changes(path)}
    edits = Counter(tuple(pair.differences) for pair in pairs if pair.fate is Fate.EDITED)
    return edits, sum(pair.fate in (Fate.ADDED, Fate.DELETED) for pair in pairs)


def attempt(clone, commit, chance):
    """Whether the token was isolated, with its place. None if the change moves no code."""
    changed = (
        git(clone, "diff", "--name-only", "--no-renames", f"{commit}^", commit).decode().split("\n")
    )
    paths = [p for p in changed if RULES.kind(p) is Kind.CODE and RULES.language(p).grammar]
    places = moved_lines(clone, commit, paths) if 0 < len(paths) <= MOST_FILES else []
    if not places:
        return None
    files = {p: [git(clone, "show", f"{at}:{p}") for at in (f"{commit}^", commit)] for p in paths}
    path, line = chance.choice(places)
    head = Document(files[path][1], RULES.language(path))
    names = sorted(subjects(head.code[line]))
    names = [name for name in names if len(re.findall(rb"\b%b\b" % name, head.lines[line])) == 1]
    names = [name for name in names if name in head.root.at(line).tokens]
    if not names:
        return None
    name, lines = chance.choice(names), head.lines[1:]
    lines[line - 1] = re.sub(rb"\b%b\b" % name, b"mutated", lines[line - 1])
    mutant = Document(b"\n".join(lines), head.language)
    if mutant.tree.root.has_error > head.tree.root.has_error:  # it was a keyword
        return None
    edits, unpaired = outcome(files)
    now, unpaired_now = outcome(files | {path: [files[path][0], mutant.content]})
    wanted = ((name,), (b"mutated",))
    is_isolated = any(wanted in differences for differences in now - edits)
    return is_isolated and unpaired_now <= unpaired, f"{commit[:10]} {path}:{line} {name.decode()}"


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--tries", type=int, default=200)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--misses", action="store_true")
    arguments = options.parse_args()
    clones, chance = sorted(arguments.clones.iterdir()), random.Random(arguments.seed)
    log = ("rev-list", "--no-merges", f"-{CHANGES_SEARCHED}", "HEAD")
    commits = [(clone, commit) for clone in clones for commit in git(clone, *log).decode().split()]
    chance.shuffle(commits)
    tried, isolated = Counter(), Counter()
    for clone, commit in commits:
        if tried.total() == arguments.tries:
            break
        if result := attempt(clone, commit, chance):
            tried[clone.name] += 1
            isolated[clone.name] += result[0]
            if arguments.misses and not result[0]:
                print("Missed", clone.name, result[1])
    print("| Repository | Tries | Isolated |\n|---|--:|--:|")
    for name in sorted(tried):
        print(f"| {name} | {tried[name]} | {isolated[name]} |")
    print(f"| All | {tried.total()} | {isolated.total()} |")


if __name__ == "__main__":
    main()
