"""Fixes that a release both made and took back. Its own diff shows neither step."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from qa_gate.change.analyser import open_analyser
from qa_gate.change.comparison import Comparison, since_then
from qa_gate.change.excerpts import Excerpt, Excerpts
from qa_gate.change.provenance import Provenance
from qa_gate.change.scope import Scope
from qa_gate.flags.edits import FINDERS, edit_flags
from qa_gate.flags.flag import Flag
from qa_gate.flags.reading.words import says_something
from qa_gate.history.project import Project
from qa_gate.history.store.history import History
from qa_gate.history.store.records import Change, position_of
from qa_gate.ranking.showing import excerpt_of_flag


def undone_within(scope: Scope, project: Project) -> dict[Flag, Excerpt]:
    """Each flag, with the code of the change that raised it. The scope's history must be closed."""
    provenance, head = scope.provenance, scope.range.head
    if not provenance or "undoes-fix" in project.config.flags.ignore:
        return {}
    own = {change.commit for change in provenance.changes.values()}
    others = [kind for kind in FINDERS if kind not in ("undoes-fix", "removes-guard")]
    found = {}
    with open_analyser(project, head, scope.analyser.rules) as analyser:
        suspects = sorted(set(_taking_lines_of_fixes(provenance, analyser.history)))
        for change in analyser.past_changes(suspects, units=False):
            files = {file.path: file for file in change.files}
            for flag in edit_flags(change, others):
                if flag.commit in own and scope.wanted(flag.path):
                    file = files[flag.path]
                    if line := _line_at_head(flag, Comparison(file), since_then(file, head)):
                        standing = replace(
                            flag, line=line, change=change.record.commit, base_lines=frozenset()
                        )
                        found[standing] = excerpt_of_flag(flag, Excerpts(file))
    return found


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
