"""Cross-validate the model of changed units among the training repositories.

    python benchmarks/cross_validation.py CLONES --work DIR [--remove]

Each repository is scored by a model that was fitted on three quarters of them, without it. DIR is
that of train.py. With --remove, the weakest features go a few at a time, and each set gets a row.
Every fold picks its own, so the choice never sees the repositories that score it.
"""

import argparse
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from train import UNITS, edits_and_units
from training import Recipe, UnitTable, fit_units, strengths

from qa_gate.evaluation.backtest.found import Order
from qa_gate.evaluation.backtest.summary import FEWEST_UNITS, LONGEST_UNIT
from qa_gate.ranking.budget import Costs
from qa_gate.ranking.features import FEATURES, Floats
from qa_gate.ranking.models.network import Network
from qa_gate.ranking.models.scoring import Scores

FOLDS = 4
BUDGET = 0.2
KEPT_EACH_ROUND = 0.7
FEWEST_FEATURES = 5
QUICK = replace(UNITS, members=1, steps=800)


def found(table: UnitTable, network: Network) -> list[float]:
    """Pooled and inside a change, by our labels and then by keyword labels."""
    expected = np.exp(network.log_expected(table.only(network.features).values) + table.corrections)
    labels = np.column_stack([table.defects, table.keyword_defects]) * table.weights[:, None]
    priorities, copies, inside, ordered = np.zeros((4, len(expected)))
    starts = np.flatnonzero(np.diff(table.changes)) + 1
    for rows in np.split(np.arange(len(expected)), starts):
        costs = Costs(table.effort[rows], table.lines[rows])
        if costs.lines.max() > LONGEST_UNIT:
            continue
        sunk = np.flatnonzero(table.sunk[rows]).tolist()
        priorities[rows] = Scores.balanced(expected[rows], costs).sinking(sunk).priority
        copies[rows] = table.weights[rows]
        if len(rows) >= FEWEST_UNITS and labels[rows].any():
            inside[rows], ordered[rows] = Order(priorities[rows], *costs).share_read(BUDGET), 1
    pooled = Order(priorities, table.effort, table.lines).share_read(BUDGET, copies)
    return [
        float((read * counted) @ defects / (counted @ defects))
        for defects in labels.T
        for read, counted in ((pooled, np.sign(copies)), (inside, ordered))
    ]


def removals(
    tables: Sequence[UnitTable], recipe: Recipe, kept: Collection[str]
) -> Iterator[Network]:
    """The network on all features, and then on fewer and fewer, apart from those to be kept."""
    features = tables[0].features
    while True:
        yield (network := fit_units([table.only(features) for table in tables], recipe))
        by_strength = np.argsort(-strengths(network.linear, network.hidden))
        others = [features[at] for at in by_strength if features[at] not in kept]
        if len(others) <= FEWEST_FEATURES:
            return
        weakest = others[int(KEPT_EACH_ROUND * len(others)) :]
        features = tuple(name for name in features if name not in weakest)


def cross_validate(
    tables: Sequence[UnitTable], kept: Collection[str]
) -> Iterator[tuple[int, Floats]]:
    """For each round of removal: how many features are left, and each repository's figures."""
    folds = [
        removals([t for n, t in enumerate(tables) if n % FOLDS != fold], QUICK, kept)
        for fold in range(FOLDS)
    ]
    for networks in zip(*folds, strict=True):
        figures = [found(table, networks[n % FOLDS]) for n, table in enumerate(tables)]
        yield len(networks[0].features), np.array(figures)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--work", type=Path, required=True)
    options.add_argument("--remove", action="store_true", help="remove features, round by round")
    arguments = options.parse_args()
    clones = sorted(clone for clone in arguments.clones.iterdir() if clone.is_dir())
    _, tables = edits_and_units(clones, arguments.work)
    # The paper's forests are baselines, so their features stay whatever this model makes of them.
    kept = {name for name, feature in FEATURES.items() if feature.in_forests}
    print("| Features | Pooled | Inside a change | Keyword: pooled | Keyword: inside |")
    print("|--:|--:|--:|--:|--:|")
    for count, figures in cross_validate(tables, kept):
        print(
            f"| {count} | {' | '.join(f'{each:.3f}' for each in figures.mean(axis=0))} |",
            flush=True,
        )
        if not arguments.remove:
            return
    print("\nIn the order in which they go, when all the repositories choose:\n")
    left = tables[0].features
    for network in removals(tables, QUICK, kept):
        if gone := [name for name in left if name not in network.features]:
            print(f"To {len(network.features)}: {', '.join(gone)}")
        left = network.features
    print(f"Last: {', '.join(name for name in left if name not in kept)}")


if __name__ == "__main__":
    main()
