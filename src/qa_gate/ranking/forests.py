"""The three random forests of Mende and Koschke, "Effort-Aware Defect Prediction Models" (2010).

The paper used R's randomForest, so the settings here are that package's defaults. Features may
hold NaN. Effort is positive.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

Floats = NDArray[np.float64]
ForestName = Literal["rf", "ad", "dd"]


def forest_scores(
    model: ForestName,
    train_features: Floats,
    train_defects: Floats,
    train_effort: Floats,
    features: Floats,
    effort: Floats,
    *,
    trees: int = 500,
    seed: int = 0,
    jobs: int = 1,
    max_effort: float | None = None,
) -> Floats:
    """Fit one of the paper's models and score `features`. A higher score is read sooner.

    `max_effort` is AD's E_max; by default, the largest effort in training or scoring.
    """
    if model == "dd":
        forest = RandomForestRegressor(trees, max_features=1 / 3, min_samples_split=6)
        density = train_defects / train_effort
        return _scores(forest, train_features, density, features, seed, jobs)
    classifier = RandomForestClassifier(trees, max_features="sqrt")
    risk = _scores(classifier, train_features, train_defects > 0, features, seed, jobs)
    if model == "rf":
        return risk
    if max_effort is None:
        max_effort = max(train_effort.max(initial=1), effort.max(initial=1))
    return adjusted_risk(risk, effort, max_effort)


def adjusted_risk(risk: Floats, effort: Floats, max_effort: float) -> Floats:
    """AD's scores from RF's: R_adj = R (1 - E / E_max). All are 0 when all efforts are equal."""
    return risk * (1 - effort / max_effort)


def _scores(
    forest: Any,
    train_features: Floats,
    target: NDArray[Any],
    features: Floats,
    seed: int,
    jobs: int,
) -> Floats:
    if len(features) == 0 or len(np.unique(target)) < 2:
        return np.full(len(features), target.max(initial=0), dtype=float)
    forest.set_params(random_state=seed, n_jobs=jobs).fit(train_features, target)
    # Threads add up the trees' votes in any order, which would move the last digit between runs.
    forest.set_params(n_jobs=1)
    if isinstance(forest, RandomForestClassifier):
        return np.asarray(forest.predict_proba(features)[:, 1])
    return np.asarray(forest.predict(features))
