"""CI, a linter or a type checker checks less.

Since this reads the files that are not code, it also raises `weakens-test` for a runner's settings
and `removes-guard` for a protection that a config switches off.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from qa_gate.cache.keys import Stage
from qa_gate.change.analysed import AnalysedChange
from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.change.comparison import Comparison
from qa_gate.flags.changed import Changed
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.tables import pattern, table
from qa_gate.flags.weakens_check.expected import Surroundings
from qa_gate.flags.weakens_check.suppressions import suppressions
from qa_gate.source.kinds import Kind
from qa_gate.text import counted

_MOST_IN_A_FILE = 3
"""More flags of a kind than this in one file of settings are one decision, and make one flag."""
_MOST_SILENCED_FILES = 3
_OWN_FILES = (
    Kind.CODE,
    Kind.TEST,
    Kind.CONFIG,
    Kind.DEPENDENCIES,
    Kind.DATA,
    Kind.UNKNOWN,
    Kind.SHIPPED_TEXT,
)


def weakened_checks(changed: Changed) -> Iterator[Flag]:
    files = [file for file in changed.change.files if file.kind in _OWN_FILES]
    edited = (f for f in files if f.kind in (Kind.CODE, Kind.TEST) and len(f.file.blobs) == 2)
    around = Surroundings(changed.change)
    silenced = [flag for file in edited for flag in suppressions(Comparison(file), around)]
    sign = pattern(table("weakens_check/files")["sign"]).search
    candidates = [file for file in files if not file.language.grammar or sign(file.path)]
    if silenced and not _checks_more(changed.change, candidates):
        yield from _as_few(silenced)
    if candidates and _raise_any(changed.change, candidates):
        yield from _folded(_in_configs(changed.change, candidates), _MOST_IN_A_FILE)


def _checks_more(change: AnalysedChange, candidates: list[AnalysedFile]) -> bool:
    """Then its suppressions are the exceptions to a check that the code never had to pass."""
    from qa_gate.flags.weakens_check.files import Configs
    from qa_gate.flags.weakens_check.loosened import checks_more

    return checks_more(Configs(change, candidates))


def _as_few(silenced: list[Flag]) -> Iterator[Flag]:
    """Suppressions of single lines in many files are one sweep, and the first stands for it."""
    lines = [flag for flag in silenced if flag.strength is Strength.WEAK]
    if len({flag.path for flag in lines}) > _MOST_SILENCED_FILES:
        silenced = [flag for flag in silenced if flag.strength is not Strength.WEAK]
        more = f"; the change adds {len(lines) - 1} more of them"
        yield replace(lines[0], sentence=lines[0].sentence + more)
    yield from _folded(silenced, 1)


def _raise_any(change: AnalysedChange, candidates: list[AnalysedFile]) -> bool:
    """Other files can only excuse these, so a push that leaves them alone need not read them."""

    def alone() -> bool:
        return any(_in_configs(replace(change, files=candidates), candidates))

    key = Stage.RANKING.key("configs raise any", [(file.file, file.kind) for file in candidates])
    return change.cache.memoised(key, alone) if change.cache else alone()


def _in_configs(change: AnalysedChange, candidates: list[AnalysedFile]) -> Iterator[Flag]:
    from qa_gate.flags.weakens_check.files import Configs

    configs = Configs(change, candidates)
    if not configs.files:
        return
    from qa_gate.flags.weakens_check.jobs import weakened_jobs
    from qa_gate.flags.weakens_check.loosened import loosened_settings
    from qa_gate.flags.weakens_check.runs import Runs
    from qa_gate.flags.weakens_check.switches import rooted_image, thrown_switches

    runs = Runs(configs)
    flags = [*runs.flags(), *loosened_settings(configs, runs), *thrown_switches(configs)]
    for file in configs.files:
        flags += [*weakened_jobs(file), *rooted_image(file, configs)]
    yield from filter(_matters, flags)


def _matters(flag: Flag) -> bool:
    is_local = pattern(table("weakens_check/files")["local"]).search(flag.path)
    return not (is_local and flag.kind == "removes-guard")


def _folded(flags: Iterable[Flag], most: int) -> Iterator[Flag]:
    """A line of a file is told of once, and so is a sentence."""
    groups: dict[tuple[str, str], list[Flag]] = defaultdict(list)
    told: set[object] = set()
    for flag in flags:
        marks = {(flag.path, flag.line, flag.kind), (flag.path, flag.message)}
        if told.isdisjoint(marks):
            groups[flag.path, flag.kind].append(flag)
        told |= marks
    for group in groups.values():
        if len(group) <= most:
            yield from group
        else:
            first = max(group, key=lambda flag: flag.strength)
            more = f"; the file is loosened in {counted(len(group) - 1, 'more place')}"
            yield replace(first, sentence=first.sentence + more)
