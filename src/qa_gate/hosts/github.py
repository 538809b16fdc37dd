"""GitHub and GitHub Enterprise: events in, comments out."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from qa_gate.errors import InputError
from qa_gate.hosts.github_reviews import GitHubReviews, login
from qa_gate.hosts.host import (
    Comment,
    Event,
    HostError,
    Labelling,
    Merged,
    OwnCommit,
    PullRequest,
    Skipped,
    Status,
    expecting_its_format,
    required,
)
from qa_gate.hosts.http import Api
from qa_gate.inspection.reviews.conversation import Conversation
from qa_gate.links import Links

_MAX_STATUS_TEXT = 140


class GitHub:
    max_comment_size = 65_536
    token_name = "GITHUB_TOKEN"
    status_advice = (
        "Give the job `statuses: write`. A fork's token is always read-only: "
        "`qa-gate init --forks` writes a workflow that posts it for forks."
    )
    token_advice = (
        "Give the job `pull-requests: write`. A fork's token is always read-only: "
        "`qa-gate init --forks` writes a workflow that comments on forks."
    )

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.token = (environment.get("GITHUB_TOKEN") or environment.get("GH_TOKEN", "")).strip()
        self.git_login = self.token and f"x-access-token:{self.token}"
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        self._api = Api(required(environment, "GITHUB_API_URL"), self.token, headers)
        name = required(environment, "GITHUB_REPOSITORY")
        self._repo = f"/repos/{name}"
        self._reviews = GitHubReviews(self._api, name, self._graphql)
        self.links = Links(f"{required(environment, 'GITHUB_SERVER_URL').rstrip('/')}/{name}")

    def event(self) -> Event | Skipped:
        name = required(self._environment, "GITHUB_EVENT_NAME")
        path = Path(required(self._environment, "GITHUB_EVENT_PATH"))
        try:
            return self._event(name, json.loads(path.read_bytes()))
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"GITHUB_EVENT_PATH does not hold a {name} event ({error!r}). "
                "Leave that variable as the runner sets it."
            ) from None

    def _event(self, name: str, payload: Any) -> Event | Skipped:
        if name == "merge_group":
            return Skipped(
                "each pull request in this merge group was gated already",
                payload["merge_group"].get("head_sha"),
            )
        default = payload["repository"]["default_branch"]
        if name == "push" and payload.get("deleted"):
            return Skipped("this push deleted a branch")
        if name == "push":
            on_default = payload["ref"] == f"refs/heads/{default}"
            return Event(payload["after"], default, base=payload["before"] if on_default else None)
        if name == "workflow_run":
            pull = self._pull_request_of(payload["workflow_run"])
            if pull is None:
                return Skipped("no fork's open pull request ends at that run's commit")
        elif not (pull := payload.get("pull_request")):
            return Event(required(self._environment, "GITHUB_SHA"), default)
        if pull.get("state") == "closed":
            return Skipped("this pull request is closed")
        return Event(
            head=pull["head"]["sha"],
            default_branch=default,
            base_branch=pull["base"]["ref"],
            pull_request=pull["number"],
            enforced=name != "workflow_run",
        )

    def _pull_request_of(self, run: Any) -> Any:
        """The event lists no pull request for a fork, so find it by what the fork cannot forge."""
        fork = run["head_repository"]["full_name"]
        # The run of a review may name this repository, whichever the commit is from.
        by_review = run.get("event") == "pull_request_review" and f"/repos/{fork}" == self._repo
        narrowed = {} if by_review else {"head": f"{fork.partition('/')[0]}:{run['head_branch']}"}
        for pull in self._api.pages(f"{self._repo}/pulls", state="open", **narrowed):
            source = (pull["head"]["repo"] or {}).get("full_name")
            if pull["head"]["sha"] == run["head_sha"] and (source == fork) != by_review:
                return pull
        return None

    def pull_request(self, number: int) -> PullRequest:
        pull = self._api.get(f"{self._repo}/pulls/{number}")
        labels = tuple(label["name"] for label in pull["labels"])
        author = login(pull["user"]) or ""
        return PullRequest(
            pull["head"]["sha"], author, labels, pull["state"] == "open", pull["base"]["ref"]
        )

    @expecting_its_format()
    def conversation(self, number: int, with_threads: bool) -> Conversation:
        pull = self._api.get(f"{self._repo}/pulls/{number}")
        return self._reviews.conversation(pull, with_threads)

    def merged_since(self, day: date) -> Iterator[Merged]:
        query = {"state": "closed", "sort": "updated", "direction": "desc"}
        for pull in self._api.pages(f"{self._repo}/pulls", **query):
            if pull["updated_at"] < day.isoformat():
                return
            if (pull["merged_at"] or "") >= day.isoformat() and pull.get("merge_commit_sha"):
                yield Merged(pull["number"], pull["merge_commit_sha"])

    def commits(self, number: int) -> list[OwnCommit]:
        return [
            OwnCommit(each.get("sha"), each["commit"]["message"].partition("\n")[0])
            for each in self._api.pages(f"{self._repo}/pulls/{number}/commits")
        ]

    @expecting_its_format()
    def labelling(self, number: int, label: str) -> Labelling | None:
        events = [
            event
            for event in self._api.pages(f"{self._repo}/issues/{number}/events")
            if event["event"] == "labeled" and event["label"]["name"] == label
        ]
        if not events:
            return None
        at = datetime.fromisoformat(events[-1]["created_at"])
        return Labelling(login(events[-1]["actor"]), at, self._head_at(number, at))

    def _head_at(self, number: int, time: datetime) -> str | None:
        """Only the branch's activity says when a commit was pushed. A fork's may be private."""
        head = self._api.get(f"{self._repo}/pulls/{number}")["head"]
        with suppress(HostError), expecting_its_format():
            path = f"/repos/{head['repo']['full_name']}/activity"
            for push in self._api.pages(path, ref=f"refs/heads/{head['ref']}"):
                if datetime.fromisoformat(push["timestamp"]) <= time:
                    return str(push["after"])
        return None

    def full_hash(self, commit: str) -> str:
        return str(self._api.get(f"{self._repo}/commits/{commit}")["sha"])

    def whoami(self) -> str:
        """REST's /user refuses the job's own token and those of apps; GraphQL answers them all."""
        return str(self._graphql("{ viewer { login } }")["viewer"]["login"])

    def _graphql(self, query: str, **variables: object) -> Any:
        url = self._environment.get("GITHUB_GRAPHQL_URL")
        url = url or self._api.url.removesuffix("/v3") + "/graphql"
        return self._api.graphql(url, query, **variables)

    def comments(self, number: int) -> Iterator[Comment]:
        for comment in self._api.pages(f"{self._repo}/issues/{number}/comments"):
            yield Comment(comment["id"], login(comment["user"]), comment.get("body") or "")

    def create_comment(self, number: int, body: str) -> None:
        url = f"{self._api.url}{self._repo}/issues/{number}/comments"
        self._api.send("POST", url, {"body": body}, repeatable=False)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        url = f"{self._api.url}{self._repo}/issues/comments/{comment}"
        self._api.send("PATCH", url, {"body": body})

    def set_status(self, commit: str, name: str, state: Status, text: str) -> None:
        body = {"context": name, "state": state, "description": text[:_MAX_STATUS_TEXT]}
        if run := self._environment.get("GITHUB_RUN_ID"):
            body["target_url"] = f"{self.links.base}/actions/runs/{run}"
        self._api.send("POST", f"{self._api.url}{self._repo}/statuses/{commit}", body)

    def sharing_status(self, commit: str) -> list[int]:
        pulls = self._api.pages(f"{self._repo}/pulls", state="open")
        return [pull["number"] for pull in pulls if pull["head"]["sha"] == commit]
