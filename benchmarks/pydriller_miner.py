"""The plain way to get per-file counts and traces with PyDriller, for benchmarks/speed.py.

    python benchmarks/pydriller_miner.py CLONE SAMPLE

It times an even sample of the main line, and prints the seconds that all of it would take. Opening
a repository with PyDriller writes its git config, so give it a scratch clone.
"""

import re
import subprocess
import sys
import time
from collections import Counter

import pydriller

FIX = re.compile(r"\b(?:fix(?:e[sd])?|bug)\b", re.IGNORECASE)


def main(clone, sample):
    listing = subprocess.check_output(["git", "-C", clone, "rev-list", "--first-parent", "HEAD"])
    main_line = listing.decode().split()
    chosen = main_line[:: max(1, len(main_line) // int(sample))]
    git, counts, origins = pydriller.Git(clone), Counter(), Counter()
    start = time.perf_counter()
    for name in chosen:
        commit = git.get_commit(name)
        # PyDriller shows a merge as changing nothing, so its branch's commits stand in for it.
        span = f"{name}^..{name}" if commit.merge else f"{name}^!"
        for inner in git.repo.git.rev_list("--no-merges", span).split():
            work = git.get_commit(inner)
            for file in work.modified_files:
                counts[file.new_path] += file.added_lines + file.deleted_lines
            if FIX.search(work.msg):
                for blamed in git.get_commits_last_modified_lines(work).values():
                    origins.update(blamed)
    print((time.perf_counter() - start) * len(main_line) / len(chosen))


if __name__ == "__main__":
    main(*sys.argv[1:])
