"""Who is one person, who is no person, and who knows the code."""

from tests.samples import module, ranked


def history_by(repo, *authors):
    """Each adds a function, and then someone else edits all of them."""
    names = [f"part{number}" for number in range(len(authors))]
    for count, author in enumerate(authors, 1):
        repo.commit("Add a part", {"app.py": module(*names[:count])}, author=author)
    edited = module(*names, **dict.fromkeys(names, 1))
    repo.commit("Edit", {"app.py": edited}, author="Zoe Park <zoe@example.com>")


def experts(repo):
    return ranked(repo, "--base=HEAD~")["files"][0]["experts"]


def test_a_new_mailmap_applies_without_mining_again(repo):
    history_by(repo, "ana <a@old.example.com>", "Ben Roe <ben@example.com>")
    assert sorted(experts(repo)) == ["Ben Roe", "ana"]
    repo.commit("Map", {".mailmap": "Ana Lis <ana@example.com> <A@old.example.com>\n"})
    repo.commit("Edit", {"app.py": module("part0", "part1")}, author="Zoe Park <zoe@example.com>")
    assert sorted(experts(repo)) == ["Ana Lis", "Ben Roe"]
    assert len(list(repo.path.glob(".git/qa-gate/history-*.sqlite"))) == 1
