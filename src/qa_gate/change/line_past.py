"""Why some lines are there: what wrote them, and what past fixes did in their function."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.change.analyser import open_analyser
from qa_gate.change.comparison import new_lines
from qa_gate.change.scope import files_to_follow
from qa_gate.errors import InputError
from qa_gate.git.blame import blame
from qa_gate.git.commits import commits_named
from qa_gate.git.diffs import hunks_between
from qa_gate.git.objects import REGULAR_MODES
from qa_gate.git.patches import PathChange
from qa_gate.git.repository import Repository
from qa_gate.git.worktree import WorkTree
from qa_gate.history.edits import old_line_of
from qa_gate.history.project import Project, surviving_cache_faults
from qa_gate.history.store.records import Change, day_of, position_of
from qa_gate.source.document import Document
from qa_gate.source.kinds import MAX_SOURCE_BYTES, Kind
from qa_gate.text import counted


@dataclass(frozen=True)
class PastChange:
    commit: str
    date: date
    subject: str
    is_fix: bool
    lines: tuple[int, ...]
    """Those that it wrote. For a fix that only took code out, the line next to that."""
    body: str = ""
    """The rest of its message, if it wrote the lines that were asked about."""
    took_out: bool = False
    """Whether it left none of `lines`, and only took code out beside them."""


@dataclass(frozen=True)
class LinePast:
    path: str
    start_line: int
    end_line: int
    function: str | None
    """The one that holds the first line."""
    written_by: tuple[PastChange, ...]
    """Fixes first, and then the newest."""
    uncommitted: tuple[int, ...]
    fixes: tuple[PastChange, ...]
    """The others whose work still shows in that function, the newest first."""


@surviving_cache_faults
def explain_lines(
    project: Project, path: str, line: int, end_line: int | None = None, head: str | None = None
) -> LinePast:
    """Lines count as in the work tree or, with `head`, as in that commit."""
    repository = project.repository
    commit = repository.resolve(head or "HEAD")
    repository.require_history(commit)
    committed = _committed(repository, commit, path)
    blob = committed.blob if head else _blob_now(repository, commit, committed)
    rules = project.rules(commit)
    now = Document(_content(repository, path, blob), rules.paths.language(path))
    last = min(end_line or line, now.length)
    if not 1 <= line <= last:
        raise InputError(
            f"{path} has {counted(now.length, 'line')}. Name one of them, or a rising range."
        )
    hunks = (
        hunks_between(repository.objects, committed.blob, blob) if blob != committed.blob else []
    )
    edited = {number for hunk in hunks for number in new_lines(hunk)}

    def as_committed(first: int, last: int) -> dict[int, int]:
        return {n: old_line_of(n, hunks) for n in range(first, last + 1) if n not in edited}

    with open_analyser(project, commit, rules, files_to_follow([committed], rules.paths)) as known:
        (file,) = known.tree([committed]).files
        owner = now.owners[line] if file.kind is Kind.CODE else -1
        function = now.functions[owner] if owner >= 0 else None
        writers = _writers(file, commit, as_committed(line, last))
        around = as_committed(function.start_line, function.end_line) if function else {}
        told = {each.commit for each in writers}
        fixes = tuple(fix for fix in _fixes(file, around) if fix.commit not in told)
    uncommitted = tuple(number for number in range(line, last + 1) if number in edited)
    name = function.name if function else None
    return LinePast(path, line, last, name, writers, uncommitted, fixes)


def _committed(repository: Repository, commit: str, path: str) -> PathChange:
    is_inside = path and not path.startswith("/") and ".." not in path.split("/")
    for name, mode, blob in repository.objects.tree(commit, path) if is_inside else ():
        if name == path and mode in REGULAR_MODES:
            return PathChange(path, path, mode, mode, blob, blob)
    raise InputError(
        f"There is no file '{path}' at {commit[:12]}, so it has no past. Check the path."
    )


def _blob_now(repository: Repository, commit: str, file: PathChange) -> str:
    """A file that the work tree lacks, as in a sparse clone, is taken as it was committed."""
    if not repository.is_checked_out:
        return file.blob
    edits = WorkTree(repository, [file.path]).on_top_of([], commit)
    return next((edit.blob for edit in edits if edit.blob), file.blob)


def _content(repository: Repository, path: str, blob: str) -> bytes:
    objects = repository.objects
    if objects.sizes([blob]).get(blob, MAX_SOURCE_BYTES + 1) <= MAX_SOURCE_BYTES:
        content = objects.read([blob])[blob]
        if b"\0" not in content:
            return content
    raise InputError(f"{path} is no text file of at most 2 MB, so its lines have no past.")


def _origin(file: AnalysedFile, line: int) -> int:
    """0 for a line that history does not follow: it holds no code, or is not the product's."""
    return max(0, file.origins[line]) if line < len(file.origins) else 0


def _writers(file: AnalysedFile, commit: str, lines: dict[int, int]) -> tuple[PastChange, ...]:
    """`lines` gives the committed line for each that was asked about."""
    history, objects = file.history, file.sources.objects
    unknown = [old for old in lines.values() if not _origin(file, old)]
    span = [(min(unknown), max(unknown) - min(unknown) + 1)] if unknown else []
    blamed = blame(objects, commit, file.path, span)
    written, changes = defaultdict(list), {}
    for line, old in lines.items():
        origin = _origin(file, old)
        change = history.change(position_of(origin)) if origin else history.change_of(blamed[old])
        # A merged fix stands for its commits here too, or it would be told of twice.
        if change and (origin or change.fix_reason):
            changes[change.commit] = change
            written[change.commit].append(line)
        else:
            written[blamed[old]].append(line)
    writers = []
    for name, each in commits_named(objects, list(written)).items():
        mined = changes.get(name)
        subject = mined.title if mined else each.subject
        body = each.message.partition("\n")[2].strip().removeprefix(subject).strip()
        is_fix = bool(mined and mined.fix_reason)
        writers.append(
            PastChange(name, day_of(each.time), subject, is_fix, tuple(written[name]), body)
        )
    return tuple(sorted(writers, key=lambda each: (each.is_fix, each.date), reverse=True))


def _fixes(file: AnalysedFile, lines: dict[int, int]) -> Iterator[PastChange]:
    origins = {origin: line for line, old in lines.items() if (origin := _origin(file, old))}
    written, beside = defaultdict(list), {}
    for origin, line in origins.items():
        written[position_of(origin)].append(line)
    for removal in file.history.removals(origins) if origins else ():
        # The line below may be the next function's first, but the one above is this one's.
        if removal.above in origins and not removal.lines:
            beside[removal.fix] = [origins[removal.above]]
    for position in sorted({*written, *beside}, reverse=True):
        if (change := file.history.change(position)).fix_reason:
            own = written.get(position)
            yield _fix(change, own or beside[position], took_out=not own)


def _fix(change: Change, lines: Sequence[int], took_out: bool) -> PastChange:
    day = day_of(change.time)
    return PastChange(change.commit, day, change.title, True, tuple(lines), took_out=took_out)
