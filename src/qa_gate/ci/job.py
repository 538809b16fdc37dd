"""One run of `check`, locally or in CI: find the range and the policy, check, and publish."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

from qa_gate.ci.review import HostedReview, NoReview
from qa_gate.ci.status import CommitStatus
from qa_gate.errors import InputError
from qa_gate.files import decode, read_bytes
from qa_gate.gate.case import Case
from qa_gate.gate.checking import check
from qa_gate.gate.verdict import Verdict
from qa_gate.git.remote import Remote
from qa_gate.git.repository import Repository
from qa_gate.history.ahead import mine_ahead
from qa_gate.history.project import Project, config_at
from qa_gate.hosts.comments import Outcome, marker, publish
from qa_gate.hosts.detect import detect_host, in_ci
from qa_gate.hosts.host import Event, Host, HostError, Skipped
from qa_gate.progress import Progress, no_progress

_GITHUB_COMMENT_SIZE = 65_000
_MAX_KEY = 500


@dataclass(frozen=True)
class Request:
    folder: Path = Path()
    base: str | None = None
    head: str | None = None
    paths: Sequence[str] = ()
    """As typed in `folder`."""
    budget: float | None = None
    coverage: Sequence[Path] = ()
    policy_from: str | None = None
    """Where the config, the template and past inspections come from; in CI, the default branch."""
    fetch: bool = False
    comment: bool = True
    comment_key: str | None = None
    cache_dir: Path | None = None
    status: str | None = None
    """The name of a commit status to post the verdict as."""

    @property
    def key(self) -> str:
        return self.comment_key or " ".join(self.paths)


@dataclass(frozen=True)
class Job:
    verdict: Verdict
    markdown: Callable[[], str]
    """Rendered on demand, which spares a local run the template engine."""
    enforced: bool
    """Whether the verdict decides the exit status."""
    warnings: Sequence[str]
    comment: Outcome = "off"
    annotate: bool = False
    merged: bool = False
    """Whether the job looked at what is in already, such as a push to the default branch."""
    status_posted: bool = False
    """Then the status blocks the merge, and the job need not fail."""


def run_job(
    request: Request, environment: Mapping[str, str], progress: Progress = no_progress
) -> Job | Skipped:
    host = detect_host(environment)
    event = host.event() if host else None
    if isinstance(event, Skipped):
        if host and request.status and event.queued:
            host.set_status(event.queued, request.status, "success", event.reason.capitalize())
        return event
    event = _with_current_base(host, event) if host and event else None
    if not (request.status and host and event and event.pull_request):
        return _run(request, environment, progress, host, event)
    status = CommitStatus(host, request.status, event)
    with status.while_checking():
        job = _run(request, environment, progress, host, event)
    posted = status.conclude(job.verdict)
    return replace(job, warnings=[*job.warnings, *status.warnings], status_posted=posted)


def _with_current_base(host: Host, event: Event) -> Event:
    """A job that is run again has its old event, from before any change of the base."""
    if event.pull_request and host.token:
        with suppress(HostError):
            if (base := host.pull_request(event.pull_request).base) != event.base_branch:
                return replace(event, base_branch=base, base=None)
    return event


def _run(
    request: Request,
    environment: Mapping[str, str],
    progress: Progress,
    host: Host | None,
    event: Event | None,
) -> Job:
    repository = Repository(request.folder)
    paths = [repository.from_top(path, request.folder) for path in request.paths]
    request = replace(request, paths=paths)
    if len(request.key) > _MAX_KEY:
        raise InputError(f"The comment key is over {_MAX_KEY} characters. Give a shorter one.")
    remote, event = _fetch(repository, request, host, event) if request.fetch else (None, event)
    repository = Repository(request.folder) if remote else repository
    trusted = _trusted(repository, request, event, in_ci(environment))
    config = config_at(repository, trusted) if trusted else None
    project = Project.open(request.folder, config, request.cache_dir, progress)
    base, head, review = (
        request.base,
        request.head or ("HEAD" if in_ci(environment) else None),
        None,
    )
    if host and event:
        head = repository.resolve(request.head or event.head)
        base = base or _base_of(repository, event, head)
        if event.pull_request:
            review = HostedReview(host, event.pull_request, remote, project.config.inspection.bots)
    judged = review or (NoReview() if event and event.enforced else None)
    verdict = check(
        project, base, head, request.paths, request.budget, trusted, judged, request.coverage
    )
    merged = bool(event and not judged and not request.base)
    if merged:
        # What was pushed is in already, and only a pull request has a review to judge.
        verdict = Verdict(Case(verdict.ranking, project.config.gate))
        # Nobody waits for this job, and pull requests start from its cache.
        mine_ahead(project, verdict.ranking.head)
    case = verdict.case
    warnings = [*verdict.ranking.warnings, *verdict.notes]
    if host and not host.token and review and (case.judges_reviews or case.exposure.flags):
        warnings.append(f"No review can be read without a token. {host.token_advice}")
    markdown = cache(
        lambda: _markdown(project, verdict, trusted, host, review, request.key, warnings)
    )
    if not event or not review:
        return Job(verdict, markdown, enforced=True, warnings=warnings, merged=merged)
    wanted = verdict.worth_a_comment(project.config.comment)
    outcome: Outcome = "off"
    if request.comment:
        outcome = _comment(review, verdict.ranking.head, request.key, markdown(), wanted, warnings)
    annotate = wanted and event.enforced and project.config.comment.annotations
    return Job(verdict, markdown, event.enforced, warnings, outcome, annotate)


def _fetch(
    repository: Repository, request: Request, host: Host | None, event: Event | None
) -> tuple[Remote, Event | None]:
    if host and event:
        server = urljoin(host.links.base, "/")
        remote = Remote(repository.root, server, host.git_login, event.upstream or "origin")
        if event.upstream:
            event = replace(event, default_branch=remote.default_branch())
        branches = {event.default_branch, event.base_branch or event.default_branch}
        remote.deepen(sorted(branches), event.head)
    else:
        remote = Remote(repository.root)
        remote.deepen([remote.default_branch()], repository.resolve(request.head or "HEAD"))
    return remote, event


def _trusted(repository: Repository, request: Request, event: Event | None, ci: bool) -> str | None:
    """The commit that the policy comes from. On a developer's machine it is the work tree's."""
    if request.policy_from:
        return repository.resolve(request.policy_from)
    if event:
        return _branch_tip(repository, event.default_branch)
    return _branch_tip(repository, repository.default_branch()) if ci else None


def _branch_tip(repository: Repository, branch: str | None) -> str:
    """Full ref names, the remote's first: a fork's branch or a tag may bear the same name."""
    for ref in (f"refs/remotes/origin/{branch}", f"refs/heads/{branch}"):
        if ref in repository.branches:
            return repository.resolve(ref)
    name = f"the branch {branch}" if branch else "its default branch"
    raise InputError(f"This clone lacks {name}. Add --fetch, or check out all of history.")


def _base_of(repository: Repository, event: Event, head: str) -> str:
    if event.base and (named := repository.find(event.base)):
        return named
    if event.pull_request:
        # The event's base can be older than the branch, and the test merge can be with the branch
        # that the pull request was aimed at before.
        return _branch_tip(repository, event.base_branch)
    default = _branch_tip(repository, event.default_branch)
    if not repository.is_ancestor(head, default):
        return default
    return next(iter(repository.parents(head)), head)


def _markdown(
    project: Project,
    verdict: Verdict,
    trusted: str | None,
    host: Host | None,
    review: HostedReview | None,
    key: str,
    warnings: list[str],
) -> str:
    from qa_gate.report.gate import comment

    settings = project.config.comment
    size = host.max_comment_size - len(marker(key)) if host else _GITHUB_COMMENT_SIZE
    links = host.links if host else None
    if review:
        links = review.host.links.for_pull_request(review.number)

    def render(template: str | None) -> str:
        return comment.render(verdict, size, links, template, settings.experts, key)

    if settings.template:
        try:
            return render(_read_template(project.repository, settings.template, trusted))
        # A template can raise anything, and must not block the pull request that mends it.
        except Exception as error:
            warnings.append(f"{settings.template}: {error}. The built-in template was used.")
    return render(None)


def _read_template(repository: Repository, path: str, trusted: str | None) -> str:
    if trusted is None:
        return decode(read_bytes(repository.root / path), path)
    name = Path(path).as_posix()
    if (content := repository.read_files(trusted, name).get(name)) is None:
        raise InputError("there is no such file on the branch that the policy comes from")
    return decode(content, path)


def _comment(
    review: HostedReview, head: str, key: str, markdown: str, create: bool, warnings: list[str]
) -> Outcome:
    """The verdict stands whether or not it can be posted."""
    host = review.host
    try:
        if not host.token:
            raise HostError("there is no token", 401)
        return publish(host, review.number, head, key, markdown, create)
    except HostError as error:
        advice = host.token_advice if error.refused else "Run the job again to post it."
        warnings.append(f"The comment was not posted: {error}. {advice}")
        return "failed"
