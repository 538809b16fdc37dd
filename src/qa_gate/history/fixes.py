"""The fixes in a history, and what introduced each one's defect."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

from qa_gate.history.describe import PlacedChange
from qa_gate.history.fix_detection import named_commits
from qa_gate.history.history import History
from qa_gate.history.objects import Objects
from qa_gate.history.records import FILE_BITS, position_of, split_origin
from qa_gate.history.tracing import trace

_BLAMED = re.compile(rb"^([0-9a-f]{40,64}) \d+ \d+", re.MULTILINE)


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
    blame: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for defect in history.defects():
        blame[defect.fix][commits[position_of(defect.origin)]] += defect.weight
    files = history.fixed_paths()
    return [
        Fix(
            fix.commit,
            day_of(fix.time),
            fix.title,
            fix.fix_reason or "",
            tuple(files.get(fix.position, ())),
            _heaviest_first(blame[fix.position]),
        )
        for fix in reversed(history.fixes())
    ]


def trace_as_fix(fix: PlacedChange, history: History, objects: Objects, references: bool) -> Fix:
    """Trace as mining would, then look inside merged branches for the exact commits."""
    lines: dict[int, dict[int, float]] = defaultdict(dict)
    for origin, weight in trace(fix, history, references).items():
        version, line = split_origin(origin)
        lines[version][line] = weight
    blame: Counter[str] = Counter()
    named = named_commits(fix.step.commit.message) if references else []
    for version, weights in lines.items():
        position = version >> FILE_BITS
        inside = [name for name in named if history.change_of(name) == history.change(position)]
        if inside:
            blame.update(objects.run("rev-parse", *inside).decode().split())
        else:
            blame.update(_exact_commits(version, weights, history, objects))
    change = fix.change
    return Fix(
        change.commit,
        day_of(change.time),
        change.title,
        change.fix_reason or "given on the command line",
        tuple(placed.edit.diff.file.path for placed in fix.edits if placed.changes_code),
        _heaviest_first(blame),
    )


def _exact_commits(
    version: int, weights: Mapping[int, float], history: History, objects: Objects
) -> Mapping[str, float]:
    change = history.change(version >> FILE_BITS)
    parents = objects.run("rev-parse", f"{change.commit}^@").decode().split()
    if len(parents) < 2 or 0 in weights:
        return {change.commit: sum(weights.values())}
    made = history.versions(change.position, change.position)
    path = next(candidate.path for candidate in made if candidate.id == version)
    ranges = [f"-L{line},{line}" for line in sorted(weights)[:500]]
    span = f"{parents[0]}..{change.commit}"
    report = objects.run("blame", "--porcelain", "-w", *ranges, span, "--", path)
    commits = [name.decode() for name in _BLAMED.findall(report)]
    # A line from before the branch is one that the diff of the whole merge aligned differently.
    inside = Counter(name for name in commits if history.change_of(name) == change)
    return {inside.most_common(1)[0][0] if inside else change.commit: sum(weights.values())}


def _heaviest_first(blame: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(sorted(blame, key=lambda commit: -blame[commit]))
