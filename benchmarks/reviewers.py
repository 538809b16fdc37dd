"""Measure how often a change's real reviewer is among the people whom the comment names.

    python benchmarks/reviewers.py CLONES [--changes 100]

CLONES is a folder of clones of projects that write `Reviewed-by:`. Each of the last such changes of
the main line is ranked against its first parent, as its pull request was. A change counts if it has
code to rank and a reviewer who is none of its authors.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from qa_gate import api
from qa_gate.report.ranking.comment import ranking_view

REVIEWER = re.compile(r"(?im)^reviewed-by: *([^<\n]*[^<\s]) *(?:<([^>\n]*)>|$)")
LONGEST_PULL_REQUEST = 30


def git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True, check=True)
    return done.stdout.decode(errors="replace").strip()


def names_by_address(clone: Path) -> dict[str, set[str]]:
    """So that a reviewer is recognised under whichever of their names is shown."""
    names = defaultdict(set)
    for line in set(git(clone, "log", "--format=%ae%x00%an%x00%aN").casefold().split("\n")):
        address, *own = line.split("\0")
        names[address].update(own)
    return names


def reviewed(clone: Path) -> Iterator[tuple[str, set[str]]]:
    """The main line's reviewed changes, newest first, each with its reviewers' names."""
    known = names_by_address(clone)
    graph = {
        commit: parents
        for commit, *parents in map(
            str.split, git(clone, "rev-list", "--parents", "HEAD").split("\n")
        )
    }
    marked = set(git(clone, "rev-list", "-i", "--grep=^reviewed-by:", "HEAD").split())
    for commit in git(clone, "rev-list", "--first-parent", "HEAD").split()[:-1]:
        span = f"{commit}^..{commit}"
        if commit not in marked and len(graph[commit]) < 2:
            continue
        commits = git(clone, "rev-list", span).split()
        if marked.isdisjoint(commits) or len(commits) > LONGEST_PULL_REQUEST:
            continue
        authors = git(clone, "log", "--no-merges", "--format=%an%n%aN", span).casefold().split("\n")
        named = REVIEWER.findall(git(clone, "log", "--format=%B", span).casefold())
        people = [{name, *(known.get(address, ()) if address else ())} for name, address in named]
        if others := [names for names in people if names.isdisjoint(authors)]:
            yield commit, set().union(*others)


def hits(clone: Path, cache: Path) -> Iterator[bool]:
    for commit, reviewers in reviewed(clone):
        project = api.Project.open(clone, cache_dir=cache)
        ranking = api.rank(project, base=f"{commit}^", head=commit, code=False)
        if ranking.files:
            named = {name.strip("` ").casefold() for name in ranking_view(ranking)["experts"]}
            yield not named.isdisjoint(reviewers)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("--changes", type=int, default=100, help="of each project")
    arguments = parser.parse_args()
    for clone in sorted(arguments.clones.iterdir()):
        with tempfile.TemporaryDirectory() as cache:
            found = list(islice(hits(clone, Path(cache)), arguments.changes))
        print(f"{clone.name}: {sum(found)} of {len(found)}", flush=True)


if __name__ == "__main__":
    main()
