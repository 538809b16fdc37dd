"""Diff many changes with a few git processes, and never open a file that will be skipped.

Changes come oldest first, and git gets them in reverse: packs hold old versions as deltas of new.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from qa_gate.git.objects import CONFLICT, REGULAR_MODES, UNREAD, Objects
from qa_gate.git.patches import Hunk, PathChange, parse_hunks, parse_patch, parse_raw, raw_headers
from qa_gate.git.paths import as_arguments
from qa_gate.source.kinds import MAX_SOURCE_BYTES, Kind, PathRules, content_kind, is_test
from qa_gate.source.languages import Language, language_of_m_file, language_of_script
from qa_gate.workers import CORES, map_on_threads

_SPECIAL_MODES = {"120000": Kind.SYMLINK, "160000": Kind.SUBMODULE, CONFLICT: Kind.CONFLICT}
_RENAME_LIMIT = 3000
_COMMITS_FOR_A_THREAD = 300
# Enough for one file's versions. Memory that is used again is faster than more of it.
_SMALL_DELTA_CACHE = ("-c", "core.deltaBaseCacheLimit=16m")


class FileDiff(NamedTuple):
    file: PathChange
    language: Language
    hunks: list[Hunk]


@dataclass
class Diff:
    """What one change did to product code, and why each other path was passed over."""

    files: list[FileDiff] = field(default_factory=list)
    skipped: list[tuple[PathChange, Kind]] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    """The path of each blob of code that the clone lacks."""

    @property
    def tests_changed(self) -> bool:
        return any(reason == Kind.TEST for _, reason in self.skipped)


class CodeFile(NamedTuple):
    file: PathChange
    language: Language


def changed_paths(
    objects: Objects, commits: Sequence[Sequence[str]], among: Collection[str] = ()
) -> list[list[PathChange]]:
    """For each commit and the parents to take for it, the paths that differ from all of them."""
    requests = "".join(" ".join(line) + "\n" for line in reversed(commits))
    return _raw_diffs(objects, requests, "--no-renames", "--root", "-c", *as_arguments(among))[::-1]


def changes_to(
    objects: Objects, commits: Sequence[str], paths: Collection[str]
) -> dict[str, list[PathChange]]:
    """The commits that changed these paths against their first parents, with what they did."""
    options = ("--no-renames", "--root", "--diff-merges=first-parent", *as_arguments(paths))

    def search(part: Sequence[str]) -> Iterator[tuple[str, list[PathChange]]]:
        requests = "".join(f"{commit}\n" for commit in reversed(part)).encode()
        output = objects.run("diff-tree", "--stdin", "--raw", "-r", "-z", *options, stdin=requests)
        return zip(raw_headers(output)[::-1], parse_raw(output)[::-1], strict=True)

    # git does the work, so threads are enough.
    size = max(_COMMITS_FOR_A_THREAD, len(commits) // CORES + 1)
    parts = [commits[start : start + size] for start in range(0, len(commits), size)]
    return dict(chain.from_iterable(map_on_threads(search, parts)))


def tree_paths(objects: Objects, commit: str) -> list[PathChange]:
    """Every path at a commit, as a change that leaves it as it is."""
    tree = objects.tree(commit)
    return [PathChange(path, path, mode, mode, blob, blob) for path, mode, blob in tree]


def _raw_diffs(objects: Objects, requests: str, *options: str) -> list[list[PathChange]]:
    if not requests:
        return []
    command = ("diff-tree", "--stdin", "--always", "--raw", "-r", "-z", *options)
    return parse_raw(objects.run(*command, stdin=requests.encode()))


def diff_changes(
    objects: Objects, rules: PathRules, changes: Sequence[Sequence[PathChange]]
) -> list[Diff]:
    diffs, code = sort_out(objects, rules, changes)
    compared = [(diff, file) for diff, files in zip(diffs, code, strict=True) for file in files]
    if not compared:
        return diffs
    # One file's versions in a row keep git's cache of delta bases warm.
    compared.sort(key=lambda pair: pair[1].file.path)
    numbered = [(f"{number:08}", file) for number, (_, (file, _)) in enumerate(compared[::-1])]
    old = objects.write_tree({name: file.old_blob for name, file in numbered if file.old_blob})
    new = objects.write_tree({name: file.blob for name, file in numbered if file.blob})
    patch = objects.run(
        *_SMALL_DELTA_CACHE, "diff-tree", "-p", "-U0", "--full-index", "--no-renames", old, new
    )
    hunks_by_number = dict(parse_patch(patch))
    for number, (diff, (file, language)) in enumerate(compared, 1):
        hunks = hunks_by_number.get(len(compared) - number, [])
        if hunks is None:
            diff.skipped.append((file, Kind.BINARY))
        else:
            diff.files.append(FileDiff(file, language, hunks))
    return diffs


def diff_to_rank(objects: Objects, rules: PathRules, paths: Sequence[PathChange]) -> Diff:
    """Mining's diff, with a closer look at what git calls binary: either side may be the cause."""
    (diff,) = diff_changes(objects, rules, [paths])
    binary = [
        file
        for file, reason in diff.skipped
        if reason is Kind.BINARY and file.blob and rules.kind(file.path) is not Kind.BINARY
    ]
    contents = objects.read(file.blob for file in binary)
    kinds = {file: content_kind(contents[file.blob]) for file in binary}
    skipped = [(file, kinds.get(file, reason)) for file, reason in diff.skipped]
    diff.skipped = [(file, reason) for file, reason in skipped if reason is not Kind.CODE]
    now_code = [_as_new(file) for file in binary if kinds[file] is Kind.CODE]
    diff.files += diff_changes(objects, rules, [now_code])[0].files
    return diff


