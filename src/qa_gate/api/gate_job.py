"""One run of `check`, locally or in CI: find the range and the policy, check, and publish."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

from qa_gate.api.gate import Review, check
from qa_gate.api.paths import from_top
from qa_gate.api.project import Project, config_at
from qa_gate.config.documents import decode
from qa_gate.errors import InputError
from qa_gate.gate.verdict import Verdict
from qa_gate.history.deepen import Origin
from qa_gate.history.progress import Progress, no_progress
from qa_gate.history.repository import Repository
from qa_gate.hosts.comments import Outcome, marker, publish
from qa_gate.hosts.detect import detect_host, in_ci
from qa_gate.hosts.host import Event, Host, HostError, Skipped
from qa_gate.inspection.files import read_bytes
from qa_gate.report.ranking_words import unread_warning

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
    policy_from: str | None = None
    """Where the config, the template and past inspections come from; in CI, the default branch."""
    fetch: bool = False
    comment: bool = True
    comment_key: str | None = None
    cache_dir: Path | None = None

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


def run_job(
    request: Request, environment: Mapping[str, str], progress: Progress = no_progress
) -> Job | Skipped:
    host = detect_host(environment)
    event = host.event() if host else None
    if isinstance(event, Skipped):
        return event
    repository = Repository(request.folder)
    paths = [from_top(repository, path, request.folder) for path in request.paths]
    request = replace(request, paths=paths)
    if len(request.key) > _MAX_KEY:
        raise InputError(f"The comment key is over {_MAX_KEY} characters. Give a shorter one.")
    if host and event:
        return _run_on_host(request, repository, host, event, progress)
    return _run_without_host(request, repository, in_ci(environment), progress)


def _run_without_host(
    request: Request, repository: Repository, ci: bool, progress: Progress
) -> Job:
    trusted = None
    if request.fetch:
        origin = Origin(repository.root)
        origin.deepen([origin.default_branch()], repository.resolve(request.head or "HEAD"))
        repository = Repository(request.folder)
    if request.policy_from:
        trusted = repository.resolve(request.policy_from)
    elif ci:
        trusted = _branch_tip(repository, repository.default_branch())
    project = _project(request, repository, trusted, progress)
    head = request.head or ("HEAD" if ci else None)
    verdict = check(project, request.base, head, request.paths, request.budget, trusted)
    warnings = _gaps_in_history(verdict)
    markdown = cache(lambda: _markdown(project, verdict, trusted, None, request.key, warnings))
    return Job(verdict, markdown, enforced=True, warnings=warnings)


def _run_on_host(
    request: Request, repository: Repository, host: Host, event: Event, progress: Progress
) -> Job:
    origin = None
    if request.fetch:
        origin = Origin(repository.root, urljoin(host.links.base, "/"), host.git_token)
        branches = {event.default_branch, event.base_branch or event.default_branch}
        origin.deepen(sorted(branches), event.head)
        repository = Repository(request.folder)
    trusted = (
        repository.resolve(request.policy_from)
        if request.policy_from
        else _branch_tip(repository, event.default_branch)
    )
    project = _project(request, repository, trusted, progress)
    head = repository.resolve(request.head or event.head)
    base = request.base or _base_of(repository, event, head)
    review = Review(host, event.pull_request, origin) if event.pull_request else None
    verdict = check(project, base, head, request.paths, request.budget, trusted, review)
    if not review and not request.base:
        # What was pushed is in already, and only a pull request has a review to judge.
        verdict = Verdict(verdict.ranking, verdict.settings, None)
    warnings = _gaps_in_history(verdict)
    markdown = cache(lambda: _markdown(project, verdict, trusted, host, request.key, warnings))
    if not review:
        return Job(verdict, markdown, enforced=True, warnings=warnings)
    wanted = verdict.worth_a_comment(project.config.comment)
    outcome: Outcome = "off"
    if request.comment:
        outcome = _comment(review, head, request.key, markdown(), wanted, warnings)
    annotate = wanted and event.enforced and project.config.comment.annotations
    return Job(verdict, markdown, event.enforced, warnings, outcome, annotate)


def _gaps_in_history(verdict: Verdict) -> list[str]:
    return [unread_warning(verdict.ranking)] if verdict.ranking.unread else []


def _project(
    request: Request, repository: Repository, trusted: str | None, progress: Progress
) -> Project:
    config = config_at(repository, trusted) if trusted else None
    return Project.open(request.folder, config, request.cache_dir, progress)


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
        # The event's own base can be older than the test merge's, and take in others' changes.
        parents = repository.parents(repository.resolve("HEAD"))
        if parents[1:] == [head]:
            return parents[0]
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
    key: str,
    warnings: list[str],
) -> str:
    from qa_gate.report import gate_markdown

    settings = project.config.comment
    size = host.max_comment_size - len(marker(key)) if host else _GITHUB_COMMENT_SIZE

    def render(template: str | None) -> str:
        links = host.links if host else None
        return gate_markdown.render(verdict, size, links, template, settings.experts, key)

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
    review: Review, head: str, key: str, markdown: str, create: bool, warnings: list[str]
) -> Outcome:
    """The verdict stands whether or not it can be posted."""
    host = review.host
    try:
        if not host.token:
            raise HostError("there is no token", 401)
        return publish(host, review.number, head, key, markdown, create)
    except HostError as error:
        refused = error.status in (401, 403, 404)
        advice = host.token_advice if refused else "Run the job again to post it."
        warnings.append(f"The comment was not posted: {error}. {advice}")
        return "failed"
