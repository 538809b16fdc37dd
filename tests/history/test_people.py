"""Who is one person, who is no person, and who knows the code."""

import random

import pytest

from qa_gate.history.people.aliases import Alias, same_person
from qa_gate.history.people.machines import is_machine
from tests.samples import module, ranked

ANA, BEN, CHI = "Ana Lis <ana@example.com>", "Ben Roe <ben@example.com>", "Chi Vu <chi@example.com>"
ZOE = "Zoe Park <zoe@example.com>"


def history_by(repo, *authors, last=ZOE):
    """Each adds a function, and then someone else edits all of them."""
    names = [f"part{number}" for number in range(len(authors))]
    for count, author in enumerate(authors, 1):
        repo.commit("Add a part", {"app.py": module(*names[:count])}, author=author)
    repo.commit("Edit", {"app.py": module(*names, **dict.fromkeys(names, 1))}, author=last)


def experts(repo):
    return ranked(repo, "--base=HEAD~")["files"][0]["experts"]


def test_a_new_mailmap_applies_without_mining_again(repo):
    history_by(repo, "ana <a@old.example.com>", BEN)
    assert sorted(experts(repo)) == ["Ben Roe", "ana"]
    repo.commit("Map", {".mailmap": "Ana Lis <ana@example.com> <A@old.example.com>\n"}, author=ZOE)
    repo.commit("Edit", {"app.py": module("part0", "part1")}, author=ZOE)
    assert sorted(experts(repo)) == ["Ana Lis", "Ben Roe"]
    assert len(list(repo.path.glob(".git/qa-gate/history-*.sqlite"))) == 1


@pytest.mark.parametrize(
    "mailmap",
    [
        b"\xef\xbb\xbfAna Lis <a@old.example.com>\r\n",
        b"# People\n\nAna Lis <ana@example.com> ana <a@old.example.com>",
    ],
)
def test_a_mailmap_as_editors_save_it(repo, mailmap):
    repo.write({".mailmap": mailmap})
    history_by(repo, "ana <a@old.example.com>")
    assert experts(repo) == ["Ana Lis"]


@pytest.mark.parametrize(
    ("authors", "names"),
    [
        ([ANA, "Ana Lis-Nowak <ANA@example.com>"], ["Ana Lis-Nowak"]),
        ([ANA, "xkcd7 <ana@example.com>"], ["Ana Lis"]),
        (["Анна Лис <ana@example.com>", ANA], ["Ana Lis"]),
        (["Lis, Ana <al@work.example>", "ana.lis <x@home.example>", ANA], ["Ana Lis"]),
        (["jose paz <j@b.example>", "José Paz <j@a.example>"], ["José Paz"]),
        (["al7 <al@home.example>", "Ana Lis <9+al7@users.noreply.github.com>"], ["Ana Lis"]),
        (["al7 <al@home.example>", ANA, "Ana Lis <al@home.example>"], ["Ana Lis"]),
        # Addresses and names that several people use join nobody.
        (["Ana Lis <root@localhost>", "Ben Roe <root@localhost>"], ["Ana Lis", "Ben Roe"]),
        (["Ana <team@example.com>", "Ben <team@example.com>"], ["Ana", "Ben"]),
        (["Ana Lis <acme@example.com>", "Ben Roe <acme@example.com>"], ["Ana Lis", "Ben Roe"]),
        ([ANA, BEN, "Ben Roe <ana@example.com>"], ["Ana Lis", "Ben Roe"]),
        ([ANA, "root <ana@example.com>", BEN, "root <ben@example.com>"], ["Ana Lis", "Ben Roe"]),
        (["Claude <ana@example.com>", BEN], ["Ben Roe"]),
    ],
)  # fmt: skip
def test_one_person_is_named_once(repo, authors, names):
    history_by(repo, *authors)
    assert sorted(experts(repo)) == names


