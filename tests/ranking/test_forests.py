import numpy as np
import pytest

from qa_gate.ranking.forests import forest_scores

# Large modules always have a defect and small ones half of the time, so the small are denser.
EFFORT = np.repeat([1.0, 10.0], 20)
DEFECTS = np.concatenate([np.tile([0, 0.5], 10), np.full(20, 0.5)])
SMALL_AND_LARGE = np.array([1.0, 10.0])


def scores(model, defects=DEFECTS, effort=SMALL_AND_LARGE, **options):
    training = EFFORT[:, None], defects, EFFORT
    return forest_scores(model, *training, effort[:, None], effort, trees=20, **options)


def test_rf_predicts_risk_and_dd_density():
    assert scores("rf") == pytest.approx([0.5, 1], abs=0.1)
    assert scores("dd") == pytest.approx([0.25, 0.05], abs=0.05)


def test_ad_scales_rf_by_effort():
    assert scores("ad") == pytest.approx(scores("rf") * [0.9, 0])
    assert scores("ad", max_effort=20) == pytest.approx(scores("rf") * [0.95, 0.5])


@pytest.mark.parametrize("model", ["rf", "ad", "dd"])
def test_nothing_to_learn_or_to_score(model):
    assert scores(model, defects=DEFECTS * 0).tolist() == [0, 0]
    assert scores(model, effort=np.empty(0)).size == 0


def test_threads_change_no_score():
    assert scores("dd", jobs=2).tolist() == scores("dd").tolist()
