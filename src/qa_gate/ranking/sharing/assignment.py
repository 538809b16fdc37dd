"""Give each flag and each unit to read to one person, and the riskiest units to several."""

import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from qa_gate.change.analysed import AnalysedFile
from qa_gate.change.scope import Scope
from qa_gate.history.people.roster import People
from qa_gate.ranking.experts import knowledge_of
from qa_gate.ranking.result import RankedUnit, Ranking
from qa_gate.ranking.sharing.dividing import Piece, divide
from qa_gate.ranking.sharing.team import authors_named

_NAMES_SHOWN = 3
_RISK_READ_AGAIN = 0.5
"""Of the list's. An overlap needs defects, and this puts half of them before several readers."""


def _to_read_again(units: Sequence[RankedUnit]) -> int:
    """How many of the first, which are the riskiest."""
    risks = [0, *accumulate(unit.expected_defects for unit in units)]
    return max(1, bisect_left(risks, _RISK_READ_AGAIN * risks[-1]))


class Assigner:
    """It reads what it needs of history at once, and can be used after that is closed."""

    def __init__(self, team: Sequence[str], ranking: Ranking, scope: Scope) -> None:
        self._team, self._notes = tuple(team), list[str]()
        self._people: dict[str, set[int]] = defaultdict(set)
        signatures = scope.range.signatures(scope.repository)
        people = scope.analyser.history.people.including(reversed(signatures))
        everyone = people.everyone()
        for person, name in enumerate(team):
            authors = authors_named(name, everyone)
            self._note_doubt(name, authors)
            for author in authors:
                self._people[author.casefold()].add(person)
        provenance = scope.provenance
        self._authors = {
            change.commit: self._among(map(people.name_of, provenance.authors(position)))
            for position, change in (provenance.changes.items() if provenance else ())
            if provenance
        }
        self._of_all = self._among(() if provenance else map(people.name_of, signatures))
        files = scope.files_at({unit.path for unit in ranking.to_read})
        self._knowledge = {path: self._who_knows(file, people) for path, file in files.items()}

    def assigned(self, ranking: Ranking, readers: int = 1) -> Ranking:
        units, again = ranking.to_read, _to_read_again(ranking.to_read)
        pieces = [
            Piece(
                unit.path,
                unit.reading_cost,
                self._wrote(unit.written_by[:1]),
                self._knows(unit.path),
                readers if number < again else 1,
            )
            for number, unit in enumerate(units)
        ]
        # The authors of a single change could only ever get their own.
        others = [number for number in range(len(self._team)) if number not in self._of_all]
        numbers = divide(pieces, others if len(others) >= readers else range(len(self._team)))
        names = {
            unit.place: tuple(self._team[number] for number in own)
            for unit, own in zip(units, numbers, strict=True)
        }
        files = tuple(
            replace(
                file,
                units=tuple(
                    replace(unit, readers=names.get(unit.place, ())) for unit in file.units
                ),
            )
            for file in ranking.files
        )
        in_file = {(n, piece.path) for piece, own in zip(pieces, numbers, strict=True) for n in own}
        checks: Counter[int] = Counter()
        flags = []
        for flag in ranking.flags:
            # A flag takes seconds to check, so it weighs nothing against the reading.
            authors = self._wrote([flag.change] if flag.change else [])
            unfitness = [
                (n in authors, (n, flag.path) not in in_file, checks[n], n)
                for n in range(len(self._team))
            ]
            person = min(unfitness)[-1]
            checks[person] += 1
            in_file.add((person, flag.path))
            flags.append(replace(flag, assignee=self._team[person]))
        notes = (*ranking.notes, *self._notes)
        return replace(ranking, files=files, flags=tuple(flags), team=self._team, notes=notes)

    def _note_doubt(self, name: str, authors: Sequence[str]) -> None:
        if not authors:
            self._notes.append(
                f"--assign: no recent commit is by {name}, who may get their own changes. "
                "Give the name or the e-mail address that git has."
            )
        elif len(authors) > 1:
            listed = ", ".join(authors[:_NAMES_SHOWN])
            if len(authors) > _NAMES_SHOWN:
                listed += " and others"
            self._notes.append(
                f"--assign: {name} is taken for each of {listed}. "
                "To name one, give their e-mail address."
            )

    def _among(self, authors: Iterable[str]) -> frozenset[int]:
        return frozenset(
            each for author in authors for each in self._people.get(author.casefold(), ())
        )

    def _wrote(self, commits: Iterable[str]) -> frozenset[int]:
        return self._of_all.union(*(self._authors[commit] for commit in commits))

    def _who_knows(self, file: AnalysedFile, people: People) -> dict[int, float]:
        knowledge: dict[int, float] = defaultdict(float)
        now = file.history.change(file.history.position).time
        for author, lines in knowledge_of(file.history.writers(file.origins), people, now).items():
            for person in self._among([author]):
                knowledge[person] += lines
        return knowledge

    def _knows(self, path: str) -> Mapping[int, float]:
        """Of a new file, those who know the files beside it."""
        return self._knowledge[path] or self._of_folders[posixpath.dirname(path)]

    @cached_property
    def _of_folders(self) -> dict[str, dict[int, float]]:
        folders: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for path, knowledge in self._knowledge.items():
            for person, lines in knowledge.items():
                folders[posixpath.dirname(path)][person] += lines
        return folders
