"""What reviewers hold against a change outside their threads: requests for changes, and summaries.

Each is judged as a thread on no file. It counts as a defect only if it surely is one, and none of
its writer's findings explains it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from qa_gate.inspection.records.record import is_bot
from qa_gate.inspection.reviews.conversation import Review, Thread
from qa_gate.inspection.reviews.cover import standing_request
from qa_gate.inspection.reviews.summaries import tenor_of
from qa_gate.inspection.reviews.threads import JudgedThread, Standing, ThreadJudge


def objections_in(
    reviews: Mapping[str, Sequence[Review]], threads: Sequence[JudgedThread], judge: ThreadJudge
) -> list[JudgedThread]:
    objections: list[JudgedThread] = []
    for name, own in reviews.items():
        found = [
            each.thread
            for each in threads
            if each.finder == name and each.standing.state != "left out"
            if not each.thread.doubtful
        ]
        requests = list(_request(name, own, found, judge))
        found += [each.thread for each in requests]
        objections += [*requests, *_summaries(name, own, found, judge)]
    return objections


def _request(
    name: str, reviews: Sequence[Review], found: Sequence[Thread], judge: ThreadJudge
) -> Iterator[JudgedThread]:
    """Only a reviewer's last request counts."""
    for request in [review for review in reviews if review.state == "requests changes"][-1:]:
        at = request.remark.at
        approvals = [each.remark.at for each in reviews if each.approves and each.remark.at < at]
        explained = any(all(each.opening.at > time for time in approvals) for each in found)
        thread = _as_thread(request, doubtful=explained)
        if standing_request(reviews):
            standing = Standing("open", "{} requests changes", (name,))
        elif request.withdrawn:
            standing = Standing("left out", "the request for changes was dismissed")
        else:
            standing = judge.taken_back(thread, name) or Standing("left out", "withdrawn")
        yield JudgedThread(thread, name, standing)


def _summaries(
    name: str, reviews: Sequence[Review], found: Sequence[Thread], judge: ThreadJudge
) -> Iterator[JudgedThread]:
    bot = name if is_bot(name) else ""
    # A bot also objects just to ask for a person, or to repeat what is still open.
    may_count = not found and not bot
    # What led up to a request for changes is dismissed with it.
    dismissals = [r.remark.at for r in reviews if r.state == "requests changes" and r.withdrawn]
    for review in reviews:
        dismissed = review.withdrawn or any(review.remark.at < at for at in dismissals)
        if review.state not in ("comments", "chats") or dismissed:
            continue
        tenor = tenor_of(review.remark, bot)
        if bot:
            # A bot sums up its threads, and posts notices of every kind.
            stands = tenor == "objects" and not any(t.commit == review.commit for t in found)
        else:
            stands = tenor == "objects" or (tenor == "unclear" and review.state == "comments")
        if stands:
            thread = _as_thread(review, doubtful=not may_count or tenor != "objects")
            may_count = may_count and thread.doubtful
            closed = judge.taken_back(thread, name) or judge.approved(thread, name)
            yield JudgedThread(thread, name, closed or Standing("open"))


def _as_thread(review: Review, doubtful: bool) -> Thread:
    remark = replace(review.remark, body=review.remark.body.strip() or "Changes requested")
    return Thread((remark,), review.url, review.commit, doubtful=doubtful)
