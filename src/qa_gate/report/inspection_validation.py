"""The leave-one-out check in words and tables."""

from collections.abc import Iterator

from qa_gate.inspection.rounds import record_name
from qa_gate.inspection.scores import Trial
from qa_gate.inspection.validation import FEWEST_TO_JUDGE, Findings, SplitTest, Validation
from qa_gate.report.inspection import METHOD_NAMES, ranges_text
from qa_gate.report.layout import Block, Table, lay_out, literal, percent
from qa_gate.report.text import counted

_MOST_RUNS = 40
_POINTS = {"lower": "lower bound", "median": "median", "upper": "upper bound"}


def render(validation: Validation, markdown: bool = False) -> str:
    blocks: list[Block] = [" ".join(_advice(validation.overall, validation))]
    blocks += map(_split_advice, validation.splits)
    if better := validation.thresholds:
        blocks.append(
            f"Padberg's estimates would be better chosen with `min_support: {better.min_support}` "
            f"and `min_share: {percent(better.min_share)}`."
        )
    blocks.append(_scores("All inspections", validation.overall))
    for domain, findings in validation.domains.items() if len(validation.domains) > 1 else ():
        title = f"Domain {literal(domain, markdown)}" if domain else "No domain"
        blocks += [_scores(title, findings), " ".join(_advice(findings, validation))]
    if len(validation.trials) <= _MOST_RUNS:
        header = ["Record", "Found", "True", "Bayesian", "Signature", "Support", "Padberg"]
        rows = [_run(trial, markdown) for trial in validation.trials]
        blocks.append(Table("Each total, estimated from the others", header, rows))
    blocks.append(
        "Error and width are shares of the true total, over the inspections that a method answered."
    )
    return lay_out(blocks, markdown)


def _advice(findings: Findings, validation: Validation) -> Iterator[str]:
    runs, settings = counted(findings.runs, "inspection"), validation.settings
    if findings.trust is None:
        yield f"Too few to tell which method to trust: {runs}, and {FEWEST_TO_JUDGE} are needed."
        return
    score = findings.scores[findings.trust]
    yield (
        f"Method to trust: {METHOD_NAMES[findings.trust]}. Over {runs}, its total was off by "
        f"{percent(score.error_on_all)} on average"
        + (
            "."
            if score.coverage is None
            else f", and {percent(score.coverage)} of its intervals held the truth."
        )
    )
    if findings.trust != settings.headline and findings.trust in ("bayes", "padberg"):
        yield f"`headline: {findings.trust}` in the config puts it first."
    if findings.point:
        errors = ", ".join(f"{_POINTS[p]} {e:.1%}" for p, e in findings.point_errors.items())
        yield f"Of Padberg's point estimates, use the {_POINTS[findings.point]} (errors: {errors})."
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


def _scores(title: str, findings: Findings) -> Table:
    rows = [
        [
            METHOD_NAMES[method],
            f"{score.answered} of {score.runs}",
            *map(percent, (score.error, score.coverage, score.width)),
        ]
        for method, score in findings.scores.items()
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
