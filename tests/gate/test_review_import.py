import re
import time
from datetime import timedelta

import pytest
import yaml

from tests.gate.scenario import RECORD, commit_record, function, open_pull_request, unmet


@pytest.fixture
def draft(repo, github, monkeypatch):
    github.head = open_pull_request(repo, {"gate": {"require_coverage": True}})
    repo.git("remote", "add", "origin", "git@git.example:o/r.git")
    monkeypatch.setenv("GITHUB_API_URL", github.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return lambda number=7: repo.run("inspection", "import", "--pull-request", number)


def test_each_thread_of_a_reviewer_is_a_finding(repo, github, draft, job):
    ana, dev, bot = (github.review(name) for name in ("ana", "dev", "linter[bot]"))
    ben = github.review("ben", "APPROVED")
    for number in range(120):
        thread = github.thread(ana, "pool.py", f"Leak {number}:\n\n```suggestion\nx\n```\n# why?")
    github.thread(ben, "pool.py", "I agree", reply_to=thread)
    for review in (dev, bot, github.review("chi", "PENDING")):
        github.thread(review, "pool.py", "Not a reader's finding")
    assert draft().status == 0
    record = yaml.safe_load((repo.path / RECORD).read_text())
    assert (record["reviewers"], record["independent"]) == (["ana", "ben"], False)
    assert [defect["found_by"] for defect in record["defects"]] == [["ana"]] * 120
    assert record["defects"][0]["title"] == "Leak 0:"
    repo.commit("Record the review")
    assert unmet(job("--format", "json")) == ["findings"]
    commit_record(repo, record | {"defects": [d | {"fixed": True} for d in record["defects"]]})
    assert job().outputs["verdict"] == "passed"


def test_a_later_reply_does_not_move_the_reviewed_commit(repo, github, draft):
    reviewed = github.head
    thread = github.thread(github.review("ana", body=""), "pool.py", "Leak")
    github.head = repo.commit("Go on")
    github.reply("ana", thread, "Any news?")
    draft()
    assert yaml.safe_load((repo.path / RECORD).read_text())["commit"] == reviewed


@pytest.mark.parametrize(("number", "cause"), [(7, "Nobody has reviewed"), (8, "Check the number")])
def test_nothing_to_import(repo, draft, number, cause):
    result = draft(number)
    assert (result.status, cause in result.err) == (2, True)
    assert not (repo.path / RECORD).exists()


@pytest.mark.parametrize(
    "url", ["https://u:p@h.example/o/r", "git@h.example:o/r.git", "ssh://git@h.example:22/o/r.git/"]
)
def test_the_remote_names_the_repository(repo, github, draft, url):
    repo.git("remote", "set-url", "origin", url)
    draft()
    assert github.requests[0].path == "/repos/o/r/pulls/7"


def test_a_remote_cannot_say_where_the_token_goes(repo, github, monkeypatch):
    open_pull_request(repo)
    repo.git("remote", "add", "origin", f"{github.url}/o/r")
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    result = repo.run("inspection", "import", "--pull-request", 7)
    assert (result.status, "set GITHUB_API_URL" in result.err, github.requests) == (2, True, [])


def merged_history(repo, github):
    """A squash, a rebase and a merge that were reviewed, and three that give no record."""
    repo.git("switch", "--quiet", "main")
    github.approve("ana")
    github.merge(1, repo.commit("Too old", {"old.py": function("old", 1)}))
    github.time += timedelta(days=30)
    repo.time = int(github.time.timestamp())
    github.resolve("ana", github.find("ana", "a.py", "nit: rename"))
    github.find("ben", "a.py", "The total is wrong")
    github.merge(2, repo.commit("Add a (#2)", {"a.py": function("a", 2)}), ["Start a", "End a"])
    repo.commit("Start b", {"b.py": function("b", 1)})
    github.approve("ana")
    github.merge(3, repo.commit("End b", {"c.py": function("c", 1)}), ["Start b", "End b"])
    github.merge(4, repo.commit("Unreviewed", {"d.py": function("d", 1)}))
    github.approve("ana")
    github.merge(5, repo.commit("Document", {"README.md": "Hello"}))
    github.merge(6, "f" * 40)
    github.approve("ben")
    github.merge(8, repo.merge("work", "Merge pull request #8 from o/work"))


def test_merged_pull_requests_are_imported_resumably_and_then_teach(repo, github, draft):
    merged_history(repo, github)
    command = ("inspection", "import", "--merged-since", "2020-10-01")
    limit = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3000)}
    github.fail("GET", "pulls/3/reviews", 403, limit)
    stopped = repo.run(*command)
    assert (stopped.status, "Wrote 1 record" in stopped.err, "goes on" in stopped.err) == (3, 1, 1)
    github.requests.clear()
    result = repo.run(*command, "--format", "json").json
    assert (len(result["written"]), result["known"], result["absent"]) == (2, 3, 1)
    assert not [each for each in github.requests if re.search("pulls/[458]", each.path)]
    records = {
        int(path.stem[3:]): yaml.safe_load(path.read_text())
        for path in (repo.path / RECORD).parent.iterdir()
    }
    assert {n: (r["reviewers"], len(r["defects"] or ())) for n, r in records.items()} == {
        2: (["ana", "ben"], 1),
        3: (["ana"], 0),
        8: (["ben"], 0),
    }
    assert records[3]["base"] == records[2]["commit"]
    assert records[8]["expected_defects"] > records[2]["expected_defects"] > 0
    repo.commit("Fix a crash in b", {"b.py": function("b", 1, "total + 1")})
    repo.commit("A year on", {"e.py": function("e", 1)}, days=400)
    assert "1 new escape and 3 new totals" in repo.run("inspection", "escapes", "--write").out
    assert repo.run("inspection", "validate").status == 0


