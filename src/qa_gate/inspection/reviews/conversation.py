"""What was said on a pull request. Each host fills these in, and nothing else knows the host."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from qa_gate.inspection.records.record import BOT_SUFFIX, person

ReviewState = Literal["comments", "approves", "requests changes", "chats"]
"""`chats` is a comment outside any review, on a host that does not tell it from a summary."""

_OTHER_NAMES = {"copilot": "copilot-pull-request-reviewer", "codex": "chatgpt-codex-connector"}


@dataclass(frozen=True)
class Account:
    name: str
    bot: bool = False
    has_role: bool = False
    """Whether the repository gives it more rights than it gives to the public."""


@dataclass(frozen=True)
class Remark:
    by: Account | None
    """None for a deleted account."""
    at: datetime
    """When others could first see it."""
    body: str
    drafted: datetime | None = None
    """When it was written, if the host tells that from `at`."""
    genuine: bool = True
    """False if someone else may have edited it."""


@dataclass(frozen=True)
class Review:
    """What someone said of the change at one commit. A reply in a thread is none."""

    remark: Remark
    """Its body is the review's summary."""
    commit: str | None
    """None if the host no longer knows it."""
    state: ReviewState = "comments"
    url: str = ""
    paths: frozenset[str] = frozenset()
    """The files on which it opened threads."""
    withdrawn: bool = False
    """Whether it was taken back or dismissed. An author cannot dismiss a request for changes."""
    old_base: tuple[str, ...] | None = None
    """If the base may have been another then: the commits known to have been on it, if any."""

    @property
    def approves(self) -> bool:
        return self.state == "approves" and not self.withdrawn


@dataclass(frozen=True)
class Thread:
    remarks: tuple[Remark, ...]
    """The one that opened it, then the replies."""
    url: str
    commit: str | None
    path: str | None = None
    line: int | None = None
    """At `commit`."""
    resolved_by: Account | None = None
    outdated: bool = False
    """Whether the host says that its lines have changed since."""
    doubtful: bool = False
    """Whether it may be ordinary talk. It must then be closed, but counts as no defect."""

    @property
    def opening(self) -> Remark:
        return self.remarks[0]


@dataclass(frozen=True)
class Conversation:
    author: str
    reviews: tuple[Review, ...]
    """Earliest first."""
    threads: tuple[Thread, ...]
    asked: tuple[Account, ...] = ()
    """The bots that were asked for a review, and have not given it yet."""


@dataclass(frozen=True)
class Roster:
    """Who counts as a reviewer: people with a role, and the named bots, but never the author."""

    author: str
    bots: Collection[str]

    def is_author(self, account: Account | None) -> bool:
        return account is not None and person(account.name) == person(self.author)

    def name_of(self, account: Account | None) -> str | None:
        """None for one that does not count. On any host, a bot's name ends as on GitHub."""
        if account is None or self.is_author(account):
            return None
        # A bot can work from an ordinary account. That needs a role, as anyone can take its name.
        if bare_name(account.name) in map(bare_name, self.bots) and (
            account.bot or account.has_role
        ):
            return account.name.removesuffix(BOT_SUFFIX) + BOT_SUFFIX
        return account.name if account.has_role and not account.bot else None

    def reviews(self, conversation: Conversation) -> dict[str, list[Review]]:
        """Each reviewer's, earliest first."""
        reviews: dict[str, list[Review]] = {}
        for review in conversation.reviews:
            if name := self.name_of(review.remark.by):
                reviews.setdefault(name, []).append(review)
        return reviews


def bare_name(name: str) -> str:
    """What all spellings of a bot's name have in common."""
    bare = person(name).removesuffix(BOT_SUFFIX)
    return _OTHER_NAMES.get(bare, bare)
