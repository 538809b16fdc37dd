"""Read a GitLab merge request's approvals, threads and comments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from qa_gate.hosts.comments import MARKER_START
from qa_gate.hosts.host import HostError
from qa_gate.hosts.http import Api
from qa_gate.inspection.reviews.conversation import (
    Account,
    Conversation,
    Remark,
    Review,
    ReviewState,
    Thread,
)
from qa_gate.patterns import regex

_REPORTER, _MAINTAINER = 20, 40
"""Access levels. A reporter's is the lowest that can read a private project's code."""
# The names that GitLab itself gives to bots. A service account can have any other.
_BOT = regex(r"(project|group)_\d+_bot\w*|service_account_\w+|GitLabDuo")
_GHOST = "ghost"
"""A deleted account's notes pass to it. Older servers also name it as an unedited note's editor."""

# What the system's notes say.
_STATES: dict[str, ReviewState] = {
    "approved this merge request": "approves",
    "requested changes": "requests changes",
}
_UNAPPROVED = "unapproved this merge request"
_BYPASSED = "bypassed reviews on this merge request"
_BYPASS_REMOVED = "removed the bypass"
_RETARGETED = "changed target branch from"
_OUTDATED = "changed this line in"

_NOTES_QUERY = """query($id: MergeRequestID!, $after: String) {
  mergeRequest(id: $id) {
    notes(first: 100, after: $after) {
      nodes { id author { username bot } lastEditedBy { username } resolvedBy { username bot } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"""


@dataclass(frozen=True)
class Pushes:
    versions: Sequence[Any]
    """Of the merge request's diff, latest first."""

    def at(self, time: datetime) -> Any:
        """An approval names no commit, and a note's position moves on with each push."""
        return next((each for each in self.versions if time_of(each) <= time), {})


class GitLabReviews:
    def __init__(self, api: Api, project: str) -> None:
        self._api, self._project = api, project
        self._levels: dict[int, int] = {}

    def pushes(self, number: int) -> Pushes:
        versions = self._api.pages(f"{self._project}/merge_requests/{number}/versions")
        return Pushes(sorted(versions, key=lambda each: (time_of(each), each["id"]), reverse=True))

    def conversation(self, request: Any) -> Conversation:
        path = f"{self._project}/merge_requests/{request['iid']}"
        discussions = [each["notes"] for each in self._api.pages(f"{path}/discussions")]
        details = list(self._details(request)) if discussions else []
        return _Notes(self, request, discussions, details).conversation()

    def _details(self, request: Any) -> Iterator[Any]:
        """Only GraphQL says who is a bot, and who edited a note. A maintainer can edit anyone's."""
        url, after = self._api.url.removesuffix("/v4") + "/graphql", None
        name = f"gid://gitlab/MergeRequest/{request['id']}"
        while True:
            answer = self._api.graphql(url, _NOTES_QUERY, id=name, after=after)
            notes = answer["mergeRequest"]["notes"]
            yield from filter(None, notes["nodes"])
            if not notes["pageInfo"]["hasNextPage"]:
                return
            after = notes["pageInfo"]["endCursor"]

    def access_level(self, user: int) -> int:
        if user not in self._levels:
            try:
                member = self._api.get(f"{self._project}/members/all/{user}")
            except HostError as error:
                if error.status != 404:
                    raise
                member = {"access_level": 0}
            self._levels[user] = int(member["access_level"])
        return self._levels[user]


class _Notes:
    """One merge request's notes, read as reviews and threads."""

    def __init__(
        self, project: GitLabReviews, request: Any, discussions: list[Any], details: list[Any]
    ) -> None:
        self._project, self._request, self._discussions = project, request, discussions
        self._author = username(request["author"]) or ""
        self._pushes = project.pushes(request["iid"])
        users = (node.get(role) for node in details for role in ("author", "resolvedBy"))
        self._bots = {user["username"] for user in users if user and user.get("bot")}
        self._genuine = {
            int(node["id"].rpartition("/")[2])
            for node in details
            if username(node["lastEditedBy"]) in (None, _GHOST, username(node["author"]))
        }
        firsts = sorted((notes[0] for notes in discussions), key=time_of)
        self._system = [note for note in firsts if note["system"]]

    def conversation(self) -> Conversation:
        threads, reviews, comments = [], self._verdicts(), []
        for notes in self._discussions:
            first = notes[0]
            is_ours = first["body"].startswith(MARKER_START) and first["id"] in self._genuine
            if first["system"] or is_ours:
                continue
            review = self._review(first, "comments")
            if first.get("type") == "DiffNote":
                paths = frozenset([first["position"]["new_path"]])
                threads.append(self._thread(notes, first["position"]))
                reviews.append(replace(review, remark=_silent(review.remark), paths=paths))
            elif first.get("type") == "DiscussionNote" and not _is_by_bot(review):
                threads.append(replace(self._thread(notes, {}), doubtful=True))
            else:
                comments.append(review)
        reviews += [_as_summary_or_chat(comment, reviews) for comment in comments]
        reviews.sort(key=lambda review: review.remark.at)
        return Conversation(self._author, tuple(reviews), tuple(threads))

    def _verdicts(self) -> list[Review]:
        """From the system's notes, which outlast the approvals that a push resets."""
        reviews: list[Review] = []
        bypassed = None
        for note in self._system:
            if state := _STATES.get(note["body"]):
                review = self._review(note, state)
                reviews.append(replace(review, remark=_silent(review.remark)))
            elif note["body"] == _UNAPPROVED:
                approval = (self._account(note["author"]), "approves")
                own = [at for at, r in enumerate(reviews) if (r.remark.by, r.state) == approval]
                for at in own:
                    reviews[at] = replace(reviews[at], withdrawn=True)
            elif note["body"] == _BYPASSED and self._may_dismiss(note["author"]):
                bypassed = time_of(note)
            elif note["body"].startswith(_BYPASS_REMOVED):
                bypassed = None
        return [
            replace(each, withdrawn=True)
            if bypassed and each.state == "requests changes" and each.remark.at < bypassed
            else each
            for each in reviews
        ]

    def _may_dismiss(self, user: Any) -> bool:
        account = self._account(user)
        if account is None or account.bot or account.name == self._author:
            return False
        return self._project.access_level(user["id"]) >= _MAINTAINER

    def _review(self, note: Any, state: ReviewState) -> Review:
        remark = self._remark(note)
        version = self._pushes.at(remark.at)
        old_base: tuple[str, ...] | None = None
        if base := version.get("base_commit_sha"):
            old_base = (base,)
        elif any(
            n["body"].startswith(_RETARGETED) and time_of(n) > remark.at for n in self._system
        ):
            old_base = ()
        commit = version.get("head_commit_sha")
        return Review(remark, commit, state, self._url(note), old_base=old_base)

    def _thread(self, notes: list[Any], position: Any) -> Thread:
        return Thread(
            remarks=tuple(self._remark(note) for note in notes if not note["system"]),
            url=self._url(notes[0]),
            commit=self._pushes.at(time_of(notes[0])).get("head_commit_sha"),
            path=position.get("new_path"),
            line=position.get("new_line"),
            resolved_by=self._account(notes[0].get("resolved_by")),
            outdated=any(n["system"] and n["body"].startswith(_OUTDATED) for n in notes),
        )

    def _url(self, note: Any) -> str:
        return f"{self._request['web_url']}#note_{note['id']}"

    def _remark(self, note: Any) -> Remark:
        account, genuine = self._account(note["author"]), note["id"] in self._genuine
        return Remark(account, time_of(note), note["body"], genuine=genuine)

    def _account(self, user: Any) -> Account | None:
        if (name := username(user)) is None or name == _GHOST:
            return None
        if name in self._bots or _BOT.fullmatch(name):
            return Account(name, bot=True)
        return Account(name, has_role=self._project.access_level(user["id"]) >= _REPORTER)


def _as_summary_or_chat(comment: Review, reviews: Sequence[Review]) -> Review:
    """A comment sums up a review if its writer has threads on that commit, and no approval yet."""
    own = [r for r in reviews if (r.remark.by, r.commit) == (comment.remark.by, comment.commit)]
    approved = any(each.approves and each.remark.at < comment.remark.at for each in own)
    is_summary = any(each.paths for each in own) and not approved
    return comment if is_summary else replace(comment, state="chats")


def _silent(remark: Remark) -> Remark:
    """For a review that has no summary."""
    return replace(remark, body="", genuine=True)


def _is_by_bot(review: Review) -> bool:
    return review.remark.by is not None and review.remark.by.bot


def username(user: Any) -> str | None:
    return str(user["username"]) if user else None


def time_of(item: Any) -> datetime:
    return datetime.fromisoformat(item["created_at"])
