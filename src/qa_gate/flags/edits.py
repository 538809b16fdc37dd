"""The flags that a change's own edits raise, with no config and no report to read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.config.flags import FlagKind
from qa_gate.flags.changed import Changed
from qa_gate.flags.destroys_data import destroyed_data
from qa_gate.flags.disables_code import disabled_code
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.hidden_edit import hidden_edits
from qa_gate.flags.left_behind import left_behind
from qa_gate.flags.removes_guard import removed_guards
from qa_gate.flags.skips_cleanup import skipped_cleanups
from qa_gate.flags.undoes_fix import undone_fixes, with_fix_cited
from qa_gate.flags.weakens_check import weakened_checks
from qa_gate.flags.weakens_test import weakened_tests
from qa_gate.source.kinds import Kind

FINDERS: dict[FlagKind, Callable[[Changed], Iterable[Flag]]] = {
    "undoes-fix": undone_fixes,
    "disables-code": disabled_code,
    "removes-guard": removed_guards,
    "weakens-test": weakened_tests,
    "weakens-check": weakened_checks,
    "destroys-data": destroyed_data,
    "hidden-edit": hidden_edits,
    "skips-cleanup": skipped_cleanups,
    "left-behind": left_behind,
}
_SWEEP = 5
"""A change that makes one move more often than this makes it by rule, and is judged once."""


def edit_flags(
    change: AnalysedChange, ignored: Collection[FlagKind] = (), cache: Cache | None = None
) -> list[Flag]:
    """The strongest first. A guard is not flagged again when another flag tells of its lines."""
    changed, flags = Changed(change, _cleared(change, cache) if cache else ()), list[Flag]()
    told: dict[str, set[int]] = defaultdict(set)
    for kind, find in FINDERS.items():
        for flag in () if kind in ignored else find(changed):
            if kind == "removes-guard":
                if not told[flag.path].isdisjoint(flag.base_lines):
                    continue
                if "undoes-fix" not in ignored:
                    flag = with_fix_cited(flag, changed)
            flags.append(flag)
            told[flag.path] |= flag.base_lines
    ordered = sorted(dict.fromkeys(flags), key=lambda flag: (-flag.strength, flag.path, flag.line))
    return list(_without_sweeps(ordered))


def _cleared(change: AnalysedChange, cache: Cache) -> set[str]:
    """The files whose statements raise nothing alone, which the next push need not read again.

    The rest of a change can only excuse a file, so these raise nothing beside it either.
    """

    def raises_nothing(file: AnalysedFile) -> bool:
        alone = Changed(replace(change, files=[file]))
        finders = (disabled_code, removed_guards, weakened_tests)
        return not any(any(find(alone)) for find in finders)

    files = {
        Stage.RANKING.key("raises nothing", file.file, file.kind, file.language.name): file
        for file in change.files
        if file.kind in (Kind.CODE, Kind.TEST)
    }
    verdicts = cache.each(files, lambda new: map(raises_nothing, new))
    return {file.path for file, is_clear in zip(files.values(), verdicts, strict=True) if is_clear}


def _without_sweeps(flags: list[Flag]) -> Iterator[Flag]:
    """The first of a sweep stands for it. Strong flags and undone fixes each keep their place."""
    alike = Counter(map(_move, flags))
    seen = set()
    for flag in flags:
        move = _move(flag)
        if flag.strength is Strength.STRONG or flag.commit or alike[move] <= _SWEEP:
            yield flag
        elif move not in seen:
            seen.add(move)
            more = f"; the change does the same in {alike[move] - 1} more places"
            yield replace(flag, sentence=flag.sentence + more)


def _move(flag: Flag) -> tuple[object, ...]:
    return flag.sentence, flag.mark or flag.quoted[-1:]
