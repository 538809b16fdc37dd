"""The gate: rank a change, weigh its inspection, and apply the policy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from qa_gate.api.project import Project, config_at
from qa_gate.api.ranking import rank
from qa_gate.config import CONFIG_PATHS
from qa_gate.errors import InputError
from qa_gate.gate.coverage import coverage, spelling
from qa_gate.gate.evidence import Evidence, People, harshest_estimate, objections_to
from qa_gate.gate.own_records import own_records, past_inspections
from qa_gate.gate.verdict import Verdict, Waiver, judge
from qa_gate.history.deepen import Origin
from qa_gate.history.repository import Repository
from qa_gate.hosts.host import Host, HostError, PullRequest
from qa_gate.inspection.files import read_bytes, record_paths
from qa_gate.inspection.records import RECORDS_FOLDER
from qa_gate.inspection.rounds import Inspection
from qa_gate.ranking.result import Ranking, SkippedFile
from qa_gate.source.kinds import Kind, content_kind

_MAX_RECOVERED_COMMITS = 50
_BY_CONTENT = {Kind.GENERATED, Kind.MINIFIED, Kind.BINARY, Kind.TOO_LARGE, Kind.UTF16, Kind.LFS}


@dataclass(frozen=True)
class Review:
    """A pull request as its host sees it now. The event may be old, if the job was run again."""

    host: Host
    number: int
    origin: Origin | None

    @cached_property
    def _pull_request(self) -> PullRequest:
        return self.host.pull_request(self.number)

    def people(self) -> People | None:
        if not self.host.token:
            return None
        return People(self._pull_request.author, self.host.reviewers(self.number))

    def waiver(self, label: str) -> Waiver | None:
        for applied in self._pull_request.labels if self.host.token else ():
            if applied.casefold() == label.casefold():
                who = self.host.labelled_by(self.number, applied)
                return Waiver(applied, who, who == self._pull_request.author)
        return None

    def recover(self, commits: Sequence[str]) -> None:
        """Fetch commits that a rebase left behind."""
        if self.origin and self.host.token:
            for commit in commits[:_MAX_RECOVERED_COMMITS]:
                with suppress(HostError):
                    self.origin.try_to_fetch(self.host.full_hash(commit))


def check(
    project: Project,
    base: str | None = None,
    head: str | None = None,
    paths: Sequence[str] = (),
    budget: float | None = None,
    trusted: str | None = None,
    review: Review | None = None,
) -> Verdict:
    """Past inspections come from the commit `trusted`, or else from the merge base."""
    repository = project.repository
    ranking = rank(project, base=base, head=head, paths=paths, budget=budget)
    if ranking.base is None:
        return Verdict(ranking, project.config.gate, None)
    own = own_records(
        repository.read_files(ranking.base, RECORDS_FOLDER),
        _records_at_head(repository, ranking, in_work_tree=head is None),
        review.number if review else None,
    )
    hidden = _hidden_code(project, ranking.base, ranking.skipped)
    code = {*hidden, *(file.path for file in ranking.files)}
    inspections = [each for each in own.inspections if not paths or _concerns(each, code)]
    evidence = None
    if inspections:
        evidence = _evidence(project, ranking, hidden, inspections, trusted or ranking.base, review)
    verdict = judge(ranking, evidence, project.config.gate, hidden)
    if review and verdict.status == "failed":
        verdict = replace(verdict, waiver=review.waiver(project.config.gate.waiver_label))
    config_problems = _config_problems(repository, ranking.base, ranking.head) if trusted else ()
    return replace(verdict, problems=own.problems + config_problems)


def _records_at_head(
    repository: Repository, ranking: Ranking, in_work_tree: bool
) -> dict[str, bytes]:
    if not (in_work_tree and repository.has_work_tree):
        return repository.read_files(ranking.head, RECORDS_FOLDER)
    files = record_paths(repository.root / RECORDS_FOLDER)
    return {f"{RECORDS_FOLDER}/{file.name}": read_bytes(file) for file in files}


def _hidden_code(project: Project, base: str, skipped: Sequence[SkippedFile]) -> tuple[str, ...]:
    """Files that were code until this change made them look generated, binary or too large."""
    suspects = {file.path for file in skipped if file.reason in _BY_CONTENT}
    if not suspects or project.config.gate.advisory:
        return ()
    objects, rules = project.repository.objects, project.rules(base).paths
    before = objects.read_files(
        entry
        for entry in objects.tree(base)
        if entry.path in suspects and rules.kind(entry.path) in (Kind.CODE, Kind.UNKNOWN)
    )
    return tuple(path for path, content in before.items() if content_kind(content) is Kind.CODE)


def _concerns(inspection: Inspection, paths: set[str]) -> bool:
    """In a monorepo, a record of other files is another job's business."""
    listed = {spelling(file.path) for record in inspection.records for file in record.files}
    return not listed or any(spelling(path) in listed for path in paths)


def _evidence(
    project: Project,
    ranking: Ranking,
    hidden: Sequence[str],
    inspections: Sequence[Inspection],
    trusted: str,
    review: Review | None,
) -> Evidence:
    repository = project.repository
    records = [record for inspection in inspections for record in inspection.records]
    covered = coverage(repository, ranking, hidden, records)
    if review and covered.lost_commits and not covered.complete:
        review.recover(covered.lost_commits)
        covered = coverage(repository, ranking, hidden, records)
    past = past_inspections(repository.read_files(trusted, RECORDS_FOLDER))
    estimate, number = harshest_estimate(inspections, past, ranking, project.config)
    review = None if project.config.gate.advisory else review
    return Evidence(
        records=tuple(name for inspection in inspections for name in inspection.names),
        estimate=estimate,
        deciding_number=number,
        coverage=covered,
        objections=tuple(objections_to(inspections, review.people())) if review else (),
        reviewers_checked=review is not None,
    )


def _config_problems(repository: Repository, base: str, head: str) -> tuple[str, ...]:
    """The head's config is never obeyed, but once merged a broken one would stop every check."""
    try:
        if repository.read_files(base, *CONFIG_PATHS) != repository.read_files(head, *CONFIG_PATHS):
            config_at(repository, head)
    except InputError as error:
        return tuple(str(error).split("\n"))
    return ()
