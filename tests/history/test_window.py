"""A long history is mined in a recent window, and before that only for the changed files."""

import random
from itertools import count

import pytest

from qa_gate.api import Project
from qa_gate.history.store.records import position_of
from tests.samples import function, module, ranked, units
from tests.support import DAY

GUARD = "    if value is None:\n        raise ValueError(value)\n"


@pytest.fixture
def short_windows(monkeypatch):
    shorten_windows(monkeypatch)


def shorten_windows(monkeypatch):
    for name, value in (("_SPACING", 8), ("_WINDOW", 20), ("_SHORTEST_WINDOW", 20)):
        monkeypatch.setattr(f"qa_gate.history.window.line.{name}", value)
    monkeypatch.setattr("qa_gate.history.window.following._SMALLEST_STRETCH", 11)


class Stream:
    """Commits for `git fast-import`, which makes thousands in a moment."""

    def __init__(self, repo):
        self.repo, self.text, self.marks = repo, "", count(1)

    def commit(self, message, files, branch="main", parents=(), author="Ana"):
        self.repo.time += DAY
        mark = next(self.marks)
        self.text += f"commit refs/heads/{branch}\nmark :{mark}\n"
        self.text += f"committer {author} <{author.lower()}@example.com> {self.repo.time} +0000\n"
        self.text += f"data {len(message)}\n{message}\n"
        for word, parent in zip(("from", "merge"), parents, strict=False):
            self.text += f"{word} :{parent}\n"
        for path, text in files.items():
            self.text += (
                f"D {path}\n"
                if text is None
                else f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
            )
        return mark

    def close(self):
        self.repo.git("fast-import", "--quiet", stdin=self.text.encode())
        self.repo.git("reset", "--hard")
        return self.repo


def random_history(repo, seed, steps=90):
    """Edits, fixes, renames, pull requests, and merges of a maintenance branch."""
    chance, numbers, stream, files = random.Random(seed), count(), Stream(repo), {}

    def lines(size):
        return [f"call_{next(numbers)}(argument);\n" for _ in range(size)]

    def work():
        path, kind = chance.choice(sorted(files) or [""]), chance.random()
        new = f"dir {chance.randrange(2)}/*file_{next(numbers)}.c"
        if len(files) < 4 or kind < 0.05:
            files[new] = lines(20)
            return "feat: add a file", {new: "".join(files[new])}
        changed = {}
        for each in {path: 0, chance.choice(sorted(files)): 0} if kind > 0.7 else [path]:
            start = chance.randrange(len(files[each]))
            files[each][start : start + chance.randrange(3)] = lines(chance.randrange(1, 4))
            changed[each] = "".join(files[each])
        if kind < 0.15:
            files[new] = files.pop(path)
            changed = {path: None, new: changed[path]}
        if 0.5 < kind < 0.8:
            changed[f"news/{next(numbers)}.{chance.choice(['bugfix', 'feature'])}.rst"] = "Told.\n"
        return chance.choice(["fix: crash", "Tidy up", "Handle empty input", "feat: more"]), changed

    tip = stream.commit(*work())
    for _ in range(steps):
        message, changed = work()
        author, way = chance.choice(["Ana", "Ben"]), chance.random()
        if way < 0.3:
            side = stream.commit(message, changed, "side", [tip], author)
            message = (
                "Merge branch 'stable'" if way < 0.15 else f"Merge pull request #{side} from a/b"
            )
            tip = stream.commit(message, changed, parents=[tip, side])
        else:
            tip = stream.commit(message, changed, author=author)
    return stream.close()


def known_of(project, head, blobs, only):
    with project.history(head, only=only) as history:
        known = {
            "anchor": history.anchor,
            "position": history.position,
            "ben": history.experience("Ben <ben@example.com>"),
        }
        for path, blob in blobs.items():
            version = history.version(path, blob)
            origins = history.origins(version, blob)[1:]
            known[path] = (
                history.past_of(version)[:6],
                [fix.commit for fix in history.past_fixes(version.file)],
                [history.change(position_of(origin)).commit for origin in origins],
                sorted(
                    (history.change(each.fix).commit, each.code)
                    for each in history.removals(set(origins))
                ),
            )
        return known


