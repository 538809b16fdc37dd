"""A flag's id, the trailer that accepts it, and what the config ignores."""

import random

import pytest

from qa_gate.flags.accepting import acceptances_in
from tests.agents.story import GUARD, pay
from tests.flags.cases import flags_since

CONFIG = ".qa-gate/config.yml"
ID = "0a1b2c3d4e"


def ids(repo, base="main"):
    return [flag["id"] for flag in flags_since(repo, base)]


def reasons(repo, base="main"):
    return [flag["accepted"] for flag in flags_since(repo, base)]


@pytest.fixture
def flag(repo):
    """The id of a guard that the branch removes, and that a fix had added."""
    repo.commit("Start", {"shop/pay.py": pay(guard="") + pay("refund")})
    repo.commit("Fix crash on an expired card", {"shop/pay.py": pay() + pay("refund")})
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit("Simplify", {"shop/pay.py": pay(guard="") + pay("refund")})
    (found,) = flags_since(repo, "main")
    assert (found["kind"], found["accepted"]) == ("undoes-fix", None)
    return found["id"]


def test_an_id_survives_a_rebase_and_edits_elsewhere(repo, flag):
    repo.git("switch", "--quiet", "main")
    repo.commit("Theirs", {"shop/pay.py": pay("first") + pay() + pay("refund")})
    repo.git("rebase", "--quiet", "main", "work")
    assert ids(repo) == [flag]
    next_line = pay(
        guard="    # Checked by the bank.\n", last="    return charge(card, amount, 1)\n"
    )
    repo.write({"shop/pay.py": "import os\n" + pay("first") + next_line + pay("refund")})
    assert ids(repo) == [flag]


def test_the_same_edit_in_two_places_has_two_ids_that_stay_where_they_are(repo):
    def twice(first, second):
        return pay(guard=first + "    card = reload(card)\n    note(card)\n" + second)

    base = repo.commit("Start", {"a.py": pay() + pay("refund"), "b.py": pay()})
    repo.commit("One", {"a.py": pay() + pay("refund", "")})
    (second,) = ids(repo, base)
    repo.commit("All", {"a.py": pay(guard="") + pay("refund", ""), "b.py": pay(guard="")})
    assert (ids(repo, base)[1], len(set(ids(repo, base)))) == (second, 3)
    base = repo.commit("Again", {"a.py": twice(GUARD, GUARD)})
    repo.commit("Both", {"a.py": twice("", "")})
    assert len(set(ids(repo, base))) == 2


def test_another_edit_has_another_id(repo):
    base = repo.commit("Start", {"a.py": pay(guard=GUARD.replace(":", " or card.lost or old:"))})
    seen = []
    for condition in ("card.expired or old", "card.lost or old", "False"):
        repo.commit("Edit", {"a.py": pay(guard=GUARD.replace("card.expired", condition))})
        (found,) = ids(repo, base)
        seen.append(found)
    assert len(set(seen)) == 3


def test_a_critical_paths_id_follows_its_edit(repo):
    base = repo.commit("Start", {"a.py": "a = 1\n", CONFIG: "paths:\n  critical: a.py\n"})
    repo.commit("Two", {"a.py": "a = 2\n"})
    repo.commit(f"Three\n\nQa-Gate-Accept: {ids(repo, base)[0]} agreed")
    assert reasons(repo, base) == ["agreed"]
    repo.commit("Four", {"a.py": "a = 3\n"})
    assert reasons(repo, base) == [None]


def test_a_trailer_outlasts_a_squash_and_counts_in_the_release(repo, flag):
    repo.git("commit", "--amend", "--no-edit", "--trailer", f"Qa-Gate-Accept: {flag} old reason")
    repo.commit(f"{'Long. ' * 2000}\n\nQa-Gate-Accept: {flag} The bank checks it")
    assert reasons(repo) == ["The bank checks it"]
    repo.git("switch", "--quiet", "main")
    repo.git("tag", "v1.0.0")
    repo.git("merge", "--squash", "work")
    repo.git("commit", "--no-edit")
    repo.commit("More", {"more.py": "more = 1\n"})
    ranked = repo.run("rank", "--format", "json").json
    assert "v1.0.0" in ranked["range"]
    assert [each["id"] for each in ranked["flags"] if each["accepted"]] == [flag]


def test_a_trailer_that_is_merged_already_accepts_no_later_change(repo, flag):
    repo.git("switch", "--quiet", "main")
    repo.commit(f"Ahead of time\n\nQa-Gate-Accept: {flag} fine")
    repo.git("rebase", "--quiet", "main", "work")
    assert reasons(repo) == [None]


