"""The gate: rank a change, weigh its inspection, and apply the policy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qa_gate.config import CONFIG_PATHS, Config
from qa_gate.errors import InputError, QaGateError
from qa_gate.files import read_bytes
from qa_gate.flags.accepting import accepted
from qa_gate.gate.acceptances import reviewers_acceptances
from qa_gate.gate.case import Case
from qa_gate.gate.freshness import spelling
from qa_gate.gate.own_records import own_records
from qa_gate.gate.verdict import Verdict, judge
from qa_gate.gate.weighing import Review, Scales
from qa_gate.git.repository import Repository
from qa_gate.history.project import Project, config_at, surviving_cache_faults
from qa_gate.inspection.records.files import record_paths
from qa_gate.inspection.records.record import RECORDS_FOLDER
from qa_gate.inspection.records.rounds import Inspection
from qa_gate.ranking.exposure import exposure_of
from qa_gate.ranking.pipeline import open_ranked
from qa_gate.ranking.result import Ranking

_UNREAD = "The reviews could not be read: {}"


@surviving_cache_faults
def check(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    paths: Sequence[str] = (),
    budget: float | None = None,
    trusted: str | None = None,
    review: Review | None = None,
    coverage: Sequence[Path | str] = (),
) -> Verdict:
    """Past inspections come from the commit `trusted`, or else from the merge base."""
    repository = project.repository
    with open_ranked(
        project, base, head, paths=paths, merging=True, budget=budget, coverage=coverage
    ) as ranked:
        scope, config = ranked.scope, ranked.config
        ranking, base = ranked.ranking, ranked.ranking.base
        if base is None:
            return Verdict(Case(ranking, config.gate))
        notes: list[str] = []
        if review and ranking.flags:
            try:
                ranking = _with_acceptances(ranking, review, config)
            except QaGateError as error:
                notes.append(_UNREAD.format(error))
        exposure = exposure_of(scope, ranking, config)
        own = own_records(
            repository.read_files(base, RECORDS_FOLDER),
            _records_at_head(repository, ranking, in_work_tree=head is None),
            review.number if review else None,
        )
        code = {*exposure.always_read, *(file.path for file in ranking.files)}
        inspections = [each for each in own.inspections if not paths or _concerns(each, code)]
        case = Case(ranking, config.gate, exposure, gates_flags=bool(config.flags.inspect))
        scales = Scales(scope, case, config, trusted or base)
        verdict = _weighed(scales, inspections, review)
        if review and verdict.status == "failed":
            verdict = replace(verdict, waiver=scales.waiver(review))
    config_problems = _config_problems(repository, base, ranking.head) if trusted else ()
    all_notes = tuple(dict.fromkeys((*notes, *verdict.notes)))
    return replace(verdict, problems=own.problems + config_problems, notes=all_notes)


def _with_acceptances(ranking: Ranking, review: Review, config: Config) -> Ranking:
    if (conversation := review.conversation()) is None:
        return ranking
    given = reviewers_acceptances(conversation, config.inspection.bots)
    return replace(ranking, flags=accepted(ranking.flags, given))


def _weighed(scales: Scales, inspections: Sequence[Inspection], review: Review | None) -> Verdict:
    """A committed record wins. Without one, the reviews are judged, or else only reported."""
    case = scales.case
    if inspections:
        return judge(replace(case, evidence=scales.records(inspections, review)))
    if review is None or case.harmless:
        return judge(case)
    if case.judges_reviews:
        return judge(replace(case, evidence=scales.reviews(review)))
    try:
        return judge(replace(case, observed=scales.reviews(review)))
    except QaGateError as error:
        return replace(judge(case), notes=(_UNREAD.format(error),))


def _records_at_head(
    repository: Repository, ranking: Ranking, in_work_tree: bool
) -> dict[str, bytes]:
    if not (in_work_tree and repository.has_work_tree):
        return repository.read_files(ranking.head, RECORDS_FOLDER)
    files = record_paths(repository.root / RECORDS_FOLDER)
    return {f"{RECORDS_FOLDER}/{file.name}": read_bytes(file) for file in files}


def _concerns(inspection: Inspection, paths: set[str]) -> bool:
    """In a monorepo, a record of other files is another job's business."""
    listed = {spelling(file.path) for record in inspection.records for file in record.files}
    return not listed or any(spelling(path) in listed for path in paths)


def _config_problems(repository: Repository, base: str, head: str) -> tuple[str, ...]:
    """The head's config is never obeyed, but once merged a broken one would stop every check."""
    try:
        if repository.read_files(base, *CONFIG_PATHS) != repository.read_files(head, *CONFIG_PATHS):
            config_at(repository, head)
    except InputError as error:
        return tuple(str(error).split("\n"))
    return ()
