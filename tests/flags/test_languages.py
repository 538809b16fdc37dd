"""One program in every language that has a grammar, and the same edits to each.

A line of a fixture may end in a tag. Those tagged «exit» or «skip» come with their edit, and the
others go with it.
"""

import re
from pathlib import Path

import pytest

from qa_gate.source.languages import LANGUAGES, language_of
from tests.flags.cases import flags_by_path

FIXTURES = {
    file.stem: dict(re.findall(r"(?ms)^=== (\S+)\n(.*?)(?=^=== |\Z)", file.read_text("utf-8")))
    for file in sorted((Path(__file__).parent / "languages").glob("*.txt"))
}
EXPECTED = {
    "guard": ("removes-guard", "removes the check `.*[vV]alid"),
    "branch": None,
    "exit": ("disables-code", r"adds `.*return.*`, so that the code from `charge.*` on cannot run"),
    "rethrow": (
        "disables-code|removes-guard",
        "now only logs the error|removes `.*` from the check",
    ),
    "skip": ("weakens-test", "now skips `.*[pP]ays`"),
    "assertion": ("weakens-test", "removes every assertion from `.*[pP]ays`: `.*[bB]alance"),
}
ADDED = ("exit", "skip")


def diff_of(text, edit):
    for line in text.splitlines():
        code, _, tag = line.removesuffix("»").partition("  «")
        if tag == edit:
            yield ("+" if tag in ADDED else "-") + code
        elif tag not in ADDED:
            yield " " + code


def test_every_grammar_has_a_fixture():
    covered = {language_of(path).name for files in FIXTURES.values() for path in files}
    assert covered == {each.name for each in LANGUAGES if each.grammar} | {"Vue", "Svelte"}


@pytest.mark.parametrize("edit", EXPECTED)
def test_an_edit_raises_the_same_flag_in_every_language(edit, tmp_path):
    diffs = {
        path: "\n".join(diff_of(text, edit))
        for files in FIXTURES.values()
        for path, text in files.items()
    }
    wrong = {}
    for name, files in FIXTURES.items():
        found = flags_by_path(tmp_path / name, {path: diffs[path] for path in files})
        flags = [(flag["kind"], flag["message"]) for own in found.values() for flag in own]
        # A skip that is thrown also cuts off what follows it.
        flags = [flag for flag in flags if not (edit == "skip" and "cannot run" in flag[1])]
        fits = [all(map(re.match, EXPECTED[edit] or "", flag)) for flag in flags]
        if fits != ([True] if EXPECTED[edit] else []):
            wrong[name] = flags
    assert wrong == {}
