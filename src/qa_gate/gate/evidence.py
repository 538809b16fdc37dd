"""What a change's own inspection proves. Its author wrote the record, so claims are checked."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pathspec import GitIgnoreSpec

from qa_gate.config import Config
from qa_gate.gate.freshness import Freshness
from qa_gate.inspection.estimators.estimate import Estimate, estimate
from qa_gate.inspection.records.record import Defect, person
from qa_gate.inspection.records.rounds import Inspection, plain_label
from qa_gate.inspection.reviews.reading import Reviewed
from qa_gate.ranking.result import Ranking


@dataclass(frozen=True)
class People:
    """Who opened the pull request and who reviewed it, as its host says."""

    author: str
    reviewers: frozenset[str]
    requesting: tuple[str, ...] = ()
    """Those whose request for changes stands."""


@dataclass(frozen=True)
class Objection:
    kind: Literal[
        "author", "did not review", "unnamed", "unverifiable", "outdated", "requests changes"
    ]
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    records: tuple[str, ...]
    estimate: Estimate
    freshness: Freshness
    objections: tuple[Objection, ...]
    """Why the inspection does not count for the gate."""
    reviewers_checked: bool
    open: tuple[Defect, ...] = ()
    """Findings that are neither fixed nor accepted."""
    accepted: tuple[Defect, ...] = ()
    reviewed: Reviewed | None = None
    """Set if it comes from the pull request's reviews, and not from records."""


def objections_to(inspections: Sequence[Inspection], people: People | None) -> Iterator[Objection]:
    records = [record for inspection in inspections for record in inspection.records]
    if not all(record.reviewers for record in records):
        yield Objection("unnamed")
    if people is None:
        yield Objection("unverifiable")
        return
    named = {person(name): name for record in records for name in record.reviewers}
    if author := named.pop(person(people.author), None):
        yield Objection("author", (author,))
    reviewed = set(map(person, people.reviewers))
    if absent := tuple(name for key, name in named.items() if key not in reviewed):
        yield Objection("did not review", absent)
    if people.requesting:
        yield Objection("requests changes", people.requesting)


def harshest_estimate(
    inspections: Sequence[Inspection],
    past: Sequence[Inspection],
    ranking: Ranking,
    risk: float | None,
    config: Config,
) -> Estimate:
    """The estimate that leaves the most defects.

    The config picks the history. The record's own domain and technique are tried as well, so they
    can make the gate stricter but never kinder.
    """
    claimed = config.inspection
    paths = [file.path for file in ranking.files] + [f.path for f in ranking.skipped if f.product]
    domains: list[str | None] = [
        plain_label(domain.name)
        for domain in config.gate.domains
        if any(GitIgnoreSpec.from_lines(domain.paths).match_files(paths))
    ]
    trusted_keys = {"team_size", "domain"} if domains else {"team_size"}
    split_by = tuple(key for key in claimed.split_by if key in trusted_keys)
    trusted = replace(claimed, split_by=split_by)
    estimates = []
    for inspection in inspections:
        for domain in domains or [None]:
            bare = inspection.without_claims(ranking.changed_lines or None, risk, domain)
            estimates.append(estimate(bare, past, trusted))
        if inspection.domain or inspection.technique:
            own = replace(bare, domain=inspection.domain, technique=inspection.technique)
            estimates.append(estimate(own, past, claimed))
    numbers = [(each, each.deciding_number(config.gate.decide_on == "upper")) for each in estimates]
    return max(numbers, key=lambda pair: math.inf if pair[1] is None else pair[1])[0]
