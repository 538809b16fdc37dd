"""Draft a record for the current change, and complete past records from later fixes."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from qa_gate.api.inspection import records_folder
from qa_gate.api.project import Project, surviving_cache_faults
from qa_gate.api.ranking import rank
from qa_gate.history.fingerprints import diff_fingerprints
from qa_gate.history.fixes import day_of, list_fixes
from qa_gate.inspection.editing import add_escapes
from qa_gate.inspection.escapes import Proposal, propose
from qa_gate.inspection.files import (
    pool_files,
    read_bytes,
    read_records,
    record_paths,
    write_atomically,
)
from qa_gate.inspection.locating import Locator
from qa_gate.inspection.records import Escape, Record, ReviewedFile
from qa_gate.report.text import printable

_MOST_FILES = 5_000


def draft_record(project: Project, base: str | None = None, head: str | None = None) -> Record:
    """A record of the change that `rank` would rank, with no reviewers yet."""
    ranking = rank(project, base, head)
    paths = [file.path for file in ranking.files]
    fingerprints = {}
    if ranking.base is not None:
        end = None if ranking.uncommitted else ranking.head
        fingerprints = diff_fingerprints(project.repository, ranking.base, end)
        # A change with no code to rank, such as a design document, can be inspected all the same.
        paths = paths or [path for path in fingerprints if not path.startswith(".qa-gate/")]
    return Record(
        commit=ranking.head,
        base=ranking.base,
        files=tuple(
            ReviewedFile(path=_as_text(path), fingerprint=fingerprints.get(path))
            for path in paths[:_MOST_FILES]
        ),
        changed_lines=ranking.changed_lines or None,
        date=date.today(),
        reviewers=(),
        defects=(),
    )


def draft_name(project: Project, record: Record) -> str:
    branch = re.sub(r"[^\w-]+", "-", project.repository.current_branch() or "")
    return "-".join(filter(None, (str(record.date), branch[:60], (record.commit or "")[:7])))


def _as_text(path: str) -> str:
    """YAML cannot hold bytes that are not UTF-8."""
    return path.encode(errors="backslashreplace").decode()


@surviving_cache_faults
def find_escapes(project: Project, head: str = "HEAD") -> list[Proposal]:
    """Time counts up to the latest change in `head`, so a stale clone matures nothing."""
    repository = project.repository
    inspections = pool_files(read_records(record_paths(records_folder(repository.root))))
    if not inspections:
        return []
    tip = repository.resolve(head)
    with project.history(tip) as history:
        locator = Locator(repository, history, tip)
        return propose(
            [(inspection, locator.changes_of(inspection)) for inspection in inspections],
            list_fixes(history),
            locator.merged_as,
            min(day_of(history.change(history.position).time), date.today()),
            project.config.inspection.maturing_days,
        )


def write_escapes(proposals: Sequence[Proposal]) -> None:
    """Into each change's last round. If one record cannot take its edit, none is changed."""
    edited = {}
    for proposal in proposals:
        if proposal.escapes or proposal.true_total is not None:
            escapes = [
                Escape(title=printable(fix.subject), fixed_in=fix.commit[:12])
                for fix in proposal.escapes
            ]
            name = proposal.inspection.name
            edited[name] = add_escapes(read_bytes(Path(name)), name, escapes, proposal.true_total)
    for name, content in edited.items():
        write_atomically(Path(name), content, overwrite=True)
