"""Everything besides the commits that decides what mining finds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from qa_gate.cache.keys import Stage
from qa_gate.config import Config
from qa_gate.git.diffs import editing_subjects
from qa_gate.git.objects import Entry, Objects
from qa_gate.history.store.records import HistoryKey
from qa_gate.source.kinds import PathRules, vendoring
from qa_gate.source.kinds.layout import Layout

_IGNORE_REVS = ".git-blame-ignore-revs"
_RECENT_EDITS = 20
"""Enough to tell how a folder is kept, and few enough for git to stop early."""


@dataclass(frozen=True)
class MiningRules:
    paths: PathRules
    sweeps: frozenset[str]
    fix_patterns: tuple[re.Pattern[str], ...]
    forced_fixes: tuple[str, ...]
    forced_out: tuple[str, ...]
    references: bool
    """Whether to believe a message that names the commit at fault."""
    key: HistoryKey

    @classmethod
    def read(
        cls,
        objects: Objects,
        tree: Sequence[Entry],
        config: Config,
        references: bool = True,
        commit: str | None = None,
    ) -> Self:
        """`tree` is that of `commit`, the base, so that a change cannot alter how it is judged."""
        files = objects.read_files(
            entry
            for entry in tree
            if entry.path in (_IGNORE_REVS, ".gitattributes")
            or entry.path.endswith("/.gitattributes")
        )
        listed = files.pop(_IGNORE_REVS, b"").decode("utf-8-sig", "replace").lower()
        sweeps = frozenset(re.findall(r"^[ \t]*([0-9a-f]{40,64})\b", listed, re.MULTILINE))
        vendored = _misplaced_folders(objects, tree, commit)
        product = tuple(sorted(Layout([entry.path for entry in tree]).product_folders()))
        paths = PathRules(config.paths.include, config.paths.exclude, files, vendored, product)
        mailmap = next((entry.blob for entry in tree if entry.path == ".mailmap"), "")
        fixes = config.fixes
        return cls(
            paths,
            sweeps,
            tuple(re.compile(pattern) for pattern in fixes.patterns),
            fixes.include,
            fixes.exclude,
            references,
            HistoryKey(
                Stage.MINING.key(paths.fingerprint, sorted(sweeps), fixes, references), mailmap
            ),
        )


def _misplaced_folders(
    objects: Objects, tree: Sequence[Entry], commit: str | None
) -> dict[str, bool]:
    """The folders that are vendored, or are not, against what their path suggests.

    Only these enter the key, so that history is mined again only when such a verdict changes.
    """
    verdicts = {}
    for root, is_foreign in vendoring.roots_in(entry.path for entry in tree).items():
        usual = vendoring.is_usual_place(root)
        if is_foreign and not usual:
            verdicts[root] = True
        elif usual and not is_foreign and commit:
            subjects = editing_subjects(objects, commit, root, _RECENT_EDITS)
            if vendoring.is_worked_on(subjects):
                verdicts[root] = False
    return verdicts
