"""Sum up a release by its merged changes, and compare it with earlier ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from qa_gate.change.provenance import Provenance
from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.flags.flag import Flag
from qa_gate.history.store.records import day_of
from qa_gate.ranking.features import measured
from qa_gate.ranking.features.subjects import ReleasedUnit, UnitState
from qa_gate.ranking.models.adaptation import PastEdit, past_edits
from qa_gate.ranking.models.labels import is_reviewable
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.result import EarlierRelease, MergedChange, RankedFile, Release, place_of
from qa_gate.ranking.selection import past_fix

_COMPARED, _FEWEST_COMPARED = 8, 3


def release_of(
    scope: Scope,
    provenance: Provenance,
    subjects: Sequence[UnitState],
    files: Sequence[RankedFile],
    config: Config,
) -> Release:
    """`subjects` are the units of the ranked `files`."""
    shares = {unit.place: unit.risk_share for file in files for unit in file.units}
    risks: dict[int, float] = defaultdict(float)
    for of in subjects:
        writers = of.authorship.writers if isinstance(of, ReleasedUnit) else []
        share = shares[place_of(of.file.path, of.unit)]
        for writer, lines in writers:
            risks[writer.position] += share * lines / sum(each for _, each in writers)
    wanted = {at for path, own in provenance.touching.items() if scope.wanted(path) for at in own}
    people = scope.analyser.history.people.including(
        change.author for change in provenance.changes.values()
    )
    changes = [
        MergedChange(
            commit=change.commit,
            date=day_of(change.time),
            subject=change.title,
            author=people.name_of(change.author),
            pull_request=provenance.pull_request(position),
            risk_share=risks[position],
            fixed_by=tuple(
                past_fix(provenance.changes[fix])
                for fix in provenance.followed_by.get(position, ())
            ),
        )
        for position, change in provenance.changes.items()
        if position in wanted
    ]
    changes.sort(key=lambda change: -change.risk_share)
    edits = [
        PastEdit(change, past, version.lines, version.size, version)
        for version, past in provenance.revisions
        if version.added + version.deleted
        and is_reviewable(change := provenance.changes[version.position])
    ]
    return Release(tuple(changes), _risk(edits, scope), _earlier(scope, config))


def _risk(edits: Sequence[PastEdit], scope: Scope) -> float:
    network = starting_model().edits
    values = measured((edit for edit in edits if scope.wanted(edit.version.path)), network.features)
    return round(float(np.exp(network.log_expected(values)).sum()), 3)


def _earlier(scope: Scope, config: Config) -> tuple[EarlierRelease, ...]:
    history = scope.analyser.history
    tags = scope.release_points(config)
    points = sorted(c for commit in tags if (c := history.change_of(commit)) and c.commit == commit)
    spans = list(pairwise(points))[-_COMPARED:]
    if len(spans) < _FEWEST_COMPARED:
        return ()
    earlier = []
    for start, end in reversed(spans):
        then = history.at(end.position)
        changes = sum(change.role != "carrier" for change in then.changes(start.position + 1))
        risk = _risk(past_edits(then, end.position - start.position), scope)
        earlier.append(EarlierRelease(tags[end.commit], changes, risk))
    return tuple(earlier)


def with_its_change(flag: Flag, provenance: Provenance) -> Flag:
    """For a test, whose lines have no origins, only if a single change touched the file."""
    touching, path = provenance.touching.get(flag.path, []), flag.path
    if path in provenance.files:
        added = () if flag.base_lines else provenance.origins(path, flag.lines or [flag.line])
        known = [
            writer.position for writer, _ in provenance.known_writers(path, added, flag.base_lines)
        ]
        touching = known[:1] or touching
    return (
        replace(flag, change=provenance.changes[touching[0]].commit) if len(touching) == 1 else flag
    )