def test_merged_requests_are_imported_from_gitlab(repo, gitlab, monkeypatch):
    gitlab.push(open_pull_request(repo))
    gitlab.find("ana", "pool.py", "The total is wrong")
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--ff-only", "work")
    merge = {"merge_commit_sha": None, "squash_commit_sha": None, "sha": gitlab.head}
    gitlab.merged.append({"iid": 7, "merged_at": gitlab.now()} | merge)
    variables = gitlab.environment("", gitlab.head)
    for name in ("CI_API_V4_URL", "CI_PROJECT_ID", "GITLAB_TOKEN", "NO_PROXY"):
        monkeypatch.setenv(name, variables[name])
    assert "Wrote 1 record" in repo.run("inspection", "import", "--merged-since", "2020-01-01").out
    (defect,) = yaml.safe_load((repo.path / RECORD).read_text())["defects"]
    assert (defect["found_by"], defect["title"]) == (["ana"], "The total is wrong")


SINCE = ("inspection", "import", "--merged-since", "2020-01-01")


def rebased(repo, github, subjects):
    """Pull request 3 puts two commits on main, after another's that has one of its subjects."""
    repo.git("switch", "--quiet", "main")
    github.merge(2, base := repo.commit("Tidy", {"a.py": function("a", 1)}))
    first = repo.commit("Start b", {"b.py": function("b", 9)})
    github.approve("ana")
    github.merge(3, repo.commit("End b", {"c.py": function("c", 1)}), subjects)
    return base, first


def imported(repo, number):
    return yaml.safe_load((repo.path / RECORD.replace("7", str(number))).read_text())


@pytest.mark.parametrize("dropped", ["Run CI again", "Merge branch 'main' into b", "Tidy"])
def test_a_rebase_that_dropped_a_commit_is_measured_whole(repo, github, draft, dropped):
    base, _ = rebased(repo, github, ["Start b", dropped, "End b"])
    repo.run(*SINCE)
    assert (imported(repo, 3)["base"], imported(repo, 3)["changed_lines"]) == (base, 26)


