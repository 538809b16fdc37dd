"""One merge request on a local GitLab, after its API documentation."""

from tests.hosts.server import Server

TOKEN = "glpat-secret0123456789"
_REQUEST = "/api/v4/projects/5/merge_requests/7"


class FakeGitLab(Server):
    def __init__(self):
        super().__init__()
        self.head, self.notes, self.approvers, self.labels = "", [], [], {}

    def note(self, name, body, system=False, kind=None):
        note = {"id": len(self.notes) + 1, "body": body, "system": system, "type": kind}
        self.notes.append(note | {"author": {"username": name}})
        return self.notes[-1]

    def environment(self, base, head):
        self.head = head
        return {
            "CI": "true",
            "GITLAB_CI": "true",
            "GITLAB_TOKEN": TOKEN,
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_COMMIT_SHA": head,
            "CI_DEFAULT_BRANCH": "main",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_PROJECT_ID": "5",
            "CI_MERGE_REQUEST_PROJECT_URL": f"{self.url}/o/r",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "NO_PROXY": "127.0.0.1",
        }

    def answer(self, request):
        if request.headers.get("private-token") != TOKEN:
            return 401, {"message": "401 Unauthorized"}, {}
        match request.method, *request.path.removeprefix(_REQUEST).split("/")[1:]:
            case "GET", "api", "v4", "user":
                return 200, {"username": "project_5_bot"}, {}
            case ["GET"]:
                facts = {"sha": self.head, "state": "opened", "labels": list(self.labels)}
                return 200, facts | {"author": {"username": "dev"}}, {}
            case "GET", "approvals":
                return 200, {"approved_by": [{"user": {"username": n}} for n in self.approvers]}, {}
            case "GET", "resource_label_events":
                events = [
                    {"id": 1, "action": "add", "label": {"name": name}, "user": {"username": who}}
                    for name, who in self.labels.items()
                ]
                return self.page(request, events, 20)
            case "GET", "notes":
                step = 1 if request.query.get("sort") == "asc" else -1
                return self.page(request, self.notes[::step], 20)
            case "POST", "notes":
                return 201, self.note("project_5_bot", request.body["body"]), {}
            case "PUT", "notes", number:
                self.notes[int(number) - 1]["body"] = request.body["body"]
                return 200, self.notes[int(number) - 1], {}
        raise AssertionError("GitLab has no such operation, or this server lacks it")
