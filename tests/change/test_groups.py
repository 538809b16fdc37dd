"""Files that may exchange code, and the questions that are asked of each group."""

import os
import random
from contextlib import contextmanager

import pytest

from qa_gate.change.exchange import Rewritten, exchanging
from qa_gate.change.pairing import Fate
from qa_gate.history.project import Project
from qa_gate.ranking.pipeline import open_ranked
from qa_gate.source.languages import language_of

MOVED = "def load(path):\n    settings = read_settings(path, strict)\n    return settings.merged(defaults)\n"  # noqa: E501


def groups(files):
    return exchanging(
        {
            path: Rewritten(language_of(path), [old.encode()], [new.encode()])
            for path, (old, new) in files.items()
        }
    )


def test_code_that_moves_joins_two_files_even_with_a_token_changed():
    line = "settings = read_settings(location, defaults, strict_mode)\n"
    for arrived in (line, line.replace("settings =", "found ="), line.replace("strict", "lax")):
        files = {"a.py": (line, ""), "b.py": ("x = 1\n", "x = 2\n"), "c.py": ("", f"  {arrived}")}
        assert groups(files) == [["a.py", "c.py"], ["b.py"]]


@pytest.mark.parametrize(
    "line", ["from shop.billing.invoices import Invoice\n", "# Copyright the authors of the shop\n"]
)
def test_imports_and_comments_join_nothing(line):
    assert groups({"a.py": (line, ""), "b.py": ("", line)}) == [["a.py"], ["b.py"]]


@pytest.mark.parametrize("seed", range(5))
def test_stray_lines_do_not_chain_a_release_and_a_real_move_is_still_seen(seed):
    chance = random.Random(seed)
    lines = [f"value_{number} = compute_{number}(argument)\n" for number in range(300)]
    files = {
        f"f{number}.py": tuple("".join(chance.sample(lines, 3)) for _ in "ab")
        for number in range(200)
    }
    block = "".join(f"moved_{number} = carried_{number}(along)\n" for number in range(4))
    files["f0.py"] = (files["f0.py"][0] + block, files["f0.py"][1])
    files["f9.py"] = (files["f9.py"][0], files["f9.py"][1] + block)
    found = groups(files)
    assert sorted(path for group in found for path in group) == sorted(files)
    assert max(map(len, found)) <= 6
    assert any({"f0.py", "f9.py"} <= set(group) for group in found)


def fates(group):
    pairs = (pair for file in group.files for pair in group.pairing.changes(file.path))
    return {
        "paths": [file.path for file in group.pairing.files],
        "units": [unit.name for file in group.files for unit in file.units],
        "moved": sorted({p.statement.name.decode() for p in pairs if p.fate is Fate.MOVED}),
    }


def moment(group):
    return os.urandom(8).hex()


@contextmanager
def product_since(repo, base):
    with open_ranked(Project.open(repo.path), base, "HEAD") as ranked:
        yield ranked.scope.change.product


@pytest.fixture
def base(repo):
    rest = {name: f"def {name}():\n    return {name!r}\n" for name in "abc"}
    base = repo.commit("Start", {"a.py": rest["a"] + MOVED, "b.py": rest["b"], "c.py": rest["c"]})
    edited = rest["c"].replace("return", "yield")
    repo.commit("Move", {"a.py": rest["a"], "b.py": rest["b"] + MOVED, "c.py": edited})
    return base


@pytest.mark.parametrize("place", ["with the change", "detached", "in workers"])
def test_a_question_has_one_answer_wherever_it_is_asked(repo, base, place, monkeypatch):
    if place != "with the change":
        monkeypatch.setattr("qa_gate.change.groups._MOST_BYTES_KEPT", 0)
    if place == "in workers":
        monkeypatch.setattr("qa_gate.workers._WORTH_PROCESSES", 0)
    with product_since(repo, base) as product:
        assert [answer for _, answer in product.ask(fates)] == [
            {"paths": ["a.py", "b.py"], "units": [], "moved": ["load"]},
            {"paths": ["c.py"], "units": ["c"], "moved": []},
        ]


def test_a_push_asks_again_only_of_the_group_that_it_changes(repo, base):
    with product_since(repo, base) as product:
        before = [answer for _, answer in product.ask(moment)]
    repo.commit("More", {"c.py": "def c():\n    yield 3\n"})
    with product_since(repo, base) as product:
        after = [answer for _, answer in product.ask(moment)]
    assert after[0] == before[0] and after[1] != before[1]
