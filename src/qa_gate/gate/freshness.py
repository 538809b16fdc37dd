"""Whether an inspection covers what the report says to read, and still matches it.

Content is compared, never commit hashes: each file's diff has a fingerprint that survives a rebase.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from qa_gate.change.product import is_harmless_kind
from qa_gate.change.scope import Scope
from qa_gate.git.repository import Repository
from qa_gate.inspection.branch import Branch, State, Version, state_in
from qa_gate.inspection.records.record import Record
from qa_gate.inspection.reviews.cover import Reading
from qa_gate.inspection.reviews.versions import Versions
from qa_gate.ranking.exposure import Exposure
from qa_gate.ranking.result import Ranking

_ANY_MODE = ("", "100644", "100755", "120000", "160000")


@dataclass(frozen=True)
class Freshness:
    uncovered: tuple[str, ...]
    """Files to read that no round lists."""
    stale: tuple[str, ...]
    """Files that differ from what was reviewed by more than the listed fixes."""
    lost_commits: tuple[str, ...]
    """Commits that the records name and the clone lacks."""
    later_commits: tuple[str, ...] = ()
    """Those that made the files differ, oldest first."""

    @property
    def complete(self) -> bool:
        return not self.uncovered and not self.stale


def branch_of(scope: Scope) -> Branch:
    base, head = scope.range.base or scope.range.head, scope.range.head
    return Branch(scope.repository, base, head, scope.fingerprinted)


def code_test(scope: Scope, exposure: Exposure) -> Callable[[str], bool]:
    """Tells whether a path must be reviewed when it changes. It need not be in the change now."""
    gated = {*exposure.product, *exposure.always_read}
    rules = scope.analyser.rules.paths
    harmless = {file.path for file in scope.files if is_harmless_kind(file)}

    def is_code(path: str) -> bool:
        return path in gated or (
            scope.wanted(path)
            and not (path in harmless or rules.declared(path) or rules.kind(path).harmless)
        )

    return is_code


def freshness_of_reviews(
    branch: Branch, versions: Versions, exposure: Exposure, readers: Iterable[Sequence[Reading]]
) -> Freshness:
    """Each file must be as someone last read it. `readers` gives each one's readings."""
    read = [
        [(each, shown) for each in own if (shown := versions.shown(each.review)) is not None]
        for own in readers
    ]
    # A reviewed change that was since taken out may be the one that made the rest acceptable.
    listed = {path for own in read for each, shown in own for path in shown if each.covers(path)}
    differing = {}
    for path in sorted(
        {*exposure.product, *exposure.always_read, *filter(versions.is_code, listed)}
    ):
        covering = ([pair for pair in own if pair[0].covers(path)] for own in read)
        last = [own[-1] for own in covering if own]
        states = {state_in(shown, path) for _, shown in last} or {None}
        later = branch.commits_beyond(path, states, [shown for _, shown in last], {})
        if later is not None and not any(versions.is_as_shown(r.review, path) for r, _ in last):
            differing[path] = later
    return _freshness(branch, differing, listed, lost=())


def freshness_of_records(
    scope: Scope, ranking: Ranking, exposure: Exposure, records: Sequence[Record]
) -> Freshness:
    named = _hashes(*(record.commit for record in records)) + _fixes(records)
    found = {name: _find(scope.repository, name) for name in named}
    branch = branch_of(scope)
    fixes = branch.with_parents([commit for name in _fixes(records) if (commit := found[name])])
    spelt = {spelling(path): path for path in scope.fingerprinted}
    listed: set[str] = set()
    reviewed: dict[str, set[State]] = defaultdict(set)
    # Where the reviewed commit is known, so is the state of the files that nobody had to read.
    seen: list[Version] = []
    known: list[Version] = []
    for record in records:
        commit = next(filter(None, map(found.get, _hashes(record.commit))), None)
        then = branch.at(commit) if commit else {}
        spelt = {spelling(path): path for path in then} | spelt
        files = {spelt.get(spelling(p), p): mark for p, mark in record.fingerprints.items()}
        for path, mark in (files or dict.fromkeys(then)).items():
            listed.add(path)
            reviewed[path] |= _as_reviewed(mark, state_in(then, path))
        if commit:
            known.append(then)
            if all(state_in(then, path) in reviewed[path] for path, mark in files.items() if mark):
                seen.append(then)

    to_read = {*exposure.always_read, *(unit.path for unit in ranking.to_read)}
    gated = {*exposure.product, *exposure.always_read}
    # A reviewed change that was since taken out may be the one that made the rest acceptable.
    gated |= set(filter(code_test(scope, exposure), (path for path in listed if reviewed[path])))
    to_read &= gated
    differing = {}
    for path in sorted(gated):
        # A file that only the listed fixes touch needs no listing.
        states: set[State] = reviewed[path] if path in listed else {None}
        if any(path not in then for then in seen):
            states = states | {None}
        if path not in listed and path not in to_read:
            states = (
                {None, *(state_in(then, path) for then in seen)}
                if seen
                else {state_in(branch.now, path)}
            )
        if (later := branch.commits_beyond(path, states, known, fixes)) is not None:
            differing[path] = later
    unprinted = [record for record in records if not all(record.fingerprints.values() or [None])]
    needed = _hashes(*(record.commit for record in (records if differing else unprinted))) + _fixes(
        records
    )
    lost = tuple(name for name in dict.fromkeys(needed) if not found[name])
    return _freshness(branch, differing, listed, lost)


def _freshness(
    branch: Branch, differing: Mapping[str, list[str]], listed: set[str], lost: tuple[str, ...]
) -> Freshness:
    later = set(chain(*differing.values()))
    return Freshness(
        uncovered=tuple(path for path in differing if path not in listed),
        stale=tuple(path for path in differing if path in listed),
        lost_commits=lost,
        later_commits=tuple(each for each in branch.commits if each in later) if later else (),
    )


def _as_reviewed(fingerprint: str | None, at_commit: State) -> set[State]:
    """A record holds no mode, so that is known only if its commit is what was reviewed."""
    if not fingerprint or (at_commit and at_commit[0] == fingerprint):
        return {at_commit} - {None}
    return {(fingerprint, mode) for mode in _ANY_MODE}


def spelling(path: str) -> str:
    """What a path has in common with how people, Windows and `inspection new` write it."""
    return posixpath.normpath(path.encode(errors="backslashreplace").decode().replace("\\", "/"))


def _find(repository: Repository, name: str) -> str | None:
    """Only a hash will do: a branch or tag that is named like one can be moved after the review."""
    commit = repository.find(name)
    return commit if commit and commit.startswith(name) else None


def _fixes(records: Sequence[Record]) -> list[str]:
    return _hashes(*(defect.fixed_in for record in records for defect in record.defects))


def _hashes(*texts: str | None) -> list[str]:
    written = " ".join(filter(None, texts)).lower()
    return list(dict.fromkeys(re.findall(r"\b[0-9a-f]{7,64}\b", written)))
