"""The fixes in a history, and what introduced each one's defect."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

from qa_gate.history.describe import PlacedChange
from qa_gate.history.fix_detection import named_commits
from qa_gate.history.history import History
from qa_gate.history.objects import Objects
from qa_gate.history.records import Change, position_of, split_origin
from qa_gate.history.trace_skipped import blame, newest_blamed
from qa_gate.history.tracing import trace


@dataclass(frozen=True)
class Fix:
    commit: str
    date: date
    """The day on which the defect became known."""
    subject: str
    reason: str
    files: tuple[str, ...]
    introduced_by: tuple[str, ...]
    """The one most to blame comes first."""


def day_of(time: int) -> date:
    return datetime.fromtimestamp(time, UTC).date()


def list_fixes(history: History) -> list[Fix]:
    """Newest first. A merged pull request stands for its commits, as a fix and as an origin."""
    commits = {change.position: change.commit for change in history.changes()}
    shares: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for defect in history.defects():
        shares[defect.fix][commits[position_of(defect.origin)]] += defect.weight
    files = history.fixed_paths()
    return [
        Fix(
            fix.commit,
            day_of(fix.time),
            fix.title,
            fix.fix_reason or "",
            tuple(files.get(fix.position, ())),
            _heaviest_first(shares[fix.position]),
        )
        for fix in reversed(history.fixes())
    ]


def trace_as_fix(fix: PlacedChange, history: History, objects: Objects, references: bool) -> Fix:
    """Trace as mining would, then look inside merged branches for the exact commits."""
    files = tuple(placed.edit.diff.file.path for placed in fix.edits if placed.changes_code)
    lines: dict[int, dict[int, float]] = defaultdict(dict)
    for origin, weight in trace(fix, history, references).items():
        lines[position_of(origin)][origin] = weight
    messages = [commit.message for commit in (fix.step.commit, *fix.step.merged)]
    named = [name for message in messages for name in named_commits(message)] if references else []
    causes: list[str] = []
    for position, weights in lines.items():
        cause = history.change(position)
        if inside := [name for name in named if history.change_of(name) == cause]:
            causes += objects.run("rev-parse", *inside).decode().split()
        else:
            causes.append(_exact_commit(cause, weights, history, objects))
    if not causes and not files:
        causes = newest_blamed(fix.step.commit, objects)
    change = fix.change
    reason = change.fix_reason or "given on the command line"
    return Fix(
        change.commit,
        day_of(change.time),
        change.title,
        reason,
        files,
        tuple(dict.fromkeys(causes)),
    )


def _exact_commit(
    change: Change, weights: Mapping[int, float], history: History, objects: Objects
) -> str:
    """Of the commits that a change merged, the one that wrote the most weight of these origins."""
    parents = objects.run("rev-parse", f"{change.commit}^@").decode().split()
    if len(parents) < 2:
        return change.commit
    lines: dict[int, dict[int, float]] = defaultdict(dict)
    for origin, weight in weights.items():
        version, line = split_origin(origin)
        if line:
            lines[version][line] = weight
    paths = {made.id: made.path for made in history.versions(change.position, change.position)}
    shares: dict[str, float] = defaultdict(float)
    for version, by_line in lines.items():
        ranges = [(line, 1) for line in by_line]
        written = blame(objects, f"{parents[0]}..{change.commit}", paths[version], ranges)
        for line, commit in written.items():
            # A line from before the branch is one that the whole merge's diff aligned differently.
            if history.change_of(commit) == change:
                shares[commit] += by_line[line]
    return max(shares, key=shares.__getitem__, default=change.commit)


def _heaviest_first(shares: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(sorted(shares, key=lambda commit: -shares[commit]))
