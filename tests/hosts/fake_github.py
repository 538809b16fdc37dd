"""One pull request on a local GitHub. All that passes is checked against GitHub's description."""

import json
import re
from itertools import zip_longest
from types import SimpleNamespace

from tests.hosts import graphql_schema, openapi
from tests.hosts.server import Server

BOT = "github-actions[bot]"
TOKEN = "ghs_secret0123456789"
NUMBER = 7
_REPO = "/repos/{owner}/{repo}"


def user(login):
    kind = "Bot" if login and login.endswith("[bot]") else "User"
    return login and openapi.example("issue-comment")["user"] | {"login": login, "type": kind}


def actor(login):
    """As GraphQL names an account."""
    kind = "Bot" if login and login.endswith("[bot]") else "User"
    return login and {"__typename": kind, "login": login.removesuffix("[bot]")}


class FakeGitHub(Server):
    def __init__(self):
        super().__init__()
        self.prefix = ""
        self.viewer, self.read_only = BOT, False
        self.head, self.author, self.state, self.source = "0" * 40, "dev", "open", "o/r"
        self.labels, self.events, self.reviews, self.threads, self.comments = [], [], [], [], []
        self.kept_commits = []
        self.outsiders, self.hidden_members = set(), set()
        self.base, self.statuses, self.other_pulls, self.merged = "main", [], [], {}
        self.resolvers, self.editors, self.deletions = {}, {}, []
        self.base_changes, self.parents, self.pushes, self.asked = [], {}, [], []

    @property
    def bodies(self):
        return [comment.get("body") for comment in self.comments]

    def comment(self, login, body):
        own = {"id": 2**32 + len(self.comments), "user": user(login), "body": body}
        self.comments.append(openapi.example("issue-comment") | own)
        return self.comments[-1]

    def review(self, login, state="COMMENTED", body="I have read this."):
        shown = login not in self.outsiders | self.hidden_members
        own = {"id": len(self.reviews) + 1, "user": user(login), "state": state, "body": body}
        own |= {"node_id": f"R{own['id']}", "commit_id": self.head, "submitted_at": self.now()}
        own["author_association"] = "MEMBER" if shown else "CONTRIBUTOR"
        self.reviews.append(openapi.example("pull-request-review-items") | own)
        return self.reviews[-1]

    def thread(self, review, path, body, line=2, reply_to=None):
        example = dict(openapi.example("pull-request-review-comment-items"))
        del example["in_reply_to_id"]
        number = max((each["id"] for each in self.threads), default=0) + 1
        own = {"id": number, "node_id": f"C{number}", "user": review["user"]}
        own |= {"path": path, "body": body}
        own |= {"pull_request_review_id": review["id"], "created_at": review["submitted_at"]}
        own |= {"original_commit_id": review["commit_id"], "original_line": line}
        own["html_url"] = f"{self.url}/o/r/pull/7#discussion_r{own['id']}"
        self.threads.append(
            example | own | ({"in_reply_to_id": reply_to["id"]} if reply_to else {})
        )
        return self.threads[-1]

    def reply(self, login, thread, body):
        """As on GitHub, this leaves an empty review too."""
        return self.thread(self.review(login, body=""), thread["path"], body, reply_to=thread)

    def find(self, login, path, body, line=2):
        return self.thread(self.review(login, body=""), path, body, line)

    def approve(self, login):
        return self.review(login, "APPROVED", "")

    def resolve(self, login, thread):
        self.resolvers[thread["id"]] = login

    def edit(self, login, comment, body):
        comment["body"], self.editors[comment["node_id"]] = body, login

    def delete(self, login, comment):
        (self.threads if comment in self.threads else self.comments).remove(comment)
        deletion = {"__typename": "CommentDeletedEvent", "createdAt": self.now()}
        who = {"actor": actor(login), "deletedCommentAuthor": actor(comment["user"]["login"])}
        self.deletions.append(deletion | who)

    def push(self, head):
        self.head = head
        push = {"id": 1, "node_id": "A", "before": head, "after": head, "ref": "refs/heads/work"}
        self.pushes.insert(
            0, push | {"timestamp": self.now(), "activity_type": "push", "actor": None}
        )

    def ask(self, bot, event="review_requested"):
        who = {"requested_reviewer": user(bot) | {"type": "Bot"}, "review_requester": user("dev")}
        self._event("dev", event, **who)

    def request_changes(self, login, body=""):
        return self.review(login, "CHANGES_REQUESTED", body)

    def retarget(self, old_branch, tips=(), automatic=False):
        """`tips` are the commits that the old branch's own pull request has had, oldest first."""
        kind, name, field = ("base_ref_changed", "BaseRefChangedEvent", "previousRefName")
        if automatic:
            kind, field = "automatic_base_change_succeeded", "oldBase"
            name = "AutomaticBaseChangeSucceededEvent"
        self._event("dev", kind)
        at = {"createdAt": self.events[-1]["created_at"]}
        self.base_changes.append({"__typename": name, field: old_branch} | at)
        pushes = [
            {"__typename": "HeadRefForcePushedEvent", "beforeCommit": {"oid": tip}} | at
            for tip in tips[:-1]
        ]
        self.parents[old_branch] = [
            {"isCrossRepository": False, "headRefOid": tip, "timelineItems": {"nodes": pushes}}
            for tip in tips[-1:]
        ]

    def force_push_base(self, before):
        self._event("dev", "base_ref_force_pushed")
        change = {"__typename": "BaseRefForcePushedEvent", "beforeCommit": {"oid": before}}
        self.base_changes.append(change | {"createdAt": self.events[-1]["created_at"]})

    def dismiss(self, login, review, **more):
        dismissed = {"state": review["state"].lower(), "review_id": review["id"]} | more
        dismissed["dismissal_message"], review["state"] = None, "DISMISSED"
        self._event(login, "review_dismissed", dismissed_review=dismissed)

    def merge(self, number, commit, subjects=(), hashes=()):
        """What was said so far goes to that pull request."""
        facts = {"merge_commit_sha": commit, "merged_at": self.now(), "updated_at": self.now()}
        self.merged[number] = SimpleNamespace(
            facts=facts | {"number": number, "state": "closed"},
            commits=list(zip_longest(subjects, hashes, fillvalue="e" * 40)),
            reviews=self.reviews,
            threads=self.threads,
        )
        self.reviews, self.threads = [], []

    def label(self, login, name):
        self.labels.append(name)
        self._event(login, "labeled", label={"name": name, "color": "ffffff"})

    def _event(self, login, kind, **more):
        event = dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app"))
        event |= {"id": 1, "node_id": "E", "url": self.url, "created_at": self.now()}
        self.events.append(event | {"event": kind, "actor": user(login)} | more)

    def environment(self, folder, event, payload):
        """The variables of a job that this event started."""
        payload = {"repository": {"default_branch": "main"}} | payload
        (folder / "event.json").write_text(json.dumps(payload))
        return {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.url + self.prefix,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_TOKEN": TOKEN,
            "NO_PROXY": "127.0.0.1",
        }

    def pull_request(self, example="pull-request"):
        pull = openapi.example(example)
        source = pull["head"]["repo"] | {"full_name": self.source}
        return pull | {
            "number": NUMBER,
            "state": self.state,
            "requested_teams": [],  # The example's own do not fit the description.
            "requested_reviewers": [user(name) | {"type": "Bot"} for name in self.asked],
            "user": user(self.author),
            "labels": [
                pull["labels"][0] | {"name": name, "archived_at": None, "archived_by": None}
                for name in self.labels
            ],
            "head": pull["head"] | {"sha": self.head, "ref": "work", "repo": source},
            "base": pull["base"]
            | {"ref": self.base, "repo": pull["base"]["repo"] | {"private": False}},
        }

    def answer(self, request):
        if request.headers.get("authorization", f"Bearer {TOKEN}") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if request.path == self.prefix.removesuffix("/v3") + "/graphql":
            return 200, graphql_schema.answer(request.body, self._graph(request.body)), {}
        for (method, template), route in self._routes().items():
            pattern = re.sub(r"\{\w+\}", "([^/]+)", self.prefix + _REPO + template)
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                openapi.check_request(_REPO + template, request)
                if "_number}" in template and int(found[3]) not in (NUMBER, *self.merged):
                    return 404, {"message": "Not Found"}, {}
                status, body, headers = route(request, *found.groups()[2:])
                # The description leaves out the 403 of a read-only token on some operations.
                if status != 403:
                    openapi.check_reply(_REPO + template, method, status, body)
                return status, body, headers
        raise AssertionError("GitHub has no such operation, or this server lacks it")

    def _graph(self, request):
        asked = request.get("variables", {})
        comments = self.merged.get(asked.get("number"), self).threads
        threads = {}
        for each in comments:
            node = {"id": each["node_id"], "author": actor((each["user"] or {}).get("login"))}
            node["editor"] = actor(self.editors.get(each["node_id"]))
            threads.setdefault(each.get("in_reply_to_id", each["id"]), []).append(node)
        nodes = [
            {"isOutdated": False, "isResolved": root in self.resolvers, "comments": {"nodes": each}}
            | {"resolvedBy": {"login": self.resolvers[root]} if root in self.resolvers else None}
            for root, each in threads.items()
        ]
        end = int(asked.get("after") or 0) + 100
        more = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        pull = {"reviewThreads": {"pageInfo": more, "nodes": nodes[end - 100 : end]}}
        of_bases = "BASE_REF_CHANGED_EVENT" in request["query"]
        pull["timelineItems"] = {"nodes": self.base_changes if of_bases else self.deletions}
        reviews = [
            {"id": each["node_id"], "author": actor((each["user"] or {}).get("login"))}
            | {"editor": actor(self.editors.get(each["node_id"]))}
            for each in self.merged.get(asked.get("number"), self).reviews
        ]
        more = {"hasNextPage": end < len(reviews), "endCursor": str(end)}
        pull["reviews"] = {"pageInfo": more, "nodes": reviews[end - 100 : end]}
        parents = {"nodes": self.parents.get(asked.get("branch"), [])}
        repository = {"pullRequest": pull, "pullRequests": parents, "ref": None}
        return {"viewer": {"login": self.viewer}, "repository": repository}

    def _routes(self):
        def said(what):
            return lambda r, n: self.page(r, getattr(self.merged.get(int(n), self), what), 30)

        def listing(items):
            return lambda request, _: self.page(request, items, 30)

        return {
            ("GET", "/issues/{issue_number}/comments"): listing(self.comments),
            ("POST", "/issues/{issue_number}/comments"): lambda r, _: self._write(r, None),
            ("PATCH", "/issues/comments/{comment_id}"): self._write,
            ("GET", "/issues/{issue_number}/events"): listing(self.events),
            ("GET", "/activity"): lambda request: self.page(request, self.pushes, 30),
            ("GET", "/pulls"): self._pulls,
            ("GET", "/pulls/{pull_number}"): self._pull,
            ("GET", "/pulls/{pull_number}/commits"): self._commits,
            ("POST", "/statuses/{sha}"): self._status,
            ("GET", "/pulls/{pull_number}/reviews"): said("reviews"),
            ("GET", "/pulls/{pull_number}/comments"): said("threads"),
            ("GET", "/collaborators/{username}/permission"): self._permission,
            ("GET", "/commits/{ref}"): self._commit,
        }

    def _write(self, request, comment_id):
        body = request.body["body"]
        if self.read_only or "authorization" not in request.headers:
            return 403, {"message": "Resource not accessible by integration"}, {}
        if len(body) > 65_536:
            return 422, {"message": "Body is too long", "documentation_url": self.url}, {}
        if comment_id is None:
            return 201, self.comment(self.viewer, body), {}
        (comment,) = (each for each in self.comments if each["id"] == int(comment_id))
        comment["body"] = body
        return 200, comment, {}

    def _permission(self, _, login):
        role = "read" if login in self.outsiders else "write"
        return 200, {"permission": role, "role_name": role, "user": None}, {}

    def _status(self, request, commit):
        if self.read_only:
            return 403, {"message": "Resource not accessible by integration"}, {}
        assert len(request.body["description"]) <= 140
        self.statuses.append((commit, request.body["context"], request.body["state"]))
        return 201, openapi.example("status"), {}

    def _pull(self, _, number):
        merged = self.merged.get(int(number))
        return 200, self.pull_request() | (merged.facts if merged else {}), {}

    def _pulls(self, request):
        listed = self.pull_request("pull-request-simple-items")
        if request.query["state"] == "closed":
            latest_first = [listed | each.facts for each in reversed(self.merged.values())]
            return self.page(request, latest_first, 30)
        own = f"{self.source.split('/')[0]}:work"
        pulls = [listed | {"number": number} for number in (NUMBER, *self.other_pulls)]
        return self.page(request, pulls * (request.query.get("head", own) == own), 30)

    def _commits(self, request, number):
        example = openapi.example("commit") | {"files": []}
        commits = [
            example | {"sha": commit, "commit": example["commit"] | {"message": subject}}
            for subject, commit in self.merged[int(number)].commits
        ]
        return self.page(request, commits, 30)

    def _commit(self, _, prefix):
        for commit in self.kept_commits:
            if commit.startswith(prefix):
                return 200, openapi.example("commit") | {"sha": commit, "files": []}, {}
        return 422, {"message": "No commit found", "documentation_url": self.url}, {}
