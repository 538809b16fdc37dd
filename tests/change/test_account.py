"""What is said to be mechanical, what hides in it, and what each row says."""

import random
from pathlib import Path

import pytest
import yaml

from tests.flags.cases import sides
from tests.samples import ranked, units
from tests.support import Repo

CASES = ("\n" + (Path(__file__).parent / "accounts.txt").read_text("utf-8")).split("\n%%% ")[1:]
"""Each is a title, then `=== PATH` and a diff for each file, then `!` before all that is said."""


def said(folder, diffs):
    versions = {}
    for part in ("\n" + diffs).split("\n=== ")[1:]:
        path, _, diff = part.partition("\n")
        versions[path] = sides(diff)
    repo = Repo.create(folder / "repo")
    repo.commit("Start", {path: old for path, (old, _) in versions.items() if old})
    repo.commit("Update", {path: new or None for path, (_, new) in versions.items()})
    ranking = ranked(repo, "--base=HEAD~")
    flags = [flag for flag in ranking["flags"] if flag["kind"] == "hidden-edit"]
    rows = sorted((name, unit) for (_, name), unit in units(ranking).items())
    return [
        *(["all mechanical"] if ranking["all_mechanical"] else []),
        *(f"{each['kind']} {each['lines']}: {each['message']}" for each in ranking["mechanical"]),
        *(f"flag {flag['path']}:{flag['line']} {flag['message']}" for flag in flags),
        *(
            f"row {name}: {'; '.join(unit['reasons'])}"
            for name, unit in rows
            if not unit["mechanical"]
        ),
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_what_is_said_of_a_change(case, tmp_path):
    _, *lines = case.splitlines()
    diffs = "\n".join(line for line in lines if not line.startswith("!"))
    assert said(tmp_path, diffs) == [line[2:] for line in lines if line.startswith("!")]


def _function(name, chance):
    steps = [f"{name}_{n} = step_{chance.randrange(99)}(value, {n}) + offset" for n in range(6)]
    return [f"def {name}(value, offset):", *(f"    {step}" for step in steps)]


@pytest.mark.parametrize("seed", range(4))
def test_moves_are_all_mechanical_until_one_token_differs(repo, seed):
    chance = random.Random(seed)
    functions = [_function(name, chance) for name in ("alpha", "beta", "gamma", "delta", "omega")]

    def text(some):
        return "".join(f"{line}\n" for function in some for line in function)

    repo.commit("Start", {"old.py": text(functions), "new.py": "LIMIT = 1\n"})
    chance.shuffle(functions)
    repo.commit(
        "Move", {"old.py": text(functions[2:]), "new.py": f"LIMIT = 1\n{text(functions[:2])}"}
    )
    ranking = ranked(repo, "--base=HEAD~")
    assert ranking["all_mechanical"] and not ranking["flags"]
    at = chance.randrange(1, 7)
    functions[0][at] = functions[0][at].replace(" + ", " - ")
    repo.commit("Slip", {"new.py": f"LIMIT = 1\n{text(functions[:2])}"})
    ranking = ranked(repo, "--base=HEAD~2")
    assert not ranking["all_mechanical"]
    assert [(f["kind"], f["path"], f["line"]) for f in ranking["flags"]] == [
        ("hidden-edit", "new.py", at + 2)
    ]


def test_a_mechanical_change_is_still_gated_and_says_so_in_every_format(repo):
    calls = "".join(f"def use_{n}(path):\n    return load(path, {n})\n" for n in range(5))
    repo.commit("Start", {"app.py": calls, ".qa-gate/config.yml": "gate: {inspect_above: 0}\n"})
    repo.commit("Sweep", {"app.py": calls.replace("load(", "read(")})
    for form in ("text", "markdown", "html", "diff"):
        text = " ".join(repo.run("rank", "--base=HEAD~", "--format", form).out.split())
        assert "of its code changes are mechanical" in text and " in at least 5 places." in text
    assert repo.run("check", "--base=HEAD~").status == 1


def test_a_change_to_settings_is_not_all_mechanical(repo):
    repo.commit("Start", {"app.py": "go(1,2)\n", "settings.yml": "debug: false\n"})
    repo.commit("Tidy", {"app.py": "go(1, 2)\n", "settings.yml": "debug: true\n"})
    assert not ranked(repo, "--base=HEAD~")["all_mechanical"]


def test_a_sweep_does_not_lower_the_defects_that_its_review_must_expect(repo):
    calls = "".join(f"def use_{n}(path):\n    return load(path, {n})\n" for n in range(30))
    repo.commit("Start", {"app.py": calls})
    repo.git("checkout", "-b", "sweep")
    repo.commit("Sweep", {"app.py": calls.replace("load(", "read(")})
    assert repo.run("inspection", "new").status == 0
    (record,) = (repo.path / ".qa-gate" / "inspections").iterdir()
    expected = yaml.safe_load(record.read_text())["expected_defects"]
    assert expected > 2 * ranked(repo)["expected_defects"]
