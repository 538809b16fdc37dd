"""A check is no longer run, runs on less, or can no longer fail the build."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import pairwise

from qa_gate.flags.flag import Flag
from qa_gate.flags.tables import decoded, fits
from qa_gate.flags.weakens_check.files import ConfigFile, Configs
from qa_gate.flags.weakens_check.pipelines import Run, runs_in
from qa_gate.flags.weakens_check.programs import known
from qa_gate.flags.weakens_check.settings import covers, stem
from qa_gate.patterns import regex

_EFFECTS = {
    "off": "no longer runs {}, because of {}",
    "ignored": "now ignores the result of {}, with {}",
    "sometimes ignored": "may now ignore the result of {}, with {}",
    "seldom": "now runs {} only under {}",
    "retried": "now runs {} again when it fails, with {}",
}
"""The gravest first."""
_WORD = regex(r"[\w-]+")
_STRONG = {"strength": "STRONG"}
_OF_TESTS = {"kind": "weakens-test"}
_NAMED = 3
"""So many of the checks that a file loses are quoted."""


class Runs:
    """The checks in a change's files, each of the base paired with what it became."""

    def __init__(self, configs: Configs) -> None:
        self._configs = configs
        self._old = {run: file for file in configs.files for run in runs_in(file.old)}
        self._new = {run: file for file in configs.files for run in runs_in(file.new)}
        self._files = self._old | self._new
        self._partners: dict[Run, Run] = {}
        self.lost, self.fresh = list(self._old), list(self._new)
        self._pair(lambda run: (self._files[run], run.context.job, run.check, *run.context.escapes))
        self._pair(lambda run: (self._files[run], run.context.job, run.check))
        self._pair(lambda run: (run.check, *run.context.escapes))
        self._pair(lambda run: (self._files[run], run.context.job, run.check.tool))
        self._pair(lambda run: run.check)
        self._pair(lambda run: run.check.tool)

    def _pair(self, key: Callable[[Run], Hashable]) -> None:
        waiting = defaultdict(list)
        for run in reversed(self.fresh):
            waiting[key(run)].append(run)
        for run in self.lost:
            if alike := waiting.get(key(run)):
                self._partners[run] = alike.pop()
        taken = set(self._partners.values())
        self.lost = [run for run in self.lost if run not in self._partners]
        self.fresh = [run for run in self.fresh if run not in taken]

    @property
    def edited(self) -> Iterator[tuple[ConfigFile, Run | None, Run | None]]:
        yield from ((self._new[new], old, new) for old, new in self._partners.items())
        yield from ((self._old[run], run, None) for run in self.lost)
        yield from ((self._new[run], None, run) for run in self.fresh)

    def is_same_run(self, old: Run | None, new: Run | None) -> bool:
        """Whether their options can be compared, since no other run of the tool came or went."""
        if not old or not new or not old.is_certain or "off" in old.context.escapes:
            return False
        return old.check.tool not in self._unsettled or old.check == new.check

    @cached_property
    def _unsettled(self) -> set[str]:
        return {run.check.tool for run in (*self.lost, *self.fresh) if run.is_certain}

    @cached_property
    def _started(self) -> set[str]:
        widened = (
            new
            for old, new in self._partners.items()
            if new.check.role == "any" and set(new.check.arguments) - set(old.check.arguments)
        )
        return {run.check.role for run in (*self.fresh, *widened) if _is_heeded(run)}

    def starts(self, role: str) -> bool:
        """Whether the change starts to run a check that may do this job."""
        alike = {role, "any", known()["stand_ins"].get(role)}
        return bool(self._started if role == "any" else self._started & alike)

    @property
    def splits_tests(self) -> bool:
        """Whether a new run may take the tests that another now leaves out."""
        return "test" in self._started

    def flags(self) -> Iterator[Flag]:
        for old, new in self._partners.items():
            if old.is_certain and "off" not in old.context.escapes:
                yield from self._escaped(old, new)
                yield from self._narrowed(old, new)
        stopped: dict[ConfigFile, dict[str, Run]] = defaultdict(dict)
        for run in self.lost:
            is_missed = run.is_certain and _is_heeded(run) and not self._is_needless(run)
            if is_missed and not self._is_done_elsewhere(run):
                stopped[self._old[run]].setdefault(run.text, run)
            yield from self._cut_to_a_part(run)
        for file, runs in stopped.items():
            yield _stopped(file, list(runs.values()))

    def _escaped(self, old: Run, new: Run) -> Iterator[Flag]:
        was, file = old.context.escapes, self._new[new]
        effect = next((e for e in _EFFECTS if e in new.context.escapes and e not in was), None)
        is_repeated = any(
            run.check.tool == new.check.tool and _is_heeded(run) for run in self.fresh
        )
        if not effect or is_repeated or (effect != "off" and "ignored" in was):
            return
        text, line = new.context.escapes[effect]
        if text == "\n":
            yield file.flag({}, line, "now goes on when {} fails", new.text)
        elif effect != "retried":
            yield file.flag(
                _STRONG if effect in ("off", "ignored") else {},
                line,
                _EFFECTS[effect],
                new.text,
                text,
            )
        elif new.check.role == "test":
            yield file.flag(_OF_TESTS, line, _EFFECTS[effect], new.text, text)

    def _narrowed(self, old: Run, new: Run) -> Iterator[Flag]:
        if old.check == new.check or not self.is_same_run(old, new) or self.starts(new.check.role):
            return
        before, after = _targets(old), _targets(new)
        if old.text.startswith("xargs"):  # its files came through a pipe
            return
        if not after or (not before and all(fits(known()["roots"], stem(each)) for each in after)):
            return
        wide, narrow = [stem(each) for each in before or ["."]], list(map(stem, after))
        dropped = [each for each in wide if not any(covers(other, each) for other in narrow)]
        is_within = all(any(covers(other, each) for other in wide) for each in narrow)
        if is_within and any(not each or not self._configs.loses(each) for each in dropped):
            row = _OF_TESTS if new.check.role == "test" else {}
            sentence = "narrows {} to {}"
            yield self._new[new].flag(row, new.line, sentence, old.text, new.text)

    def _cut_to_a_part(self, old: Run) -> Iterator[Flag]:
        """As when `test` becomes `test:unit`."""
        heirs = [run for run in self.fresh if run.check.role == old.check.role]
        if len(heirs) == 1 and heirs[0].context.job == old.context.job:
            new = heirs[0]
            part = new.check.tool.removeprefix(old.check.tool).strip(":-_")
            is_renamed = any(run.context.job == new.check.tool for run in self._new) and not any(
                run.context.job == new.check.tool for run in self._old
            )
            if (
                new.check.tool.startswith(old.check.tool)
                and fits(known()["parts"], part)
                and not is_renamed
            ):
                yield self._new[new].flag(
                    _OF_TESTS, new.line, "narrows {} to {}", old.text, new.text
                )

    def _is_done_elsewhere(self, run: Run) -> bool:
        file, check = self._old[run], run.check
        if self.starts(check.role) or (
            check.tool in self._retired_tasks and check.tool != run.context.job
        ):
            return True
        if run.is_guessed and run.text in file.new.text:  # only its step has another name
            return True
        # A script of a package is asked for by name, so another that does the same is no stand-in.
        is_gutted = _has_tasks(file) and run.context.job in file.new.text
        for new in self._new:
            is_comparable = _is_heeded(new) and (
                "seldom" in run.context.escapes or not new.context.escapes
            )
            if is_comparable and new.check.tool == check.tool:
                is_own = new.context.job == run.context.job and self._new[new] is file
                if (is_own or not is_gutted) and _takes_in(new, run):
                    return True
        return check.tool.split()[0] in self._other_words

    @cached_property
    def _retired_tasks(self) -> set[str]:
        """Those of a package or a Makefile. What each ran is judged, and not the calls of it."""
        old, new = (
            {run.context.job for run, file in runs.items() if _has_tasks(file)}
            for runs in (self._old, self._new)
        )
        return old - new

    @cached_property
    def _other_words(self) -> set[str]:
        """Those that the change writes in scripts whose commands we cannot read."""
        read = {file.path for file in self._configs.files if file.new.row.get("runs")}
        words: set[str] = set()
        for file in self._configs.change.files:
            is_script = not file.kind.harmless and fits(known()["task_files"], file.path)
            if is_script and file.path not in read:
                old, new = (set(_WORD.findall(decoded(side))) for side in (file.old, file.new))
                words |= new - old
        return words

    def _is_needless(self, run: Run) -> bool:
        """Whether what it checked goes too, or its task goes and nothing stops calling that."""
        file, folder, task = self._old[run], run.context.folder, run.context.job
        calls = (each for each in self.lost if each.context.job != task and task in each.text)
        if _has_tasks(file) and task not in file.new.text and not any(calls):
            return True
        paths = [posixpath.join(folder, stem(each)) for each in _targets(run)] or [folder]
        is_gone = all(map(self._configs.loses, paths)) or any(
            "/" in word and self._configs.deletes(word) for word in run.check.arguments
        )
        return is_gone or self._configs.goes_with_its_folder(file)


