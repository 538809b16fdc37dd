"""The flags of work that is not pushed yet. Hooks show nothing else, so they rank nothing."""

from typing import NamedTuple

from qa_gate.change.scope import open_scope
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
    with open_scope(project, extent, "default") as scope:
        found = flags_of(scope, project.config, ())
        flags, on_trailers = with_trailers(found.flags, scope)
        lacking = lacking_versions(scope.analyser.history.missing().values())
    warnings = [*lacking, *notes, *found.notes, *on_trailers]
    return OpenFlags([flag for flag in flags if flag.accepted is None], warnings)
