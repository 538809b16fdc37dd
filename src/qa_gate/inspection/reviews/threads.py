"""Decide what each thread is: a finding or not, and open, fixed or accepted.

Nothing that the author does alone takes a finding out of the count, or closes it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from qa_gate.inspection.records.record import is_bot
from qa_gate.inspection.reviews.conversation import Review, Roster, Thread
from qa_gate.inspection.reviews.cover import readings_of
from qa_gate.inspection.reviews.summaries import is_praise, tenor_of
from qa_gate.inspection.reviews.versions import Versions
from qa_gate.inspection.reviews.wording import Command, Mark, correction_in, mark_of


class Standing(NamedTuple):
    state: Literal["open", "fixed", "accepted", "left out"]
    why: str = ""
    """In our words. A `{}` stands for each of `quoted`, which are users' text."""
    quoted: tuple[str, ...] = ()

    def text(self, quote: Callable[[str], str]) -> str:
        return self.why.format(*map(quote, self.quoted))


@dataclass(frozen=True)
class JudgedThread:
    thread: Thread
    finder: str
    """Empty if nobody who counts has raised it."""
    standing: Standing
    same_as: str | None = None
    """The address of the thread that a reviewer said it repeats."""
    separate: bool = False
    """Whether a reviewer said that it repeats none."""

    @property
    def is_open(self) -> bool:
        return self.standing.state == "open"


class _Said(NamedTuple):
    by: str
    at: datetime
    command: Command
    rest: str


class ThreadJudge:
    def __init__(
        self, roster: Roster, reviews: Mapping[str, Sequence[Review]], versions: Versions
    ) -> None:
        self._roster, self._reviews, self._versions = roster, reviews, versions

    def judge(self, thread: Thread) -> JudgedThread:
        said = list(self._corrections(thread))
        verdict = _last(said, "defect", "not a defect")
        finder = self._roster.name_of(thread.opening.by)
        if verdict and verdict.command == "defect":
            finder, thread = finder or verdict.by, replace(thread, doubtful=False)
        elif verdict:
            dismissed = Standing("left out", "{} says that it is no defect", (verdict.by,))
            return JudgedThread(thread, finder or "", dismissed)
        elif not finder:
            return JudgedThread(thread, "", Standing("left out", self._whose(thread)))
        elif mark := _mark(thread, finder):
            return JudgedThread(thread, finder, Standing("left out", f"marked as {mark}"))
        standing = self._standing(thread, finder, said, confirmed=verdict is not None)
        twin = _last(said, "duplicate", "separate")
        same_as = (
            twin.rest.split()[0].strip("<>.,") if twin and twin.command == "duplicate" else None
        )
        return JudgedThread(thread, finder, standing, same_as, bool(twin and not same_as))

    def _corrections(self, thread: Thread) -> Iterator[_Said]:
        """Only people's: the author can talk a bot into saying anything."""
        for reply in thread.remarks[1:]:
            name = self._roster.name_of(reply.by)
            if name and not is_bot(name) and reply.genuine and (said := correction_in(reply.body)):
                yield _Said(name, reply.at, *said)

    def _whose(self, thread: Thread) -> str:
        account = thread.opening.by
        if account is None:
            return "opened by a deleted account"
        if self._roster.is_author(account):
            return "opened by the author"
        return (
            "by a bot that the config does not name" if account.bot else "by someone with no role"
        )

    def _standing(
        self, thread: Thread, finder: str, said: Sequence[_Said], confirmed: bool
    ) -> Standing:
        word = _last(said, "fixed", "accepted", "open")
        if word and word.command == "fixed":
            if not self._versions.is_as_it_was(thread):
                return Standing("fixed", "says {}", (word.by,))
            unfixed = Standing("open", "{} said it was fixed, but no code has changed", (word.by,))
            return self.approved(thread, finder, word.at) or unfixed
        if word and word.command == "accepted":
            return Standing("accepted", "by {}: {}", (word.by, word.rest))
        # Hosts do not say when a thread was resolved, so a reviewer's "not fixed" outweighs that.
        resolved = None if word else self._resolved(thread, finder, confirmed)
        if resolved and resolved.state != "open":
            return resolved
        if approved := self.approved(thread, finder, word.at if word else None):
            return approved
        return Standing("open", "says {}", (word.by,)) if word else resolved or Standing("open")

    def _resolved(self, thread: Thread, finder: str, confirmed: bool) -> Standing | None:
        if not thread.resolved_by:
            return None
        name = self._roster.name_of(thread.resolved_by)
        changed = self._versions.changed(thread, self._versions.head)
        if name and not is_bot(name):
            if changed:
                return Standing("fixed", "resolved by {}", (name,))
            if self._versions.was_restored(thread):
                return Standing("open", "{} resolved it, but its fix was taken back", (name,))
            state: Literal["accepted", "left out"] = "accepted" if confirmed else "left out"
            return Standing(state, "resolved by {} with no change to its code", (name,))
        # A bot cannot approve a fix. It shows that it is content by not raising the point again.
        readings = readings_of(finder, self._reviews.get(finder, ()), self._versions.is_code)
        read = [each.review.commit for each in readings if each.covers(thread.path or "")]
        if is_bot(finder) and changed and read and self._versions.changed(thread, read[-1]):
            return Standing("fixed", f"{self._resolver(thread)}; {{}} read the fix", (finder,))
        return Standing("open", f"{self._resolver(thread)}, and no reviewer has agreed")

    def _resolver(self, thread: Thread) -> str:
        by_author = self._roster.is_author(thread.resolved_by)
        return "the author resolved it" if by_author else "it is resolved"

    def approved(
        self, thread: Thread, finder: str, since: datetime | None = None
    ) -> Standing | None:
        """Any person can approve a fix. Only its finder can let a person's finding stay.

        That includes the approval with which the thread came.
        """
        approvals = [
            (name, self._versions.changed(thread, review.commit))
            for name, reviews in self._reviews.items()
            for review in reviews
            if review.approves and not is_bot(name)
            if review.remark.at >= (since or thread.opening.at)
        ]
        for name, changed in approvals:
            if changed and self._versions.changed(thread, self._versions.head):
                return Standing("fixed", "approved by {}", (name,))
        for name, changed in approvals:
            if not changed and (name == finder or is_bot(finder)):
                return Standing("accepted", "approved by {} with no change to its code", (name,))
        return None

    def taken_back(self, objection: Thread, name: str) -> Standing | None:
        """Whether whoever objected has since approved, or said that all is well."""
        bot = name if is_bot(name) else ""
        for review in reversed(self._reviews[name]):
            content = review.approves or (
                review.state in ("comments", "chats") and tenor_of(review.remark, bot) == "clean"
            )
            if not content or review.withdrawn or review.remark.at <= objection.opening.at:
                continue
            if self._versions.changed(objection, review.commit):
                if self._versions.changed(objection, self._versions.head):
                    return Standing("fixed", "approved by {}", (name,))
                return Standing("open", "its fix was taken back")
            # An author can ask a bot again until it is content.
            if review.approves or not bot:
                return Standing("accepted", "approved by {} with no change to the code", (name,))
        return None


def _mark(thread: Thread, finder: str) -> Mark | None:
    if not thread.opening.genuine:
        return None
    body = thread.opening.body
    return "praise" if is_praise(body) else mark_of(body, finder if is_bot(finder) else "")


def _last(said: Sequence[_Said], *commands: Command) -> _Said | None:
    return next((each for each in reversed(said) if each.command in commands), None)
