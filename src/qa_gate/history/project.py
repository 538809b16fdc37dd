"""A repository together with its config and cache: what every command starts from."""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from qa_gate.cache.databases import CACHE_FAULTS, Cache
from qa_gate.config import CONFIG_PATHS, Config
from qa_gate.config.files import config_in, load_config
from qa_gate.config.ranking import ModelName
from qa_gate.errors import InputError
from qa_gate.git.repository import Repository
from qa_gate.history.mining.miner import mine
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.history import TABLES, History
from qa_gate.links import Links, links_to
from qa_gate.progress import Progress, no_progress
from qa_gate.workers import rare_collection

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Project:
    repository: Repository
    config: Config
    cache: Cache
    progress: Progress = no_progress

    @classmethod
    def open(
        cls,
        path: Path | str = ".",
        config: Config | None = None,
        cache_dir: Path | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """The config is the work tree's or, if a bare or sparse clone has none there, HEAD's."""
        repository = Repository(Path(path))
        config = config or _usual_config(repository)
        return cls(repository, config, Cache(cache_dir or repository.git_dir / "qa-gate"), progress)

    def configured(self, budget: float | None, model: ModelName | None = None) -> Config:
        """The config, with what a caller gave in place of its own values."""
        if budget is not None and not 0 < budget <= 1:
            raise InputError(f"The budget is a share above 0 and at most 1, not {budget}.")
        given = {"budget": budget, "model": model}
        return self.config.model_copy(update={key: given[key] for key in given if given[key]})

    def links(self) -> Links | None:
        """Pull requests belong to the repository that a fork was made from."""
        urls = filter(None, map(self.repository.remote_url, ("upstream", "origin")))
        return links_to(next(urls, ""), os.environ)

    def rules(self, commit: str, references: bool = True) -> MiningRules:
        objects = self.repository.objects
        return MiningRules.read(objects, objects.tree(commit), self.config, references, commit)

    @contextmanager
    def history(self, commit: str, rules: MiningRules | None = None) -> Iterator[History]:
        """What was known at a commit, given by its full hash. Mines what the cache lacks."""
        self.repository.require_history(commit)
        rules = rules or self.rules(commit)
        with (
            rare_collection(),
            closing(self.cache),
            closing(self.cache.history(rules.key, TABLES)) as database,
        ):
            yield mine(database, self.repository.objects, rules, commit, self.progress)


def _usual_config(repository: Repository) -> Config:
    if repository.has_work_tree:
        is_here = any((repository.root / name).exists() for name in CONFIG_PATHS)
        if is_here or not repository.is_sparse:
            return load_config(repository.root)
    # The HEAD of a bare repository often names a branch that was never pushed.
    branch = "HEAD" if repository.find("HEAD") else repository.default_branch()
    return config_at(repository, repository.resolve(branch)) if branch else Config()


def surviving_cache_faults(
    command: Callable[Concatenate[Project, Arguments], Result],
) -> Callable[Concatenate[Project, Arguments], Result]:
    """If the cache turns out corrupt, foreign, full or read-only, start again without it."""

    @functools.wraps(command)
    def run(project: Project, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return command(project, *args, **kwargs)
        except CACHE_FAULTS:
            project.cache.discard()
        return command(project, *args, **kwargs)

    return run


def config_at(repository: Repository, commit: str) -> Config:
    return config_in(repository.read_files(commit, *CONFIG_PATHS))
