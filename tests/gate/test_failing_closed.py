"""Nothing that may alter the product passes unseen."""

import random
import re

import pytest
import yaml

from qa_gate import api
from tests.gate.scenario import (
    CONFIG,
    commit_record,
    function,
    module,
    open_pull_request,
    record,
    unmet,
)
from tests.samples import long_history

EVERY_CHANGE = {"gate": {"require_coverage": True}}
LOGIN = "def require_login(request):\n    if not request.user:\n        raise Denied()\n"

# Tokens, with what may stand between them. A newline is a token where it ends a statement.
PROGRAMS = {
    "py": (
        "# c",
        "def f ( a , b ) : \n \t if a > b : \n \t\t guard ( 'x_y' ) \n \t return a * b \n",
    ),
    "js": ("// c", "use ( auth ) ; \n function f ( a ) { \n return a + + b / 'x_y' ; \n } \n"),
    "c": ("// c", 'int f ( int a ) { \n if ( a ++ + b ) g ( "x_y" ) ; \n return a ; \n } \n'),
    "go": (
        "// c",
        'package p \n func f ( a int ) int { \n lock ( "x_y" ) \n return a & ^ b \n } \n',
    ),
    "java": (
        "// c",
        'class A { \n int f ( int a ) { \n g ( "x_y" ) ; \n return a - - 1 ; \n } \n } \n',
    ),
    "rb": ("# c", "def f ( a ) \n check 'x_y' unless a \n a * 2 \n end \n"),
    "rs": ("// c", 'fn f ( a : u8 ) -> u8 { \n g ( "x_y" ) ; \n a & & b \n } \n'),
    "sh": ("# c", 'rm -rf "$A" /b \n cp x_y z \n'),
    "css": ("/* c */", ".nav .item { color : red } \n a b { margin : 0 1px } \n"),
    "sql": ("-- c", "DELETE FROM t WHERE a = 'x_y' ; \n DROP TABLE u ; \n"),
}


def written(tokens):
    return re.sub(r"\n ", "\n", " ".join(tokens))


def mutated(tokens, chance):
    """The tokens, with one dropped, doubled, swapped, altered or joined to the next."""
    while True:
        at = chance.randrange(len(tokens) - 1)
        one, other = tokens[at : at + 2]
        joins = (one + other).isalnum() or one + other in (
            "++",
            "--",
            "&&",
            "&^",
            '"$A"/b',
            ".nav.item",
        )
        choices = [
            [other],
            [one, one, other],
            [other, one],
            [one.replace("_", " ") + "1" * ("_" not in one), other],
        ]
        new = chance.choice(choices + [[one + other]] * 4 * joins)
        if one.strip() and other.strip() and new != [one, other]:
            return [*tokens[:at], *new, *tokens[at + 2 :]]


@pytest.mark.parametrize("seed", range(2))
def test_no_change_of_tokens_path_or_mode_is_excused_and_every_comment_is(repo, seed):
    chance = random.Random(seed)
    before, after, product, executable = {CONFIG: yaml.safe_dump(EVERY_CHANGE)}, {}, set(), []
    for number in range(400):
        suffix, (comment, program) = chance.choice(list(PROGRAMS.items()))
        path, tokens = f"src/p{number}.{suffix}", program.split(" ")
        before[path] = f"{comment.replace('c', f'File {number}.')}\n{written(tokens)}"
        kind = chance.choice(["tokens"] * 6 + ["comment", "comment", "path", "mode", "deleted"])
        text = written(mutated(tokens, chance) if kind == "tokens" else tokens)
        after[path] = f"{comment.replace('c', f'The file {number}.')}\n\n{text}"
        if kind in ("path", "deleted"):
            after[path] = None
        if kind == "path":
            after[path := f"lib/p{number}.{suffix}"] = before[f"src/p{number}.{suffix}"]
        executable += [path] * (kind == "mode")
        product |= {path} if kind != "comment" else set()
    repo.commit("Start", before)
    repo.write(after)
    repo.git("add", "--all")
    repo.git("update-index", "--chmod=+x", *executable)
    repo.git("commit", "--message=Change")
    verdict = api.check(api.Project.open(repo.path), "HEAD~", "HEAD")
    assert set(verdict.case.exposure.product) == product
    assert verdict.status == "failed"


def check(repo, *options):
    return repo.run("check", "--format=json", *options)


def exposure(repo):
    return api.check(api.Project.open(repo.path)).case.exposure


