"""Fixes that a release both made and took back. Its own diff shows neither step."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.analyser import open_analyser
from qa_gate.change.comparison import Comparison, since_then
from qa_gate.change.excerpts import Excerpt, Excerpts
from qa_gate.change.provenance import Provenance
from qa_gate.change.scope import Extent
from qa_gate.config.flags import FlagKind
from qa_gate.flags.changed import Changed
from qa_gate.flags.edits import FINDERS, edit_flags
from qa_gate.flags.flag import Flag
from qa_gate.flags.removes_guard import removed_guards
from qa_gate.flags.undoes_fix import undone_fixes, with_fix_cited
from qa_gate.history.project import Project
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change, position_of
from qa_gate.ranking.showing import excerpt_of_flag
from qa_gate.source.lexing.words import says_something

_OTHER_KINDS: tuple[FlagKind, ...] = tuple(FINDERS.keys() - {"undoes-fix", "removes-guard"})


def undone_within(extent: Extent, project: Project) -> dict[Flag, Excerpt]:
    """Each flag, with its code. No other history may be open."""
    provenance, head = extent.provenance, extent.range.head
    if not provenance or "undoes-fix" in project.config.flags.ignore:
        return {}
    own = {change.commit for change in provenance.changes.values()}
    found = {}
    with open_analyser(project, head, extent.rules) as analyser:
        history = analyser.history

        def undoings(records: Iterable[Change]) -> Iterator[tuple[AnalysedChange, Flag]]:
            for change in analyser.past_changes(list(records), units=False):
                flags = edit_flags(change, _OTHER_KINDS)
                yield from ((change, flag) for flag in flags if flag.commit in own)

        def search() -> list[int]:
            suspects = sorted(set(_taking_lines_of_fixes(provenance, history)))
            changes = analyser.past_changes(suspects, units=False)
            return [each.record.position for each in changes if _may_undo(each, own)]

        key = Stage.RANKING.key("undoing", history.key, history.missing(), extent.range.base, head)
        for change, flag in undoings(map(history.change, project.cache.memoised(key, search))):
            file = next(file for file in change.files if file.path == flag.path)
            line = _line_at_head(flag, Comparison(file), since_then(file, head))
            if line and extent.wanted(flag.path):
                standing = replace(
                    flag, line=line, change=change.record.commit, base_lines=frozenset()
                )
                found[standing] = _excerpt(flag, line, file, head)
    return found


def _excerpt(flag: Flag, line: int, file: AnalysedFile, head: str) -> Excerpt:
    """From just before the change to head, so that it has the fix's lines and today's numbers."""
    before = file.file._replace(mode=file.file.old_mode, blob=file.file.old_blob)
    since = since_then(replace(file, file=before), head)
    if since is None:
        return excerpt_of_flag(flag, Excerpts(file))
    return Excerpts(since.file).of_lines([line], flag.base_lines)


def _taking_lines_of_fixes(provenance: Provenance, history: History) -> Iterator[Change]:
    """Only these can have undone one, and few changes are among them."""
    written: dict[int, set[int]] = defaultdict(set)
    for version, _ in provenance.revisions:
        standing = written[version.file]
        if not (version.fixed or (standing and version.deleted)):
            continue
        origins = set(history.origins_of(version))
        if not standing <= origins:
            yield provenance.changes[version.position]
        standing &= origins
        if version.fixed:
            standing |= {o for o in origins if o > 0 and position_of(o) == version.position}


def _may_undo(change: AnalysedChange, commits: Collection[str]) -> bool:
    """Only a file that still has a line of one of these fixes is parsed for its guards."""

    def has_a_fix(file: AnalysedFile) -> bool:
        writers = file.history.writers(file.origins)
        return any(each.fix_reason and each.commit in commits for each, _ in writers)

    changed = Changed(change)
    changed.cleared = {file.path for file in change.product.files if not has_a_fix(file)}
    guards = (with_fix_cited(guard, changed) for guard in removed_guards(changed))
    return any(flag.commit in commits for flag in chain(undone_fixes(changed), guards))


def _line_at_head(flag: Flag, then: Comparison, since: Comparison | None) -> int | None:
    """None if a later change put it right, or the file is gone."""
    if since is None:
        return None
    now = Counter(since.new.keys)
    if flag.base_lines:
        lost = Counter(then.old.keys[line] for line in flag.base_lines)
        left = Counter(then.new.keys)
        stands = any(now[key] <= left[key] for key in lost if says_something(key))
    else:
        stands = then.new.keys[flag.line] in now
    return since.place_of(flag.line) if stands else None