@pytest.mark.parametrize("seed", range(6))
def test_a_files_past_is_that_of_the_whole_history(repo, short_windows, seed):
    head = random_history(repo, seed).git("rev-parse", "HEAD")
    project = Project.open(repo.path)
    tree = project.repository.objects.tree(head)
    blobs = {entry.path: entry.blob for entry in tree if entry.path.endswith(".c")}
    # One file first, so that the others are mined without it.
    known_of(project, head, {}, dict([min(blobs.items())]))
    whole, windowed = (known_of(project, head, blobs, only) for only in (None, blobs))
    assert whole.pop("anchor") == 0 < 50 < windowed.pop("anchor")
    assert windowed == whole


def test_warm_equals_cold_while_the_window_moves(repo, short_windows, tmp_path):
    random_history(repo, 7)
    sizes = set()
    for back in (30, 27, 29, 14, 2, 28, 1, 5):
        words = (f"--base=HEAD~{back + 1}", f"--head=HEAD~{back - 1}")
        warm = ranked(repo, *words)
        assert warm == ranked(repo, *words, "--cache-dir", tmp_path / f"cold-{back}")
        sizes.add(warm["history_changes"])
    assert max(sizes) < 45 and len(list(repo.path.glob(".git/qa-gate/window-*.sqlite"))) == 3


def test_a_fix_from_the_first_days_is_still_known_after_a_rename_and_a_move(repo):
    """With windows of their real length."""
    stream, plain = Stream(repo), {name: function(name, 4) for name in ("push", "pop")}
    guarded = {
        name: text.replace("(value):\n", f"(value):\n{GUARD}".replace("None", name), 1)
        for name, text in plain.items()
    }
    stream.commit("Start", {"old.py": module("a") + plain["push"] + plain["pop"]})
    stream.commit("fix: crash in push", {"old.py": module("a") + guarded["push"] + plain["pop"]})
    stream.commit(
        "fix: crash in pop",
        {"old.py": module("a") + guarded["push"] + guarded["pop"]},
        author="Ben",
    )
    stream.commit(
        "Rename", {"old.py": None, "queue.py": module("a") + guarded["push"] + guarded["pop"]}
    )
    for number in range(1400):
        stream.commit("Tune", {f"part_{number % 9}.py": f"LIMIT = {number}\n"})
    stream.commit(
        "Move pop",
        {"queue.py": module("a") + guarded["push"], "stack.py": module("b") + guarded["pop"]},
    )
    stream.close().git("switch", "-c", "work")
    repo.commit(
        "Simplify",
        {"queue.py": module("a") + plain["push"], "stack.py": module("b") + plain["pop"]},
    )
    ranking = ranked(repo)
    cited = {flag["path"]: flag["message"].split("`")[-2] for flag in ranking["flags"]}
    assert cited == {"queue.py": "fix: crash in push", "stack.py": "fix: crash in pop"}
    assert {file["path"]: file["past_defects"] for file in ranking["files"]} == {
        "queue.py": 2,
        "stack.py": 0,
    }
    assert ranking["history_changes"] == 1405 - 450 and not list(
        repo.path.glob(".git/qa-gate/history-*")
    )
    # Mining everything changes nothing for the next change.
    assert units(ranked(repo, "--all")) and ranked(repo) == ranking


def test_a_damaged_line_or_window_gives_the_cold_result(repo, short_windows):
    words = ("--base=HEAD~2", "--head=HEAD")
    expected = ranked(random_history(repo, 1), *words)
    for kind in ("line", "window"):
        ranked(repo, *words)
        (file,) = repo.path.glob(f".git/qa-gate/{kind}-*.sqlite")
        file.write_bytes(file.read_bytes()[:5000].ljust(file.stat().st_size, b"U"))
        assert ranked(repo, *words) == expected
