"""Coverage reports in each format, with paths as their tools write them."""

import json
import random

import pytest

from tests.flags.cases import flags_since, told
from tests.support import Repo, run

PYTHON = "def sign(n):\n    if n < 0:\n        return -1\n\n    return 1\n"
JAVA = "class Sign {\n  int of(int n) {\n    if (n < 0)\n      return -1;\n    return 1;\n  }\n}\n"
GO = "package sign\n\nfunc Of(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n"
FILES = {
    "src/app/sign.py": PYTHON,
    "src/other/sign.py": PYTHON,
    "core/src/main/java/org/x/Sign.java": JAVA,
    "backend/sign/sign.go": GO,
}
LCOV = "TN:\nSF:{}\nDA:1,1\nDA:2,4\nDA:3,0\nDA:5,4\nBRDA:2,0,0,0\nBRDA:2,0,1,4\nend_of_record\n"
COBERTURA = """<?xml version="1.0" ?>
<coverage><sources><source>/ci/build/src/app</source></sources><packages><package><classes>
<class filename="sign.py"><lines><line number="1" hits="1"/>
<line number="2" hits="1" branch="true" condition-coverage="50% (1/2)"/>
<line number="3" hits="0"/><line number="5" hits="1"/></lines></class>
</classes></package></packages></coverage>
"""
JACOCO = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="x"><package name="org/x"><sourcefile name="Sign.java">
<line nr="3" mi="0" ci="2" mb="1" cb="1"/><line nr="4" mi="2" ci="0" mb="0" cb="0"/>
<line nr="5" mi="0" ci="2" mb="0" cb="0"/></sourcefile></package></report>
"""
PROFILE = """mode: set
example.com/m/sign/sign.go:3.20,4.11 1 1
example.com/m/sign/sign.go:4.11,6.3 1 0
example.com/m/sign/sign.go:7.2,7.10 1 1
"""
CLOVER = """<coverage generated="1"><project><package name="app">
<file name="sign.py" path="/ci/src/app/sign.py"><line num="1" type="method" count="0"/>
<line num="2" type="cond" count="4" truecount="1" falsecount="1"/>
<line num="3" type="stmt" count="0"/><line num="5" type="stmt" count="4"/></file></package>
</project><testproject><file name="dummy"/></testproject></coverage>
"""
ISTANBUL = {
    "/ci/src/app/sign.py": {
        "statementMap": {str(n): {"start": {"line": line}} for n, line in enumerate((1, 2, 3, 5))},
        "s": {"0": 1, "1": 4, "2": 0, "3": 4},
        "branchMap": {"0": {"loc": {"start": {"line": 2}}}},
        "b": {"0": [0, 4]},
    }
}
COVERAGE_PY = {
    "meta": {"format": 3},
    "files": {
        "src/app/sign.py": {
            "executed_lines": [1, 2, 5],
            "missing_lines": [3],
            "executed_branches": [[2, 5]],
            "missing_branches": [[2, 3]],
        }
    },
}
ARMS = {"[:if, 0, 2, 4, 3, 7]": {"[:then, 1, 3, 6, 3, 9]": 0, "[:else, 2, 2, 4, 3, 7]": 4}}
SIMPLECOV = {
    "RSpec": {"coverage": {"/ci/src/app/sign.py": {"lines": [1, 4, 0, None, 4], "branches": ARMS}}},
    "Cucumber": {"coverage": {"/ci/src/app/sign.py": [1, 0, 0, None, 0]}},
}
SIGN = LCOV.format("src/app/sign.py")


@pytest.fixture(scope="module")
def change(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("coverage") / "repo")
    base = repo.commit("Start", {"README.md": "Hello\n"})
    repo.commit("Add signs", FILES)
    return repo, base


@pytest.fixture
def options(tmp_path):
    def write(*reports):
        paths = [tmp_path / f"report{number}" for number in range(len(reports))]
        for path, report in zip(paths, reports, strict=True):
            path.write_bytes(report.encode() if isinstance(report, str) else report)
        return [part for path in paths for part in ("--coverage", path)]

    return write


@pytest.mark.parametrize(
    ("report", "path", "branch", "lines"),
    [
        (LCOV.format("/ci/build/src/app/sign.py"), "src/app/sign.py", 2, "line 3"),
        (LCOV.format("C:\\a\\app\\sign.py").encode("utf-16"), "src/app/sign.py", 2, "line 3"),
        (COBERTURA, "src/app/sign.py", 2, "line 3"),
        (JACOCO, "core/src/main/java/org/x/Sign.java", 3, "line 4"),
        (PROFILE.replace("\n", "\r\n"), "backend/sign/sign.go", 4, "lines 5-6"),
        (CLOVER, "src/app/sign.py", 2, "line 3"),
        (
            CLOVER.replace('count="4" truecount="1"', 'truecount="0"'),
            "src/app/sign.py",
            2,
            "line 3",
        ),
        (json.dumps(ISTANBUL), "src/app/sign.py", 2, "line 3"),
        (json.dumps(COVERAGE_PY), "src/app/sign.py", 2, "line 3"),
        (json.dumps(SIMPLECOV), "src/app/sign.py", 2, "line 3"),
        (
            COBERTURA.replace("<lines>", "<methods><method><lines>").replace(
                "</lines>", "</lines></method></methods>"
            ),
            "src/app/sign.py",
            2,
            "line 3",
        ),
    ],
    ids="lcov windows cobertura jacoco go clover openclover istanbul py simplecov methods".split(),
)
def test_only_the_measured_file_is_flagged(change, options, report, path, branch, lines):
    flags = flags_since(*change, *options(report))
    assert {flag["path"] for flag in flags} == {path}
    assert sorted(told(flags)) == [
        f"untested:{branch} has a changed branch that no test took, on `line {branch}`",
        f"untested:{branch + 1} changes code that no test ran, on `{lines}`",
    ]


def test_what_any_report_ran_is_tested(change, options):
    other = (
        "SF:src/app/sign.py\nDA:2,1\nDA:3,1\nDA:5,0\nBRDA:2,0,0,1\nBRDA:2,0,1,-\nend_of_record\n"
    )
    assert flags_since(*change, *options(LCOV.format("src/app/sign.py"), other)) == []


@pytest.mark.parametrize("joined", [False, True])
def test_a_run_that_counts_no_branches_may_have_taken_them(change, options, joined):
    reports = (SIGN, "SF:src/app/sign.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:5,1\nend_of_record\n")
    assert flags_since(*change, *(options("".join(reports)) if joined else options(*reports))) == []


@pytest.mark.parametrize(
    "row",
    ["DA:9,1", "DA:4,1", "DA:undefined,1", "DA:1,NaN", "DA:0,0", "BRDA:undefined,0,0,1", "DA:7"],
)
def test_one_odd_row_costs_nothing(change, options, row):
    odd = SIGN.replace("end_of_record", f"{row}\nend_of_record")
    assert [flag["lines"] for flag in flags_since(*change, *options(odd))] == [[3], [2]]


def test_no_damage_to_a_report_is_a_crash(change, options):
    repo, base = change
    chance = random.Random(0)
    reports = [SIGN, COBERTURA, JACOCO, PROFILE, CLOVER]
    for report in reports + [json.dumps(each) for each in (ISTANBUL, COVERAGE_PY, SIMPLECOV)]:
        digits = [at for at, character in enumerate(report) if character.isdigit()]
        for at in chance.sample(digits, 5):
            odd = chance.choice(["null", "-1", "1e999", "9" * 30, "[]", "{}", "", "true"])
            damaged = report[:at] + odd + report[at + 1 :]
            assert repo.run("rank", "--base", base, *options(damaged)).status in (0, 2), damaged


def test_globs_find_each_packages_report(repo):
    base = repo.commit("Start", {".gitignore": "coverage/\nnode_modules/\n"})
    folders = ("", "packages/api/", "packages/web/", "packages/[id]/")
    repo.commit("Add signs", {f"{folder}src/sign.py": PYTHON for folder in folders})
    report = LCOV.format("src/sign.py")
    repo.write({f"{folder}coverage/lcov.info": report for folder in folders[1::2]})
    repo.write({"packages/web/coverage/lcov.info": "", "node_modules/a/lcov.info": report})

    def flagged(pattern):
        return sorted({flag["path"] for flag in flags_since(repo, base, "--coverage", pattern)})

    both = ["packages/[id]/src/sign.py", "packages/api/src/sign.py"]
    assert flagged("**/lcov.info") == flagged(repo.path / "packages/*/coverage/*") == both
    assert flagged("packages/[id]/coverage/lcov.info") == both[:1]
    inside = run("rank", "--base", base, "--coverage=*/*.info", cwd=repo.path / "packages/api")
    assert "packages/api/src/sign.py:3" in inside.out
    nothing = repo.run("rank", "--base", base, "--coverage", "**/*.xml")
    assert (nothing.status, "no coverage report matches" in nothing.err) == (2, True)


@pytest.mark.parametrize(
    ("place", "name", "owner"),
    [
        ("coverage/lcov.info", "src/sign.py", "src/sign.py"),
        ("coverage/lcov.info", "/api/build/src/sign.py", "src/sign.py"),
        ("packages/api/lcov.info", "/app/src/sign.py", "packages/api/src/sign.py"),
        ("packages/api/lcov.info", "../../src/sign.py", "src/sign.py"),
        ("packages/api/lcov.info", "{top}/src/sign.py", "src/sign.py"),
        ("packages/api/lcov.info", "packages/api/src/sign.py", "packages/api/src/sign.py"),
        ("coverage/packages/api/lcov.info", "src/sign.py", "packages/api/src/sign.py"),
        ("artifacts/coverage-api/lcov.info", "src/sign.py", "packages/api/src/sign.py"),
        ("lcov.info", "{top}/.tox/site-packages/api/src/sign.py", "packages/api/src/sign.py"),
        ("packages/web/lcov.info", "src/sign.py", None),
    ],
)
def test_a_report_belongs_to_its_package(repo, place, name, owner):
    base = repo.commit("Start", {".gitignore": "*.info\n", "packages/web/src/a.py": "a = 1\n"})
    repo.commit("Add signs", {"src/sign.py": PYTHON, "packages/api/src/sign.py": PYTHON})
    repo.write({place: LCOV.format(name.format(top=repo.path))})
    paths = {flag["path"] for flag in flags_since(repo, base, "--coverage", place)}
    assert paths == {owner} - {None}


@pytest.mark.parametrize(
    ("report", "note"),
    [
        (SIGN.replace("DA:3", "DA:4").replace("DA:5", "DA:6"), "does not fit the code of src/app"),
        (LCOV.format("sign.py"), "does not tell src/app/sign.py, src/other/sign.py from another"),
        (LCOV.format("lib/parity.py"), "names no file of this repository"),
    ],
    ids=["shifted", "ambiguous", "foreign"],
)
def test_a_report_that_does_not_fit_is_named_and_flags_nothing(change, options, report, note):
    repo, base = change
    ranking = repo.run("rank", "--base", base, "--format", "json", *options(report)).json
    assert ranking["flags"] == []
    assert any(note in each and "report0" in each for each in ranking["notes"])


@pytest.mark.parametrize(
    ("report", "problem"),
    [
        ("", "is empty"),
        (b"SQLite format 3\0\xff", "is not a coverage report"),
        ("<testsuite/>", "is not a coverage report"),
        ('{"total": {"lines": {"pct": 50}}}', "is not a coverage report"),
        (json.dumps(ISTANBUL)[:-9], "is not valid JSON"),
        (COBERTURA[:-30], "is not valid XML"),
        (JACOCO.replace(" mi=", " a=").replace(" ci=", " b="), "both a line and its count"),
        ("SF:a.py\nDA:1,1\n", "cut short"),
        ("mode: set\nPASS\n", "both a line and its count"),
    ],
    ids=lambda value: None if len(value) < 40 else "report",
)
def test_a_damaged_report_is_refused(change, options, report, problem):
    repo, base = change
    result = repo.run("rank", "--base", base, *options(report))
    assert result.status == 2
    assert problem in " ".join(result.err.split())
