"""Settle the extent of work that is not pushed yet, even where history is cut short."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qa_gate.cache.databases import Cache
from qa_gate.change.scope import Extent, extent_of
from qa_gate.git.work import RangeChooser, Staged
from qa_gate.history.project import Project

__all__ = ["RangeChooser", "Staged", "settle_work"]

_SHALLOW = (
    "This is a shallow clone, so fixes older than it are not known. Other flags are raised as "
    "usual. For all of history, run: git fetch --unshallow"
)


def settle_work(
    project: Project, choose: RangeChooser, paths: Sequence[str]
) -> tuple[Project, Extent, list[str]]:
    """With the project to open it in, and notes on what that cannot know."""
    repository, oldest = project.repository.cut_short()
    if oldest:
        # The oldest commits seem to have written every line, so none of them may pass for a fix.
        config = project.config
        fixes = replace(config.fixes, exclude=(*config.fixes.exclude, *oldest))
        # The cache knows a commit by its hash, and must not learn a false past for it.
        cache = Cache(project.cache.folder and _folder_for(oldest, project.cache.folder))
        project = replace(
            project, repository=repository, config=replace(config, fixes=fixes), cache=cache
        )
    extent = extent_of(project, choose(repository, project.config), paths)
    return project, extent, [_SHALLOW] if oldest else []


def _folder_for(oldest: Sequence[str], cache: Path) -> Path:
    """One for each depth of the clone. Only the latest is kept."""
    own = cache / f"shallow-{hashlib.sha256(ascii(oldest).encode()).hexdigest()[:16]}"
    for folder in cache.glob("shallow-" + "[0-9a-f]" * 16):
        if folder != own:
            shutil.rmtree(folder, ignore_errors=True)
    return own
