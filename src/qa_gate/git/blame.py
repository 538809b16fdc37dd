"""Ask `git blame` where mined origins cannot tell: inside a merged branch, or outside product code.

Only `fixes REV` does, so nothing here labels the history that rankings learn from.
"""

import re
from collections.abc import Iterable

from qa_gate.git.commits import Commit, rev_list
from qa_gate.git.diffs import changed_paths
from qa_gate.git.objects import REGULAR_MODES, Objects
from qa_gate.git.patches import parse_patch
from qa_gate.patterns import regex
from qa_gate.source.kinds import MAX_SOURCE_BYTES

_BLAMED = regex(rb"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)
_MOST_FILES = 20
_MOST_RANGES = 500
# Every commit writes in these, next to the one before it.
_CHANGE_LOG = regex(r"(?:^|/)(?:change|release|news|history)[^/.]*(?:\.(?:md|rst|txt))?$", re.I)


def blame(
    objects: Objects, revisions: str, path: str, ranges: Iterable[tuple[int, int]]
) -> dict[int, str]:
    """The commit that wrote each line. A range is a first line and a number of lines."""
    options = [f"-L{first},+{count}" for first, count in ranges][:_MOST_RANGES]
    if not options:
        return {}
    report = objects.run("blame", "--porcelain", "-w", *options, revisions, "--", path)
    return {int(line): commit.decode() for commit, line in _BLAMED.findall(report)}


def newest_blamed(fix: Commit, objects: Objects) -> list[str]:
    """The newest commit among the lines that it removes or, failing those, adds below."""
    (changed,) = changed_paths(objects, [[fix.hash, fix.parents[0]]])
    files = [
        file
        for file in changed
        if file.old_mode in REGULAR_MODES
        and file.mode in REGULAR_MODES
        and not _CHANGE_LOG.search(file.path)
    ][:_MOST_FILES]
    sizes = objects.sizes(blob for file in files for blob in (file.old_blob, file.blob))
    readable = {blob for blob, size in sizes.items() if 0 < size <= MAX_SOURCE_BYTES}
    files = [file for file in files if {file.old_blob, file.blob} <= readable]
    old = objects.write_tree({str(number): file.old_blob for number, file in enumerate(files)})
    new = objects.write_tree({str(number): file.blob for number, file in enumerate(files)})
    patch = objects.run("diff-tree", "-p", "-U0", "--no-renames", old, new)
    hunks = {files[number].path: found for number, found in parse_patch(patch) if found}
    removes = any(hunk.old_count for found in hunks.values() for hunk in found)
    suspects: set[str] = set()
    for path, found in hunks.items():
        removed = [(hunk.old_start, hunk.old_count) for hunk in found if hunk.old_count]
        above = [(max(1, hunk.old_start - 1), 1) for hunk in found]
        suspects.update(
            blame(objects, fix.parents[0], path, removed if removes else above).values()
        )
    return rev_list(objects, sorted(suspects), "--no-walk")[:1]
