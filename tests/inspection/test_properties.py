"""Seeded property tests of the estimators."""

import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qa_gate.config.inspection import InspectionSettings, PadbergSettings
from qa_gate.config.ranking import parse_share
from qa_gate.inspection.estimators.estimate import estimate
from qa_gate.inspection.estimators.padberg import likelihood
from qa_gate.inspection.records.record import Record
from qa_gate.inspection.records.rounds import pool
from qa_gate.inspection.validation.leave_one_out import leave_one_out

seeded = settings(derandomize=True, max_examples=30, deadline=None, database=None)
SETTINGS = InspectionSettings()
matrices = st.integers(1, 7).flatmap(
    lambda size: st.tuples(
        st.just(size), st.lists(st.sets(st.integers(0, size - 1), min_size=1), max_size=25)
    )
)


def inspection(size, rows, name="now", order=1, **more):
    defects = [{"found_by": [f"r{each}" for each in row]} for row in rows[::order]]
    reviewers = [f"r{each}" for each in range(size)][::order]
    return pool({name: Record(reviewers=reviewers, defects=defects, **more)})


def history(past):
    return [
        inspection(size, rows, str(number), true_total=len(rows) + missed)
        for number, ((size, rows), missed) in enumerate(past)
    ]


histories = st.lists(st.tuples(matrices, st.integers(0, 300)), max_size=4)


@seeded
@given(matrices, histories, st.none() | st.integers(1, 10**9))
@example((100, [{n % 100} for n in range(2000)]), [], None)
@example((100, [set(range(100))] * 200), [((100, [set(range(100))] * 200), 99_000)], 1)
@example((1, [{0}] * 2000), [((2, []), 0)] * 4, 1)
def test_every_estimate_is_finite_and_ordered(matrix, past, lines):
    result = estimate(inspection(*matrix, changed_lines=lines), history(past), SETTINGS)
    chances, left = result.bayes.chances, result.remaining
    assert chances.sum() == pytest.approx(1)
    assert 0 <= left.low <= left.estimate <= left.high
    assert chances[left.low : left.high + 1].sum() >= 0.9 - 1e-9
    assert 0 <= result.bayes.next_reviewer <= chances @ range(len(chances))
    for name, each in result.methods.items():
        assert each.reason if each.total is None else math.isfinite(each.total)
        if each.total is not None and each.high is not None:
            assert each.low <= each.total <= each.high
            assert name == "chapman" or each.low >= len(matrix[1])


@seeded
@given(matrices)
def test_the_order_of_reviewers_and_defects_does_not_matter(matrix):
    one, other = (estimate(inspection(*matrix, order=way), [], SETTINGS) for way in (1, -1))
    assert one.bayes.chances == pytest.approx(other.bayes.chances)
    for name in ("mt", "jackknife", "chao", "dpm"):
        assert one.methods[name].total == other.methods[name].total


@seeded
@given(matrices)
def test_a_round_that_finds_nothing_never_raises_the_estimate(matrix):
    first = inspection(*matrix)
    both = pool({"a": first.records[0], "b": Record(reviewers=["new"], defects=[])})
    before, after = (estimate(each, [], SETTINGS) for each in (first, both))
    assert after.remaining.estimate <= before.remaining.estimate


@seeded
@given(matrices)
def test_mt_is_the_exact_maximum(matrix):
    run = inspection(*matrix)
    total = estimate(run, [], SETTINGS).methods["mt"].total

    def exact(n):
        shares = (Fraction(w**w * (n - w) ** (n - w), n**n) for w in run.counts)
        return math.perm(n, run.found) * math.prod(shares)

    if total is not None:
        assert exact(total) == max(map(exact, range(run.found, total + 30)))


@seeded
@given(st.lists(st.integers(0, 12), min_size=1, max_size=5), st.sampled_from([5, 10, 15, 25, 30]))
def test_the_likelihoods_steps_match_the_definition_at_every_total(counts, percent):
    found = (max(counts) + sum(counts)) // 2
    widths = PadbergSettings(reviewer_width=parse_share(f"{percent}%"))

    def class_of(count, total, width):
        return max(1, math.ceil(Fraction(100 * count, total * width)))

    steps = likelihood(counts, found, Counter(), widths)
    totals = []
    for step in steps:
        for total in range(step.first, (step.last or 400) + 1):
            classes = [class_of(count, total, percent) for count in counts]
            assert step.signature == (class_of(found, total, 20), max(classes) - min(classes) + 1)
            totals.append(total)
    assert totals == list(range(max(found, 1), 401))


@settings(seeded, max_examples=10)
@given(histories)
def test_leaving_one_out_equals_estimating_it_from_the_others(past):
    runs = history(past)
    for run, trial in zip(runs, leave_one_out(runs, [], SETTINGS), strict=True):
        assert trial.methods == estimate(run, runs, SETTINGS).methods


def test_leaving_one_out_forgets_old_inspections_as_an_estimate_does():
    runs = history([((2, [{0}, {0, 1}]), 90 if number < 3 else 1) for number in range(205)])
    trials = leave_one_out(runs, [], SETTINGS)
    for index in (0, 99):
        assert trials[index].methods == estimate(runs[index], runs, SETTINGS).methods


CHANGES = st.sampled_from([{}, {"pull_request": 1}]) | st.builds(
    dict, changed_lines=st.integers(1, 3000), expected_defects=st.none() | st.floats(0, 3)
)


@settings(seeded, max_examples=40)
@given(st.integers(1, 4), st.data(), CHANGES, histories, st.booleans(), st.booleans())
def test_finding_nothing_never_passes_where_finding_one_or_two_would_fail(
    size, data, change, past, independent, upper
):
    finders = st.sets(st.integers(0, size - 1), min_size=1)
    rows = data.draw(st.lists(finders, min_size=2, max_size=2))
    runs = (inspection(size, rows[:n], independent=independent, **change) for n in range(3))
    none, one, two = (estimate(run, history(past), SETTINGS).deciding_number(upper) for run in runs)
    assert none >= one >= two
