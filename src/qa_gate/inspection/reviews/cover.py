"""Decide which reviews are evidence that someone read the code, and of which files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qa_gate.inspection.records.record import is_bot
from qa_gate.inspection.reviews.conversation import Review
from qa_gate.inspection.reviews.summaries import files_read, tenor_of


@dataclass(frozen=True)
class Reading:
    review: Review
    only: frozenset[str] | None = None
    """The files that it is known to have read, if it is not known to have read all."""
    needs_a_finding: bool = False
    """Beside a bot's summary that is not understood, mere nits do not show that all is well."""

    def covers(self, path: str) -> bool:
        return self.only is None or path in self.only


def readings_of(
    name: str, reviews: Sequence[Review], is_code: Callable[[str], bool]
) -> list[Reading]:
    """Among one reviewer's reviews. To withdraw one takes back those before it too."""
    readings: list[Reading] = []
    for review in reviews:
        if review.withdrawn:
            readings = []
        elif reading := (_bots if is_bot(name) else _persons)(name, review, is_code):
            readings.append(reading)
    return readings


def took_part(name: str, reviews: Sequence[Review]) -> bool:
    """Whether a record may name them. The record says what a person read, but not a bot."""
    if is_bot(name):
        return bool(readings_of(name, reviews, lambda _: True))
    given = [review for review in reviews if review.state != "chats"]
    return bool(given) and not given[-1].withdrawn


def standing_request(reviews: Sequence[Review]) -> Review | None:
    """One reviewer's last request for changes, unless it is dismissed or they approved since."""
    for review in reversed(reviews):
        if review.approves:
            return None
        if review.state == "requests changes":
            return None if review.withdrawn else review
    return None


def _persons(_: str, review: Review, is_code: Callable[[str], bool]) -> Reading | None:
    if review.state == "chats":
        return None
    if review.state != "comments" or tenor_of(review.remark) == "clean":
        return Reading(review)
    return Reading(review, review.paths) if any(map(is_code, review.paths)) else None


def _bots(name: str, review: Review, is_code: Callable[[str], bool]) -> Reading | None:
    """A bot that reads at all reads the whole diff, unless it says otherwise."""
    tenor = tenor_of(review.remark, name)
    has_read = (
        tenor == "clean"
        or any(map(is_code, review.paths))
        or (tenor == "read" and bool(review.paths))
        or review.state == "requests changes"
        # Some approve whatever they skip, and say so.
        or (review.approves and tenor == "aside")
    )
    if not has_read:
        return None
    named = files_read(review.remark, name)
    unclear = tenor == "unclear" and review.state == "comments"
    return Reading(review, None if named is None else named | review.paths, unclear)
