"""Add one change to history: its defect, if it is a fix, and each file's new origins."""

from collections.abc import Mapping

from qa_gate.git.diffs import FileDiff
from qa_gate.git.mainline import Step
from qa_gate.history.edits import Digest, spread
from qa_gate.history.mining.duplicates import counted_once
from qa_gate.history.mining.placing import PlacedChange, PlacedEdit, place_change
from qa_gate.history.mining.removals import removals_of
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.origins import (
    SNAPSHOT_DEPTH,
    Origins,
    Splice,
    no_origins,
    pack,
    spliced,
    with_unknown_lines,
)
from qa_gate.history.store.records import (
    FILE_BITS,
    Change,
    Version,
    origin_of,
    position_of,
    short_blob,
    version_id,
)


def replay(
    step: Step,
    digest: Digest,
    merged_side: Digest | None,
    history: GrowingHistory,
    rules: MiningRules,
    only: str | None = None,
) -> None:
    """`merged_side` is a carrier's diff from its second parent, where it differs from both.

    With `only`, no other path gets a version.
    """
    placed_change = place_change(step, digest, history, rules)
    change, weights, marks = counted_once(placed_change, history, rules)
    from_side = {e.diff.file.path: e.diff for e in merged_side.edits} if merged_side else {}
    surviving = [
        placed
        for placed in placed_change.edits
        if placed.edit.diff.file.blob and only in (None, placed.edit.diff.file.path)
    ]
    made = []
    for index, placed in enumerate(surviving[: 1 << FILE_BITS]):
        identity = version_id(change.position, index)
        if change.role == "carrier":
            side, splices = _carried(placed, from_side, history)
            # A file that came from the branch keeps the past that it had there.
            placed.parent = placed.parent or side
        else:
            splices = _written(placed, placed_change, identity)
        made.append((placed, identity, splices))
    history.add_change(change, (commit.hash for commit in (step.commit, *step.merged)))
    if marks:
        history.add_fix(marks, weights)
    for placed, identity, splices in made:
        _add_version(placed, identity, splices, change, history)
    if digest.missing:
        history.add_missing(digest.missing)


def _written(placed: PlacedEdit, placed_change: PlacedChange, version: int) -> list[Splice]:
    """New code is this version's; reformatted and moved code keeps its origin."""
    edit, own = placed.edit, origin_of(version)
    kept = {line: _at(placed.old_origins, old) for line, old in edit.reformatted.items()}
    for line, (source, old) in edit.moved_in.items():
        kept[line] = _at(placed_change.edits[source].old_origins, old)
    added = edit.added
    splices: list[Splice] = []
    for hunk in edit.diff.hunks:
        lines = range(hunk.new_start, hunk.new_start + hunk.new_count)
        if placed_change.change.role == "sweep":
            new = [line for line in lines if line in added]
            old_lines = range(hunk.old_start, hunk.old_start + hunk.old_count)
            pairs = spread(new, [line for line in old_lines if line in edit.deleted] or [0])
            kept |= {line: _at(placed.old_origins, old) for line, old in pairs.items()}
        inserted = [
            kept[line] if line in kept else own + line if line in added else -own - line
            for line in lines
        ]
        splices.append((hunk.old_start, hunk.old_count, inserted))
    return splices


def _carried(
    placed: PlacedEdit, from_side: Mapping[str, FileDiff], history: GrowingHistory
) -> tuple[Version | None, list[Splice]]:
    """Lines that a merge brings in have the origins that they had on their branch."""
    file, hunks = placed.edit.diff.file, placed.edit.diff.hunks
    blob, side = file.blob, history.version(file.path, file.blob)
    # Two branches that merge the same topic often arrive at the same content.
    merged = None if side and side.holds(blob) else from_side.get(file.path)
    if merged:
        blob = merged.file.old_blob
        side = history.version(file.path, blob) if blob else None
    # A topic that is merged a second time brings a blob that history never shows. Some projects do
    # that thousands of times, too often to ask git for each, and main has those lines already.
    origins = history.origins(side, blob) if side and side.holds(blob) else no_origins()
    if merged:
        origins = with_unknown_lines(origins, merged.hunks)
    return side, [
        (
            hunk.old_start,
            hunk.old_count,
            [_at(origins, hunk.new_start + line) for line in range(hunk.new_count)],
        )
        for hunk in hunks
    ]


def _at(origins: Origins, line: int) -> int:
    return origins[line] if line < len(origins) else 0


def _add_version(
    placed: PlacedEdit,
    identity: int,
    splices: list[Splice],
    change: Change,
    history: GrowingHistory,
) -> None:
    edit, parent = placed.edit, placed.parent
    file, hunks = edit.diff.file, edit.diff.hunks
    origins = spliced(placed.old_origins, splices)
    # Files that share no more than a licence header can look like a rename.
    if file.path != file.old_path and not any(
        origin >= 0 and position_of(origin) != change.position for origin in origins[1:]
    ):
        parent = None
    past = history.past_of(parent)
    counted = change.role == "work" and placed.is_code
    fixed = bool(change.fix_reason) and placed.changes_code
    if change.role != "carrier" or not parent:
        lines_added = sum(hunk.new_count for hunk in hunks)
        past = past.after(change, fixed, lines_added, sum(hunk.old_count for hunk in hunks))
    base = parent if parent and file.old_blob and parent.holds(file.old_blob) else None
    if base is None or base.depth >= SNAPSHOT_DEPTH:
        base, splices = None, [(1, 0, origins[1:].tolist())]
    version = Version(
        id=identity,
        file=parent.file if parent else identity,
        path=file.path,
        blob=short_blob(file.blob),
        is_code=placed.is_code,
        depth=base.depth + 1 if base else 0,
        lines=len(origins) - 1,
        added=len(edit.added) if counted else 0,
        deleted=len(edit.deleted) if counted else 0,
        decisions=edit.decisions,
        hunks=len(hunks),
        fixed=fixed,
        past=past,
    )
    history.add_version(version, origins, base.id if base else 0, pack(identity, splices))
    if fixed:
        history.add_removals(removals_of(placed, identity))
