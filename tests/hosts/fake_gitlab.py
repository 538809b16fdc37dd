"""One merge request on a local GitLab, after its API documentation."""

from tests.hosts.server import Server

TOKEN = "glpat-secret0123456789"
_REQUEST = "/api/v4/projects/5/merge_requests/7"


class FakeGitLab(Server):
    def __init__(self):
        super().__init__()
        self.head, self.notes, self.labels, self.versions = "", [], {}, []
        self.users, self.access_levels = ["dev"], {}
        self.statuses, self.merged, self.editors = [], [], {}
        self.bots, self.commits = set(), [{"id": "e" * 40, "message": "Add a pool\n"}]

    def user(self, name):
        self.users += [name] * (name not in self.users)
        return {"id": self.users.index(name), "username": name}

    def note(self, name, body, system=False, **more):
        number = len(self.notes) + 1
        note = {"id": number, "body": body, "system": system, "type": None, "thread": number}
        self.notes.append(note | {"author": self.user(name), "created_at": self.now()} | more)
        return self.notes[-1]

    def find(self, name, path, body, line=2):
        return self.note(name, body, type="DiffNote", position={"new_path": path, "new_line": line})

    def reply(self, name, thread, body):
        return self.note(name, body, type="DiffNote", thread=thread["id"])

    def edit(self, name, note, body):
        note["body"], self.editors[note["id"]] = body, {"username": name}

    def approve(self, name):
        self.note(name, "approved this merge request", system=True)

    def request_changes(self, name, body=""):
        if body:
            self.note(name, body)
        self.note(name, "requested changes", system=True)

    def label(self, name, label):
        self.labels[label] = {"user": {"username": name}, "created_at": self.now()}

    def resolve(self, name, thread):
        thread["resolved_by"] = self.user(name)

    def push(self, head, base=None):
        if head != self.head or base:
            version = {"id": len(self.versions), "head_commit_sha": head, "created_at": self.now()}
            self.versions.insert(0, version | {"base_commit_sha": base})
        self.head = head

    def environment(self, base, head):
        self.push(head)
        return {
            "CI": "true",
            "GITLAB_CI": "true",
            "GITLAB_TOKEN": TOKEN,
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_COMMIT_SHA": head,
            "CI_PIPELINE_ID": "9",
            "CI_PROJECT_ID": "5",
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
        if not request.path.startswith(_REQUEST):
            return self._outside_the_merge_request(request)
        match request.method, *request.path.removeprefix(_REQUEST).split("/")[1:]:
            case ["GET"]:
                facts = {"sha": self.head, "state": "opened", "labels": list(self.labels)}
                facts |= {"id": 70, "iid": 7, "target_branch": "main", "author": self.user("dev")}
                return 200, facts | {"web_url": f"{self.url}/o/r/-/merge_requests/7"}, {}
            case "GET", "commits":
                return self.page(request, self.commits, 20)
            case "GET", "versions":
                return self.page(request, self.versions, 20)
            case "GET", "discussions":
                threads = {}
                for note in self.notes:
                    threads.setdefault(note["thread"], {"notes": []})["notes"].append(note)
                return self.page(request, list(threads.values()), 20)
            case "GET", "resource_label_events":
                events = [
                    {"id": 1, "action": "add", "label": {"name": name}} | more
                    for name, more in self.labels.items()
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

    def _in_graphql(self, user):
        return user and {"username": user["username"], "bot": user["username"] in self.bots}

    def _editors(self, id, after):
        assert id == "gid://gitlab/MergeRequest/70"
        start = int(after or 0)
        nodes = [
            {
                "id": f"gid://gitlab/DiffNote/{note['id']}",
                "author": self._in_graphql(note["author"]),
                "resolvedBy": self._in_graphql(note.get("resolved_by")),
                "lastEditedBy": self.editors.get(note["id"]),
            }
            for note in self.notes[start : start + 3]
        ]
        page = {"hasNextPage": start + 3 < len(self.notes), "endCursor": str(start + 3)}
        return {"data": {"mergeRequest": {"notes": {"nodes": nodes, "pageInfo": page}}}}

    def _outside_the_merge_request(self, request):
        match request.method, *request.path.removeprefix("/api/v4/").split("/"):
            case "POST", "", "api", "graphql":
                return 200, self._editors(**request.body["variables"]), {}
            case "GET", "user":
                return 200, {"username": "project_5_bot"}, {}
            case "GET", "projects", "5", "members", "all", user:
                level = self.access_levels.get(self.users[int(user)], 30)
                return (200, {"access_level": level}, {}) if level else (404, {}, {})
            case "GET", "projects", "5", "merge_requests":
                assert request.query["state"] == "merged"
                return self.page(request, self.merged, 20)
            case "POST", "projects", "5", "statuses", commit:
                assert request.body["pipeline_id"] == 9
                self.statuses.append((commit, request.body["name"], request.body["state"]))
                return 201, request.body, {}
        raise AssertionError("GitLab has no such operation, or this server lacks it")
