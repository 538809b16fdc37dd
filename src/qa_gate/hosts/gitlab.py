"""GitLab: pipelines in, notes out."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from qa_gate.hosts.gitlab_reviews import GitLabReviews, time_of, username
from qa_gate.hosts.host import (
    Comment,
    Event,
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

_STATES = {"pending": "running", "success": "success", "failure": "failed", "error": "failed"}


class GitLab:
    max_comment_size = 1_000_000
    token_name = "GITLAB_TOKEN"
    token_advice = status_advice = (
        "Set GITLAB_TOKEN to an access token with the `api` scope, and do not mark it protected: "
        "merge requests' pipelines get no protected variable."
    )

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.token = environment.get("GITLAB_TOKEN", "").strip()
        headers = {"PRIVATE-TOKEN": self.token}
        self._api = Api(required(environment, "CI_API_V4_URL"), self.token, headers)
        # In a fork's pipeline the merge request belongs to another project than the job.
        owner = "CI_MERGE_REQUEST" if "CI_MERGE_REQUEST_PROJECT_ID" in environment else "CI"
        self._project = f"/projects/{required(environment, f'{owner}_PROJECT_ID')}"
        self._reviews = GitLabReviews(self._api, self._project)
        address = required(environment, f"{owner}_PROJECT_URL")
        self.links = Links(f"{address}/-", line_prefix="")
        in_fork = environment.get("CI_PROJECT_URL", address) != address
        self._upstream = f"{address}.git" if in_fork else None
        secret = self.token or environment.get("CI_JOB_TOKEN")
        self.git_login = f"gitlab-ci-token:{secret}" if in_fork and secret else ""

    def event(self) -> Event | Skipped:
        variable = self._environment.get
        if variable("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
            return Skipped("each merge request in this train was gated already")
        default = required(self._environment, "CI_DEFAULT_BRANCH")
        # In a merged results pipeline the job's own commit is a test merge.
        head = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
        head = head or required(self._environment, "CI_COMMIT_SHA")
        if number := variable("CI_MERGE_REQUEST_IID"):
            # Only a request that has a diff has this. Without it, the target branch serves.
            base = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")
            target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
            return Event(head, default, target, base, int(number), True, self._upstream)
        branch = variable("CI_COMMIT_BRANCH")
        if branch == default:
            return Event(head, default, base=variable("CI_COMMIT_BEFORE_SHA"))
        if own := self._open_merge_request():
            return Event(head, default, default, pull_request=own, enforced=True)
        # A merge request that is opened later takes this pipeline's result for its own.
        may_be_merged = bool(branch) and variable("CI_COMMIT_REF_PROTECTED") != "true"
        return Event(head, default, enforced=may_be_merged)

    def _open_merge_request(self) -> int | None:
        """A branch's pipeline lists those that start from it, as `group/project!7,...`."""
        project = re.escape(self._environment.get("CI_PROJECT_PATH", ""))
        listed = self._environment.get("CI_OPEN_MERGE_REQUESTS", "")
        return min(map(int, re.findall(rf"(?:^|,){project}!(\d+)", listed)), default=None)

    def _path(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}"

    def pull_request(self, number: int) -> PullRequest:
        request = self._api.get(self._path(number))
        author = username(request["author"]) or ""
        labels = tuple(request["labels"])
        return PullRequest(
            request["sha"], author, labels, request["state"] == "opened", request["target_branch"]
        )

    def _notes(self, number: int) -> Iterator[Any]:
        notes = self._api.pages(f"{self._path(number)}/notes", sort="asc")
        return (note for note in notes if not note["system"])

    @expecting_its_format()
    def conversation(self, number: int, with_threads: bool) -> Conversation:
        """Here a thread is itself a review, so threads are always read."""
        return self._reviews.conversation(self._api.get(self._path(number)))

    def merged_since(self, day: date) -> Iterator[Merged]:
        query = {"state": "merged", "updated_after": f"{day}T00:00:00Z"}
        for request in self._api.pages(f"{self._project}/merge_requests", **query):
            if (request["merged_at"] or "") >= day.isoformat():
                # A fast-forward has no commit of its own.
                commit = request["merge_commit_sha"] or request["squash_commit_sha"]
                yield Merged(request["iid"], commit or request["sha"])

    def commits(self, number: int) -> list[OwnCommit]:
        return [
            OwnCommit(each.get("id"), each["message"].partition("\n")[0])
            for each in self._api.pages(f"{self._path(number)}/commits")
        ]

    @expecting_its_format()
    def labelling(self, number: int, label: str) -> Labelling | None:
        additions = [
            event
            for event in self._api.pages(f"{self._path(number)}/resource_label_events")
            if event["action"] == "add" and (event["label"] or {}).get("name") == label
        ]
        if not additions:
            return None
        last = max(additions, key=lambda event: event["id"])
        head = self._reviews.pushes(number).at(time_of(last)).get("head_commit_sha")
        return Labelling(username(last["user"]), time_of(last), head)

    def full_hash(self, commit: str) -> str:
        return str(self._api.get(f"{self._project}/repository/commits/{commit}")["id"])

    def whoami(self) -> str:
        return str(self._api.get("/user")["username"])

    def comments(self, number: int) -> Iterator[Comment]:
        for note in self._notes(number):
            yield Comment(note["id"], username(note["author"]), note["body"])

    def create_comment(self, number: int, body: str) -> None:
        url = f"{self._api.url}{self._path(number)}/notes"
        self._api.send("POST", url, {"body": body}, repeatable=False)

    def edit_comment(self, number: int, comment: int, body: str) -> None:
        url = f"{self._api.url}{self._path(number)}/notes/{comment}"
        self._api.send("PUT", url, {"body": body})

    def set_status(self, commit: str, name: str, state: Status, text: str) -> None:
        """It joins the job's own pipeline. Alone in a new one, it would stand for all the tests."""
        project, pipeline, own_commit = (
            required(self._environment, variable)
            for variable in ("CI_PROJECT_ID", "CI_PIPELINE_ID", "CI_COMMIT_SHA")
        )
        body = {"name": name, "state": _STATES[state], "description": text}
        url = f"{self._api.url}/projects/{project}/statuses/{own_commit}"
        self._api.send("POST", url, body | {"pipeline_id": int(pipeline)})

    def sharing_status(self, commit: str) -> list[int]:
        return []
