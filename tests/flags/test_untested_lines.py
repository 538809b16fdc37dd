"""Which lines a report's rows speak for, in which version, and what the gate makes of the rest."""

import random

import pytest

from qa_gate import api
from tests.gate.scenario import CONFIG

GATED = {CONFIG: "flags:\n  inspect: [untested]\n"}


def lcov(path, rows, more=""):
    counts = "".join(f"DA:{line},{count}\n" for line, count in rows.items())
    return f"SF:{path}\n{counts}{more}end_of_record\n"


def propose(repo, before, after):
    repo.commit("Start", {".gitignore": "*.info\n"} | before)
    repo.git("switch", "--create", "work")
    repo.commit("Update", after)


def ranked(repo, report):
    repo.write({"lcov.info": report})
    return api.rank(api.Project.open(repo.path), "main", "work", coverage=[f"{repo.path}/*.info"])


def untested(ranking):
    return sorted(line for flag in ranking.flags if flag.kind == "untested" for line in flag.lines)


# `0` and `1` start a line that has a row with that count. `!` marks the others that never ran.
STATEMENTS = {
    "a.py": """\
1def ship(order):
1    if order.lost:
0        log(
!            order.code,
!            key=lambda each: each.size,
!        )
0    elif (order.late and
!          order.paid):
0        return None
     else:
1        send(
             order,
         )
""",
    "a.js": """\
 function ship(order) {
1  const sizes = order.map(
     (each) =>
0      measure(
!        each,
!      ),
     order.limit,
   );
1  if (order.lost) {
0    throw new Error(`lost:
!      twice`);
   }
 }
""",
    "A.java": """\
 class A {
   int ship(int n) {
1    if (n > 0
         && n < 9)
0      return log(n,
!          "small");
1    return n;
   }
 }
""",
    "a.rb": """\
1def ship(order)
1  if order.lost
0    log(
!      order.code
!    )
   end
 end
""",
    "a.kt": """\
 fun ship(n: Int): Int {
1    if (n > 0) {
0        log(
!            n,
!        )
     }
1    return n
 }
""",
    "a.cs": """\
 class A {
   int Ship(int n) {
1    if (n > 0) {
0      Log(
!        n);
     }
1    return n;
   }
 }
""",
}


@pytest.mark.parametrize("path", STATEMENTS)
def test_a_row_speaks_for_its_whole_statement(repo, path):
    lines = dict(enumerate(STATEMENTS[path].splitlines(), 1))
    propose(repo, {}, {path: "".join(f"{line[1:]}\n" for line in lines.values())})
    ranking = ranked(repo, lcov(path, {n: line[0] for n, line in lines.items() if line[0] in "01"}))
    assert untested(ranking) == [n for n, line in lines.items() if line[0] in "0!"]
    assert ranking.unmeasured == ()


def steps(name, count):
    return [f"def {name}{n}(x):\n    y = x + {n}\n    return {name}(y)\n\n\n" for n in range(count)]


def report_of(path, text):
    """Every line of code ran, but those that call `rare`."""
    lines = enumerate(text.splitlines(), 1)
    return lcov(path, {n: int("rare(" not in line) for n, line in lines if line})


@pytest.mark.parametrize("seed", range(6))
def test_rows_are_carried_from_the_merge_commit_to_the_head(repo, seed):
    chance, parts = random.Random(seed), steps("step", 12)
    ours, theirs, at = parts.copy(), parts.copy(), chance.randrange(4, 8)
    ours[at] = ours[at].replace("return step", "return rare")
    theirs[chance.randrange(3)] = chance.choice(["", "import os\n", "".join(steps("new", 2))])
    theirs[chance.randrange(9, 12)] = ""
    propose(repo, {"a.py": "".join(parts)}, {"a.py": "".join(ours)})
    repo.git("switch", "main")
    path = "b.py" if seed % 3 == 2 else "a.py"
    repo.commit("Move on", {"a.py": None} | {path: "".join(theirs)})
    repo.git("switch", "--detach")
    repo.merge("work", "Merge")
    ranking = ranked(repo, report_of(path, (repo.path / path).read_text()))
    assert (untested(ranking), ranking.notes, ranking.unmeasured) == ([5 * at + 3], (), ())


@pytest.mark.parametrize("checked_out", ["main", "merge", "edited"])
def test_a_report_is_read_in_the_version_that_it_fits(repo, checked_out):
    before = "".join(steps("step", 4))
    after = measured = before + "".join(steps("rare", 1))
    propose(repo, {"a.py": before}, {"a.py": after})
    if checked_out == "edited":
        repo.write({"a.py": (measured := "import os\n" + after)})
    else:
        repo.git("switch", "main")
        repo.commit("Move on", {"a.py": "import os\n" + before})
    if checked_out == "merge":
        repo.git("switch", "--detach")
        repo.merge("work", "Merge")
    assert untested(ranked(repo, report_of("a.py", measured))) == [23]


