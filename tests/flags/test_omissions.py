"""What a new exit skips, and what a change leaves behind, beside their look-alikes."""

import random
from pathlib import Path

import pytest

from qa_gate.change.head_tree import HeadTree
from tests.flags.cases import flags_by_path, flags_since, read_cases, sides, told

CASES = sorted((Path(__file__).parent / "omissions").glob("*.txt"))
KINDS = ("skips-cleanup", "left-behind")
CART = "def total(cart):\n    return 1\n"
RECEIPT = "def send_receipt(order):\n    return order\n"
VIEW = "from cart import send_receipt\n"


def ours(flags):
    return [flag for flag in flags if flag["kind"] in KINDS]


def places(flags):
    return [(flag["path"], flag["line"]) for flag in ours(flags)]


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_each_edit_raises_its_flags_and_no_others(file, tmp_path):
    diffs, expected = read_cases(file)
    found = flags_by_path(tmp_path, diffs)
    assert {path: sorted(told(ours(found[path]))) for path in diffs} == {
        path: sorted(flags) for path, flags in expected.items()
    }


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"cart.py": CART + RECEIPT, "view.py": VIEW, "old.py": VIEW})
    return repo


def test_uncommitted_work_is_searched_as_it_stands(shop):
    base = shop.git("rev-parse", "HEAD")
    shop.commit("Mend the view", {"view.py": "import cart\n"})
    shop.write({"cart.py": CART, "view.py": "\n" + VIEW, "old.py": None})
    assert places(flags_since(shop, base)) == [("view.py", 2)]
    shop.write({"view.py": VIEW})  # as at the base again, so that it is no part of the change
    assert places(flags_since(shop, base)) == [("view.py", 1)]
    shop.write({"view.py": None})
    assert places(flags_since(shop, base)) == []


@pytest.fixture
def searches(monkeypatch):
    """The words of each pass through the base's files."""
    made, texts = [], HeadTree._texts

    def watched(self, blobs, words):
        made.append([word.decode() for word in words])
        return texts(self, blobs, words)

    monkeypatch.setattr(HeadTree, "_texts", watched)
    return made


def test_the_base_is_searched_once_and_only_when_a_name_goes(shop, searches):
    base = shop.git("rev-parse", "HEAD")
    shop.commit("Print", {"cart.py": CART + RECEIPT + "print(1)\n"})
    flags_since(shop, base)
    assert searches == []
    shop.commit("Drop receipts", {"cart.py": CART})
    assert places(flags_since(shop, base)) == [("old.py", 1)]
    assert searches == [["cart", "send_receipt"]]
    shop.commit("Push again", {"old.py": "import cart\n"})
    assert places(flags_since(shop, base)) == [("view.py", 1)]
    assert len(searches) == 1


@pytest.mark.parametrize("few", [0, 15])
def test_a_vocabulary_holds_the_same_whole_words_as_its_text(shop, monkeypatch, few):
    monkeypatch.setattr("qa_gate.change.head_tree._FEW_WORDS", few)
    others = {"long.py": VIEW.replace("receipt", "receipts"), "blob.py": f"{VIEW}\0"}
    base = shop.commit("Add look-alikes", others)
    shop.commit("Drop receipts", {"cart.py": CART, "old.py": None})
    (flag,) = ours(flags_since(shop, base))
    assert flag["path"] == "view.py" and "more place" not in flag["message"]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "diff", "brief"])
def test_each_format_tells_of_a_file_outside_the_diff(shop, form):
    base = shop.git("rev-parse", "HEAD")
    shop.commit("Drop receipts", {"cart.py": CART, "old.py": None})
    shown = shop.run("rank", "--base", base, "--format", form).out
    assert "view.py" in shown and "still imports" in shown
    if form in ("html", "diff"):
        assert "send_receipt" in shown.partition("still imports")[2].split("cart.py", 1)[1][:400]


def test_files_saved_in_other_ways_raise_the_same_flags(repo):
    versions = {path: sides(diff) for file in CASES for path, diff in read_cases(file)[0].items()}
    expected = sorted(
        (path, int(flag.split()[0].partition(":")[2]))
        for file in CASES
        for path, flags in read_cases(file)[1].items()
        for flag in flags
    )

    def saved(text):
        return text.replace("\n", "\r\n").encode()

    base = repo.commit("Start", {path: saved(old) for path, (old, _) in versions.items() if old})
    repo.commit("Update", {path: saved(new) or None for path, (_, new) in versions.items()})
    assert sorted(places(flags_since(repo, base))) == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_flag_points_into_its_file_however_mangled_that_is(repo, seed):
    chance = random.Random(seed)

    def mangled(text):
        lines = text.encode().split(b"\n")
        at = chance.randrange(len(lines))
        lines[at] = chance.choice([b"", b"/*", b"(", b"\xff{", lines[at][::2], lines[at - 1]])
        return b"\n".join(lines)

    diffs = {path: diff for file in CASES for path, diff in read_cases(file)[0].items()}
    versions = {path: list(map(mangled, sides(diff))) for path, diff in diffs.items()}
    base = repo.commit("Start", {path: old for path, (old, _) in versions.items()})
    repo.commit("Update", {path: new for path, (_, new) in versions.items()})
    found = places(flags_since(repo, base))
    assert found
    for path, line in found:
        assert 1 <= line <= versions[path][1].count(b"\n") + 1


def test_a_path_selects_the_flags_that_it_causes_and_those_that_it_holds(shop):
    base = shop.git("rev-parse", "HEAD")
    shop.commit("Drop receipts", {"cart.py": CART, "old.py": None, "other.py": CART})
    assert places(flags_since(shop, base, "cart.py")) == [("view.py", 1)]
    assert places(flags_since(shop, base, "view.py")) == [("view.py", 1)]
    assert places(flags_since(shop, base, "other.py")) == []