def test_the_author_is_not_named_under_another_name(repo):
    history_by(repo, ANA, BEN, last="A. Nowak <ana@example.com>")
    assert experts(repo) == ["Ben Roe"]


def test_a_release_counts_one_person_once(repo):
    repo.commit("Start", {"a.py": module("a")}, author=BEN)
    repo.git("tag", "v1.0.0")
    history_by(repo, "al7 <ana@example.com>", last=ANA)
    assert {change["author"] for change in ranked(repo)["release"]["changes"]} == {"Ana Lis"}


@pytest.mark.parametrize(
    "signature",
    [
        "GPT 5.5 <x@example.com>",
        "gpt-5-codex <x@example.com>",
        "Claude Opus 4.1 (1M context) <x@example.com>",
        "Claude Code <x@example.com>",
        "Gemini 2.5 Pro <x@example.com>",
        "Unheard-Of 3.1 <x@example.com>",
        "Cursor Agent <cursoragent@cursor.com>",
        "Devin AI <x@example.com>",
        "Jules <161369871+google-labs-jules[bot]@users.noreply.github.com>",
        "Sonnet <noreply@anthropic.com>",
        "release-bot <x@example.com>",
        "MergeBot <x@example.com>",
        "GitHub Actions <actions@github.com>",
        "GitHub <noreply@github.com>",
    ],
)
def test_machines(signature):
    assert is_machine(signature)


@pytest.mark.parametrize(
    "name",
    ["Claude Dupont", "Devin Smith", "Jules", "Ai Tanaka", "Wei Ai", "Ana Talbot", "Ana (aider)"],
)
def test_people_with_names_like_those_of_machines(name):
    assert not is_machine(f"{name} <person@example.com>")


def test_whoever_had_an_agent_write_it_knows_the_code(repo):
    agent = "Claude <noreply@anthropic.com>"
    repo.commit(f"Add\n\nCo-authored-by: {BEN}", {"app.py": module("a")}, author=agent)
    repo.commit("Edit", {"app.py": module("a", a=1)}, author=ZOE)
    assert experts(repo) == ["Ben Roe"]


def test_the_active_maintainer_comes_before_whoever_wrote_these_lines(repo):
    repo.commit("Add", {"app.py": module("a", "b")}, author=ANA)
    for number in range(1, 5):
        edited = {"app.py": module("a", "b", b=number)}
        repo.commit(f"Tune\n\nReviewed-by: {CHI}", edited, days=60, author=BEN)
    repo.commit("Elsewhere", {"other.py": module("c")}, author="Dee Fox <dee@example.com>")
    repo.commit("Edit", {"app.py": module("a", "b", a=1, b=4)}, author=ZOE)
    assert experts(repo) == ["Ben Roe", "Chi Vu", "Ana Lis"]
    comment = repo.run("rank", "--base=HEAD~", "--format=markdown").out
    assert "Dee Fox" not in comment


def test_a_new_file_is_known_to_those_who_work_in_its_folder(repo):
    repo.commit("Add", {"net/a.py": module("a")}, author=ANA)
    repo.commit("Add", {"ui/b.py": module("b")}, author=BEN)
    repo.commit("Add", {"net/c.py": module("c")}, author=ZOE)
    assert experts(repo) == ["Ana Lis"]


@pytest.mark.parametrize("seed", range(30))
def test_people_are_a_partition_of_the_signatures(seed):
    chance = random.Random(seed)
    names = ["Ana Lis", "ana", "Ana Nowak", "Ben Roe", "root", "Chi Vu", "Claude", ""]
    addresses = ["ana@x.org", "ben@x.org", "root@x", "", "1+ana@users.noreply.github.com", "c@y"]
    aliases = [Alias.of(f"{chance.choice(names)} <{chance.choice(addresses)}>") for _ in range(9)]
    for alias in aliases:
        own = same_person(alias, aliases)
        assert all(same_person(other, reversed(aliases)) == own for other in own)
