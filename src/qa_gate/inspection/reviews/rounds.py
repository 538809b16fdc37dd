"""Sort a pull request's reviewers into rounds: within one, nobody could see another's findings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from qa_gate.inspection.records.record import Record, is_bot
from qa_gate.inspection.reviews.conversation import Review
from qa_gate.inspection.reviews.findings import ReviewFinding
from qa_gate.inspection.reviews.threads import JudgedThread

_LEAST_SHARE = 0.01
"""A round's findings stay in the count, even if none of the code that it read is left."""


@dataclass(frozen=True)
class _Look:
    """What a reviewer did at the first commit that they read."""

    name: str
    commit: str | None
    written: datetime
    """When they wrote their last finding or, with none, their review."""
    published: datetime | None
    """When others could see their first finding."""

    def holds(self, judged: JudgedThread) -> bool:
        return (judged.finder, judged.thread.commit) == (self.name, self.commit)

    def is_beside(self, other: "_Look") -> bool:
        """Bots work from the commit, so they are taken not to read each other."""
        unseen = all(
            second.published is None or first.written < second.published
            for first, second in ((self, other), (other, self))
        )
        return self.commit == other.commit and (
            unseen or (is_bot(self.name) and is_bot(other.name))
        )


def rounds_of(
    reviews: Mapping[str, Sequence[Review]],
    findings: Sequence[ReviewFinding],
    share_read: Callable[[Review], float],
) -> list[Record]:
    """Each reviewer's first look, and then one round for all that they found on coming back.

    Coming back and finding nothing is no round: each push would otherwise lower the estimate.
    """
    teams = _teams(reviews, [each for finding in findings for each in finding.threads])
    found: list[list[tuple[ReviewFinding, Sequence[str]]]] = [[] for _ in range(len(teams) + 1)]
    for finding in findings:
        by_round = [
            [look.name for look in team if any(map(look.holds, finding.threads))] for team in teams
        ]
        # Whoever repeats a finding in a later round may have read it, and is no second finder.
        first = next((at for at, finders in enumerate(by_round) if finders), len(teams))
        found[first].append((finding, [*by_round, finding.finders[:1]][first]))
    returning = list(dict.fromkeys(finders[0] for _, finders in found[-1]))
    names = [[look.name for look in team] for team in teams]
    if returning:
        names.append(returning)

    def share(name: str) -> float:
        return share_read(reviews[name][-1]) if name in reviews else 0

    return [
        Record(reviewers=(), defects=()).with_values(
            reviewers=team,
            # With no title, pooling cannot take two findings for one.
            defects=[
                finding.defect.model_copy(update={"title": "", "found_by": tuple(finders)})
                for finding, finders in found[at]
            ],
            independent=at < len(teams) and (len(team) > 1 or len(names) == 1),
            share_read=max(_LEAST_SHARE, fmean(map(share, team))),
        )
        for at, team in enumerate(names)
    ]


def _teams(
    reviews: Mapping[str, Sequence[Review]], threads: Sequence[JudgedThread]
) -> list[list[_Look]]:
    teams: list[list[_Look]] = []
    for name, (first, *_) in reviews.items():
        own = [
            each.thread.opening
            for each in threads
            if (each.finder, each.thread.commit) == (name, first.commit)
        ]
        written = max((each.drafted or each.at for each in own), default=first.remark.at)
        look = _Look(name, first.commit, written, min((each.at for each in own), default=None))
        if team := next((team for team in teams if all(map(look.is_beside, team))), None):
            team.append(look)
        else:
            teams.append([look])
    return teams
