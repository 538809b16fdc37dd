import ast
import contextlib
import re
import subprocess
import sys
from pathlib import Path

from qa_gate import api
from tests.samples import long_history
from tests.support import PROJECT

GUIDE = (PROJECT / "docs" / "api.md").read_text("utf-8")


def test_type_checkers_programs_and_the_guide_see_the_same_names():
    nodes = ast.walk(ast.parse(Path(api.__file__).read_text("utf-8")))
    typed = [node.asname for node in nodes if isinstance(node, ast.alias) and node.asname]
    assert sorted(typed) == [getattr(api, name).__name__ for name in api.__all__]
    assert [name for name in typed if f"`{name}" not in GUIDE] == []


def test_importing_it_loads_no_library():
    script = "import sys, qa_gate.api; print({'git', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_guides_example_and_each_result_type(repo, capsys):
    long_history(repo, 12)
    repo.git("switch", "--create", "work")
    repo.commit("Add", {"new.py": "def fresh():\n    return 1\n"})
    with contextlib.chdir(repo.path):
        exec(re.search("(?s)```python(.*?)```", GUIDE)[1], {})
    assert "new.py fresh" in capsys.readouterr().out
    project = api.Project.open(repo.path)
    assert isinstance(api.explain(project, "new.py"), api.Explanation)
    assert {type(fix) for fix in api.fixes(project)} == {api.Fix}
    assert isinstance(api.backtest(project), api.Backtest)
    assert isinstance(api.check(project), api.Verdict)
    assert isinstance(api.draft_record(project), api.Record)
    assert isinstance(api.init(repo.path), api.Initialised)
