"""Backtest each clone in a folder, and print the tables of docs/ranking.md.

    python benchmarks/ranking.py CLONES --cache DIR [--all | --releases] [--trailers | --keywords]

None of the clones should be among those that the starting model was fitted on.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from keyword_labels import keyword_defects

from qa_gate import api
from qa_gate.change.analyser import open_analyser
from qa_gate.config import Config
from qa_gate.evaluation.backtest.baselines import OURS
from qa_gate.evaluation.backtest.replay import Replay
from qa_gate.evaluation.backtest.summary import summarise
from qa_gate.git.releases import release_points
from qa_gate.history.store.history import History
from qa_gate.ranking.budget import select
from qa_gate.ranking.models.labels import defects_by_change
from qa_gate.ranking.models.scoring import Scores


def print_table(title, backtests, rows):
    """Each row is a name, and what gives its figure for one backtest."""
    print(
        f"\n{title}\n\n| | {' | '.join(backtests)} | mean |\n|---|{'--:|' * (len(backtests) + 1)}"
    )
    for name, figure in rows.items():
        values = list(map(figure, backtests.values()))
        cells = [f"{value:.2f}" if value < 10 else f"{value:.0f}" for value in values]
        print(f"| {name} | {' | '.join(cells)} | {np.mean(values):.3f} |")


def by_method(backtests, figure):
    methods = enumerate(next(iter(backtests.values())).methods)
    return {m.name: lambda backtest, n=n: figure(backtest.methods[n]).value for n, m in methods}


def count_only_trailers(clone):
    """Have the backtest's labels, and nothing else, ignore fixes that name no cause in `Fixes:`."""
    log = subprocess.check_output(["git", "log", "-z", "--format=%H %B"], cwd=clone)
    trailer = re.compile(rb"(?m)^Fixes: ([0-9a-f]{7,40})\b")
    named = {entry[:40].decode(): trailer.findall(entry) for entry in log.split(b"\0")}

    def labels(history: History, first):
        found = defaultdict(list)
        for position, defects in defects_by_change(history, first).items():
            for defect in defects:
                causes = (
                    history.change_of(name.decode())
                    for name in named[history.change(defect.fix).commit]
                )
                if history.change(position) in causes:
                    found[position].append(defect)
        return found

    return labels


def add_swapped_costs(trial):
    """Two more orders, which tell what the model earns from what the balanced cost does."""
    costs, lines = trial.costs, "lines / effort"
    expected = np.array([unit.expected_defects for unit in trial.units])
    # The addend gives a change that only deletes something to balance.
    added = trial.priorities[lines] * costs.combined + 1e-6
    for name, like, priorities in (
        ("qa-gate, fixed cost", OURS, expected / costs.combined),
        ("lines / balanced cost", lines, Scores.balanced(added, costs).priority),
    ):
        trial.priorities[name], trial.densities[name] = priorities, trial.densities[like]


def selected_share(backtest):
    """The mean of the larger of its two shares, over the changes in which some unit fits."""
    shares = []
    for trial in backtest.trials:
        costs = np.array(trial.costs) / np.sum(trial.costs, axis=1, keepdims=True)
        if (costs.max(axis=0) <= backtest.budget).any():
            chosen = select(trial.priorities[OURS], trial.costs, backtest.budget)
            shares.append(costs[:, chosen].sum(axis=1).max())
    return np.mean(shares)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--cache", type=Path, required=True)
    options.add_argument("--changes", type=int, default=1000)
    options.add_argument("--all", action="store_true", help="judge rankings of the whole tree")
    options.add_argument("--releases", action="store_true", help="judge rankings of releases")
    options.add_argument("--trailers", action="store_true", help="count only `Fixes:` causes")
    options.add_argument("--keywords", action="store_true", help="judge by plain keyword fixes")
    options.add_argument("--no-forests", action="store_true")
    arguments = options.parse_args()
    if arguments.keywords and (arguments.all or arguments.releases or arguments.trailers):
        options.error("--keywords judges single changes, and by no other labels")
    backtests = {}
    for clone in sorted(arguments.clones.iterdir()):
        print(f"Replaying {clone.name}", file=sys.stderr)
        project = api.Project.open(clone, Config(), arguments.cache / clone.name)
        labels = keyword_defects if arguments.keywords else defects_by_change
        if arguments.trailers:
            labels = count_only_trailers(clone)
        tip = project.repository.resolve("HEAD")
        tags = release_points(project.repository, tip, None) if arguments.releases else None
        with open_analyser(project, tip) as analyser:
            subject = {"whole_tree": arguments.all, "releases": arguments.releases}
            replay = Replay(analyser, forests=not arguments.no_forests, labels=labels, **subject)
            trials = replay.trials(replay.latest(arguments.changes, tags or ()))
        for trial in () if arguments.all else trials:
            add_swapped_costs(trial)
        backtests[clone.name] = summarise(trials, replay.budget, arguments.all, tags)
    print_table("Pooled", backtests, by_method(backtests, lambda method: method.found))
    facts = {
        "defects": lambda b: b.defects,
        "expected / observed": lambda b: b.calibration.value,
        "the paper's ddr": lambda b: b.methods[0].pooled["ddr"].value,
        "lines that ddr reads": lambda b: b.methods[0].pooled["lines"].value,
    }
    if arguments.releases:
        print_table("Inside a release", backtests, by_method(backtests, lambda m: m.found_within))
        facts |= {
            "releases": lambda b: len(b.trials),
            "defects in all it said to read": lambda b: b.told.caught.value,
            "lines in that": lambda b: b.told.lines.value,
        }
    elif arguments.all:
        facts["whole files, in the order listed"] = lambda b: b.whole_files.value
    else:
        print_table("Inside a change", backtests, by_method(backtests, lambda m: m.found_within))
        orders = next(iter(backtests.values())).gating
        print_table(
            "AUC of whole changes",
            backtests,
            {n: lambda b, n=n: b.gating[n].auc.value for n in orders},
        )
        print_table(
            "Defects in the first quarter of changes",
            backtests,
            {n: lambda b, n=n: b.gating[n].top_quarter.value for n in orders},
        )
        facts |= {
            "cost of the selection, where a unit fits": selected_share,
            "defects in all it said to read": lambda b: b.told.caught.value,
            "lines in that": lambda b: b.told.lines.value,
        }
        print_fix_rates([trial for backtest in backtests.values() for trial in backtest.trials])
    print_table("qa-gate", backtests, facts)


def print_fix_rates(trials):
    stated = sorted((t.fix_rate.similar, t.defects.any()) for t in trials if t.fix_rate)
    print(f"\nThe rate of later fixes, stated for {len(stated)} of {len(trials)} changes\n")
    for fifth in np.array_split(np.array(stated), 5):
        print("said {:.3f}, observed {:.3f}".format(*fifth.mean(axis=0)))


if __name__ == "__main__":
    main()
