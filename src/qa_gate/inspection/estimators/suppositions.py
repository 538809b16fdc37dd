"""Inspections that did not take place, against which a decision is checked."""

from collections.abc import Iterator
from dataclasses import replace

from qa_gate.inspection.records.rounds import Inspection, Round

WEAK_SILENCE = 2
"""A review with fewer findings is judged as if it had this many, so that hiding them gains nothing.

A reviewer who finds nothing may not have looked. One who finds something did.
"""


def without_overlap(inspection: Inspection) -> Inspection:
    rounds = tuple(each._replace(independent=False) for each in inspection.rounds)
    return replace(inspection, rounds=rounds)


def with_more_reviewers(inspection: Inspection, number: int) -> Iterator[Inspection]:
    """New reviewers read it all and find nothing more: in a round of their own, or in the last."""
    nothing, (*earlier, last) = (0,) * number, inspection.rounds
    own = Round(number, returning=0, found=0, counts=nothing, frequencies=None, independent=False)
    joined = last._replace(
        reviewers=last.reviewers + number,
        counts=last.counts + nothing,
        frequencies=last.frequencies and last.frequencies + nothing,
        depths=tuple((readers + number, share) for readers, share in last.depths),
        sightings=tuple((readers + number, finders) for readers, finders in last.sightings),
    )
    for rounds in ((*earlier, last, own), (*earlier, joined)):
        yield replace(inspection, rounds=rounds, counts=inspection.counts + nothing)


def with_more_findings(inspection: Inspection) -> Iterator[Inspection]:
    """The same team with up to `WEAK_SILENCE` findings, shared out in the ways that tell worst."""
    for found in range(inspection.found + 1, WEAK_SILENCE + 1):
        for at in {0, len(inspection.rounds) - 1}:
            team = inspection.rounds[at].reviewers
            for shares in {(found,), (1,) * found if found <= team else (found,), (found,) * team}:
                yield _with_findings(inspection, found, at, shares)


def _with_findings(
    inspection: Inspection, found: int, at: int, shares: tuple[int, ...]
) -> Inspection:
    """All in one round, whose first reviewers found `shares` of them."""
    rounds = []
    for index, each in enumerate(inspection.rounds):
        number, counts = (found, shares) if index == at else (0, ())
        finders = sum(shares) // found
        deepest = tuple((readers, min(readers, finders)) for readers, _ in each.depths[-1:])
        rounds.append(
            each._replace(
                found=number,
                counts=_padded(counts, each.reviewers),
                frequencies=_padded((0,) * (finders - 1) + (number,), each.reviewers),
                sightings=deepest * number,
            )
        )
    counts = _padded(shares, inspection.team_size)
    return replace(inspection, rounds=tuple(rounds), found=found, counts=counts, findings=None)


def _padded(numbers: tuple[int, ...], length: int) -> tuple[int, ...]:
    return (numbers + (0,) * length)[:length]
