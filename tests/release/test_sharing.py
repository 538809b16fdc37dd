import random
from collections import Counter, defaultdict

import pytest

from qa_gate.ranking.sharing.dividing import Piece, divide
from tests.release.story import PEOPLE, TEAM
from tests.samples import module, ranked, units


def test_shares_are_even_and_nobody_reads_their_own_change(story):
    result = story.repo.run("rank", TEAM, "--format=json")
    costs = Counter()
    for (path, _), unit in units(result.json).items():
        assert bool(unit["assignee"]) == bool(unit["selected"] or unit["beyond_budget"])
        if unit["assignee"]:
            costs[unit["assignee"]] += unit["effort"] + 2 * unit["lines"]
            assert not unit["assignee"].startswith(story.authors.get(path, ("ben",))[0])
    assert len(costs) == 4 and max(costs.values()) <= 1.25 * min(costs.values())
    assert result.json["flags"][0]["assignee"] != "chi" and not result.err


def test_a_file_goes_whole_to_whoever_knows_it(repo):
    for name in ("ana", "ben"):
        repo.commit("Start", {f"{name}.py": module(f"{name}_a", f"{name}_b")}, author=PEOPLE[name])
    repo.git("switch", "-c", "work")
    edits = {f"{name}.py": module(f"{name}_a", f"{name}_b", branches=3) for name in ("ana", "ben")}
    repo.commit("More", edits, author=PEOPLE["chi"])
    for team in ("ana,ben", "ben,ana", "chi,ana,ben"):
        found = units(ranked(repo, "--budget=100%", f"--assign={team}"))
        assert {(path, unit["assignee"]) for (path, _), unit in found.items()} == {
            ("ana.py", "ana"),
            ("ben.py", "ben"),
        }


def test_someone_who_signs_with_a_new_name_is_the_same_person(repo):
    repo.commit("Start", {"a.py": module("a", "b")}, author="ana-dev <a@example.com>")
    repo.commit("Note", {"README.md": "Hello"}, author=PEOPLE["ben"])
    repo.git("switch", "-c", "work")
    repo.commit("More", {"a.py": module("a", "b", branches=3)}, author="翠 <a@example.com>")
    ranking = ranked(repo, "--budget=100%", "--assign=ana-dev,ben")
    assert {unit["assignee"] for unit in units(ranking).values()} == {"ben"}
    assert not ranking["notes"]


@pytest.mark.parametrize(
    "typed", [["ana, ben"], ["ana", "ben"], [" ana;ben,,Ana,"], ["ana,ben,@ben"]]
)
def test_names_as_people_type_them(story, typed):
    assert ranked(story.repo, *(f"--assign={each}" for each in typed))["team"] == ["ana", "ben"]


def test_a_name_that_history_cannot_place_is_named(story):
    result = story.repo.run("rank", "--assign=@BenNg,Chi Le,c.le@example.com,zoe")
    assert result.status == 0 and "zoe" in result.err and result.err.count("--assign") == 1
    assert story.repo.run("rank", "--assign=,").status == 2


def test_two_readers_get_the_riskiest_half_and_neither_wrote_it(story):
    found = units(ranked(story.repo, TEAM, "--readers=2"))
    listed = sorted((u for u in found.values() if u["readers"]), key=lambda u: -u["risk_share"])
    sizes = [len(set(unit["readers"])) for unit in listed]
    risks = [unit["risk_share"] for unit in listed]
    twice = sizes.count(2)
    assert sizes == [2] * twice + [1] * (len(sizes) - twice)
    assert sum(risks[: twice - 1]) < sum(risks) / 2 <= sum(risks[:twice])
    for (path, _), unit in found.items():
        author = story.authors.get(path, ("ben",))[0]
        assert not any(name.startswith(author) for name in unit["readers"])
        assert unit["assignee"] == next(iter(unit["readers"]), None)
    tasks = story.repo.run("rank", TEAM, "--readers=2", "--format=markdown").out
    assert tasks.count("- [ ] ") == 1 + sum(sizes) and "Read alone" in tasks


@pytest.mark.parametrize("team", [[], ["--assign=ana,@Ana"]])
def test_two_readers_need_two_people(story, team):
    result = story.repo.run("rank", "--readers=2", *team)
    assert result.status == 2 and "--assign ana,ben" in result.err


@pytest.mark.parametrize("readers", [1, 2])
@pytest.mark.parametrize("seed", range(60))
def test_shares_differ_by_at_most_a_quarter_unless_one_place_is_larger(seed, readers):
    chance, people = random.Random(seed), 4
    pieces = [
        Piece(
            f"file{chance.randrange(30)}",
            round(3 + chance.lognormvariate(3, 1.2)),
            frozenset(chance.choices(range(people), [8, 2, 1, 1], k=chance.randrange(3))),
            {chance.randrange(people): chance.random()},
            chance.choice([1, 1, 1, readers]),
        )
        for _ in range(chance.choice([16, 40, 300]))
    ]
    shares = defaultdict(list)
    for piece, readers in zip(pieces, divide(pieces, range(people)), strict=True):
        assert len(set(readers)) == piece.readers
        for person in readers:
            shares[person].append(piece.cost)
    assert len(shares) == people
    least = min(map(sum, shares.values()))
    assert all(sum(own) <= 1.25 * least or len(own) == 1 for own in shares.values())
