"""Which files of a real repository are ranked, and what their outside lines declare."""

import json

import pytest

from qa_gate import api
from qa_gate.ranking.pipeline import open_ranked
from tests.samples import function, ranked, skipped, units


def ranked_paths(repo, *options):
    return {file["path"] for file in ranked(repo, *options)["files"]}


def test_a_name_alone_does_not_make_a_test(repo):
    product = {
        "app/models/lab_test.rb": "class LabTest < Record\n  def test_date\n    1\n  end\nend\n",
        "db/01_create_lab_tests.sql": "create table lab_tests (id int);\n",
        "src/SpeedTest.cs": "using System;\nclass SpeedTest { int Run() => 1; }\n",
        "clinic/test_results.py": "class Result:\n    value = 1\n",
        "App/Features/LabTests/Row.swift": "import SwiftUI\nstruct Row {}\n",
    }
    tests = {
        "lib/lab_test.rb": "require 'minitest/autorun'\nclass LabTest < Minitest::Test\nend\n",
        "src/pool_test.cc": '#include "pool.h"\nTEST(Pool, Opens) {}\n',
        "src/CartTests.cs": "using Xunit;\nclass CartTests {}\n",
        "clinic/test_views.py": "def test_home():\n    assert 1\n",
        "ios/AppTests/Mock.swift": "@testable import App\nstruct Mock {}\n",
    }
    repo.commit("Start", product | tests)
    ranking = ranked(repo, "--all")
    assert {file["path"] for file in ranking["files"]} == product.keys()
    assert skipped(ranking) == dict.fromkeys(tests, "test")


def test_a_change_cannot_turn_product_code_into_a_test(repo):
    repo.commit("Start", {"lab_test.py": function("dose", 1)})
    repo.commit("Change", {"lab_test.py": "import unittest\n" + function("dose", 2)})
    assert ranked_paths(repo, "--base=HEAD~") == {"lab_test.py"}


def test_a_vendor_folder_is_judged_by_its_place_and_files(repo):
    own = ["src/pages/vendor/list.js", "app/views/external/show.js", "src/external/client.js"]
    theirs = ["vendor/a/b.js", "app/assets/js/vendor/c.js", "src/api/external/zip/zip.js"]
    repo.commit("Start", dict.fromkeys([*own, *theirs, "src/api/external/zip/LICENSE"], "go()\n"))
    assert ranked_paths(repo, "--all") == set(own)


def test_matlab_rego_and_apex_are_ranked_by_their_lines(repo):
    files = {
        "fit.m": "function y = fit(x)\n% if it's small\ny = x';\nend\n",
        "View.m": '#import "View.h"\nint f() {\n  return a ? 1 : 2;\n}\n',
        "allow.rego": "# Who may.\nallow if input.admin\n",
        "Bill.cls": "public class Bill {\n}\n",
    }
    repo.commit("Start", files)
    efforts = {f["path"]: (f["effort"], f["effort_from"]) for f in ranked(repo, "--all")["files"]}
    assert efforts == {
        "fit.m": (3, "lines"),
        "View.m": (3, "complexity"),
        "allow.rego": (1, "lines"),
        "Bill.cls": (2, "lines"),
    }


def notebook(limit=1, prose="Intro", output="1", indent=1):
    code = ["%load_ext x\n", "def keep(row):\n", f"    return row.a and row.b > {limit}"]
    outputs = [{"output_type": "stream", "text": [output, '"source": ["def no(): 1"]']}]
    cells = [
        {"cell_type": "markdown", "source": [prose]},
        {"cell_type": "code", "outputs": outputs, "source": code},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=indent)


