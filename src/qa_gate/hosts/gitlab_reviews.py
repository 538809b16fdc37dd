"""Read a GitLab merge request's approvals and threads."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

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

_REPORTER = 20
"""The lowest access level that can read a private project's code."""
# The names that GitLab gives to access tokens, service accounts and its own reviewer.
_BOT = regex(r"(project|group)_\d+_bot\w*|service_account_\w+|GitLabDuo")
_STATES: dict[str, ReviewState] = {
    "approved this merge request": "approves",
    "requested changes": "requests changes",
}
"""By the text of the system's note."""
_WITHDRAWN = "unapproved this merge request"
_OUTDATED = "changed this line in"
_EDITORS_QUERY = """query($id: MergeRequestID!, $after: String) {
  mergeRequest(id: $id) {
    notes(first: 100, after: $after) {
      nodes { id author { username } lastEditedBy { username } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"""


class GitLabReviews:
    def __init__(self, api: Api, project: str) -> None:
        self._api, self._project = api, project
        self._accounts: dict[int, Account] = {}

    def conversation(self, request: Any) -> Conversation:
        path = f"{self._project}/merge_requests/{request['iid']}"
        discussions = [each["notes"] for each in self._api.pages(f"{path}/discussions")]
        pushes = sorted(
            (_time(version), version["id"], version["head_commit_sha"])
            for version in self._api.pages(f"{path}/versions")
        )

        def head_at(note: Any) -> str | None:
            """An approval names no commit, and a note's position moves on with each push."""
            return next((head for at, _, head in reversed(pushes) if at <= _time(note)), None)

        def url(note: Any) -> str:
            return f"{request['web_url']}#note_{note['id']}"

        on_the_diff = [
            notes
            for notes in discussions
            if notes[0].get("type") == "DiffNote" and not notes[0]["system"]
        ]
        genuine = set(self._genuine_notes(request)) if on_the_diff else set()
        threads = [
            Thread(
                remarks=tuple(
                    replace(self._remark(note), genuine=note["id"] in genuine)
                    for note in notes
                    if not note["system"]
                ),
                url=url(notes[0]),
                commit=head_at(notes[0]),
                path=notes[0]["position"]["new_path"],
                line=notes[0]["position"].get("new_line"),
                resolved_by=self._account(notes[0].get("resolved_by")),
                outdated=any(n["system"] and n["body"].startswith(_OUTDATED) for n in notes),
            )
            for notes in on_the_diff
        ]
        reviews = [Review(each.opening, each.commit) for each in threads]
        # The system's notes outlast the approvals that a push resets.
        for note in sorted((note for note, *_ in discussions if note["system"]), key=_time):
            if state := _STATES.get(note["body"]):
                reviews.append(Review(self._remark(note), head_at(note), state, url(note)))
            elif note["body"] == _WITHDRAWN:
                reviews = _without_approval(reviews, self._account(note["author"]))
        return Conversation(
            author=(request["author"] or {}).get("username", ""),
            reviews=tuple(sorted(reviews, key=lambda review: review.remark.at)),
            threads=tuple(threads),
        )

    def _genuine_notes(self, request: Any) -> Iterator[int]:
        """A maintainer can edit anyone's note, and only GraphQL says who did."""
        url, after = self._api.url.removesuffix("/v4") + "/graphql", None
        name = f"gid://gitlab/MergeRequest/{request['id']}"
        while True:
            answer = self._api.graphql(url, _EDITORS_QUERY, id=name, after=after)
            notes = answer["mergeRequest"]["notes"]
            for note in filter(None, notes["nodes"]):
                if note["lastEditedBy"] in (None, note["author"]):
                    yield int(note["id"].rpartition("/")[2])
            if not notes["pageInfo"]["hasNextPage"]:
                return
            after = notes["pageInfo"]["endCursor"]

    def _remark(self, note: Any) -> Remark:
        return Remark(self._account(note["author"]), _time(note), note["body"])

    def _account(self, user: Any) -> Account | None:
        # The notes of a deleted account pass to one called ghost.
        if not user or user["username"] == "ghost":
            return None
        if user["id"] not in self._accounts:
            bot = bool(_BOT.fullmatch(user["username"]))
            has_role = not bot and self._access_level(user["id"]) >= _REPORTER
            self._accounts[user["id"]] = Account(user["username"], bot, has_role)
        return self._accounts[user["id"]]

    def _access_level(self, user: int) -> int:
        try:
            return int(self._api.get(f"{self._project}/members/all/{user}")["access_level"])
        except HostError as error:
            if error.status != 404:
                raise
            return 0


def _without_approval(reviews: list[Review], account: Account | None) -> list[Review]:
    """They have still read it."""
    return [
        replace(each, state="comments")
        if (each.remark.by, each.state) == (account, "approves")
        else each
        for each in reviews
    ]


def _time(item: Any) -> datetime:
    return datetime.fromisoformat(item["created_at"])
