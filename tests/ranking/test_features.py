"""Feature values on small known changes."""

import pytest

from qa_gate import api
from qa_gate.ranking.features import FEATURES, GROUPS, measured
from qa_gate.ranking.features.subjects import subjects_of
from qa_gate.ranking.models.network import starting_model
from qa_gate.ranking.pipeline import open_ranked

BEN = "Ben <ben@example.com>"
START = """def acquire(pool, timeout):
    slot = pool.take(timeout)
    return slot


def release(pool):
    pool.give_back()
"""
FIXED = START.replace("take(timeout)", "take(timeout or 5)")
CHANGED = """def acquire(pool, timeout):
    for attempt in range(3):
        # The lock may be held.
        if pool.lock is None and attempt > 0:
            raise Busy("try later")
        slot = wait_for(pool)
    return slot


def release(pool):
    pool.give_back()


def wait_for(pool):
    return pool.slots[0] + 1
"""


def features(repo, **scope):
    with open_ranked(api.Project.open(repo.path), **scope) as ranked:
        opened = ranked.scope
        subjects = subjects_of(opened.change)
        names = starting_model().for_scope(opened.change.whole_tree).features
        rows = measured(subjects, names)
    return {
        of.unit.name: dict(zip(names, row, strict=True))
        for of, row in zip(subjects, rows, strict=True)
    }


def holds(row, **expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected)


@pytest.fixture
def pool(repo):
    repo.commit("Start", {"pool.py": START})
    repo.commit("fix: hang without a timeout", {"pool.py": FIXED}, days=20, author=BEN)
    repo.commit("Retry to acquire", {"pool.py": CHANGED, "test_pool.py": "x = 1\n"}, days=180)
    return repo


def test_what_the_changed_lines_do(pool):
    found = features(pool, base="HEAD~")
    assert set(found) == {"acquire", "wait_for"}
    holds(found["acquire"], added=4, deleted=1, decisions=3, complexity=4, size=6, parameters=2)
    holds(found["acquire"], nesting=2, new_callees=3, members=1, new_function=0, places=1, reach=7)
    holds(found["wait_for"], new_function=1, trivial=1, numbers=2, letters=43, real_edits=1)
    holds(found["wait_for"], share_of_unit=100, share_of_complexity=20, share_of_names=4)


def test_the_change_and_the_past(pool):
    found = features(pool, base="HEAD~")["acquire"]
    holds(found, change_files=1, change_is_fix=0, tests_changed=1, experience=1, file_lines=15)
    holds(found, past_changes=2, past_fixes=1, recent_fixes=0.5, file_age=200)
    holds(found, unit_changes=2, unit_fixes=1, unit_idle=180)


def test_an_edit_that_a_sweep_repeats_has_twins_and_is_no_real_edit(repo):
    def module(callee, limit):
        swept = [f"def f{n}(value):\n    return {callee}(value, {n})\n\n" for n in range(6)]
        return "".join(swept) + f"def other(size):\n    return size {limit} 10\n"

    repo.commit("Start", {"a.py": module("load", "<")})
    repo.commit("Read", {"a.py": module("read", "<=")})
    found = features(repo, base="HEAD~")
    holds(found["f0"], twins=5, real_edits=0)
    holds(found["other"], twins=0, real_edits=1)


def test_a_folder_whose_changes_needed_fixes_is_above_the_usual_rate_from_then_on(repo):
    def module(value):
        return f"def f(a):\n    return a + {value}\n"

    def rate(folder):
        repo.commit("Add a module", {f"{folder}/new{len(rates)}.py": module(0)})
        return features(repo, base="HEAD~")["f"]["folder_defect_rate"]

    rates = []
    repo.commit("Start", {"main.py": module(0)})
    for n in range(4):
        repo.commit("Add", {f"shaky/m{n}.py": module(n), f"sound/m{n}.py": module(10 + n)})
    rates.append(rate("shaky"))
    for n in range(4):
        repo.commit(f"fix: wrong sum in m{n}", {f"shaky/m{n}.py": module(20 + n)})
    for folder in ("shaky", "sound"):
        rates.append(rate(folder))
    before, shaky, sound = rates
    assert max(before, sound) < 10 and shaky > 20


def test_a_whole_tree(pool):
    found = features(pool, whole_tree=True)
    holds(found["release"], size=2, unit_changes=1, unit_idle=200, past_changes=3, file_units=3)
    holds(found["acquire"], complexity=4, unit_idle=0, unit_fixes=0, past_fixes=1)


def test_each_feature_is_declared_once_and_the_shipped_model_knows_them_all():
    declared = sorted(feature.name for group in GROUPS for feature in group.features)
    assert declared == sorted(FEATURES) == sorted(starting_model().for_release.features)
    with pytest.raises(KeyError):
        measured([], ["complexty"])
