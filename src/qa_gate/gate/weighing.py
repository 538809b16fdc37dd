"""Turn a change's records, or its pull request's reviews, into evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from qa_gate.change.scope import Scope
from qa_gate.config import Config
from qa_gate.gate.case import Case
from qa_gate.gate.evidence import Evidence, Objection, People, harshest_estimate, objections_to
from qa_gate.gate.freshness import branch_of, code_test, freshness_of_records, freshness_of_reviews
from qa_gate.gate.own_records import past_inspections
from qa_gate.gate.verdict import Waiver
from qa_gate.inspection.estimators.estimate import Estimate
from qa_gate.inspection.records.record import RECORDS_FOLDER
from qa_gate.inspection.records.rounds import Inspection, pool
from qa_gate.inspection.reviews.conversation import Conversation
from qa_gate.inspection.reviews.reading import read_reviews
from qa_gate.inspection.reviews.versions import Versions
from qa_gate.inspection.risk import risk_of

_MOSTLY_READ = 0.5
"""If nobody has read this share of the change as it is now, the reviews were of another change."""


class Review(Protocol):
    """What the gate asks of a pull request's host."""

    @property
    def number(self) -> int: ...
    def people(self) -> People | None: ...
    def conversation(self) -> Conversation | None: ...
    def waiver(self, label: str) -> Waiver | None: ...
    def recover(self, commits: Sequence[str]) -> None: ...


@dataclass(frozen=True)
class Scales:
    scope: Scope
    case: Case
    config: Config
    trusted: str
    """The commit that past inspections come from."""

    def records(self, inspections: Sequence[Inspection], review: Review | None) -> Evidence:
        scope, case = self.scope, self.case
        records = [record for inspection in inspections for record in inspection.records]
        fresh = freshness_of_records(scope, case.ranking, case.exposure, records)
        if review and fresh.lost_commits and not fresh.complete:
            review.recover(fresh.lost_commits)
            fresh = freshness_of_records(scope, case.ranking, case.exposure, records)
        review = None if case.advisory else review
        return Evidence(
            records=tuple(name for inspection in inspections for name in inspection.names),
            estimate=self._estimate(inspections),
            freshness=fresh,
            objections=tuple(objections_to(inspections, review.people())) if review else (),
            reviewers_checked=review is not None,
            open=tuple(defect for each in inspections for defect in each.open_defects),
            accepted=tuple(
                defect for record in records for defect in record.defects if defect.accepted
            ),
        )

    def reviews(self, review: Review) -> Evidence | None:
        """None if nobody who counts has reviewed."""
        if (conversation := review.conversation()) is None:
            return None
        scope, exposure = self.scope, self.case.exposure
        # In a monorepo, a thread on another part is another job's business.
        own = (each for each in conversation.threads if not each.path or scope.wanted(each.path))
        conversation = replace(conversation, threads=tuple(own))
        # A force push leaves the reviewed commits behind. The latest matter most.
        latest_first = reversed(conversation.reviews)
        self._recover(review, (c for r in latest_first for c in (r.commit, *(r.old_base or ()))))
        branch = branch_of(scope)
        versions = Versions(branch, code_test(scope, exposure))
        paths = exposure.product or exposure.always_read
        reviewed = read_reviews(conversation, self.config.inspection.bots, versions, paths)
        if reviewed is None:
            return None
        readers = reviewed.readings.values()
        current = any(versions.share_read(own, paths) >= _MOSTLY_READ for own in readers)
        rounds = {f"round {number}": each for number, each in enumerate(reviewed.rounds, 1)}
        defects = [finding.defect for finding in reviewed.findings]
        return Evidence(
            records=(),
            estimate=self._estimate([pool(rounds)]),
            freshness=freshness_of_reviews(branch, versions, exposure, readers),
            objections=() if current else (Objection("outdated", tuple(reviewed.reviews)),),
            reviewers_checked=True,
            open=tuple(each for each in defects if not (each.fixed or each.accepted)),
            accepted=tuple(each for each in defects if each.accepted),
            reviewed=reviewed,
        )

    def waiver(self, review: Review) -> Waiver | None:
        """With the code that has changed since it was given."""
        if (waiver := review.waiver(self.config.gate.waiver_label)) is None or waiver.at is None:
            return waiver
        scope, exposure = self.scope, self.case.exposure
        self._recover(review, [waiver.commit])
        branch = branch_of(scope)
        versions = Versions(branch, code_test(scope, exposure))
        changed = versions.changed_since(waiver.commit or branch.last_commit_by(waiver.at))
        return replace(waiver, changed=exposure.product if changed is None else tuple(changed))

    def _recover(self, review: Review, commits: Iterable[str | None]) -> None:
        named = filter(None, dict.fromkeys(commits))
        review.recover([commit for commit in named if not self.scope.repository.find(commit)])

    def _estimate(self, inspections: Sequence[Inspection]) -> Estimate:
        past = past_inspections(self.scope.repository.read_files(self.trusted, RECORDS_FOLDER))
        risk = risk_of(self.scope, self.case.exposure, self.config)
        return harshest_estimate(inspections, past, self.case.ranking, risk, self.config)
