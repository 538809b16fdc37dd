"""What a pull request's reviews amount to: who read what, who found what, and in which round."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from qa_gate.inspection.records.record import Record
from qa_gate.inspection.reviews.conversation import Conversation, Review, Roster
from qa_gate.inspection.reviews.cover import Reading, readings_of, standing_request
from qa_gate.inspection.reviews.findings import ReviewFinding, findings_in
from qa_gate.inspection.reviews.objections import objections_in
from qa_gate.inspection.reviews.rounds import rounds_of
from qa_gate.inspection.reviews.threads import JudgedThread, ThreadJudge
from qa_gate.inspection.reviews.versions import Versions


@dataclass(frozen=True)
class Reviewed:
    reviews: Mapping[str, Sequence[Review]]
    """Of each who read the code or found a defect in it, earliest first."""
    readings: Mapping[str, Sequence[Reading]]
    findings: Sequence[ReviewFinding]
    objections: Sequence[JudgedThread]
    """What stands against the merge, beside the findings. None counts as a defect."""
    left_out: Sequence[JudgedThread]
    rounds: Sequence[Record]
    requesting: Sequence[str]
    """Those whose request for changes stands."""
    awaited: Sequence[str]
    """The named bots that are still to give a review that was asked of them."""

    def as_record(self) -> Record:
        """All rounds in one. Their overlap is then of use only if there was just one."""
        last = max((each[-1] for each in self.reviews.values()), key=lambda r: r.remark.at)
        finders = (name for finding in self.findings for name in finding.finders)
        return Record(reviewers=(), defects=()).with_values(
            commit=last.commit,
            date=last.remark.at.date(),
            independent=len(self.rounds) == 1,
            reviewers=list(dict.fromkeys((*self.reviews, *finders))),
            defects=[finding.defect for finding in self.findings],
        )


def read_reviews(
    conversation: Conversation, bots: Collection[str], versions: Versions, paths: Collection[str]
) -> Reviewed | None:
    """None if nobody who counts has read any code. `paths` are the files that must be read."""
    roster = Roster(conversation.author, bots)
    given = roster.reviews(conversation)
    judge = ThreadJudge(roster, given, versions)
    threads = list(map(judge.judge, conversation.threads))
    threads += objections_in(given, threads, judge)
    threads.sort(key=lambda each: each.thread.opening.at)
    findings = findings_in([each for each in threads if not each.thread.doubtful])
    raised = {(each.finder, each.thread.commit) for found in findings for each in found.threads}
    readings = {
        name: [
            each
            for each in readings_of(name, own, versions.is_code)
            if not each.needs_a_finding or (name, each.review.commit) in raised
        ]
        for name, own in given.items()
    }
    finders = {
        each.finder
        for finding in findings
        for each in finding.threads
        if not each.thread.path or versions.is_code(each.thread.path)
    }
    reviews = {
        name: [reading.review for reading in readings[name]] or own
        for name, own in given.items()
        if readings[name] or name in finders
    }
    if not reviews:
        return None
    # A remark on a document makes nobody a reviewer, so it is no part of the estimate either.
    estimated = [each for each in findings if {*reviews, *finders}.intersection(each.finders)]
    return Reviewed(
        reviews=reviews,
        readings=readings,
        findings=findings,
        objections=[each for each in threads if each.thread.doubtful and each.is_open],
        left_out=[each for each in threads if each.standing.state == "left out"],
        rounds=rounds_of(
            reviews, estimated, lambda review: versions.share_read([Reading(review)], paths)
        ),
        requesting=[name for name, own in given.items() if standing_request(own)],
        awaited=list(filter(None, map(roster.name_of, conversation.asked))),
    )