def test_a_report_of_the_base_is_set_aside(repo):
    before = "".join(steps("step", 9) + steps("rare", 1))
    after = before.replace("def rare0(x):\n", "def rare0(x):\n    x += 1\n")
    propose(repo, {"a.py": before}, {"a.py": after})
    ranking = ranked(repo, report_of("a.py", before))
    assert (untested(ranking), ranking.unmeasured) == ([], ("a.py",))
    assert "lcov.info does not fit the code of a.py" in ranking.notes[0]


FEE = "// Fees.\nfunction fee(n) {\n  // Double.\n\n  return n * 2;\n}\n\nuse(fee);\n\n\n"


@pytest.mark.parametrize(
    ("lines", "fits"),
    [
        (range(1, 11), True),
        (range(1, 9), True),
        ((2, 3, 4, 5, 6, 8), True),
        ((5, 8, 12, 13, 14), True),
        (range(1, 8), False),
        (range(1, 14), False),
    ],
    ids=["every line", "trimmed", "whole functions", "inlined", "shorter", "longer"],
)
def test_tools_that_count_more_than_statements(repo, lines, fits):
    propose(repo, {}, {"a.js": FEE})
    ranking = ranked(repo, lcov("a.js", {line: int(line != 5) for line in lines}))
    assert (untested(ranking), bool(ranking.notes)) == ([5] if fits else [], not fits)


def test_exception_edges_are_no_branches(repo):
    code = "int f(S s) {\n  s.add(1);\n  if (s.big()) g();\n  if (s.odd()) g();\n  return 0;\n}\n"
    propose(repo, {}, {"a.cpp": code})
    counts = {2: "10", 3: "1011", 4: "1001"}
    edges = "".join(
        f"BRDA:{line},0,{n},{count}\n" for line in counts for n, count in enumerate(counts[line])
    )
    for rows in (edges, edges.replace(",0,1,", ",e0,1,")):
        assert untested(ranked(repo, lcov("a.cpp", dict.fromkeys(range(1, 6), 1), rows))) == [4]


NEW = "import os\n\n\ndef b(x):\n    y: int\n    return charge(x)\n"
RAN = {1: 1, 4: 1, 6: 1}


@pytest.mark.parametrize(
    ("change", "report", "told"),
    [
        ({"b.py": NEW}, lcov("b.py", RAN), None),
        ({"a.py": "a = 1  # One.\n", "README.md": "Hello\n"}, None, None),
        ({"a.py": None}, None, None),
        ({"b.py": NEW}, None, "No coverage report was given, so nothing measures b.py."),
        ({"b.py": NEW}, lcov("a.py", {1: 1}), "measures b.py."),
        ({"b.py": NEW}, lcov("other.py", {1: 1}), "measures b.py."),
        ({"b.py": NEW}, lcov("b.py", {2: 1, 3: 1, 9: 1}), "measures b.py."),
        ({"b.py": NEW, "run.sh": "rm -r x\n"}, lcov("b.py", RAN), "measures run.sh."),
        ({"b.py": "# @generated\n" + NEW}, lcov("a.py", {1: 1}), "measures b.py."),
        (
            {"b.py": NEW.replace("(x):", "(x):  # pragma: no cover")},
            lcov("b.py", {1: 1}),
            "measures b.py (line 6).",
        ),
        ({"b.pl": "$x = 1;\nsub b {\n  go($x);\n}\n"}, lcov("b.pl", {1: 1}), "(lines 2-4)."),
    ],
    ids="ran comment deleted none unloaded foreign stale script generated hint no-grammar".split(),
)
def test_code_that_is_not_measured_needs_an_inspection(repo, change, report, told):
    propose(repo, GATED | {"a.py": "a = 1\n"}, change)
    repo.write({"lcov.info": report or ""})
    result = repo.run("check", "--format=json", *(["--coverage=lcov.info"] if report else []))
    ranking, (rule,) = result.json["ranking"], result.json["rules"]
    assert ranking["flags"] == []
    assert result.json["verdict"] == ("failed" if told else "passed")
    if told:
        assert ranking["notes"][-1].endswith(told)
        assert "no coverage report measures needs an inspection" in rule["message"]


def test_without_that_rule_it_is_only_listed(repo):
    propose(repo, {CONFIG: "flags:\n  inspect: [undoes-fix]\n", "a.py": "a = 1\n"}, {"b.py": NEW})
    repo.write({"lcov.info": lcov("a.py", {1: 1})})
    result = repo.run("check", "--format=json", "--coverage=lcov.info").json
    assert (result["verdict"], result["ranking"]["unmeasured"]) == ("passed", ["b.py"])
