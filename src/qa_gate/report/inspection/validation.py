"""The leave-one-out check in words and tables."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from qa_gate.inspection.records.rounds import record_name
from qa_gate.inspection.validation.leave_one_out import (
    FEWEST_TO_JUDGE,
    Assessment,
    SplitTest,
    Validation,
)
from qa_gate.inspection.validation.scores import Trial
from qa_gate.report.formats.layout import Block, Table, lay_out, literal
from qa_gate.report.inspection.data import padberg_data
from qa_gate.report.inspection.estimate import METHOD_NAMES, ranges_text
from qa_gate.text import counted, json_text, percent

_MOST_RUNS = 40
_POINTS = {"lower": "lower bound", "median": "median", "upper": "upper bound"}


def render_validation(validation: Validation, form: str = "text") -> str:
    if form == "json":
        return json_text(_as_json(validation))
    markdown = form == "markdown"
    blocks: list[Block] = [" ".join(_advice(validation.overall, validation))]
    blocks += map(_split_advice, validation.splits)
    if better := validation.thresholds:
        blocks.append(
            f"Padberg's estimates would be better chosen with `min_support: {better.min_support}` "
            f"and `min_share: {percent(better.min_share)}`."
        )
    blocks.append(_scores("All inspections", validation.overall))
    for domain, assessment in validation.domains.items() if len(validation.domains) > 1 else ():
        title = f"Domain {literal(domain, markdown)}" if domain else "No domain"
        blocks += [_scores(title, assessment), " ".join(_advice(assessment, validation))]
    if len(validation.trials) <= _MOST_RUNS:
        header = ["Record", "Found", "True", "Bayesian", "Signature", "Support", "Padberg"]
        rows = [_run(trial, markdown) for trial in validation.trials]
        blocks.append(Table("Each total, estimated from the others", header, rows))
    blocks.append(
        "Error and width are shares of the true total, over the inspections that a method answered."
    )
    return lay_out(blocks, markdown)


def _advice(assessment: Assessment, validation: Validation) -> Iterator[str]:
    runs, settings = counted(assessment.runs, "inspection"), validation.settings
    if assessment.trust is None:
        yield f"Too few to tell which method to trust: {runs}, and {FEWEST_TO_JUDGE} are needed."
        return
    score = assessment.scores[assessment.trust]
    yield (
        f"Method to trust: {METHOD_NAMES[assessment.trust]}. Over {runs}, its total was off by "
        f"{percent(score.error_on_all)} on average"
        + (
            "."
            if score.coverage is None
            else f", and {percent(score.coverage)} of its intervals held the truth."
        )
    )
    if assessment.trust != settings.headline and assessment.trust in ("bayes", "padberg"):
        yield f"`headline: {assessment.trust}` in the config puts it first."
    if assessment.point:
        errors_by_point = assessment.point_errors.items()
        errors = ", ".join(f"{_POINTS[p]} {e:.1%}" for p, e in errors_by_point)
        best = _POINTS[assessment.point]
        yield f"Of Padberg's point estimates, use the {best} (errors: {errors})."
    else:
        yield "Too few of Padberg's intervals were kept to choose a point estimate."


def _split_advice(test: SplitTest) -> str:
    key = test.key.replace("_", " ")
    if test.better is None:
        advice = f"Splitting the history by {key} makes no clear difference."
    elif test.better == test.in_use:
        advice = f"Keep the history {'split by' if test.in_use else 'pooled across'} {key}."
    elif test.better:
        advice = f"Split the history by {key}: add `{test.key}` to `split_by` in the config."
    else:
        advice = (
            f"Pool the history across {key}: remove `{test.key}` from `split_by` in the config."
        )
    pooled, split = (
        f"Bayesian {percent(scores['bayes'].error)}, Padberg {percent(scores['padberg'].error)} "
        f"on {scores['padberg'].answered} kept"
        for scores in (test.pooled, test.split)
    )
    return f"{advice} Errors when pooled: {pooled}. When split: {split}."


def _scores(title: str, assessment: Assessment) -> Table:
    rows = [
        [
            METHOD_NAMES[method],
            f"{score.answered} of {score.runs}",
            *map(percent, (score.error, score.coverage, score.width)),
        ]
        for method, score in assessment.scores.items()
    ]
    return Table(title, ["Method", "Answered", "Error", "Coverage", "Width"], rows)


def _run(trial: Trial, markdown: bool) -> list[str]:
    bayes, padberg = trial.methods["bayes"], trial.padberg
    signature = padberg.signature_at(trial.truth)
    return [
        literal(record_name(trial.inspection.name), markdown),
        str(trial.inspection.found),
        str(trial.truth),
        f"{bayes.total} ({bayes.low}–{bayes.high})",
        str(tuple(signature)) if signature else "-",
        f"{padberg.support} of {padberg.past}",
        f"{ranges_text(padberg.ranges)}{' (discarded)' if padberg.reason else ''}".strip(),
    ]


def _as_json(validation: Validation) -> dict[str, Any]:
    runs = []
    for trial in validation.trials:
        methods = {name: asdict(total) for name, total in trial.methods.items()}
        signature = trial.padberg.signature_at(trial.truth)
        methods["padberg"] |= padberg_data(trial.padberg)
        runs.append(
            {
                "record": trial.inspection.name,
                "domain": trial.inspection.domain,
                "found": trial.inspection.found,
                "true_total": trial.truth,
                "signature": signature._asdict() if signature else None,
                "methods": methods,
            }
        )
    better = validation.thresholds
    return {
        "schema": 1,
        "split_by": validation.settings.split_by,
        "overall": asdict(validation.overall),
        "domains": [{"domain": name, **asdict(each)} for name, each in validation.domains.items()],
        "splits": [asdict(test) for test in validation.splits],
        "thresholds": better and {"min_support": better.min_support, "min_share": better.min_share},
        "runs": runs,
    }
