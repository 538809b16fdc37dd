"""Fitting the starting model, removing its features, and the second set of labels."""

import numpy as np
import pytest
from cross_validation import found, removals
from keyword_labels import keyword_defects
from training import Recipe, Table, UnitTable, _gradient, _Rows, strengths

from qa_gate import api
from qa_gate.change.analyser import open_analyser


def loss(parameters, rows, recipe):
    """Poisson's, that of which unit of a change is at fault, and the lasso."""
    hidden = np.maximum(0, rows.inputs @ parameters["hidden"] + parameters["hidden_bias"])
    log = rows.inputs @ parameters["linear"] + hidden @ parameters["output"]
    log = log + parameters["level"] + parameters["levels"][rows.repository]
    share = np.exp(log) / np.bincount(rows.change, np.exp(log))[rows.change]
    each = np.exp(log) - rows.defects * log - recipe.order_weight * rows.defects * np.log(share)
    lasso = recipe.lasso * strengths(parameters["linear"], parameters["hidden"]).sum()
    return rows.weights @ each / recipe.batch + lasso


@pytest.mark.parametrize("order_weight", [0, 1])
def test_the_gradient_is_that_of_the_loss(order_weight):
    chance = np.random.default_rng(0)
    tables = [
        Table(
            tuple("abc"),
            9 * chance.random((12, 3)),
            chance.poisson(1, 12) * 1.0,
            np.full(12, weight),
            np.arange(12) // 4,
        )
        for weight in (1.0, 3.0)
    ]
    rows, recipe = _Rows(tables), Recipe(order_weight=order_weight, lasso=0.1, dropout=0, batch=24)
    shapes = {"linear": 3, "hidden": (3, 2), "hidden_bias": 2, "output": 2, "level": 1, "levels": 2}
    parameters = {name: chance.normal(0, 0.3, shape) for name, shape in shapes.items()}
    gradient = _gradient(parameters, rows, np.arange(24), recipe, chance)
    for name, values in parameters.items():
        for index in np.ndindex(values.shape):
            step = np.zeros_like(values)
            step[index] = 1e-6
            up, down = (
                loss(parameters | {name: values + by}, rows, recipe) for by in (step, -step)
            )
            assert gradient[name][index] == pytest.approx((up - down) / 2e-6, abs=1e-5)


def test_removal_keeps_the_feature_that_predicts_and_those_that_must_stay():
    chance, rows = np.random.default_rng(0), 1200
    values = 20 * chance.random((rows, 12)) ** 3
    defects, ones, zeros = chance.poisson(values[:, 7] / 10) * 1.0, np.ones(rows), np.zeros(rows)
    plain = tuple("abcdefghijkl"), values, defects, ones, np.arange(rows) // 10
    table = UnitTable(*plain, zeros, chance.permutation(defects), ones, ones, zeros > 0, zeros)
    recipe = Recipe(hidden=2, members=1, lasso=0.01, steps=200, batch=300)
    *_, last = removals([table], recipe, kept={"a"})
    assert len(last.features) <= 6 and {"a", "h"} <= set(last.features)
    pooled, inside, *shuffled = found(table, last)
    assert min(pooled, inside) > 0.45 and max(shuffled) < 0.3


def test_a_keyword_fix_blames_each_line_that_it_deletes_for_a_year(repo):
    def write(title, *values, days=1):
        code = "".join(f"name{n} = {value}\n" for n, value in enumerate(values))
        repo.commit(title, {"a.py": code}, days=days)

    write("Start", 1)
    write("Add two", 1, 2, 3)
    write("Add a prefix", 1, 2, 4, 5)
    write("Fix the values", 1, 6, 7, 5)
    write("Fix another", 1, 6, 7, 8, days=400)
    project = api.Project.open(repo.path)
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        defects = keyword_defects(analyser.history)
    blamed = {at: [(each.line, each.weight) for each in own] for at, own in defects.items()}
    assert blamed == {2: [(2, 0.5)], 3: [(3, 0.5)]}
