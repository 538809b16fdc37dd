"""The flags of work that is not pushed yet. Hooks show nothing else, so they rank nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from qa_gate.change.analyser import open_blank_analyser
from qa_gate.change.scope import Extent, Scope, files_to_follow, open_scope
from qa_gate.change.work import RangeChooser, settle_work
from qa_gate.errors import lacking_versions
from qa_gate.flags import flags_of
from qa_gate.flags.accepting import with_trailers
from qa_gate.flags.flag import Flag
from qa_gate.history.project import Project, surviving_cache_faults


class OpenFlags(NamedTuple):
    flags: list[Flag]
    warnings: list[str]


@surviving_cache_faults
def open_flags(project: Project, work: RangeChooser) -> OpenFlags:
    project, extent, notes = settle_work(project, work, ())
    with _open_for_flags(project, extent) as scope:
        found = flags_of(scope, project.config, ())
        flags, on_trailers = with_trailers(found.flags, scope)
        lacking = lacking_versions(scope.analyser.history.missing().values())
    warnings = [*lacking, *notes, *found.notes, *on_trailers]
    return OpenFlags([flag for flag in flags if flag.accepted is None], warnings)


@contextmanager
def _open_for_flags(project: Project, extent: Extent) -> Iterator[Scope]:
    """Only an edit of existing code can undo a fix, and no other flag reads history."""
    if files_to_follow(extent.paths, extent.rules.paths) == {}:
        with open_blank_analyser(project, extent.rules) as analyser:
            yield Scope(**vars(extent), analyser=analyser)
    else:
        with open_scope(project, extent, "default") as scope:
            yield scope
