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
    holds(found["acquire"], added=4, deleted=1, decisions=3, deleted_decisions=1, complexity=4)
    holds(found["acquire"], size=6, parameters=2, loops=1, errors=1, nulls=1, logic=1, nesting=2)
    holds(found["acquire"], concurrency=1, strings=1, comments=1, calls=3, indent_levels=3)
    holds(found["acquire"], new_function=0, signature=0, places=1, callers=0, callees=1)
    holds(found["wait_for"], new_function=1, signature=1, indexing=1, arithmetic=1, numbers=2)
    holds(found["wait_for"], callers=1, callees=0, share_of_unit=100, share_of_largest=50)


def test_the_change_and_the_past(pool):
    found = features(pool, base="HEAD~")["acquire"]
    holds(found, change_files=1, change_units=2, change_is_fix=0, tests_changed=1, experience=1)
    holds(found, name_in_title=1, file_in_title=0, file_functions=3, file_lines=15, new_file=0)
    holds(found, past_changes=2, past_fixes=1, recent_fixes=0.5, file_age=200, file_idle=180)
    holds(found, unit_changes=2, unit_fixes=1, unit_authors=2, unit_recent_fixes=0.5)
    holds(found, unit_owned=200 / 3, replaced_fixes=1, replaced_age=180)


def test_a_whole_tree(pool):
    found = features(pool, whole_tree=True)
    holds(found["release"], size=2, unit_changes=1, unit_age=200, past_changes=3, file_units=3)
    holds(found["acquire"], complexity=4, unit_idle=0, unit_fixes=0, past_fixes=1)


def test_each_feature_is_declared_once_and_the_shipped_model_knows_them_all():
    declared = sorted(feature.name for group in GROUPS for feature in group.features)
    assert declared == sorted(FEATURES) == sorted(starting_model().for_release.features)
    with pytest.raises(KeyError):
        measured([], ["complexty"])
