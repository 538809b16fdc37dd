"""What the gate decides of real changes, with made-up reviews, at a limit of one remaining defect.

    python benchmarks/inspection_decisions.py CLONE... --cache-dir DIR

Each cell is a pass, or the number of further reviewers that it asks for. The columns are one and
then two reviewers, who find and fix 0 to 3 defects. Nothing here is scored: read it.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from qa_gate import api
from qa_gate.config.inspection import InspectionSettings
from qa_gate.git.commits import first_parent_line, read_commits
from qa_gate.inspection.estimators.estimate import estimate
from qa_gate.inspection.estimators.totals import TYPICAL_LINES
from qa_gate.inspection.records.rounds import pool

TEAMS = (["ana"], ["ana", "ben"])


def changes(project: api.Project) -> Iterator[api.Record]:
    """The latest that change ranked code, newest first."""
    for commit in first_parent_line(project.repository.objects, project.repository.resolve("HEAD")):
        draft = api.draft_record(project, f"{commit}^", commit)
        if draft.changed_lines and draft.expected_defects:
            yield draft


def decision(draft: api.Record, team: list[str], found: int) -> str:
    defects = [{"found_by": [team[n % len(team)]], "fixed": True} for n in range(found)]
    record = draft.with_values(reviewers=team, defects=defects, independent=False)
    needed = estimate(pool({"": record}), [], InspectionSettings()).reviewers_needed(1, upper=False)
    return {0: "ok", None: "split"}.get(needed, f"+{needed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--cache-dir", type=Path, required=True)
    parser.add_argument("--changes", type=int, default=10, help="of each clone")
    options = parser.parse_args()
    drafts = []
    for clone in options.clones:
        project = api.Project.open(clone, cache_dir=options.cache_dir / clone.name)
        for draft in islice(changes(project), options.changes):
            (commit,) = read_commits(project.repository.objects, "-1", draft.commit).values()
            cells = [f"{decision(draft, team, found):5}" for team in TEAMS for found in range(4)]
            size = f"{draft.changed_lines:5} lines, risk {draft.expected_defects:5.2f}"
            print(f"{clone.name:8}", commit.hash[:8], size, *cells, commit.subject[:50], flush=True)
            drafts.append((draft.changed_lines / TYPICAL_LINES, draft.expected_defects))
    growth, typical = np.polyfit(*np.log(drafts).T, 1)
    print(f"Risk is about {np.exp(typical):.2f} at {TYPICAL_LINES} lines, growing as {growth:.2f}")


if __name__ == "__main__":
    main()
