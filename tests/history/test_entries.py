"""A change's own changelog entry says whether it is a fix."""

import random

import pytest

from qa_gate.history.fixes.changelogs import Entry, added_entries
from tests.samples import module, ranked

NEUTRAL, CLAIM = "Compare paths by case", "Fix the order of the columns"
LOG = """# Changelog

## [Unreleased]

### Added

- A flag.
{added}
### Changed
{changed}
### Fixed

- A crash that
  came back.
{fixed}
## [1.0.0] - 2025-01-01

### Fixed

- A hang.
{links}"""


def log(**entries):
    return LOG.format(**dict.fromkeys(("added", "changed", "fixed", "links"), "") | entries)


def reason(repo, message, files, before=None):
    """That of a change to the code which also has these files; None if it is no fix."""
    repo.commit("Start", {"app.py": module("a"), "CHANGELOG.md": log(), **(before or {})})
    repo.commit(message, {"app.py": module("a", a=1), **files})
    return next((fix["reason"] for fix in repo.run("fixes", "--format=json").json["fixes"]), None)


FIXES = [
    {"changelog/12.bugfix.rst": "Paths."},
    {"src/app/newsfragments/12.bugfix": "Paths."},
    {"changelog.d/+paths.fixed.2.md": "Paths."},
    {"elsewhere/12.bugfix.md": "Paths."},
    {"CHANGES/12.bugfix.rst": "Paths.", "CHANGES/12.doc.rst": "Told."},
    {"changelog/fix_paths.md": "* Paths."},
    {"changelog.d/20250612_ana.rst": ".. Added\n.. -----\n\nFixed\n-----\n\n- Paths.\n"},
    {"releasenotes/notes/paths-1a2b.yaml": "---\nfixes:\n  - |\n    Paths.\n"},
    {".changes/unreleased/Paths-1.yaml": "kind: Fixed\nbody: Paths.\n"},
    {".changelog/12.txt": "```release-note:bug\nPaths.\n```\n"},
    {"CHANGELOG.md": log(fixed="- Paths.\n")},
    {"CHANGELOG.md": log(fixed="- Paths ([#12]).\n", links="\n[#12]: https://example.com/12\n")},
    {"CHANGELOG.md": log(fixed="\n#### Parser\n\n* Paths.\n")},
    {"CHANGELOG.md": log(changed="- **fixed:** paths.\n")},
    {"CHANGELOG.md": ("\ufeff" + log(fixed="- Paths.\n")).replace("\n", "\r\n")},
    {"docs/NEWS.rst": "1.1 (unreleased)\n================\n\nBug fixes\n---------\n\n- Paths.\n"},
    {"History.txt": "1.1\n\n**Bugs fixed**\n\n* Paths.\n"},
    {"CHANGES": "1.1\n\n- Bugfixes\n  - Paths.\n"},
]


@pytest.mark.parametrize("files", FIXES)
def test_an_entry_makes_a_fix(repo, files):
    assert reason(repo, NEUTRAL, files).startswith("changelog entry")


@pytest.mark.parametrize(
    "files",
    [
        {"changelog/12.feature.rst": "Columns."},
        {"news/12.trivial.rst": ""},
        {"CHANGELOG.md": log(added="- Columns.\n")},
        {"CHANGELOG.md": log(fixed="\n### Documentation fixes\n\n- Columns.\n")},
    ],
)
def test_a_feature_or_a_chore_speaks_against_a_fix(repo, files):
    assert reason(repo, CLAIM, files) is None


@pytest.mark.parametrize(
    "files",
    [
        {"CHANGELOG.md": log(changed="- Paths.\n")},
        {"CHANGELOG.md": log(added="- Columns.\n", fixed="- Paths.\n")},
        {"CHANGELOG.md": log().replace("A crash", "An old crash")},
        {"CHANGELOG.md": log(fixed="- A flag.\n").replace("- A flag.\n", "", 1)},
        {"CHANGELOG.md": log(fixed="- One more.\n" * 9)},
        {"CHANGELOG.md": log().replace("[Unreleased]", "[Unreleased]\n\n## [1.1.0]")},
        {"CHANGELOG.md": log(fixed="\n## 1.0.1\n\n- Paths.\n")},
        {"NEWS": "1.1\n\n- Fix #12\n- Paths.\n"},
        {"NEWS": "## What's new\n\n- Paths.\n"},
        {"docs/guide.md": "### Fixed\n\n- Width.\n"},
        {"changelog/1.bugfix.rst": "Reworded."},
        {"changelog/1.bugfix.rst": None, "CHANGELOG.md": log(fixed="- Old.\n")},
    ],
)
@pytest.mark.parametrize("message", [NEUTRAL, CLAIM])
def test_otherwise_the_message_decides(repo, files, message):
    found = reason(repo, message, files, {"changelog/1.bugfix.rst": "Old."})
    assert found == ('says "fix"' if message == CLAIM else None)


def test_a_tested_fix_that_is_not_worth_announcing_is_still_one(repo):
    assert reason(repo, CLAIM, {"news/12.misc": "", "tests/test_app.py": module("test_a")})


def test_a_type_in_the_title_comes_first(repo):
    assert reason(repo, "feat: columns", FIXES[0]) is None


def test_a_release_is_not_the_fix_that_it_lists(repo):
    repo.commit("Start", {"app.py": 'RELEASE = "1.0.0"\n', "CHANGELOG.md": log()})
    repo.commit("Prepare", {"app.py": 'RELEASE = "1.0.1"\n', "CHANGELOG.md": log(fixed="- A.\n")})
    assert repo.run("fixes", "--format=json").json["fixes"] == []


def test_a_change_that_is_ranked_is_read_like_a_mined_one(repo):
    reason(repo, NEUTRAL, {"CHANGELOG.md": log(fixed="- Paths.\n")})
    (fix,) = repo.run("fixes", "HEAD", "--format=json").json["fixes"]
    assert fix["reason"] == 'changelog entry "Fixed"'
    repo.commit("More", {"app.py": module("a", a=2)})
    assert ranked(repo, "--base=HEAD~")["files"][0]["past_defects"] == 1


@pytest.mark.parametrize("seed", range(40))
def test_an_entry_anywhere_in_a_long_changelog_has_the_type_above_it(seed):
    chance = random.Random(seed)
    form = chance.choice(["### {}\n", "{}\n~~~~~~\n", "**{}**\n", "{}:\n"])
    lines, places = [], []
    for release in range(chance.randint(1, 300)):
        lines.append(f"\n## 1.{release}.0\n")
        for entry in chance.sample([Entry("fix", "Fixed"), Entry("feat", "Added")], 2):
            lines.append("\n" + form.format(entry.label))
            for _ in range(chance.randint(0, 3)):
                lines.append(chance.choice(["- Fix 1.2 support.\n", "- Added a\n  bug report.\n"]))
            places.append((len(lines), entry))
    place, entry = chance.choice(places)
    new = [*lines[:place], "- Something.\n", *lines[place:]]
    assert added_entries("".join(lines).encode(), "".join(new).encode()) == {entry: 1}
    assert not added_entries("".join(new).encode(), "".join(lines).encode())


@pytest.mark.parametrize("seed", range(20))
def test_any_bytes_are_read(seed):
    chance = random.Random(seed)
    parts = [b"#", b"\n", b"- ", b"Fixed", b"1.2", b"\xff", b"---", b"\r", b" " * 500, b"[", b":"]
    old, new = (b"".join(chance.choices(parts, k=400)) for _ in range(2))
    assert not (added_entries(old, new) and added_entries(new, old) == added_entries(old, new))
    assert not added_entries(old, old)