def sort_out(
    objects: Objects, rules: PathRules, changes: Sequence[Sequence[PathChange]]
) -> tuple[list[Diff], list[list[CodeFile]]]:
    """Each change's skipped paths, and its product code with renames paired."""
    diffs = [Diff() for _ in changes]
    candidates: list[tuple[int, PathChange, Kind]] = []
    for number, files in enumerate(changes):
        for file in files:
            reason = _SPECIAL_MODES.get(file.mode or file.old_mode) or rules.kind(file.path)
            if reason is not Kind.CODE and reason is not Kind.UNKNOWN:
                diffs[number].skipped.append((file, reason))
            elif file.old_mode in REGULAR_MODES:
                candidates.append((number, file, reason))
            else:
                candidates.append((number, _as_new(file), reason))
    sizes = objects.sizes(blob for _, file, _ in candidates for blob in file.blobs)
    contents = objects.read(
        blob
        for _, file, kind in candidates
        if _content_decides(file.path, kind, rules) and not _unreadable(file, sizes)
        for blob in file.blobs
    )
    code: list[dict[PathChange, Language]] = [{} for _ in changes]
    for number, file, kind in candidates:
        if file.blob and sizes.get(file.old_blob, 0) > MAX_SOURCE_BYTES:
            # What is left of a file that was too large is seen for the first time.
            file = _as_new(file)
        language = _language(file, kind, rules, contents)
        # Both sides, so that a change cannot excuse itself by importing a test framework.
        sides = [contents[blob] for blob in file.blobs if blob in contents]
        if (
            len(sides) == len(file.blobs)
            and rules.may_be_test(file.path)
            and all(is_test(file.path, s) for s in sides)
        ):
            language, kind = None, Kind.TEST
        if obstacle := _unreadable(file, sizes) if language else kind:
            diffs[number].skipped.append((file, obstacle))
            if obstacle is Kind.MISSING:
                diffs[number].missing |= {b: file.path for b in file.blobs if b not in sizes}
        elif language:
            code[number][file] = language
    paired = pair_renames(objects, [list(files) for files in code], sizes)
    languages = [{file.path: language for file, language in files.items()} for files in code]
    return diffs, [
        [CodeFile(file, language[file.path]) for file in files]
        for files, language in zip(paired, languages, strict=True)
    ]


def _content_decides(path: str, kind: Kind, rules: PathRules) -> bool:
    return kind is Kind.UNKNOWN or path.endswith(".m") or rules.may_be_test(path)


def _language(
    file: PathChange, kind: Kind, rules: PathRules, contents: Mapping[str, bytes]
) -> Language | None:
    content = contents.get(file.blobs[0], b"")
    if kind is Kind.UNKNOWN:
        return language_of_script(content)
    return language_of_m_file(content) if file.path.endswith(".m") else rules.language(file.path)


def _as_new(file: PathChange) -> PathChange:
    return file._replace(old_mode="", old_blob="")


def _unreadable(file: PathChange, sizes: Mapping[str, int]) -> Kind | None:
    for blob in file.blobs:
        if blob == UNREAD or sizes.get(blob, 0) > MAX_SOURCE_BYTES:
            return Kind.TOO_LARGE
        if blob not in sizes:
            return Kind.MISSING
    return None


def pair_renames(
    objects: Objects, changes: Sequence[list[PathChange]], sizes: Mapping[str, int]
) -> list[list[PathChange]]:
    """Let git pair each change's deleted and added files. Empty files all look alike: not them."""

    def readable(sides: Iterable[tuple[str, str]]) -> dict[str, str]:
        return {path: blob for path, blob in sides if 0 < sizes.get(blob, 0) <= MAX_SOURCE_BYTES}

    requests = {}
    for number, files in enumerate(changes):
        deleted = readable((file.path, file.old_blob) for file in files if not file.blob)
        added = deleted and readable((file.path, file.blob) for file in files if not file.old_blob)
        if added:
            requests[number] = f"{objects.write_tree(deleted)} {objects.write_tree(added)}\n"
    paired = list(changes)
    found = _raw_diffs(
        objects, "".join(requests.values()), "-M", f"-l{_RENAME_LIMIT}", "--diff-filter=R"
    )
    for number, renames in zip(requests, found, strict=True):
        used = {path for rename in renames for path in (rename.old_path, rename.path)}
        paired[number] = [file for file in changes[number] if file.path not in used] + renames
    return paired


def editing_subjects(objects: Objects, commit: str, folder: str, most: int) -> list[str]:
    """Those of the last commits, up to `commit`, that edited a file which a folder already had."""
    options = (f"-{most}", "--format=%s", "--no-renames", "--diff-filter=M", "--no-patch", "-z")
    log = objects.run("log", *options, commit, "--", folder)
    return log.decode(errors="replace").split("\0")[:-1]


def hunks_between(objects: Objects, old_blob: str, blob: str) -> list[Hunk]:
    return parse_hunks(objects.run("diff", "--no-ext-diff", "-U0", old_blob, blob, "--"))


def diffs_of_every_kind(objects: Objects, changes: Sequence[Sequence[PathChange]]) -> list[Diff]:
    """With hunks for any text file, whether or not it is product code."""
    return diff_changes(objects, PathRules(["*"], [], {}), changes)