@pytest.mark.parametrize(
    ("value", "note"),
    [
        ("{}", "gives no reason"),
        ("{} REASON", "gives no reason"),
        (f"{ID} fine", "no flag has that id"),
        ("it is fine", "does not start with a flag's id"),
    ],
)
def test_a_trailer_that_accepts_nothing_says_why(repo, flag, value, note):
    commit = repo.commit(f"Accept\n\nQa-Gate-Accept: {value.format(flag)}")
    result = repo.run("rank", "--format", "json")
    assert (result.json["flags"][0]["accepted"], note in result.err) == (None, True)
    assert commit[:7] in result.err
    repo.commit(f"Accept\n\nQa-Gate-Accept: {flag} fine")
    assert not repo.run("rank").err


@pytest.mark.parametrize(
    "text",
    [
        "qa-gate-accept:{} it is safe",
        "Subject\r\n\r\nQA-GATE-ACCEPT : {}: it is safe\r\nSigned-off-by: Ana\r\n",
        "* Simplify\n\n* Qa-Gate-Accept: `{}` - it is safe\n* Next",
        "    Qa-Gate-Accept: <{}> it is\n      safe\n\n    Next",
        "Qa-Gate-Accept: {} it is\nsafe\n(cherry picked from commit 123)",
        'Qa-Gate-Accept: {} "it is safe"',
        "`Qa-Gate-Accept: {} it is safe`",
        "```\nQa-Gate-Accept: {} it is safe\n```",
        "**Qa-Gate-Accept:** [{}] — it is safe",
        "Qa Gate Accepted {}, it is safe",
    ],
)
def test_as_people_type_it(text):
    for typed in (ID, ID.upper()):
        assert list(acceptances_in(text.format(typed))) == [(ID, "it is safe", None)]


def test_one_reason_for_several_and_none_from_a_quotation():
    found = acceptances_in(f"Qa-Gate-Accept: {ID}, {ID[::-1]} `pay` is gone")
    assert [each[:2] for each in found] == [(ID, "`pay` is gone"), (ID[::-1], "`pay` is gone")]
    for start in ("> ", "# ", "Do not write "):
        assert not list(acceptances_in(f"{start}Qa-Gate-Accept: {ID} fine"))


def test_any_text_gives_only_ids_that_it_holds():
    chance = random.Random(0)
    parts = ["Qa-Gate-Accept", ":", " ", "\n", "`", "*", '"', ID, "f", "why", "\r", "é", "-"]
    texts = ("Qa-Gate-Accept:" + "".join(chance.choices(parts, k=9)) for _ in range(2000))
    found = [(text, each) for text in texts for each in acceptances_in(text)]
    assert any(each.id and each.reason for _, each in found)
    assert all(each.id in text and "\n" not in each.reason for text, each in found)


@pytest.mark.parametrize(
    ("ignore", "left"),
    [
        ("[undoes-fix]", 0),
        ("[removes-guard]", 1),
        ("shop/", 0),
        ("untested, ./shop/*.py", 0),
        ("['*.py', '!pay.py']", 1),
        ("[other/]", 1),
        ("[undoes-fix: shop]", 0),
        ("\n    undoes-fix: [other/, shop/]", 0),
        ("\n    - weakens-test: shop/", 1),
    ],
)
def test_an_ignored_flag_does_not_return_as_another_kind(repo, flag, ignore, left):
    repo.write({CONFIG: f"flags:\n  ignore: {ignore}\n"})
    assert ids(repo) == [flag] * left


def test_moving_a_file_to_an_ignored_folder_hides_nothing(repo, flag):
    repo.git("mv", "shop", "old")
    repo.commit("Move", {CONFIG: "flags:\n  ignore: old/\n"})
    assert ids(repo) == [flag]


@pytest.mark.parametrize(
    ("ignore", "advice"),
    [
        ("[weakens-tests]", "did you mean `weakens-test`?"),
        ("[legacy]", "write `legacy/`"),
        ("[undo-fix: a/]", "did you mean `undoes-fix`?"),
        ("['undoes-fix:a/']", "put a space"),
        ("[undoes-fix: ]", "list the paths"),
    ],
)
def test_a_misspelt_kind_is_not_taken_for_a_path(repo, ignore, advice):
    repo.commit("Start", {CONFIG: f"flags:\n  ignore: {ignore}\n"})
    result = repo.run("rank")
    assert (result.status, advice in result.err) == (2, True), result.err
