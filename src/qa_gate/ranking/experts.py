"""Who knows a changed file, and is still there to be asked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.history.people.roster import People
from qa_gate.history.store.records import DAY, HORIZON, Change

_SHOWN = 3
_RECENT_CHANGES = 800
"""A window of history holds as many, so it names the same people as the whole does."""
# Chosen on past reviews with `benchmarks/reviewers.py`; see docs/evidence.md.
_WORK_HALF_LIFE = 180 * DAY
_AROUND, _LINES, _FILE, _FOLDER, _PROJECT = 0.25, 0.5, 1.0, 1.0, 1.0
"""The weights of a person's shares: of lines, and of recent work in ever wider places."""

Amounts = dict[str, float]
"""By each person's name."""


class Experts:
    def __init__(self, change: AnalysedChange) -> None:
        history = change.files[0].sources.history
        self._people, self._now, self._authors = history.people, change.record.time, change.authors
        first = max(history.anchor, history.position - _RECENT_CHANGES) + 1
        recent = [each for each in history.changes(first) if self._now - each.time <= HORIZON]
        names = self._people.names_of(hand for each in recent for hand in each.hands)
        people = set(filter(self._people.is_person, names))
        self._work = {
            each.position: dict.fromkeys(
                (names[hand] for hand in each.hands if hand in people),
                0.5 ** (max(0, self._now - each.time) / _WORK_HALF_LIFE),
            )
            for each in recent
        }
        self._in_project = self._shares_of(self._work)
        self._of_file: dict[int, set[int]] = defaultdict(set)
        of_folder = defaultdict(set)
        working = {each.position for each in recent if each.role == "work"}
        for position, file, path in history.files_changed(first):
            if position in working:
                self._of_file[file].add(position)
                of_folder[_folder(path)].add(position)
        folders = {_folder(file.path) for file in change.files}
        self._in_folder = {folder: self._shares_of(of_folder[folder]) for folder in folders}

    def of(self, file: AnalysedFile) -> Amounts:
        """The few who know it best, the best first, without the change's own authors.

        Each has had a hand in it or, if it is new, in its folder. Work elsewhere only orders them.
        """
        spans = [span for unit in file.units for span in unit.old_spans]
        around, lines = (
            _shares(knowledge_of(writers, self._people, self._now))
            for writers in (file.writers(spans), file.history.writers(file.origins))
        )
        in_file = self._shares_of(self._of_file[file.version.file] if file.version else ())
        in_folder = self._in_folder[_folder(file.path)]
        parts = (
            (_AROUND, around),
            (_LINES, lines),
            (_FILE, in_file),
            (_FOLDER, in_folder),
            (_PROJECT, self._in_project),
        )
        scores = {
            name: round(sum(weight * shares.get(name, 0) for weight, shares in parts), 4)
            for name in ({*lines, *in_file} if file.version else in_folder)
            if name in self._in_project and name.casefold() not in self._authors
        }
        best = sorted(scores, key=lambda name: (-scores[name], name))[:_SHOWN]
        return {name: scores[name] for name in best}

    def _shares_of(self, positions: Iterable[int]) -> Amounts:
        work: Amounts = defaultdict(float)
        for position in sorted(positions):
            for name, amount in self._work[position].items():
                work[name] += amount
        return _shares(work)


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _shares(amounts: Mapping[str, float]) -> Amounts:
    total = sum(amounts.values()) or 1
    return {name: amount / total for name, amount in amounts.items()}


def knowledge_of(writers: Iterable[tuple[Change, int]], people: People, now: int) -> Amounts:
    """The lines that each person wrote, with old ones counting for less."""
    signed: dict[str, float] = defaultdict(float)
    for writer, lines in writers:
        signed[writer.author] += lines * 0.5 ** (max(0, now - writer.time) / HORIZON)
    knowledge: Amounts = defaultdict(float)
    for signature, amount in signed.items():
        knowledge[people.name_of(signature)] += amount
    return knowledge