def test_a_fast_forward_may_end_in_a_merge_from_its_target(repo, gitlab, monkeypatch):
    own = [open_pull_request(repo, files={"b.py": function("b", 9)})]
    repo.git("switch", "--quiet", "main")
    base = repo.commit("Theirs", {"c.py": function("c", 1)})
    repo.git("switch", "--quiet", "work")
    own.append(repo.merge("main", "Merge branch 'main' into work"))
    gitlab.push(own[-1])
    gitlab.approve("ana")
    repo.git("branch", "--force", "main", "work")
    gitlab.commits = [{"id": commit, "message": "Any"} for commit in reversed(own)]
    merge = {"merge_commit_sha": None, "squash_commit_sha": None, "sha": gitlab.head}
    gitlab.merged.append({"iid": 7, "merged_at": gitlab.now()} | merge)
    variables = gitlab.environment("", gitlab.head)
    for name in ("CI_API_V4_URL", "CI_PROJECT_ID", "GITLAB_TOKEN", "NO_PROXY"):
        monkeypatch.setenv(name, variables[name])
    repo.run(*SINCE)
    assert (imported(repo, 7)["base"], imported(repo, 7)["changed_lines"]) == (base, 21)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_redo_puts_the_size_right_and_keeps_every_other_byte(repo, github, draft, newline):
    base, first = rebased(repo, github, ["Start b", "Run CI again", "End b"])
    repo.run(*SINCE)
    right, path = imported(repo, 3), repo.path / RECORD.replace("7", "3")
    text = path.read_text().replace("[ana]", "[ana, ben]  # Ben read it on paper")
    text += "escapes:\n  - {title: Läuft über}\ntrue_total: 1\ndomain: billing\n"
    wrong = text.replace(base, first).replace("changed_lines: 26", "changed_lines: 5")
    wrong = wrong.replace(f"defects: {right['expected_defects']}", "defects: 0.001")
    path.unlink()
    path = path.with_name("renamed.yml")
    path.write_text(wrong, "utf-8", newline=newline)
    by_hand = path.with_name("pr-3-second.yml")
    by_hand.write_text(own := f"{wrong}files: [c.py]\n", "utf-8")
    assert repo.run(*SINCE, "--format=json").json["redone"] == []
    assert "Measured again: .qa-gate/inspections/renamed.yml" in repo.run(*SINCE, "--redo").out
    assert path.read_bytes() == text.replace("\n", newline).encode()
    assert by_hand.read_text("utf-8") == own
    assert repo.run(*SINCE, "--redo", "--format=json").json["redone"] == []


def test_redo_also_empties_a_size_that_the_change_does_not_have(repo, github, draft):
    repo.git("switch", "--quiet", "main")
    wrong = repo.git("rev-parse", "HEAD")
    repo.commit("Theirs", {"a.py": function("a", 1)})
    github.merge(3, commit := repo.commit("Data", {"rules.unknown": "allow\n"}))
    values = {"pull_request": 3, "commit": commit, "base": wrong, "changed_lines": 5}
    commit_record(repo, values | {"reviewers": ["ana"], "defects": []}, RECORD.replace("7", "3"))
    repo.run(*SINCE, "--redo")
    assert imported(repo, 3)["changed_lines"] is None
    assert imported(repo, 3)["expected_defects"] > 0
    assert "--redo needs --merged-since" in repo.run("inspection", "import", "--redo").err


def test_a_pull_request_of_many_commits_is_not_measured_as_a_releases_sample(repo, github, draft):
    repo.git("switch", "--quiet", "main")
    subjects = [f"Add part {number}" for number in range(32)]
    for number, subject in enumerate(subjects):
        last = repo.commit(subject, {f"part{number}.py": function(f"part{number}", 1)})
    github.approve("ana")
    github.merge(3, last, subjects)
    repo.run(*SINCE)
    right = imported(repo, 3)
    assert right["changed_lines"] == 32 * 5
    commit_record(repo, right | {"changed_lines": 30}, RECORD.replace("7", "3"))
    repo.run(*SINCE, "--redo")
    assert imported(repo, 3) == right
