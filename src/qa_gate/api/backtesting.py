"""Prove the ranking on a repository's own history."""

from qa_gate.api.project import Project, surviving_cache_faults
from qa_gate.errors import InputError
from qa_gate.evaluation.backtest import Replay
from qa_gate.evaluation.backtest_summary import Backtest, summarise
from qa_gate.ranking.network import starting_model
from qa_gate.ranking.parsing import Parser


@surviving_cache_faults
def backtest(
    project: Project,
    changes: int = 1000,
    head: str | None = None,
    whole_tree: bool = False,
    budget: float | None = None,
    forests: bool = True,
) -> Backtest:
    """Judge the last `changes` that are a year old or, with `whole_tree`, the last years' trees."""
    if changes < 1:
        raise InputError(f"A backtest needs at least one change, not {changes}.")
    config = project.configured(budget)
    tip = project.repository.resolve(head or "HEAD")
    rules = project.rules(tip)
    parser = Parser(project.repository.objects, project.cache, rules.paths, project.progress)
    with project.history(tip, rules) as history:
        by_lines = config.effort == "lines"
        replay = Replay(history, parser, starting_model(), by_lines, forests)
        trials = replay.trees() if whole_tree else replay.changes(changes)
    return summarise(trials, config.budget, whole_tree)
