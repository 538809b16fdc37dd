"""A repository together with its config and cache: what every command starts from."""

import functools
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from qa_gate.cache.databases import CACHE_FAULTS, Cache, Holding
from qa_gate.cache.keys import Stage
from qa_gate.config import CONFIG_PATHS, Config
from qa_gate.config.files import config_in, load_config
from qa_gate.config.ranking import ModelName
from qa_gate.errors import ForestsMissingError, InputError
from qa_gate.git.repository import Repository
from qa_gate.history.mining.miner import Miner
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.history import TABLES, History
from qa_gate.history.window import line
from qa_gate.history.window.joined import JoinedHistory
from qa_gate.history.window.miner import WindowMiner, window_key
from qa_gate.history.window.old_files import OldFiles
from qa_gate.links import Links, links_to, server_and_name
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
        config = replace(
            self.config, budget=budget or self.config.budget, model=model or self.config.model
        )
        if config.model != "default" and not find_spec("sklearn"):
            raise ForestsMissingError(f"The model {config.model} needs scikit-learn. Install it.")
        return config

    @functools.cached_property
    def _remote_url(self) -> str:
        """Pull requests belong to the repository that a fork was made from."""
        return next(filter(None, map(self.repository.remote_url, ("upstream", "origin"))), "")

    def links(self) -> Links | None:
        return links_to(self._remote_url, os.environ)

    @property
    def name(self) -> str:
        """What a page calls the repository: its name on its host, or else its folder's."""
        return server_and_name(self._remote_url)[1] or self.repository.root.name

    def rules(self, commit: str, references: bool = True) -> MiningRules:
        objects = self.repository.objects
        return MiningRules.read(objects, objects.tree(commit), self.config, references, commit)

    @contextmanager
    def history(
        self, commit: str, rules: MiningRules | None = None, only: Mapping[str, str] | None = None
    ) -> Iterator[History]:
        """What was known at a commit, given by its full hash. Mines what the cache lacks.

        `only` gives the blob of each file that will be asked about. A long history is then mined in
        a recent window, and before that for these files alone.
        """
        self.repository.require_history(commit)
        rules, objects = rules or self.rules(commit), self.repository.objects
        with rare_collection(), closing(self.cache), ExitStack() as stack:

            def opened(kind: Holding, key: str, tables: str) -> sqlite3.Connection:
                return stack.enter_context(closing(self.cache.database(kind, key, tables)))

            before = None
            if only is not None:
                marks = opened("line", Stage.MINING.key(), line.TABLES)
                before = line.line_before_window(marks, objects, commit)
            if only is None or before is None:
                database = opened("history", rules.key.mining, TABLES)
                history = Miner(database, objects, rules, self.progress).mine(commit)
                history.people.roster.keep_in(self.cache, rules.key.mailmap)
                yield history
                return
            database = opened("window", window_key(rules, before).mining, TABLES)
            window = WindowMiner(database, objects, rules, self.progress, before).mine(commit)
            window.people.roster.keep_in(self.cache, rules.key.mailmap)
            yield JoinedHistory(
                window, only, OldFiles(before, objects, rules, self.cache, self.progress).of
            )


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
