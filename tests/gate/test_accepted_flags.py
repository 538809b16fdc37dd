"""Only a reviewer's acceptance, or an inspection, answers a flag that the config gates."""

from types import SimpleNamespace

import pytest

from tests.agents.story import pay
from tests.flags.test_accepting import ids
from tests.gate.scenario import commit_record, open_pull_request, record
from tests.gate.test_github_job import JSON


@pytest.fixture(params=["github", "gitlab"])
def flagged(request, repo):
    host = request.getfixturevalue(request.param)
    run = request.getfixturevalue("job" if request.param == "github" else "pipeline")

    def start(**gate):
        config = {"flags": {"inspect": ["removes-guard"]}, "gate": gate}
        host.push(open_pull_request(repo, config, {"pay.py": pay()}, {"pay.py": pay(guard="")}))
        return f"Qa-Gate-Accept: {ids(repo)[0]} not safe to keep, the bank checks it"

    def say(name, text):
        return host.review(name, body=text) if request.param == "github" else host.note(name, text)

    return SimpleNamespace(host=host, start=start, say=say, check=lambda: run(*JSON).json)


def test_the_authors_own_word_is_shown_and_excuses_nothing(repo, flagged):
    line = flagged.start()
    flagged.host.push(repo.commit(f"Accept\n\n{line}", author="ana <ana@example.com>"))
    flagged.host.outsiders = {"passer-by"}
    flagged.host.access_levels = {"passer-by": 10}
    for name in ("dev", "passer-by"):
        flagged.say(name, line)
    flagged.say("ana", f"> {line}\n\nWhy?")
    flagged.host.edit("dev", flagged.say("ben", "Thanks"), line)
    result = flagged.check()
    (flag,), (rule,) = result["ranking"]["flags"], result["rules"]
    assert (result["verdict"], flag["accepted"][:8]) == ("failed", "not safe")
    assert f"Qa-Gate-Accept: {flag['id']} REASON" in rule["message"]
    assert "author's own word" in rule["message"]


def test_a_reviewer_accepts_it_until_the_edit_is_another(repo, flagged):
    flagged.say("ana", flagged.start())
    flagged.host.push(repo.commit("Elsewhere", {"more.py": "more = 1\n"}))
    result = flagged.check()
    assert (result["verdict"], "Accepted by ana" in result["rules"][0]["message"]) == (
        "passed",
        True,
    )
    assert result["ranking"]["flags"][0]["accepted"].endswith("the bank checks it")
    repo.git("switch", "--quiet", "main")
    repo.commit("Stricter", {"pay.py": pay().replace("expired", "stolen")})
    repo.git("switch", "--quiet", "--force-create", "work")
    flagged.host.push(repo.commit("Again", {"pay.py": pay(guard="")}))
    assert flagged.check()["verdict"] == "failed"


def test_an_acceptance_is_neither_a_finding_nor_an_objection(flagged):
    line = flagged.start(inspection_from="reviews", inspect_above=0)
    flagged.host.find("ana", "pay.py", line)
    flagged.say("ana", f"```\n{line}\n```")
    flagged.host.approve("ben")
    result = flagged.check()
    assert (result["verdict"], result["inspection"]["found"]) == ("passed", 0)


def test_an_inspection_still_counts(repo, flagged):
    flagged.start()
    flagged.host.approve("ana")
    assert flagged.check()["verdict"] == "failed"
    flagged.host.push(commit_record(repo, record(repo, ["ana"])))
    assert flagged.check()["verdict"] == "passed"


def test_a_flag_outside_the_diff_is_answered_like_any_other(repo, github, job):
    config = {"flags": {"inspect": ["left-behind"]}, "gate": {"require_coverage": True}}
    user = "from shop import refund_order\n\n\ndef cancel(card):\n    refund_order(card, 1)\n"
    before = {"shop.py": pay() + pay("refund_order", guard=""), "cancel.py": user}
    github.head = open_pull_request(repo, config, before, {"shop.py": pay()})
    result = job(*JSON).json
    (flag,) = result["ranking"]["flags"]
    assert (result["verdict"], flag["path"]) == ("failed", "cancel.py")
    assert "cancel.py" in result["rules"][0]["message"]
    github.approve("ana")
    commit_record(repo, record(repo, ["ana"]))
    assert job(*JSON).json["verdict"] == "passed"
    repo.commit("Elsewhere", {"cancel.py": f"import os\n{user}"})
    assert ids(repo) == [flag["id"]]


@pytest.mark.parametrize("flagged", ["github"], indirect=True)
def test_no_acceptance_from_a_bot_an_edited_approval_or_a_dismissed_one(flagged):
    line, github = flagged.start(), flagged.host
    github.review("coderabbitai[bot]", body=line)
    github.edit("dev", github.review("ana", "APPROVED", "Fine"), line)
    review = github.review("ben", "APPROVED", line)
    assert flagged.check()["ranking"]["flags"][0]["accepted"]
    github.dismiss("ben", review)
    assert flagged.check()["verdict"] == "failed"
