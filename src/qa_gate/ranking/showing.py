"""Add the code to a ranking, for the formats that show it."""

from collections import defaultdict
from dataclasses import replace

from qa_gate.change.excerpts import Excerpt, Excerpts, untouched_excerpt
from qa_gate.change.scope import Scope
from qa_gate.flags.flag import Flag
from qa_gate.ranking.result import Place, Ranking, place_of

_FILES_WITH_CODE = 50
"""So many of a whole tree's files show their riskiest function, whatever the budget."""


def with_excerpts(ranking: Ranking, scope: Scope) -> Ranking:
    places = {unit.place for unit in (*ranking.listed, *ranking.beyond_the_list)}
    if not ranking.base:
        places |= {file.riskiest.place for file in ranking.riskiest_files[:_FILES_WITH_CODE]}
    flags = defaultdict(list)
    for flag in ranking.flags:
        # A critical path's units are all among those to read.
        if flag.kind != "critical" and flag not in ranking.excerpts:
            flags[flag.path].append(flag)
    excerpts: dict[Place | Flag, Excerpt] = dict(ranking.excerpts)
    for path, file in scope.files_at({place.path for place in places}.union(flags)).items():
        own = Excerpts(file)
        excerpts |= {flag: excerpt_of_flag(flag, own) for flag in flags[path]}
        excerpts |= {
            place: own.of_unit(unit)
            for unit in file.units
            if (place := place_of(path, unit)) in places
        }
    if outside := {path: own for path, own in flags.items() if own and own[0] not in excerpts}:
        contents = scope.repository.read_files(scope.range.base or scope.range.head, *outside)
        excerpts |= {
            flag: untouched_excerpt(path, contents[path], flag.line)
            for path in outside.keys() & contents.keys()
            for flag in outside[path]
        }
    return replace(ranking, excerpts=excerpts)


def excerpt_of_flag(flag: Flag, file: Excerpts) -> Excerpt:
    if file.is_deleted:
        return file.of_lines((), flag.base_lines or [flag.line])
    return file.of_lines(flag.lines or [flag.line], flag.base_lines)
