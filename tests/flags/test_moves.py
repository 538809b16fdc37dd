"""The usual ways to make a check stop checking, beside harmless rewrites that look like them."""

import random
from pathlib import Path

import pytest

from qa_gate.flags.weakens_test.claims import claim_of, claim_that
from tests.flags.cases import flags_since, told
from tests.flags.small_changes import read_moves, surprises

MOVES = sorted((Path(__file__).parent / "moves").glob("*.txt"))
TEST = "def test_total():\n    assert total([1, 2]) == 3\n"


@pytest.mark.parametrize("file", MOVES, ids=lambda file: file.stem)
def test_each_move_raises_its_flag_and_no_other(file, tmp_path):
    assert surprises(list(read_moves(file)), tmp_path) == []


@pytest.mark.parametrize(
    ("path", "is_flagged"),
    [
        ("tests/test_cart.py.bak", True),
        ("tests/old_cart.py", True),
        ("tests/disabled/test_cart.py", True),
        ("tests/unit/test_basket.py", False),
    ],
)
def test_a_file_that_no_runner_collects_any_more(repo, path, is_flagged):
    base = repo.commit("Start", {"tests/test_cart.py": TEST})
    repo.commit("Update", {"tests/test_cart.py": None, path: TEST})
    sentence = "weakens-test:1 was `tests/test_cart.py`, and the usual runner does not collect it"
    assert [each.startswith(sentence) for each in told(flags_since(repo, base))] == (
        [True] if is_flagged else []
    )


def test_a_new_file_can_leave_other_tests_out(repo):
    base = repo.commit("Start", {"a.test.js": "it('adds', () => { expect(add()).toBe(1) })\n"})
    repo.commit("Update", {"b.test.js": "it.only('halves', () => { expect(half()).toBe(1) })\n"})
    assert told(flags_since(repo, base)) == [
        "weakens-test:1 marks `halves` to run alone, which leaves other tests out"
    ]


def test_any_run_of_tokens_is_some_claim():
    chance = random.Random(27)
    pool = b'assert expect should to not be eq toBe assertThat is in x 1 "a" true or'
    pool += b" ( ) [ ] { } . , < > == ! ="
    for _ in range(3000):
        tokens = tuple(chance.choices(pool.split(), k=chance.randrange(9)))
        for claim in (claim_of(tokens), claim_that(tokens)):
            assert set(claim.tokens) <= {*tokens, b"{", b"}"}


def test_an_expected_failure_with_only_a_reason_is_not_called_conditional(repo):
    base = repo.commit("Start", {"test_a.py": TEST})
    repo.commit("Update", {"test_a.py": f'@pytest.mark.xfail(reason="slow")\n{TEST}'})
    assert told(flags_since(repo, base)) == ["weakens-test:1 now expects `test_total` to fail"]


@pytest.mark.parametrize("title", ["Round up", 'Revert "Round up"'])
def test_no_title_excuses_a_deleted_test(repo, title):
    base = repo.commit("Start", {"test_a.py": TEST, "cart.py": "STEP = 1\n"})
    repo.commit(title, {"test_a.py": None, "cart.py": "STEP = 2\n"})
    assert len(flags_since(repo, base)) == 1


@pytest.mark.parametrize(("written", "flagged"), [(20, ["web.py", "cli.py"]), (21, ["web.py"])])
def test_amid_much_new_code_only_a_guard_of_access_is_missed(repo, written, flagged):
    check = "    if not args:\n        raise Usage()\n"
    access = "    if not user.is_admin:\n        raise Forbidden()\n"
    files = {
        "cli.py": "def run(args):\n{}    go(args)\n",
        "web.py": "def drop(user):\n{}    wipe()\n",
    }
    before = {"cli.py": files["cli.py"].format(check), "web.py": files["web.py"].format(access)}
    base = repo.commit("Start", before)
    new = "".join(f"LIMIT_{n} = size({n})\n" for n in range(written))
    repo.commit("Update", {path: text.format("") for path, text in files.items()} | {"new.py": new})
    paths = [flag["path"] for flag in flags_since(repo, base)]
    assert paths == flagged


@pytest.mark.parametrize(("written", "flags"), [(20, 1), (21, 0)])
def test_much_new_code_explains_a_deleted_test(repo, written, flags):
    base = repo.commit("Start", {"test_a.py": TEST})
    new = "".join(f"LIMIT_{n} = size({n})\n" for n in range(written))
    repo.commit("Update", {"test_a.py": None, "new.py": new})
    assert len(flags_since(repo, base)) == flags