def test_what_cannot_be_classified_counts_and_is_named(repo):
    product = {
        "app/rules.unknown": "allow all\n",
        "app/roles.json": "{}\n",
        "app/made.py": "# @generated\ndrop()\n",
        "node_modules/a/index.js": "run()\n",
        "logo.png": b"\0",
        "ci.yml": "x: 1\n",
        "yarn.lock": "x = 1\n",
    }
    harmless = ["README.md", "tests/test_a.py", "theirs/a.py", "old/a.py"]
    config = EVERY_CHANGE | {"paths": {"exclude": "old/"}}
    attributes = {".gitattributes": "theirs/** linguist-vendored\n"}
    open_pull_request(repo, config, attributes, dict.fromkeys(harmless, "x = 1\n"))
    assert check(repo).status == 0
    repo.commit("Add", product | {".gitattributes": "* linguist-generated\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},tests/kit")
    repo.git("commit", "--message=Add a submodule")
    result = repo.run("check", "--head=HEAD", "--format=markdown")
    assert result.status == 1
    assert [path for path in (*product, *harmless, "tests/kit") if path not in result.out] == []
    skipped = check(repo, "--head=HEAD").json["ranking"]["skipped"]
    assert {file["path"] for file in skipped if file["product"]} == {
        *product,
        "tests/kit",
        ".gitattributes",
    }


def test_a_deleted_file_weighs_as_much_as_an_emptied_one(repo):
    open_pull_request(repo, EVERY_CHANGE, {"login.py": LOGIN}, {"login.py": ""})
    emptied = check(repo).json["ranking"]["expected_defects"]
    repo.git("reset", "--hard", "main")
    repo.commit("Add a pool", {"login.py": None}, days=0)
    assert (check(repo).status, check(repo).json["ranking"]["expected_defects"]) == (1, emptied)


def test_a_function_that_moves_to_another_file_is_a_change(repo):
    files = {"a.py": function("a", 2) + LOGIN, "b.py": function("b", 2)}
    moved = {"a.py": function("a", 2), "b.py": function("b", 2) + LOGIN}
    open_pull_request(repo, EVERY_CHANGE, files, moved)
    assert exposure(repo).product == ("a.py", "b.py")


@pytest.mark.parametrize(
    "disguise",
    [
        {"pay.py": None, "pay2.py": "# @generated\n" + module("pay")},
        {"pay.py": None, "tests/money.py": module("pay")},
        {"pay.py": None, "pay.txt": module("pay")},
        {"pay.py": None, "lib/pay.py": module("pay").replace("\n", "\r")},
        {"pay.py": module("pay").replace("\n", "\r")},
        {"pay.py": module("pay").encode("utf-16")},
    ],
    ids=["header", "tests", "document", "moved with CR", "CR", "UTF-16"],
)
def test_code_that_leaves_the_ranking_is_noticed(repo, disguise):
    open_pull_request(repo, EVERY_CHANGE, {"pay.py": module("pay")}, disguise)
    assert exposure(repo).hidden == (list(disguise)[-1],)


def test_under_a_percentile_only_what_is_routine_passes(repo):
    long_history(repo, 60)
    config = {"gate": {"inspect_above": 80}, "paths": {"critical": "./auth/, migrations\\"}}
    base = {"auth/policy.yml": "a: 1\n", "auth/check.py": LOGIN, "data.json": "1\n"}
    open_pull_request(repo, config, base, {"data.json": "2\n"})
    routine = check(repo)
    assert routine.status == 0
    assert "paths.critical: migrations/ matches no file" in routine.err
    repo.commit(
        "Bump", {"data.json": "1\n", "package.json": "{}\n", "package-lock.json": "2\n" * 3000}
    )
    bump = repo.run("check", "--format=markdown")
    assert (bump.status, "package-lock.json" in bump.out) == (0, True)
    manifests = {f"part{n}/package.json": '{"a": "^1.%d.0"}\n' for n in range(30)}
    base = repo.commit("Add", {path: text % 1 for path, text in manifests.items()})
    repo.commit("Bump", {path: text % 2 for path, text in manifests.items()})
    assert check(repo, "--base", base).json["verdict"] == "passed"
    repo.git("reset", "--hard", "HEAD~3")
    for files in (
        {"data.json": "2\n" * 3000},
        {"auth/policy.yml": "a: 2\n"},
        {"auth/check.py": "# Why.\n" + LOGIN},
        {"auth/check.py": None, "open/check.py": LOGIN},
    ):
        repo.commit("Change", files)
        result = repo.run("check", "--format=markdown")
        assert (result.status, list(files)[-1] in result.out) == (1, True)
        repo.git("reset", "--hard", "HEAD~")


def test_a_kind_of_flag_can_be_the_only_rule(repo):
    config = {"flags": {"inspect": "critical"}, "paths": {"critical": "*.yml"}}
    open_pull_request(repo, config)
    assert check(repo).json["verdict"] == "passed"
    repo.commit("Open up", {"policy.yml": "a: 1\n"})
    assert check(repo).json["verdict"] == "failed"


def test_an_open_finding_blocks_until_it_is_fixed_or_accepted(repo):
    open_pull_request(repo, EVERY_CHANGE)
    defect = {"title": "Leaks", "found_by": "ana"}
    reviewed = record(repo, defects=[defect])
    commit_record(repo, reviewed)
    assert unmet(check(repo)) == ["findings"]
    commit_record(repo, reviewed | {"defects": [defect | {"accepted": "yes"}]})
    assert "say why it is accepted" in check(repo).err
    commit_record(repo, reviewed | {"defects": [defect | {"accepted": "Only at exit"}]})
    assert "Leaks: Only at exit" in check(repo).json["rules"][-1]["message"]
    fix = repo.commit("Mend", {"pool.py": function("old", 1) + module("pool", "total + 1")})
    step = re.search(r"fixed_in: \w+", check(repo).json["rules"][1]["message"])[0]
    assert step == f"fixed_in: {fix[:12]}"
    commit_record(repo, reviewed | {"defects": [defect | yaml.load(step, yaml.BaseLoader)]})
    assert check(repo).status == 0


def fill_in(repo, *options):
    path = repo.path / repo.run("inspection", "new", *options).out.strip()
    path.write_text(path.read_text().replace("\nreviewers:", "\nreviewers: [ana, ben]"))
    repo.commit("Record the inspection")


@pytest.mark.parametrize("later", ["deleted", "taken out", "mode", "added", "data"])
def test_any_later_change_to_the_product_makes_a_review_stale_until_the_printed_step(repo, later):
    files = {"login.py": LOGIN + "log()\n", "new.py": module("new"), "data.json": "1\n"}
    open_pull_request(repo, EVERY_CHANGE, {"login.py": LOGIN}, files)
    fill_in(repo, "--pull-request=7")
    assert check(repo).status == 0
    (repo.path / "new.py").chmod(0o755 if later == "mode" else 0o644)
    edits = {
        "deleted": {"login.py": None},
        "taken out": {"new.py": None},
        "data": {"data.json": "2\n"},
    }
    repo.commit("Later", (edits | {"added": {"tiny.py": "OPEN = 1\n"}}).get(later))
    result = check(repo)
    assert unmet(result) == ["coverage"]
    command = re.search(r"qa-gate inspection new (.*?), fill", result.json["rules"][1]["message"])
    fill_in(repo, *command[1].split())
    assert check(repo).status == 0


def test_rewording_a_comment_leaves_a_review_fresh_also_after_a_rebase(repo):
    open_pull_request(repo, EVERY_CHANGE, files={"pool.py": function("old", 1) + "# A.\n" + LOGIN})
    commit_record(repo, record(repo))
    repo.git("switch", "main")
    repo.commit("Move on", {"pool.py": "import os\n\n\n" + function("old", 1)})
    repo.git("switch", "work")
    repo.git("rebase", "main")
    text = (repo.path / "pool.py").read_text()
    repo.commit("Reword", {"pool.py": text.replace("# A.", "# Who may\n# come in.")})
    assert check(repo).status == 0
    repo.write({"pool.py": text.replace("# A.", "# nosec")})
    assert check(repo).status == 1


@pytest.mark.parametrize("branch", ["develop", "release/1.4"])
def test_a_long_lived_branch_is_gated_too(repo, monkeypatch, branch):
    open_pull_request(repo, EVERY_CHANGE)
    repo.git("branch", "--move", branch)
    monkeypatch.setenv("CI", "true")
    assert check(repo).status == 1
    fill_in(repo)
    assert check(repo).status == 0


def test_a_rule_can_be_switched_off_in_words(repo):
    open_pull_request(repo)
    repo.write({CONFIG: "gate:\n  inspect_above: off\n  max_remaining: Off\n"})
    assert check(repo).json["verdict"] == "advisory"
