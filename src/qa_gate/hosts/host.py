"""What qa-gate needs of a place where pull requests live."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple, Protocol

from qa_gate.errors import InputError, QaGateError
from qa_gate.inspection.reviews.conversation import Conversation
from qa_gate.links import Links

ATTEMPTS = 4

Status = Literal["pending", "success", "failure", "error"]


def back_off(failures: int, asked: float | None = None) -> float:
    """The seconds to wait before the next attempt: what the host asked for, or ever longer."""
    return max(1, asked or 2**failures)


class HostError(QaGateError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def refused(self) -> bool:
        """Whether the token lacks a right. Hosts answer 404 for what it may not see."""
        return self.status in (401, 403, 404)


class OutcomeUnknownError(HostError):
    """The request failed, perhaps after the host had acted on it."""


@contextmanager
def expecting_its_format() -> Iterator[None]:
    """An answer in an unknown form is the host's failure, which an advisory job must survive."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise HostError(f"the host answered in a form that we do not know ({error!r})") from None


@dataclass(frozen=True)
class Event:
    """What a CI job is asked to look at."""

    head: str
    default_branch: str
    base_branch: str | None = None
    base: str | None = None
    """Where a push began, or the merge base if the host names it."""
    pull_request: int | None = None
    enforced: bool = False
    """Whether a failed gate fails this job."""
    upstream: str | None = None
    """The address of the repository to merge into, if the job runs in a fork of it."""


@dataclass(frozen=True)
class Skipped:
    reason: str
    queued: str | None = None
    """The commit of a merge queue, which waits for a status."""


@dataclass(frozen=True)
class PullRequest:
    head: str
    author: str
    labels: tuple[str, ...]
    open: bool
    base: str
    """The branch that it is aimed at now."""


class Merged(NamedTuple):
    number: int
    commit: str
    """The last one that it put on the base branch."""


class OwnCommit(NamedTuple):
    """One of a pull request's commits, as they were before the merge."""

    hash: str | None
    subject: str


class Labelling(NamedTuple):
    by: str | None
    at: datetime
    head: str | None
    """The pull request's head at that time, if the host knows it."""


@dataclass(frozen=True)
class Comment:
    id: int
    author: str | None
    body: str


class Host(Protocol):
    links: Links
    max_comment_size: int
    token: str
    token_name: str
    token_advice: str
    """How to get a token that can comment."""
    status_advice: str
    """How to get one that can post a status."""
    git_login: str
    """The `user:token` that lets git fetch, if the remote's own address does not."""

    def event(self) -> Event | Skipped: ...
    def pull_request(self, number: int) -> PullRequest: ...
    def conversation(self, number: int, with_threads: bool) -> Conversation: ...
    def merged_since(self, day: date) -> Iterator[Merged]: ...
    def commits(self, number: int) -> list[OwnCommit]: ...
    def labelling(self, number: int, label: str) -> Labelling | None: ...
    def full_hash(self, commit: str) -> str: ...
    def whoami(self) -> str: ...
    def comments(self, number: int) -> Iterator[Comment]: ...
    def create_comment(self, number: int, body: str) -> None: ...
    def edit_comment(self, number: int, comment: int, body: str) -> None: ...
    def set_status(self, commit: str, name: str, state: Status, text: str) -> None: ...
    def sharing_status(self, commit: str) -> list[int]:
        """The open pull requests for which a status on this commit would count."""


def required(environment: Mapping[str, str], name: str) -> str:
    if not environment.get(name):
        raise InputError(f"{name} is not set. In a container, pass the job's variables into it.")
    return environment[name]
