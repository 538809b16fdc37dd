"""Fit the starting model on a folder of clones, and write it into the package.

    python benchmarks/train.py CLONES --work DIR

Every clone in the folder is used. docs/ranking.md lists those behind the shipped model. DIR keeps
each one's cache and rows, so that a second run only fits; empty it after changing a feature.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from keyword_labels import keyword_defects
from training import Recipe, Table, UnitTable, as_json, fit, fit_units

from qa_gate.change.analyser import open_analyser
from qa_gate.config import Config
from qa_gate.evaluation.backtest.replay import old_enough, release_bounds, yearly_trees
from qa_gate.git.releases import release_points
from qa_gate.history.project import Project
from qa_gate.history.store.records import HORIZON
from qa_gate.ranking.features import FEATURES, measured, past
from qa_gate.ranking.features.subjects import (
    ChangedUnit,
    FileEdit,
    FileState,
    ReleasedUnit,
    UnitState,
)
from qa_gate.ranking.models.adaptation import adaptation, checkpoint, defects_of, past_edits
from qa_gate.ranking.models.examples import Examples
from qa_gate.ranking.models.labels import defects_by_change, is_reviewable
from qa_gate.ranking.models.network import STARTING_MODEL, StartingModel, starting_model
from qa_gate.ranking.models.scoring import DefaultModel

CHANGES, RELEASED = 6000, 400
DEFECTIVE, CLEAN = 500, 200
USUAL_FILES = 12
ADAPTED_EVERY = 200
"""In changes. Only cross-validation uses these corrections, and need not refit as `rank` does."""
UNITS = Recipe(decay=0.02, lasso=0.006)
PLAIN = Recipe(hidden=12, members=2, order_weight=0)
LINEAR = Recipe(hidden=0, members=1, order_weight=0, decay=0.003)
# A window of history does not know these of every file.
LIFELONG = {
    each.name for group in past.GROUPS for each in group.features if each.subject is FileState
}


def names_for(subject):
    """The features that can be measured on this kind of subject."""
    return tuple(sorted(name for name in FEATURES if issubclass(subject, FEATURES[name].subject)))


def table(names, examples, weight):
    columns = [
        (
            each.values,
            each.defects,
            *np.outer([weight(each), each.change.position], [1] * len(each.units)),
        )
        for each in examples
    ]
    values, defects, weights, changes = map(np.concatenate, zip(*columns, strict=True))
    return Table(names, values, defects, weights, changes.astype(int))


def sample(changes, size):
    """Each chosen change's chance of being chosen. Large ones cost the most, and get less."""
    chances = {c: min(1, size / len(changes)) * min(1, USUAL_FILES / c.files) for c in changes}
    return {c: chance for c, chance in chances.items() if int(c.commit[:8], 16) < chance * 16**8}


def late_defects(history, first):
    found = defaultdict(list)
    for defect in history.defects(first):
        if defect.known - history.change(defect.position).time > HORIZON:
            found[defect.position].append(defect)
    return found


def unit_table(analyser, edits):
    """Changes with a defect teach the most, so more of them are parsed, and weights undo that."""
    history = analyser.history
    judged = [change for change in old_enough(history) if is_reviewable(change)][-CHANGES:]
    defects = defects_by_change(history)
    chances = sample([change for change in judged if change.position in defects], DEFECTIVE)
    chances |= sample([change for change in judged if change.position not in defects], CLEAN)
    names = names_for(ChangedUnit)
    own, late, keyword = (
        list(Examples(analyser, names, labels=labels).changes(sorted(chances)))
        for labels in (defects_by_change, late_defects, keyword_defects)
    )

    def correction(example):
        known = history.at(checkpoint(example.known, ADAPTED_EVERY))
        values = example.values[:, [names.index(name) for name in edits.features]]
        return adaptation(known, edits, analyser.parser.cache).correction(edits, values)

    return UnitTable(
        **vars(table(names, own, lambda example: 1 / chances[example.change])),
        late_defects=np.concatenate([each.defects for each in late]),
        keyword_defects=np.concatenate([each.defects for each in keyword]),
        effort=np.concatenate([each.costs.effort for each in own]),
        lines=np.concatenate([each.costs.lines for each in own]),
        sunk=np.concatenate([np.isin(np.arange(len(each.units)), each.sunk) for each in own]),
        corrections=np.concatenate(list(map(correction, own))),
    )