def _has_tasks(file: ConfigFile) -> bool:
    return file.new.row.get("runs") in ("scripts", "make")


def _is_heeded(run: Run) -> bool:
    return "off" not in run.context.escapes and "ignored" not in run.context.escapes


def _targets(run: Run) -> list[str]:
    """The files and folders that it is told to check."""
    return [
        word for before, word in pairwise(("", *run.check.arguments)) if _is_target(before, word)
    ]


def _is_target(before: str, word: str) -> bool:
    if word[:1] in "-0123456789" or set(word) & set("=$<> ") or before.endswith(">"):
        return False
    if before.startswith("-") and "=" not in before:
        return fits(known()["paths"], word) and not fits(known()["valued"], before)
    return "/" in word or "." in word or fits(known()["roots"], word)


def _takes_in(wide: Run, narrow: Run) -> bool:
    """Whether one run checks all that another of the same tool does."""
    if wide.context.folder != narrow.context.folder:
        return False
    own, other = _targets(wide) or ["."], _targets(narrow) or ["."]
    is_covered = all(any(covers(stem(mine), stem(each)) for mine in own) for each in other)
    chosen = [
        {word for word in run.check.arguments if fits(known()["choosing"], word)}
        for run in (wide, narrow)
    ]
    return wide.check == narrow.check or (is_covered and not chosen[0] and not chosen[1])


def _stopped(file: ConfigFile, runs: list[Run]) -> Flag:
    listed = ", ".join(["{}"] * len(runs[:_NAMED]))
    if len(runs) > _NAMED:
        listed += f" and {len(runs) - _NAMED} more"
    sentence = f"is deleted, and ran {listed}" if file.is_deleted else f"no longer runs {listed}"
    quoted = [run.text for run in runs[:_NAMED]]
    jobs = {run.context.job for run in runs}
    if (
        len(jobs) == 1
        and (job := runs[0].context.job)
        and not file.is_deleted
        and job not in quoted
    ):
        sentence, quoted = sentence + " in {}", [*quoted, job]
    return file.flag({}, file.place_of(runs[0].line), sentence, *quoted)
