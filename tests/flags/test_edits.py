"""Removed guards, disabled code and weakened tests, in every language, beside their look-alikes."""

import random
import re
from pathlib import Path

import pytest

from tests.flags.cases import flags_by_path, flags_since, read_cases, sides, told

CASES = sorted((Path(__file__).parent / "diffs").glob("*.txt"))


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_each_edit_raises_its_flags_and_no_others(file, tmp_path):
    diffs, expected = read_cases(file)
    # Apart, since a change to the product explains some losses of its tests.
    tests = {path: diff for path, diff in diffs.items() if re.search("(?i)test|spec", path)}
    product = {path: diff for path, diff in diffs.items() if path not in tests}
    found = {}
    for name, part in (("tests", tests), ("product", product)):
        found |= flags_by_path(tmp_path / name, part) if part else {}
    assert {path: sorted(told(found[path])) for path in diffs} == {
        path: sorted(flags) for path, flags in expected.items()
    }


def _all_versions():
    return {
        f"{file.stem}/{path}": sides(diff)
        for file in CASES
        for path, diff in read_cases(file)[0].items()
    }


def test_new_line_ends_and_comments_raise_nothing(repo):
    files = {path: old for path, (old, _) in _all_versions().items() if old}
    base = repo.commit("Start", files)
    remark = {".py": "# if False: return\n", ".rb": "# skip\n"}
    repo.commit(
        "Update",
        {
            path: (text + remark.get(Path(path).suffix, "// if (false)\n")).replace("\n", " \r\n")
            for path, text in files.items()
        },
    )
    assert flags_since(repo, base) == []


def test_a_flag_points_into_its_file_however_mangled_that_is(repo):
    chance = random.Random(15)

    def mangled(text):
        lines = text.encode().split(b"\n")
        for _ in range(2):
            at = chance.randrange(len(lines))
            lines[at] = chance.choice([b"", b"/*", b'"""', b"\xff{", lines[at][::2], lines[at - 1]])
        return b"\n".join(lines)

    versions = {path: list(map(mangled, both)) for path, both in _all_versions().items()}
    base = repo.commit("Start", {path: old for path, (old, _) in versions.items()})
    repo.commit("Update", {path: new for path, (_, new) in versions.items()})
    flags = flags_since(repo, base)
    assert len(flags) > 10
    for flag in flags:
        assert 1 <= flag["line"] <= versions[flag["path"]][1].count(b"\n") + 1


def test_the_config_turns_a_kind_off_and_the_strongest_flag_is_first(repo):
    old, new = sides(
        " def pay(card):\n-    if card.expired:\n-        raise Declined()\n     charge(card)\n"
        " def refund(card):\n+    return\n     credit(card)"
    )
    base = repo.commit("Start", {"pay.py": old})
    repo.commit("Update", {"pay.py": new})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["disables-code", "removes-guard"]
    repo.write({".qa-gate/config.yml": "flags:\n  ignore: [disables-code]\n"})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["removes-guard"]


def test_one_flag_stands_for_a_sweep(tmp_path):
    diff = " def f(x):\n-    if x > {0}:\n-        raise TooMany()\n     use{0}(x)"
    found = flags_by_path(tmp_path, {f"m{number}.py": diff.format(number) for number in range(6)})
    (flag,) = (flag for flags in found.values() for flag in flags)
    assert flag["message"].endswith("; the change has 5 more like it")


def test_a_great_gap_hides_no_flag_and_stalls_nothing(tmp_path):
    """A pattern that scans on from each blank line would take hours here."""
    gap = "+\n" * 200_000
    found = flags_by_path(
        tmp_path,
        {
            "pay.go": f" package pay\n{gap} func Pay() {{\n+\treturn\n \tcharge()\n }}",
            "pay.test.js": f" let card\n{gap}-it('pays', () => {{\n+it.skip('pays', () => {{\n"
            "   expect(pay(card))\n })",
        },
    )
    assert [flag["kind"] for flags in found.values() for flag in flags] == [
        "disables-code",
        "weakens-test",
    ]


def test_a_file_that_outlasts_the_parser_has_not_lost_its_tests(tmp_path, monkeypatch):
    diff = (
        " def test_pay():\n     card = Card()\n     pay(card)\n-    assert card.paid\n{}     end()"
    )
    diffs = {"test_a.py": diff.format(""), "test_b.py": diff.format("+    #\n" * 200_000)}
    monkeypatch.setattr("qa_gate.source.deadline._CPU_SECONDS", 0.5)
    monkeypatch.setattr("qa_gate.source.deadline._CPU_SECONDS_PER_BYTE", 0)
    found = flags_by_path(tmp_path, diffs)
    assert [len(flags) for flags in found.values()] == [1, 0]


def test_very_many_strong_flags_are_folded(tmp_path):
    diff = "".join(f"+@pytest.mark.skip\n def test_{n}():\n     assert f({n})\n" for n in range(40))
    flags = flags_by_path(tmp_path, {"tests/test_a.py": diff})["tests/test_a.py"]
    assert len(flags) == 10
    assert flags[-1]["message"] == "now skips `test_9`; the change has 30 more like it"


@pytest.mark.parametrize("body", ["{ return true }", "{}", "if (a) throw new Error('TODO')"])
def test_a_body_that_is_one_block_is_read(repo, body):
    work = "function check(a) {\n  const b = load(a, 1)\n  return b.size > a.limit\n}\n"
    base = repo.commit("Start", {"a.js": work})
    repo.commit("Update", {"a.js": f"function check(a) {{\n  {body}\n}}\n"})
    assert {flag["kind"] for flag in flags_since(repo, base)} <= {"disables-code"}
