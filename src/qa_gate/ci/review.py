"""A pull request's reviews and labels, as its host sees them now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from qa_gate.gate.evidence import People
from qa_gate.gate.verdict import Waiver
from qa_gate.git.remote import Remote
from qa_gate.hosts.host import Host, HostError, PullRequest
from qa_gate.inspection.reviews.conversation import Conversation, Roster
from qa_gate.inspection.reviews.cover import standing_request, took_part

_FULL_HASH = 40
_MAX_RECOVERED_COMMITS = 50


class NoReview:
    """A branch with no pull request yet, which nobody can have reviewed or waived."""

    number = 0

    def people(self) -> People:
        return People("", frozenset())

    def conversation(self) -> None:
        return None

    def waiver(self, label: str) -> None:
        return None

    def recover(self, commits: Sequence[str]) -> None:
        """No review names a commit."""


@dataclass(frozen=True)
class HostedReview:
    """The event may be old, if the job was run again, so everything is asked anew."""

    host: Host
    number: int
    remote: Remote | None
    bots: Sequence[str] = ()

    @cached_property
    def _pull_request(self) -> PullRequest:
        return self.host.pull_request(self.number)

    def people(self) -> People | None:
        if not self.host.token:
            return None
        conversation = self.host.conversation(self.number, with_threads=False)
        reviews = Roster(conversation.author, self.bots).reviews(conversation)
        return People(
            conversation.author,
            frozenset(name for name, own in reviews.items() if took_part(name, own)),
            tuple(name for name, own in reviews.items() if standing_request(own)),
        )

    def conversation(self) -> Conversation | None:
        return self._conversation

    @cached_property
    def _conversation(self) -> Conversation | None:
        return self.host.conversation(self.number, with_threads=True) if self.host.token else None

    def waiver(self, label: str) -> Waiver | None:
        for applied in self._pull_request.labels if self.host.token else ():
            if applied.casefold() == label.casefold():
                if (event := self.host.labelling(self.number, applied)) is None:
                    return Waiver(applied, None, by_author=False)
                by_author = event.by == self._pull_request.author
                return Waiver(applied, event.by, by_author, event.at, event.head)
        return None

    def recover(self, commits: Sequence[str]) -> None:
        """Fetch commits that a rebase left behind."""
        if self.remote and self.host.token:
            for commit in commits[:_MAX_RECOVERED_COMMITS]:
                with suppress(HostError):
                    full = commit if len(commit) >= _FULL_HASH else self.host.full_hash(commit)
                    self.remote.try_to_fetch(full)