@pytest.mark.parametrize("indent", [1, 2])
def test_only_the_code_cells_of_a_notebook_are_ranked(repo, indent):
    repo.commit("Start", {"a.ipynb": notebook(indent=indent)})
    repo.commit("Run again", {"a.ipynb": notebook(1, "Other words", "2", indent)})
    assert not units(ranked(repo, "--base=HEAD~"))
    text = notebook(5, "Intro", "3", indent)
    repo.commit("Raise the limit", {"a.ipynb": text})
    ((key, unit),) = units(ranked(repo, "--base=HEAD~")).items()
    line = 1 + text[: text.index("row.b > 5")].count("\n")
    assert (key[1], unit["effort"], unit["changed_lines"]) == ("keep", 2, [[line, line]])


def test_a_notebook_on_one_line_or_broken_is_still_ranked(repo):
    repo.commit("Start", {"a.ipynb": notebook(indent=None), "b.ipynb": notebook()[:-9]})
    assert ranked_paths(repo, "--all") == {"a.ipynb", "b.ipynb"}


# `§` is 1 before the change and 2 after it. None stands for imports alone.
OUTSIDE = {
    "table.py": ("import os\nRATES = {\n    'a': f(\n        b=§),\n}\n", ["RATES"]),
    "field.py": ("@model(§)\nclass A:\n    x = 1\nclass B:\n    size: int = §\n", ["A", "B.size"]),
    "text.py": ('QUERY = """\nimport a§\n"""\n', ["QUERY"]),
    "call.py": ("import a§\nsetup(\n    name=§,\n)\n", []),
    "hidden.py": ("import os; os.nice(§)\n", []),
    "imports.py": ("from a import (\n    b§,\n)\ntry:\n    import c§\nexcept E:\n    pass\n", None),
    "imports.go": ('package a\n\nimport (\n\t"b§"\n)\n', None),
    "imports.js": ("import {\n  a§,\n} from 'a'\nconst b = require('b§')\n", None),
    "loaded.js": ("const b = require('b')(§)\n", ["b"]),
    "group.go": (
        "package a\n\nconst (\n\tLimit = §\n)\ntype T struct {\n\tn§ int\n}\n",
        ["Limit", "T"],
    ),
    "a.ts": ("export interface P {\n  size?: §\n}\nexport type K =\n  | §\n", ["P.size", "K"]),
    "A.cs": ("namespace N\n{\n  class A\n  {\n    const int Max = §;\n  }\n}\n", ["A.Max"]),
    "a.c": (
        "#define MAX \\\n§\nstatic struct op ops[] = {\n  {1},\n#if X\n  {§},\n#endif\n};\n",
        ["MAX", "ops"],
    ),
    "a.rs": ("#[derive(A§)]\npub enum E {\n    B,\n}\npub const N: u8 = §;\n", ["E", "N"]),
    "a.php": ("<?php\nclass A {\n    use Logs§;\n}\n", ["A"]),
    "a.sql": (
        "ALTER TABLE users\nADD age§ int;\nCREATE TABLE IF NOT EXISTS logs (\nid§ int\n);\n",
        ["users", "logs"],
    ),
}


def test_lines_outside_functions_say_what_they_declare(repo):
    for value in "12":
        repo.commit("Set", {path: text.replace("§", value) for path, (text, _) in OUTSIDE.items()})
    with open_ranked(api.Project.open(repo.path), base="HEAD~") as ranked:
        scope = ranked.scope
        said = {f.path: None if u.only_imports else u.declares for f, u in scope.change.units}
    assert said == {path: names for path, (_, names) in OUTSIDE.items()}


def test_history_tells_a_teams_own_folder_from_a_library(repo):
    repo.commit("Start", {"external/pay.py": function("pay", 1), "vendor/zip.py": "v = 0\n"})
    commits = []
    for step in range(2, 5):
        repo.commit(f"Update zip to 1.{step}", {"vendor/zip.py": f"v = {step}\n"})
        commits.append(repo.commit("Handle refunds", {"external/pay.py": function("pay", step)}))
    assert ranked_paths(repo, "--all") == {"external/pay.py"}
    # Edits after the base are no evidence.
    assert not ranked_paths(repo, f"--base={commits[0]}")
