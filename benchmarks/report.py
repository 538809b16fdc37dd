"""Check `report` against git, `fixes`, `backtest` and the following year, and time it.

    python benchmarks/report.py CLONES --cache DIR

Times are CPU seconds of whole commands, with history mined. "First" has nothing else cached.
"""

import argparse
import json
import resource
from datetime import date
from math import inf
from pathlib import Path

from timing import QA_GATE, output

from qa_gate import api
from qa_gate.change.analyser import open_analyser
from qa_gate.evaluation.period.policies import THRESHOLDS, Trials, old_enough
from qa_gate.history.store.records import HORIZON, day_of
from qa_gate.ranking.models.adaptation import past_percentiles
from qa_gate.ranking.models.labels import is_reviewable
from qa_gate.ranking.models.network import starting_model

BACKTESTED = 60
SHARES = ("changes_share", "lines_share", "passing_defects_share")


def timed(clone, cache, *words):
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = spent()
    text = output(QA_GATE, *words, "--format=json", "--cache-dir", cache, cwd=clone)
    return spent() - start, json.loads(text)


def first_and_again(clone, cache, *words):
    for file in cache.glob("memo.sqlite*"):
        file.unlink()
    (first, result), (again, _) = (timed(clone, cache, *words) for _ in range(2))
    return first, again, result


def logged(clone, period, *options):
    days = f"--since-as-filter={period['since']}T00:00Z", f"--until={period['until']}T23:59:59Z"
    return set(output("git", "log", "--format=%H", *days, *options, cwd=clone).split())


def against_git(clone, project, result):
    """A merge of a long-lived branch gives way to that branch's changes."""
    with project.history(result["head"]) as history:
        changes = history.changes()
    carriers = {each.commit for each in changes if each.role == "carrier"}
    aside = {each.commit for each in changes if not each.on_main_line}
    for period in (result["period"], result["previous"]):
        line = logged(clone, period, "--first-parent")
        expected = (line | aside & logged(clone, period)) - carriers
        yield f"{period['changes']} of {len(expected)} ({len(line)} first-parent)"


def against_fixes(fixes, result):
    period = result["period"]
    listed = [
        (fix["commit"], next(iter(fix["introduced_by"]), None))
        for fix in fixes
        if period["since"] <= fix["date"] <= period["until"]
    ]
    escapes = [(each["fix"], each["change"]) for each in result["escapes"]]
    return f"{len(set(listed) & set(escapes))} of {len(listed)}, with {period['fixes']} counted"


def against_backtest(project):
    """On a period that ends with the last changes that the backtest can judge."""
    backtest = api.backtest(project, BACKTESTED, forests=False)
    trials = {trial.change.commit: trial for trial in backtest.trials}
    last = [trial.change for trial in backtest.trials if trial.change.on_main_line][-1]
    report = api.report(project, backtest.period[0], last.commit)
    flags = [
        set(trial.flags) == {flag.kind for flag in report.flags if flag.change == commit}
        for commit, trial in trials.items()
        if trial.change.position <= last.position
    ]
    places = []
    for escape in report.escapes:
        if escape.name is not None and (trial := trials.get(escape.change)):
            place = escape.path, escape.name, escape.line
            number = [unit[1:4] for unit in trial.units].index(place)
            told = escape.flag or (number in trial.told) == (escape.pointed != "missed")
            places.append(bool(told and trial.defects[number]))
    return f"flags {sum(flags)} of {len(flags)}, escapes {sum(places)} of {len(places)}"


def against_the_next_year(project):
    """Each policy as stated two years ago, and on the next year's changes, now all a year old."""

    def trials(changes, analyser):
        positions, network = {each.position for each in changes}, starting_model().edits
        percentiles = past_percentiles(positions, analyser.history, network, project.cache)
        changes = [each for each in changes if each.position in percentiles]
        return Trials(changes, percentiles, analyser, project.config)

    with open_analyser(project, project.repository.resolve("HEAD")) as analyser:
        changes = analyser.history.changes()
        end = changes[-1].time - HORIZON
        then = [each for each in changes if each.on_main_line and each.time <= end - HORIZON][-1]
        stated = trials(old_enough(changes[: then.position]), analyser.at(then.position))
        later = [c for c in changes[then.position :] if is_reviewable(c) and c.time <= end]
        shown = trials(later, analyser)
    print(f"  stated on {day_of(then.time)} from {stated.basis}\n  shown by {shown.basis}")
    for threshold in THRESHOLDS:
        both = [vars(each.shares(each.by_risk(threshold))) for each in (stated, shown)]
        for share in SHARES:
            yield share, threshold, *(each[share] for each in both)


def measure(clone, cache):
    _, fixes = timed(clone, cache, "fixes")
    project = api.Project.open(clone, cache_dir=cache)
    with project.history(project.repository.resolve("HEAD")) as history:
        changes = history.changes()
    first, again, result = first_and_again(clone, cache, "report")
    since = date.fromisoformat(result["period"]["since"])
    base = [each for each in changes if each.on_main_line and day_of(each.time) < since][-1]
    print(clone.name)
    print("  changes:", "; before: ".join(against_git(clone, project, result)))
    print("  fixes:", against_fixes(fixes["fixes"], result))
    shares = list(against_the_next_year(project))
    print("  backtest:", against_backtest(project))
    release = first_and_again(clone, cache, "rank", f"--base={base.commit}", "--head=HEAD")
    assert release[2]["release"]
    print(f"  first {first:.1f} s, release {release[0]:.1f} s: {first / release[0]:.2f}x")
    print(f"  again {again:.1f} s, release {release[1]:.1f} s: {again / release[1]:.2f}x")
    return [(clone.name, *row) for row in shares]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    clones = sorted(options.clones.iterdir())
    rows = [row for clone in clones for row in measure(clone, options.cache.resolve() / clone.name)]
    for share in SHARES:
        errors = sorted(
            (abs(stated - shown) / shown if shown else inf, name, threshold, stated, shown)
            for name, own, threshold, stated, shown in rows
            if own == share and None not in (stated, shown)
        )
        print(f"{share}: {sum(each[0] <= 0.2 for each in errors)} of {len(errors)} within a fifth")
        for error, name, threshold, stated, shown in (each for each in errors if each[0] > 0.2):
            print(f"  {name} at {threshold:g}: {stated:.3f}, then {shown:.3f}: {error:.0%} off")


if __name__ == "__main__":
    main()
