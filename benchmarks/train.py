"""Fit the starting model on a folder of clones, and write it into the package.

    python benchmarks/train.py CLONES --work DIR

Every clone in the folder is used. docs/ranking.md lists those behind the shipped model. DIR keeps
each one's cache and rows, so that a second run only fits; empty it after changing a feature.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from qa_gate.api.project import Project
from qa_gate.config import Config
from qa_gate.evaluation.backtest import old_enough, yearly_trees
from qa_gate.ranking.adaptation import defects_of, past_edits
from qa_gate.ranking.examples import defects_by_change, examples, is_reviewable, tree_example
from qa_gate.ranking.features import as_matrix
from qa_gate.ranking.network import STARTING_MODEL
from qa_gate.ranking.parsing import Parser
from qa_gate.ranking.training import Table, fit_starting_model

CHANGES = 6000
DEFECTIVE, CLEAN = 600, 250
USUAL_FILES = 12


def table(rows, defects, weights, changes):
    names = sorted(rows[0])
    columns = (np.array(column) for column in (defects, weights, changes))
    return Table(tuple(names), as_matrix(rows, names), *columns)


def sample(changes, size):
    """Each chosen change's chance of being chosen. Large ones cost the most, and get less."""
    chances = {c: min(1, size / len(changes)) * min(1, USUAL_FILES / c.files) for c in changes}
    return {c: chance for c, chance in chances.items() if int(c.commit[:8], 16) < chance * 16**8}


def unit_table(history, parser):
    """Changes with a defect teach the most, so more of them are parsed, and weights undo that."""
    judged = [change for change in old_enough(history) if is_reviewable(change)][-CHANGES:]
    defects = defects_by_change(history)
    chances = sample([change for change in judged if change.position in defects], DEFECTIVE)
    chances |= sample([change for change in judged if change.position not in defects], CLEAN)
    found = [
        (row, label, 1 / chances[example.change], example.change.position)
        for example in examples(sorted(chances), history, parser)
        for row, label in zip(example.features, example.defects, strict=True)
    ]
    return table(*zip(*found, strict=True))


def edit_table(history):
    judged = [change for change in old_enough(history) if is_reviewable(change)][-CHANGES:]
    wanted = {change.position for change in judged}
    edits = past_edits(history, history.position - min(wanted) + 1)
    edits = [edit for edit in edits if edit.change.position in wanted]
    rows, changes = [edit.features for edit in edits], [edit.change.position for edit in edits]
    return table(rows, defects_of(edits, history), [1.0] * len(edits), changes)


def tree_table(history, parser):
    found = [
        (row, label, 1.0, change.position)
        for change in yearly_trees(history)[-3:]
        for tree in [tree_example(change, history, parser)]
        for row, label in zip(tree.features, tree.defects, strict=True)
    ]
    return table(*zip(*found, strict=True))


def tables_of(clone, work):
    files = {name: work / f"{clone.name}.{name}.npz" for name in ("units", "edits", "tree")}
    if not all(file.exists() for file in files.values()):
        print(f"Reading {clone.name}", file=sys.stderr)
        project = Project.open(clone, Config(), work / clone.name)
        head = project.repository.resolve("HEAD")
        rules = project.rules(head)
        parser = Parser(project.repository.objects, project.cache, rules.paths, project.progress)
        with project.history(head, rules) as history:
            made = (unit_table(history, parser), edit_table(history), tree_table(history, parser))
        for file, rows in zip(files.values(), made, strict=True):
            np.savez_compressed(file, **vars(rows))
    saved = [dict(np.load(file)) for file in files.values()]
    return [Table(**rows | {"features": tuple(rows["features"].tolist())}) for rows in saved]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--work", type=Path, required=True)
    options.add_argument("--output", type=Path, default=STARTING_MODEL)
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    clones = sorted(clone for clone in arguments.clones.iterdir() if clone.is_dir())
    units, edits, trees = zip(*(tables_of(clone, arguments.work) for clone in clones), strict=True)
    arguments.output.write_text(fit_starting_model(units, edits, trees).as_json())
    defects = sum(rows.defects.sum() for rows in units)
    print(
        f"{len(clones)} repositories, {sum(len(rows.defects) for rows in units):,} units, ", end=""
    )
    print(f"{defects:,.0f} defects")


if __name__ == "__main__":
    main()
