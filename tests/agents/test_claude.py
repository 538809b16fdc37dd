"""`init --agents`, and the hook that it sets up for Claude Code."""

import io
import json
import sys

import pytest

from tests.agents.story import FIX, GUARDED, UNGUARDED, pay, with_a_fix
from tests.support import run

SETTINGS = ".claude/settings.json"


@pytest.fixture
def event(repo, tmp_path, monkeypatch):
    def event(name="Stop", **more):
        facts = {"session_id": "a", "cwd": str(repo.path), "hook_event_name": name} | more
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(facts).encode())))
        result = run("hook", "claude", cwd=tmp_path)
        assert result.status == 0
        return json.loads(result.out or "{}")

    return event


def test_each_flag_is_raised_once_whether_committed_or_not(repo, event):
    with_a_fix(repo, files={"refund.py": pay("refund").replace("expired", "lost")})
    repo.git("switch", "--quiet", "--create", "work")
    assert event() == {}
    repo.commit("Simplify", UNGUARDED)
    repo.commit("Note", {"a.md": "A\n"})
    answer = event()
    assert (answer["decision"], f"«{FIX}»" in answer["reason"]) == ("block", True)
    assert event(stop_hook_active=True) == event() == {}
    repo.write({"refund.py": pay("refund", guard="")})
    assert "refund.py:3: " in (reason := event()["reason"]) and "pay.py" not in reason


def test_on_a_default_branch_with_no_remote_the_work_starts_with_the_session(repo, event):
    with_a_fix(repo)
    assert event("SessionStart", source="startup") == {}
    repo.commit("Simplify", UNGUARDED)
    repo.commit("Note", {"a.md": "A\n"})
    event("SessionStart", source="compact")
    assert FIX in event()["reason"]
    repo.write(GUARDED)
    assert event() == {}
    repo.write(UNGUARDED)
    assert FIX in event()["reason"]


def test_an_agent_that_makes_a_new_flag_each_time_may_still_stop(repo, event):
    files = {f"pay{n}.py": pay(f"pay{n}").replace("expired", f"over_{n}") for n in range(4)}
    repo.commit("Start", files)
    answers = []
    for n in range(4):
        repo.write({f"pay{n}.py": pay(f"pay{n}", guard="")})
        answers.append(event(stop_hook_active=n > 0).get("decision"))
    assert answers == ["block", "block", "block", None]


def test_a_fault_never_blocks(repo, event, tmp_path):
    assert list(event(cwd=str(tmp_path))) == ["systemMessage"]
    with_a_fix(repo)
    repo.write(UNGUARDED | {".git/qa-gate": "not a folder"})
    assert list(event()) == ["systemMessage"]


def contents(repo):
    files = (path for path in repo.path.rglob("*") if ".git" not in path.parts and path.is_file())
    return {path.relative_to(repo.path).as_posix(): path.read_bytes() for path in files}


def test_init_keeps_what_the_files_hold_and_is_done_once(repo):
    theirs = {"hooks": [{"type": "command", "command": "make lint"}]}
    settings = json.dumps({"model": "é", "hooks": {"Stop": [theirs]}}, indent="\t")
    servers = '\ufeff{"mcpServers": {"other": {"command": "x"}}}'
    repo.write({"AGENTS.md": "# Rules\r\nBe kind", SETTINGS: settings, ".mcp.json": servers})
    assert repo.run("init", "--agents").status == 0
    after = contents(repo)
    assert sorted(after) == [SETTINGS, ".mcp.json", "AGENTS.md", "CLAUDE.md"]
    assert after["AGENTS.md"].startswith(b"# Rules\r\nBe kind\r\n\r\n## qa-gate\r\n")
    assert after["CLAUDE.md"] == b"@AGENTS.md\n"
    assert list(json.loads(after[".mcp.json"])["mcpServers"]) == ["other", "qa-gate"]
    kept = json.loads(after[SETTINGS])
    assert (kept["model"], kept["hooks"]["Stop"][0]) == ("é", theirs)
    assert kept["hooks"]["Stop"][1]["hooks"][0]["command"] == "qa-gate hook claude"
    assert "Wrote" not in repo.run("init", "--agents").out
    assert contents(repo) == after


def test_a_claude_file_that_links_to_the_shared_one_stays_a_link(repo):
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.run("init", "--agents", "--ci", "none")
    assert (repo.path / "CLAUDE.md").is_symlink() and ".qa-gate/config.yml" in contents(repo)
    assert b"@AGENTS.md" not in contents(repo)["AGENTS.md"]


@pytest.mark.parametrize("text", ['{"a": 1, // why\n}', "[]", '{"hooks": []}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_kept_stop_it_before_any_write(repo, text):
    repo.write({SETTINGS: text})
    result = repo.run("init", "--agents")
    assert (result.status, SETTINGS in result.err) == (2, True)
    assert contents(repo) == {SETTINGS: text.encode()}
