"""Which files of a change may alter the product. A guess can order reading, but excuses nothing."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.git.diffs import pair_renames
from qa_gate.git.objects import REGULAR_MODES
from qa_gate.source.kinds import Kind, content_kind
from qa_gate.source.languages import language_of_script
from qa_gate.source.tokens import same_code
from qa_gate.source.tokens.trees import Moves
from qa_gate.workers import map_on_cores

_BYTES_A_SECOND = 4e6


def product_paths(change: AnalysedChange, cache: Cache) -> set[str]:
    """All but harmless kinds of file, and edits that leave the same code."""
    suspects = [file for file in change.files if not is_harmless_kind(file)]
    candidates = {
        Stage.ANALYSIS.key("same code", file.file, file.language.name): file
        for file in suspects
        if _may_hold_the_same_code(file)
    }
    results = zip(candidates.values(), cache.each(candidates, _compare), strict=True)
    same = {file.path: Moves(*moves) for file, moves in results if moves}
    # A function that left one of these files must arrive, unchanged, in another of them.
    while True:
        balance = Counter(digest for moves in same.values() for digest in moves.left)
        balance.subtract(digest for moves in same.values() for digest in moves.arrived)
        settled = {
            path: moves for path, moves in same.items() if not any(map(balance.get, chain(*moves)))
        }
        if settled == same:
            return {file.path for file in suspects} - same.keys()
        same = settled


def is_harmless_kind(file: AnalysedFile) -> bool:
    """Whether it is a test, prose or excluded, on both sides of a rename."""
    rules = file.sources.rules
    return all(
        rules.declared(path) or rules.kind(path).harmless for path in (file.file.old_path, file.path)
    )


def _may_hold_the_same_code(file: AnalysedFile) -> bool:
    sides, edit = file.file, file.edit
    if (
        file.kind is not Kind.CODE
        or not edit
        or (sides.old_path, sides.old_mode) != (sides.path, sides.mode)
    ):
        return False
    # Wrapping lines anew can make units, but it keeps the letters.
    added, deleted = (b"".join(lines.values()) for lines in (edit.added, edit.deleted))
    return not file.units or (len(added) == len(deleted) and sorted(added) == sorted(deleted))


def _compare(files: list[AnalysedFile]) -> Iterator[Moves | None]:
    jobs = [(file.old, file.new, file.language) for file in files]
    size = sum(len(content or b"") for old, new, _ in jobs for content in (old, new))
    return map_on_cores(same_code, jobs, size / _BYTES_A_SECOND)


def hidden_paths(change: AnalysedChange) -> list[str]:
    """Files that were ranked at the base, and that the change puts out of the ranking's reach."""
    unranked = [file for file in change.files if file.kind is not Kind.CODE and file.file.blob]
    hidden = {file.path for file in unranked if _was_ranked(file)}
    arrived = [file.file for file in unranked if not file.file.old_blob]
    gone = [
        file.file for file in change.files if arrived and not file.file.blob and _was_ranked(file)
    ]
    if gone:
        sources = change.files[0].sources
        (paired,) = pair_renames(sources.objects, [gone + arrived], sources.contents.blobs.sizes)
        hidden |= {file.path for file in paired if file.old_path != file.path}
        # New line ends or a great size keep git from seeing the likeness.
        names = {posixpath.basename(file.path) for file in gone}
        hidden |= {file.path for file in arrived if posixpath.basename(file.path) in names}
    return sorted(hidden)


def _was_ranked(file: AnalysedFile) -> bool:
    rules, path = file.sources.rules, file.file.old_path
    kind = rules.kind(path)
    if file.file.old_mode not in REGULAR_MODES or kind not in (Kind.CODE, Kind.UNKNOWN):
        return False
    content = file.old
    if content is None or (kind is Kind.UNKNOWN and not language_of_script(content)):
        return False
    return rules.included(path) or content_kind(content) is Kind.CODE
