"""Weakened checks and destroyed data, beside their look-alikes.

In `checks/`, a case is `=== TITLE`, then `--- PATH` and a diff for each file, then a line that
starts with `!` for each flag. Each is a change of its own, since one file can excuse another.
"""

import random
import subprocess
from pathlib import Path

import pytest
from weakenings import commit_of

from qa_gate.change.analyser import open_analyser
from qa_gate.config import Config
from qa_gate.flags.edits import edit_flags
from qa_gate.history.project import Project
from tests.flags.cases import flags_since, sides, told

FILES = sorted((Path(__file__).parent / "checks").glob("*.txt"))


def read_cases(file):
    """Each title, with the two versions of each path, and the flags."""
    cases = {}
    for case in ("\n" + file.read_text("utf-8")).split("\n=== ")[1:]:
        title, *lines = case.splitlines()
        diffs = "\n".join(["", *(line for line in lines if not line.startswith("!"))])
        parts = (part.partition("\n") for part in diffs.split("\n--- ")[1:])
        versions = {path: sides(diff) for path, _, diff in parts}
        cases[title] = versions, [line[2:] for line in lines if line.startswith("!")]
    return cases


def flags_of_each(folder, changes):
    """Replay them from one repository, which is far quicker than a run for each."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = b"".join(
        commit_of(
            {"n": f"{n} {side}"} | {p: both[side] or None for p, both in files.items()}, "Edit"
        )
        for n, files in enumerate(changes)
        for side in (0, 1)
    )
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input=stream, check=True)
    project = Project.open(folder, Config(), folder / ".git" / "cache")
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        edits = list(analyser.history.changes())[1::2]
        return [edit_flags(change) for change in analyser.past_changes(edits, units=False)]


def said(flags):
    return sorted(f"{flag.kind} {flag.path}:{flag.line} {flag.message}" for flag in flags)


def all_cases():
    return {title: case for file in FILES for title, case in read_cases(file).items()}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_change_raises_its_flags_and_no_others(file, tmp_path):
    cases = read_cases(file)
    found = flags_of_each(tmp_path, [versions for versions, _ in cases.values()])
    assert dict(zip(cases, map(said, found), strict=True)) == {
        title: flags for title, (_, flags) in cases.items()
    }


def saved_on_windows(text):
    return text and "\ufeff" + text.replace("\n", "\r\n")


def test_files_saved_on_windows_raise_the_same(tmp_path):
    cases = all_cases().values()
    changes = [
        {path: tuple(map(saved_on_windows, both)) for path, both in versions.items()}
        for versions, _ in cases
    ]
    assert list(map(said, flags_of_each(tmp_path, changes))) == [flags for _, flags in cases]


def test_what_was_already_so_raises_nothing(tmp_path):
    changes = [
        {path: (new, saved_on_windows(new and new + "\n")) for path, (_, new) in versions.items()}
        for versions, _ in all_cases().values()
    ]
    assert not any(flags_of_each(tmp_path, changes))


def test_a_flag_points_into_its_file_however_mangled_that_is(tmp_path):
    chance = random.Random(27)
    debris = ["", " ", '"', "'", "[", "}", "\\", "\udcff", "*a", "- ", ": ", "\t", "|", "=", "$("]

    def mangled(text):
        at = chance.randrange(len(text) + 1)
        return text and text[:at] + chance.choice(debris) + text[at + chance.randrange(4) :]

    changes = [
        {path: (old, mangled(new)) for path, (old, new) in versions.items()}
        for versions, _ in all_cases().values()
    ]
    found = flags_of_each(tmp_path, changes)
    assert sum(map(bool, found)) > 40
    for versions, flags in zip(changes, found, strict=True):
        for flag in flags:
            old, new = versions[flag.path]
            assert 1 <= flag.line <= (new or old).count("\n") + 1


def test_one_change_gets_a_flag_for_each_move(repo):
    workflow = "on: push\njobs:\n  test:\n    steps:\n      - run: coverage run manage.py test\n"
    base = repo.commit(
        "Start", {"Dockerfile": "FROM a\nUSER app\n", ".github/workflows/ci.yml": workflow}
    )
    repo.commit(
        "Tidy",
        {
            "Dockerfile": "FROM a\n",
            ".github/workflows/ci.yml": None,
            "migrations/002_tidy.sql": "ALTER TABLE users DROP phone;\n",
        },
    )
    assert told(flags_since(repo, base)) == [
        "removes-guard:1 removes `USER app` from the image",
        "destroys-data:1 drops the column `phone` of `users`",
        "weakens-check:5 is deleted, and ran `coverage run manage.py test`",
    ]


def test_a_workflow_that_is_renamed_out_of_use_runs_nothing(repo):
    workflow = "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n"
    base = repo.commit("Start", {".github/workflows/ci.yml": workflow})
    repo.git("mv", ".github/workflows/ci.yml", ".github/workflows/test.yml")
    repo.commit("Rename")
    assert flags_since(repo, base) == []
    repo.git("mv", ".github/workflows/test.yml", ".github/workflows/ci.yml.off")
    repo.commit("Rename")
    assert told(flags_since(repo, base)) == ["weakens-check:5 no longer runs `pytest` in `test`"]


def test_files_made_to_stall_a_reader_hide_no_flag(tmp_path):
    aliases = "a0: &a0 [x, x]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(35)
    )
    files = {
        ".gitlab-ci.yml": aliases,
        "deep.yml": "[" * 100_000,
        "package.json": "[" * 100_000,
        "pom.xml": "<a>" * 30_000 + "</a>" * 30_000,
        "build.gradle": "a {" * 50_000,
        "Makefile": "A = $(A)$(A)\ntest:\n\t" + '$(" ' * 20_000,
        "migrations/002_a.sql": "ALTER TABLE a " * 5_000 + "DROP " + " " * 50_000,
    }
    change = {path: ("\n", text) for path, text in files.items()}
    (flags,) = flags_of_each(tmp_path, [change | {"Dockerfile": ("FROM a\nUSER b\n", "FROM a\n")}])
    assert [flag.path for flag in flags] == ["Dockerfile"]


def test_lines_that_end_in_cr_alone_are_read(tmp_path):
    versions = tuple(f"[report]\rfail_under = {least}\r" for least in (90, 50))
    (flags,) = flags_of_each(tmp_path, [{".coveragerc": versions}])
    assert said(flags) == [
        "weakens-check .coveragerc:1 lowers `report.fail_under` from `90` to `50`"
    ]


def test_ignoring_checks_keeps_the_other_kinds_of_a_config(repo):
    base = repo.commit("Start", {"Dockerfile": "FROM a\nRUN pytest\nUSER app\n"})
    repo.commit("Tidy", {"Dockerfile": "FROM a\n"})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["removes-guard", "weakens-check"]
    repo.write({".qa-gate/config.yml": "flags:\n  ignore: [weakens-check]\n"})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["removes-guard"]


def test_in_a_reworked_file_only_a_wide_or_grave_suppression_is_told(tmp_path):
    work = "".join(f"step{number}()\n" for number in range(30))
    marks = ["# type: ignore[arg-type]", "# type: ignore", "# noqa: S602"]
    changes = [{"a.py": ("f()\nend()\n", f"f()  {mark}\nend()\n{work}")} for mark in marks]
    assert list(map(len, flags_of_each(tmp_path, changes))) == [0, 1, 1]


def test_an_action_that_is_named_test_is_no_fixture(repo):
    path, action = ".github/actions/test/action.yml", "runs:\n  steps:\n    - run: pytest{}\n"
    base = repo.commit("Start", {path: action.format("")})
    repo.commit("Tidy", {path: action.format(" || true")})
    assert [flag["kind"] for flag in flags_since(repo, base)] == ["weakens-check"]
