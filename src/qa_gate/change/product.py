"""Decide which changed files the gate must treat as product code."""

import posixpath
from collections.abc import Iterator

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.git.diffs import pair_renames
from qa_gate.git.objects import REGULAR_MODES
from qa_gate.source.kinds import Kind, content_kind
from qa_gate.source.kinds.names import is_lock_file
from qa_gate.source.languages import language_of_script
from qa_gate.workers import map_on_cores

_BYTES_A_SECOND = 2e6
_WITH_COMMENTS = (Kind.CODE, Kind.CONFIG, Kind.DEPENDENCIES)


def product_paths(change: AnalysedChange, cache: Cache) -> set[str]:
    """All but harmless kinds of file, and edits that leave the same code."""
    suspects = [file for file in change.files if not is_harmless_kind(file)]
    candidates = {
        Stage.ANALYSIS.key("same code", file.file, file.language.name): file
        for file in suspects
        if _may_hold_the_same_code(file)
    }
    results = zip(candidates.values(), cache.each(candidates, _compare), strict=True)
    return {file.path for file in suspects} - {file.path for file, is_same in results if is_same}


def is_harmless_kind(file: AnalysedFile) -> bool:
    """Whether it is a test, prose or excluded, on both sides of a rename."""
    rules = file.sources.rules
    return all(
        rules.declared(path) or rules.kind(path).harmless
        for path in (file.file.old_path, file.path)
    )


def _may_hold_the_same_code(file: AnalysedFile) -> bool:
    sides, edit = file.file, file.edit
    is_in_place = (sides.old_path, sides.old_mode) == (sides.path, sides.mode)
    if file.kind not in _WITH_COMMENTS or not is_in_place or sides.mode not in REGULAR_MODES:
        return False
    if not edit:
        return not is_lock_file(file.path) and None not in (file.old, file.new)
    # Wrapping lines anew can make units, but it keeps the letters.
    added, deleted = (b"".join(lines.values()) for lines in (edit.added, edit.deleted))
    return not file.units or (len(added) == len(deleted) and sorted(added) == sorted(deleted))


def _compare(files: list[AnalysedFile]) -> Iterator[bool]:
    from qa_gate.change.same_code import same_code

    jobs = [(file.path, file.old or b"", file.new or b"", file.language) for file in files]
    size = sum(len(old) + len(new) for _, old, new, _ in jobs)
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
