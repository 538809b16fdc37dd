"""Draw changes for a reader to judge the comment on, and write each with its diff and comment.

    python benchmarks/causes.py causes CLONES --out DIR --cache DIR [--count 100] [--seed N]
    python benchmarks/causes.py large CLONES --out DIR --cache DIR [--count 30] [--seed N]

`causes` are changes that a later message names as the cause of a bug, and come with that fix.
`large` are merged changes of 100 to 800 lines of code. The repositories take turns, so that none
dominates. `--program` names another qa-gate to write the comments, and `--name` their files.
"""

import argparse
import random
import re
import subprocess
import sys
from itertools import chain, islice, zip_longest
from pathlib import Path

from qa_gate.source.kinds import Kind, PathRules

NAMES_A_CAUSE = re.compile(
    r"(?i)(?:^fixes:|(?:regression|bug|broken|broke|regressed|introduced|caused)"
    r"(?:\s+(?:was|introduced|added))*\s+(?:in|by|from|since|with))\s+(?:commit\s+|pr\s+)?"
    r"(?:([0-9a-f]{7,40})|#(\d+))\b",
    re.MULTILINE,
)
LARGE = range(100, 801)
RECENT = 1500
RULES = PathRules([], [], {})


def git(clone, *arguments):
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True)
    return done.stdout.decode(errors="replace")


def code_lines(clone, commit):
    """The changed lines of each file of product code."""
    rows = git(clone, "diff", "--numstat", "--no-renames", f"{commit}^", commit).splitlines()
    counts = (row.split("\t") for row in rows)
    return {
        path: int(added) + int(deleted)
        for added, deleted, path in counts
        if added != "-" and RULES.kind(path) is Kind.CODE
    }


def named_causes(clone, chance):
    log = [
        each.split("\n", 1) for each in git(clone, "log", "-z", "--format=%H%n%B").split("\0")[:-1]
    ]
    pulls = {
        found[1] or found[2]: commit
        for commit, message in log
        if (
            found := re.match(r"Merge pull request #(\d+)|[^\n]*\(#(\d+)\)$", message, re.MULTILINE)
        )
    }
    links = [(fix, found) for fix, message in log if (found := NAMES_A_CAUSE.search(message))]
    chance.shuffle(links)
    seen = set()
    for fix, found in links:
        name = found[1] or pulls.get(found[2], "none")
        cause = git(clone, "rev-parse", "--verify", "-q", f"{name}^{{commit}}").strip()
        if (
            cause
            and cause not in {fix, *seen}
            and code_lines(clone, fix)
            and code_lines(clone, cause)
        ):
            seen.add(cause)
            yield clone, cause, fix


def large_changes(clone, chance):
    commits = git(clone, "rev-list", "--first-parent", f"-{RECENT}", "HEAD").split()
    chance.shuffle(commits)
    return (
        (clone, each, None) for each in commits if sum(code_lines(clone, each).values()) in LARGE
    )


def patch(clone, commit):
    message = git(clone, "log", "-1", "--format=%B", commit)
    return message + git(clone, "diff", f"{commit}^", commit, "--", *code_lines(clone, commit))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("draw", choices=["causes", "large"])
    options.add_argument("clones", type=Path)
    options.add_argument("--out", type=Path, required=True)
    options.add_argument("--cache", type=Path, required=True)
    options.add_argument("--count", type=int, default=100)
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--program", default=str(Path(sys.executable).with_name("qa-gate")))
    options.add_argument("--name", default="comment")
    arguments = options.parse_args()
    draw = named_causes if arguments.draw == "causes" else large_changes
    clones = sorted(arguments.clones.iterdir())
    turns = zip_longest(*(draw(clone, random.Random(arguments.seed)) for clone in clones))
    for clone, commit, fix in islice(filter(None, chain.from_iterable(turns)), arguments.count):
        folder = arguments.out / f"{clone.name}-{commit[:9]}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "change.diff").write_text(patch(clone, commit))
        if fix:
            (folder / "fix.diff").write_text(patch(clone, fix))
        command = [arguments.program, "rank", f"--base={commit}^", f"--head={commit}"]
        command += ["--format=markdown", f"--cache-dir={arguments.cache / clone.name}"]
        done = subprocess.run(command, cwd=clone, capture_output=True, check=True)
        (folder / f"{arguments.name}.md").write_bytes(done.stdout)


if __name__ == "__main__":
    main()
