"""Ask a question of each group of files that may exchange code, and keep only the answers.

Trees and statements take far more memory than their text, so a large change never holds them all.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from qa_gate.cache.databases import Cache
from qa_gate.cache.keys import Stage
from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.change.comparison import Comparison
from qa_gate.change.exchange import Rewritten, exchanging
from qa_gate.workers import map_on_cores

if TYPE_CHECKING:
    from qa_gate.change.pairing import Pairing

Question = Callable[["Group"], Any]
"""A function that a worker process can import, and whose result JSON can carry."""

_BYTES_A_SECOND = 2e6
"""About how fast both versions of a file are parsed and paired."""
_MOST_BYTES_KEPT = 600_000
"""Up to so much text, the trees stay with the change, for whatever is asked of it next."""


class Group:
    """A question may read its files' documents, hunks and units, but neither history nor git."""

    def __init__(self, files: Sequence[AnalysedFile], whole: "Grouped | None" = None) -> None:
        self.files, self._whole = files, whole
        self.answers: dict[Question, Any] = {}

    @cached_property
    def pairing(self) -> "Pairing":
        from qa_gate.change.pairing import Pairing

        files = {file.path: file for file in self.files}
        return self._whole.pairing.part(files) if self._whole else Pairing(files)

    def key(self, question: Question) -> str:
        """Its units and changed lines are in it, since lines that move between files alter them."""
        edits = [file.edit and (*file.edit.added, 0, *file.edit.deleted) for file in self.files]
        files = [(file.file, file.language.name, file.parsed) for file in self.files]
        return Stage.RANKING.key(question.__module__, question.__qualname__, files, edits)


class Grouped:
    """Files of one change. No statement of one group is paired with a statement of another."""

    def __init__(self, files: Sequence[AnalysedFile], cache: Cache | None) -> None:
        self.files, self._cache = files, cache

    @cached_property
    def groups(self) -> list[Group]:
        files = {file.path: file for file in self.files}
        return [Group([files[path] for path in paths], self) for paths in self._paths]

    @cached_property
    def pairing(self) -> "Pairing":
        """It keeps the trees of every file that it is asked about. To read them all, use `ask`."""
        from qa_gate.change.pairing import Pairing

        return Pairing({file.path: file for file in self.files}, self._paths)

    @cached_property
    def _paths(self) -> list[list[str]]:
        def find() -> list[list[str]]:
            return exchanging({file.path: _rewritten(file) for file in self.files})

        if len(self.files) < 2:
            return [[file.path] for file in self.files]
        key = Stage.ANALYSIS.key("groups", [(file.file, file.language.name) for file in self.files])
        return self._cache.memoised(key, find) if self._cache else find()

    def ask(self, question: Question, *others: Question) -> list[tuple[Group, Any]]:
        """Each group with its answer. `others` share its parse, and then cost nothing to ask."""
        jobs = {
            group.key(each): (group, each)
            for group in self.groups
            for each in (question, *others)
            if each not in group.answers
        }
        if self._cache:
            answers = self._cache.each(jobs, _answers)
        else:
            answers = (json.loads(json.dumps(each)) for each in _answers(list(jobs.values())))
        for (group, each), answer in zip(jobs.values(), answers, strict=True):
            group.answers[each] = answer
        return [(group, group.answers[question]) for group in self.groups]


def _rewritten(file: AnalysedFile) -> Rewritten:
    hunks = Comparison(file).hunks
    old, new = [hunk.old_text for hunk in hunks], [hunk.new_text for hunk in hunks]
    return Rewritten(file.language, old, new)


def _answers(jobs: list[tuple[Group, Question]]) -> Iterator[Any]:
    by_group = [
        ([file.detached() for file in group.files], [question for _, question in own])
        for group, own in groupby(jobs, key=lambda job: job[0])
    ]
    files = [file for own, _ in by_group for file in own]
    size = sum(len(file.old or b"") + len(file.new or b"") for file in files)
    if size <= _MOST_BYTES_KEPT:
        return (question(group) for group, question in jobs)
    return chain.from_iterable(map_on_cores(_answer_and_free, by_group, size / _BYTES_A_SECOND))


def _answer_and_free(files: list[AnalysedFile], questions: list[Question]) -> list[Any]:
    group = Group([file.detached() for file in files])
    answers = [question(group) for question in questions]
    for file in group.files:
        file.free()
    return answers