def edit_table(analyser):
    history = analyser.history
    judged = [change for change in old_enough(history) if is_reviewable(change)][-CHANGES:]
    wanted = {change.position for change in judged}
    edits = past_edits(history, history.position - min(wanted) + 1)
    edits = [edit for edit in edits if edit.record.position in wanted]
    names = tuple(name for name in names_for(FileEdit) if name not in LIFELONG)
    changes = np.array([edit.record.position for edit in edits])
    return Table(
        names, measured(edits, names), defects_of(edits, history), np.ones(len(edits)), changes
    )


def tree_table(analyser):
    names = names_for(UnitState)
    trees = map(Examples(analyser, names).tree, yearly_trees(analyser.history)[-3:])
    return table(names, trees, lambda _: 1)


def release_table(analyser, points, start):
    """Each row's defects are divided by what its own change expects, which is also its weight.

    So the network that is fitted to them gives a factor.
    """
    own = tuple(name for name in names_for(ReleasedUnit) if name not in names_for(ChangedUnit))
    names, rows = start.units.features + own, []
    for each in Examples(analyser, names).releases(
        release_bounds(analyser.history, points, RELEASED)
    ):
        adapted = adaptation(analyser.history.at(each.known), start.edits, analyser.parser.cache)
        values, further = np.hsplit(each.values, [len(start.units.features)])
        expected = DefaultModel(start, adapted).score(values, each.costs).expected
        rows.append((further, each.defects / expected, expected, np.full(len(values), each.known)))
    return Table(own, *map(np.concatenate, zip(*rows, strict=True)))


def read(clone, work, make, *more):
    print(f"Reading {clone.name}", file=sys.stderr)
    project = Project.open(clone, Config(), work / clone.name)
    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        return make(analyser, *more)


def saved(clone, work, make, *more, kind=Table):
    """The table that a function makes of a clone, which is kept for the next run."""
    file = work / f"{clone.name}.{make.__name__}.npz"
    if not file.exists():
        np.savez_compressed(file, **vars(read(clone, work, make, *more)))
    columns = dict(np.load(file))
    return kind(**columns | {"features": tuple(columns["features"].tolist())})


def edits_and_units(clones, work):
    """The model of edits, and each clone's table of units, whose corrections rest on that."""
    edits = fit([saved(clone, work, edit_table) for clone in clones], PLAIN)
    return edits, [saved(clone, work, unit_table, edits, kind=UnitTable) for clone in clones]


def releases_of(clone, work, start):
    repository = Project.open(clone, Config(), work / clone.name).repository
    points = release_points(repository, repository.resolve("HEAD"), None)
    return read(clone, work, release_table, points, start)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--work", type=Path, required=True)
    options.add_argument("--output", type=Path, default=STARTING_MODEL)
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    clones = sorted(clone for clone in arguments.clones.iterdir() if clone.is_dir())
    edits, units = edits_and_units(clones, arguments.work)
    start = StartingModel(
        fit_units(units, UNITS),
        edits,
        fit([saved(clone, arguments.work, tree_table) for clone in clones], PLAIN),
        # Still the shipped one, since the new one is fitted on top of these.
        starting_model().releases,
    )
    releases = [releases_of(clone, arguments.work, start) for clone in clones]
    arguments.output.write_text(as_json(replace(start, releases=fit(releases, LINEAR))))
    defects = sum(rows.defects.sum() for rows in units)
    print(
        f"{len(clones)} repositories, {sum(len(rows.defects) for rows in units):,} units, ", end=""
    )
    print(f"{defects:,.0f} defects")


if __name__ == "__main__":
    main()
