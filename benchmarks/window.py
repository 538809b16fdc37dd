"""Compare `rank`, which mines a window, with the backtest, which mines all of history.

    python benchmarks/window.py CLONES --cache DIR [--changes 400]

Of each clone's last changes that are a year old, it ranks every defective one and a fifth of the
others, which then count five times.
"""

import argparse
from pathlib import Path

import numpy as np

from qa_gate import api
from qa_gate.change.analyser import open_analyser
from qa_gate.config import Config
from qa_gate.evaluation.backtest.baselines import OURS
from qa_gate.evaluation.backtest.found import Order
from qa_gate.evaluation.backtest.replay import Replay
from qa_gate.flags.edits import FINDERS

ONE_IN = 5


def past_defects(history, change):
    """Those of each file that it edits, from all of history."""
    edits = history.at(change.position).versions_with_pasts(change.position)
    return {version.path: past.fixes for version, past in edits}


def compare(clone, cache, count):
    project = api.Project.open(clone, Config(), cache)
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        replay = Replay(analyser, flags=tuple(FINDERS))
        trials = [
            trial
            for trial in replay.trials(replay.latest(count))
            if trial.change.on_main_line
            and trial.costs.lines.max() <= 2000
            and (trial.defects.any() or int(trial.change.commit, 16) % ONE_IN == 0)
        ]
        pasts = [past_defects(analyser.history, trial.change) for trial in trials]
    rows, inside, same_flags, same_pasts = [], [], [], []
    for trial, past in zip(trials, pasts, strict=True):
        ranking = api.rank(project, f"{trial.change.commit}~", trial.change.commit, code=False)
        own = {(unit.path, unit.name, unit.start_line): unit.priority for unit in ranking.units}
        if ranking.release or not all((u.path, u.name, u.start_line) in own for u in trial.units):
            continue
        orders = (
            trial.priorities[OURS],
            np.array([own[u.path, u.name, u.start_line] for u in trial.units]),
        )
        copies = np.full(len(trial.units), 1.0 if trial.defects.any() else ONE_IN)
        rows.append([*orders, *trial.costs, trial.defects, copies])
        if len(trial.units) >= 3:
            found = (Order(each, *trial.costs).share_read(0.2) @ trial.defects for each in orders)
            inside.append([*found, trial.defects.sum()])
        same_flags.append(sorted({flag.kind for flag in ranking.flags}) == list(trial.flags))
        same_pasts += [f.past_defects == past[f.path] for f in ranking.files if f.path in past]
    *orders, effort, lines, defects, copies = map(np.concatenate, zip(*rows, strict=True))
    pooled = [
        Order(each, effort, lines).share_read(0.2, copies) @ defects / defects.sum()
        for each in orders
    ]
    *within, total = np.sum(inside, axis=0)
    return [
        len(rows),
        defects.sum(),
        *pooled,
        *np.divide(within, total),
        np.mean(same_flags),
        np.mean(same_pasts),
    ]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--cache", type=Path, required=True)
    options.add_argument("--changes", type=int, default=400)
    arguments = options.parse_args()
    print("changes, defects; pooled, whole and window; inside, likewise; same flags; same pasts")
    rows = []
    for clone in sorted(arguments.clones.iterdir()):
        rows.append(compare(clone, arguments.cache / clone.name, arguments.changes))
        print(clone.name, *(f"{value:.3f}" for value in rows[-1]), flush=True)
    print("mean", *(f"{value:.3f}" for value in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
