import time

import pytest

from qa_gate.errors import InputError
from qa_gate.hosts import http
from qa_gate.hosts.comments import marker, publish
from qa_gate.hosts.github import GitHub
from qa_gate.hosts.host import HostError
from tests.hosts import openapi
from tests.hosts.fake_github import BOT, NUMBER, TOKEN, FakeGitHub
from tests.hosts.server import Server

MARKER = marker("")


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def github(waits, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with FakeGitHub() as server:
        yield server


@pytest.fixture
def post(github, tmp_path):
    def post(text="report\n", key="", create=True, head=None, **changes):
        host = GitHub(github.environment(tmp_path, "pull_request", {}) | changes)
        return publish(host, NUMBER, head or github.head, key, text, create)

    return post


@pytest.mark.skipif(not openapi.DESCRIPTION.exists(), reason="run .ci/install-tools")
def test_the_description_refuses_a_wrong_reply():
    path = "/repos/{owner}/{repo}/issues/comments/{comment_id}"
    comment = openapi.example("issue-comment")
    openapi.check_reply(path, "PATCH", 200, comment | {"user": None})
    with pytest.raises(Exception, match="not of type 'string'"):
        openapi.check_reply(path, "PATCH", 200, comment | {"user": comment["user"] | {"login": 1}})


def test_creates_then_edits_then_leaves_alone(github, post):
    assert [post("one\n"), post("two\n"), post("two\n")] == ["created", "updated", "unchanged"]
    assert github.bodies == [MARKER + "two\n"]
    assert github.writes == ["POST", "PATCH"]


def test_a_body_that_the_host_trimmed_or_saved_with_crlf_is_unchanged(github, post):
    github.comment(BOT, (MARKER + "report").replace("\n", "\r\n"))
    assert post() == "unchanged"


def test_finds_its_comment_after_250_others(github, post):
    for number in range(250):
        github.comment(None if number % 2 else "ana", "hello")
    del github.comments[0]["body"]
    github.comment(BOT, MARKER + "old")
    assert post() == "updated"
    assert github.bodies[250:] == [MARKER + "report\n"]


@pytest.mark.parametrize("viewer", [BOT, "some-app[bot]", "ana"])
def test_leaves_other_comments_alone_under_any_token(github, post, viewer):
    github.viewer = viewer
    others = [("eve", MARKER + "copy"), (viewer, "mine"), (viewer, f"> {MARKER}> quoted")]
    for author, body in others:
        github.comment(author, body)
    assert [post("one\n"), post("two\n")] == ["created", "updated"]
    assert github.bodies == [*(body for _, body in others), MARKER + "two\n"]


def test_each_key_has_its_own_comment(github, post):
    keys = ["", "api", "api-v2", "a --> b"]
    assert [post(key=key) for key in keys] == ["created"] * 4
    assert all(body.count("-->") == 1 for body in github.bodies)


def test_posts_nothing_unneeded_but_updates_what_is_there(github, post):
    assert post(create=False) == "not needed"
    github.comment(BOT, MARKER + "old")
    assert post(create=False) == "updated"


def test_a_run_for_an_older_commit_or_a_closed_pull_request_writes_nothing(github, post):
    github.comment(BOT, MARKER + "newer")
    assert post(head="1" * 40) == "superseded"
    github.state = "closed"
    assert post() == "superseded"
    assert github.writes == []


def test_enterprise_urls(github, post):
    github.prefix = "/api/v3"
    assert [post("one\n"), post("two\n")] == ["created", "updated"]
    assert "/api/graphql" in [request.path for request in github.requests]


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirected_post_stays_a_post(github, post, status):
    github.fail("POST", "/o/r/", status, {"Location": f"/repos/o/new/issues/{NUMBER}/comments"})
    assert post() == "created"
    assert github.bodies == [MARKER + "report\n"]


@pytest.mark.parametrize("route", ["redirect", "link", "graphql"])
def test_the_token_goes_to_no_other_host(github, post, route):
    with Server() as other:
        github.comment(BOT, MARKER)
        if route == "redirect":
            github.fail("GET", "comments", 307, {"Location": other.url})
        elif route == "link":
            github.page = lambda *_: (200, [], {"Link": f'<{other.url}>; rel="next"'})
        with pytest.raises(HostError, match="another host"):
            post(GITHUB_GRAPHQL_URL=other.url)
    assert other.requests == []


def test_a_redirect_loop_ends(github, post):
    github.fail("GET", "", 302, {"Location": "/again"}, times=99)
    with pytest.raises(HostError, match="redirected more than"):
        post()


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (429, {"Retry-After": 7}, "", [7, 7]),
        (403, {"Retry-After": 0}, "", [1, 2]),
        (429, {}, "", [60, 120]),
        (403, {}, "You have exceeded a secondary rate limit", [60, 120]),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1040}, "", [41, 41]),
    ],
)
def test_waits_out_rate_limits(
    github, post, waits, monkeypatch, status, headers, message, expected
):
    monkeypatch.setattr(time, "time", lambda: 1000)
    github.fail("POST", "comments", status, headers, message, times=2)
    assert post() == "created"
    assert waits == expected


@pytest.mark.parametrize(
    ("headers", "expected"),
    [({"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1002}, [3]), ({}, [60])],
)
def test_waits_out_graphqls_rate_limit_which_has_the_status_200(
    github, post, waits, monkeypatch, headers, expected
):
    monkeypatch.setattr(time, "time", lambda: 1000)
    post()
    github.fail("POST", "graphql", 200, headers, body={"errors": [{"type": "RATE_LIMITED"}]})
    assert (post("Other"), waits) == ("updated", expected)


def test_does_not_wait_for_an_hour(github, post, waits):
    github.fail("GET", "", 403, {"Retry-After": 3600})
    with pytest.raises(HostError, match="403") as raised:
        post()
    assert (waits, raised.value.status) == ([], None)


def test_a_read_only_token_is_not_tried_again(github, post):
    github.read_only = True
    with pytest.raises(HostError, match="not accessible") as raised:
        post()
    assert (raised.value.status, github.writes) == (403, ["POST"])


def test_a_refused_body_is_not_tried_again(github, post):
    with pytest.raises(HostError, match=r"422.*too long"):
        post("x" * 65_536)
    assert github.writes == ["POST"]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_server_errors_are_tried_again_but_not_for_ever(github, post, method):
    github.fail(method, "comments", 502, times=2)
    assert post() == "created"
    github.fail(method, "comments", 503, times=99)
    with pytest.raises(HostError, match="503"):
        post(key="other")
    assert len(github.comments) == 1


@pytest.mark.parametrize("status", [None, 502])
def test_a_post_that_succeeded_unseen_is_not_repeated(github, post, monkeypatch, status):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 1 if status is None else 30)
    github.fail("POST", "comments", status, after_acting=True)
    assert post() == "created"
    assert (github.writes, len(github.comments)) == (["POST"], 1)


def test_the_token_is_in_no_error(github, post):
    github.fail("GET", "", 400, message=f"you sent {TOKEN}")
    with pytest.raises(HostError, match=r"you sent \*\*\*"):
        post()
    with pytest.raises(InputError) as raised:
        post(GITHUB_TOKEN=f"{TOKEN}\nmore")
    assert TOKEN not in str(raised.value)
