"""Draft a record for the current change, for its reviewers to fill in."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from qa_gate.errors import InputError
from qa_gate.files import find_root
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.inspection.records.record import Record, ReviewedFile, Sample
from qa_gate.inspection.risk import risk_of
from qa_gate.progress import Progress, no_progress
from qa_gate.ranking.exposure import Exposure
from qa_gate.ranking.pipeline import open_ranked
from qa_gate.ranking.result import Ranking

_MOST_FILES = 5_000


@surviving_cache_faults
def draft_record(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    release: bool = False,
    budget: float | None = None,
    whole: bool = False,
) -> Record:
    """A record of the change that `check` would judge, with no reviewers yet.

    With `release`, the range is the one that `rank` takes, also on a release branch. A release's
    record is of the part that is to be read, unless `whole` is set.
    """
    with open_ranked(project, base, head, merging=not release, budget=budget) as ranked:
        scope = ranked.scope
        if release and not scope.range.is_release:
            raise InputError(
                f"--release: {scope.range.description} is no release. Give its last tag as --base."
            )
        ranking, exposure = ranked.ranking, ranked.exposure
        fingerprints = {path: each.fingerprint for path, each in scope.fingerprinted.items()}
        draft = Record(
            commit=ranking.head, base=ranking.base, date=date.today(), reviewers=(), defects=()
        )
        if ranking.release and not whole and len(ranking.to_read) < len(ranking.units):
            return _of_selection(draft, ranking, exposure, fingerprints)
        risk = risk_of(scope, exposure, ranked.config)
    paths = list(dict.fromkeys([*(file.path for file in ranking.files), *exposure.always_read]))
    # A change with no code to rank, such as a design document, can be inspected all the same.
    paths = paths or [path for path in fingerprints if not path.startswith(".qa-gate/")]
    return draft.with_values(
        files=_files(dict.fromkeys(paths, ()), fingerprints),
        changed_lines=ranking.changed_lines or None,
        expected_defects=risk,
    )


def _of_selection(
    draft: Record, ranking: Ranking, exposure: Exposure, fingerprints: Mapping[str, str]
) -> Record:
    """Nobody reads a release whole, so its size and risk are those of what is to be read."""
    units, places = ranking.to_read, defaultdict(list)
    for unit in units:
        places[unit.path].append(unit.name or f"outside functions, from line {unit.first_line}")
    others = (*(flag.path for flag in ranking.flags), *exposure.always_read)
    shares = ranking.shares(units)
    return draft.with_values(
        files=_files(
            {**places, **{path: () for path in others if path not in places}}, fingerprints
        ),
        changed_lines=sum(unit.lines for unit in units),
        expected_defects=round(sum(unit.expected_defects for unit in units), 3),
        sample=Sample(share_of_lines=min(1.0, shares.lines), share_of_risk=min(1.0, shares.risk)),
    )


def _files(
    places: Mapping[str, Sequence[str]], fingerprints: Mapping[str, str]
) -> list[ReviewedFile]:
    return [
        ReviewedFile(
            path=_as_text(path),
            fingerprint=fingerprints.get(path),
            places=tuple(map(_as_text, own)),
        )
        for path, own in list(places.items())[:_MOST_FILES]
    ]


def new_record(
    base: str | None = None,
    head: str | None = None,
    cache_dir: Path | None = None,
    progress: Progress = no_progress,
    release: bool = False,
    budget: float | None = None,
) -> tuple[Record, str]:
    """A draft for the current folder, and a name for it. Outside a repository it is blank."""
    if not (base or head or release or (find_root(Path()) / ".git").exists()):
        return Record(date=date.today(), reviewers=(), defects=()), str(date.today())
    project = Project.open(cache_dir=cache_dir, progress=progress)
    record = draft_record(project, base, head, release, budget)
    branch = re.sub(r"[^\w-]+", "-", project.repository.current_branch() or "")
    parts = (str(record.date), branch[:60], (record.commit or "")[:7])
    return record, "-".join(filter(None, parts))


def _as_text(path: str) -> str:
    """YAML cannot hold bytes that are not UTF-8."""
    return path.encode(errors="backslashreplace").decode()
