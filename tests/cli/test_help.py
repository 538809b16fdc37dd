import shlex

import pytest
import typer

from qa_gate.cli import app
from tests.support import run


def commands(command, *names):
    yield names
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, *names, name)


@pytest.mark.parametrize("names", list(commands(typer.main.get_command(app))), ids=" ".join)
def test_help_fits_80_columns_and_has_examples_with_real_options(names, tmp_path):
    text = run(*names, "--help", cwd=tmp_path).out
    assert max(map(len, text.splitlines())) <= 80
    examples = text.partition("Examples:\n")[2].partition("\n\n")[0].splitlines()
    assert examples
    for example in examples:
        _, *words = shlex.split(example.partition(">")[0].partition("|")[0])
        assert run(*words, "--help", cwd=tmp_path).status == 0, example


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("insp", "inspection"), ("inspection val", "validate"), ("check --format sa", "sarif")],
)
def test_the_shell_completes_commands_and_choices(typed, offered, tmp_path, monkeypatch):
    monkeypatch.setenv("_QA_GATE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"qa-gate {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert run(cwd=tmp_path).out.split() == [offered]
