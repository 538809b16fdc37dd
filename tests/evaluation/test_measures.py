import math
from dataclasses import astuple
from itertools import permutations

import numpy as np
import pytest

from qa_gate.evaluation.measures import lift_curve, measure, reading_order


def arrays(*columns):
    return [np.array(column, dtype=float) for column in columns]


def test_a_case_worked_by_hand():
    # The curve passes (0.1, 0), (0.3, 0.75), (0.6, 0.75) and (1, 1).
    found = measure(*arrays([4, 3, 2, 1], [0, 3, 0, 1], [1, 2, 3, 4]))
    assert (found.ddr, found.strict_ddr, found.false_alarms) == (0.75, 0, 1)
    assert (found.recall, found.precision, found.opened) == (0.5, 0.5, 0.5)
    above_after_crossing = 0.45 * (0.2 * 0.45 / 0.55) / 2
    assert found.ce == pytest.approx(above_after_crossing + 0.3 * 0.3 + 0.4 * 0.15 / 2)
    ours, optimal, worst = 0.65, 0.825, 0.175
    assert found.popt == pytest.approx((ours - worst) / (optimal - worst))


@pytest.mark.parametrize("unit", [1, 0.1, 0.7, 1e6])
def test_a_module_that_ends_on_the_budget_is_the_last_under_both_cuts(unit):
    found = measure(*arrays(range(10, 0, -1), [1] * 10, [unit] * 10), budget=0.3)
    assert (found.ddr, found.strict_ddr, found.opened) == pytest.approx((0.3, 0.3, 0.3))


def test_the_whole_budget_finds_everything():
    found = measure(*arrays([1, 2, 3], [0.5, 0, 0.25], [3, 1, 7]), budget=1)
    assert (found.ddr, found.strict_ddr, found.recall, found.opened) == (1, 1, 1, 1)


def test_equal_scores_go_to_the_smaller_effort():
    assert reading_order(*arrays([1, 1, 2, 1], [5, 2, 9, 3])).tolist() == [2, 1, 3, 0]


def test_complete_ties_score_the_mean_of_their_orders():
    defects, effort = arrays([2, 0, 0, 1, 0], [1] * 5)
    orders = [measure(np.array(s, float), defects, effort, 0.4) for s in permutations(range(5))]
    tied = measure(np.zeros(5), defects, effort, 0.4)
    for name in ("ddr", "strict_ddr", "recall", "precision", "popt", "false_alarms"):
        assert getattr(tied, name) == pytest.approx(np.mean([getattr(m, name) for m in orders]))


@pytest.mark.parametrize("seed", range(20))
def test_random_tables_keep_the_bounds_and_ignore_row_order(seed):
    random = np.random.default_rng(seed)
    scores, defects, effort = random.integers([[0], [0], [1]], 4, (3, 40)).astype(float)
    found = measure(scores, defects, effort)
    rows = random.permutation(40)
    assert astuple(measure(scores[rows], defects[rows], effort[rows])) == astuple(found)
    best, worst = (measure(sign * defects / effort, defects, effort) for sign in (1, -1))
    assert found.strict_ddr <= found.ddr
    assert found.ce <= best.ce <= 0.5
    assert (best.popt, worst.popt, worst.ce) == pytest.approx((1, 0, 0), abs=1e-9)
    curve, grid = lift_curve(scores, defects, effort), np.linspace(0, 1, 20_001)
    lead = np.interp(grid, curve.effort, curve.defects) - grid
    assert found.ce == pytest.approx(lead.clip(0).mean(), abs=1e-4)


def test_with_no_defect_there_is_no_share_of_defects():
    found = measure(*arrays([1, 2], [0, 0], [1, 1]))
    assert all(map(math.isnan, (found.ddr, found.strict_ddr, found.recall, found.ce, found.popt)))
    assert (found.precision, found.false_alarms) == (0, 2)
