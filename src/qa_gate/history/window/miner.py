"""Bring the cache of a recent window up to a commit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from qa_gate.git.commits import Commit
from qa_gate.history.mining.miner import Digested, Miner
from qa_gate.history.mining.rules import MiningRules
from qa_gate.history.store.growing import GrowingHistory
from qa_gate.history.store.history import History
from qa_gate.history.store.records import HistoryKey
from qa_gate.history.window.inheriting import Inheritance
from qa_gate.history.window.line import Line


@dataclass(frozen=True)
class WindowMiner(Miner):
    before: Line
    """Only the changes that follow its end are mined."""

    def _history_to(self, position: int) -> History:
        key = window_key(self.rules, self.before)
        return History(self.database, self.objects, key, position, self.before.end.position)

    def _begin(self, history: GrowingHistory) -> None:
        self._inheritance.begin(history)

    def _unmined(self, commits: dict[str, Commit], history: History) -> dict[str, Commit]:
        return self.before.unseen(super()._unmined(commits, history))

    def _prepared(self, batch: Sequence[Digested], history: GrowingHistory) -> Iterator[Digested]:
        self._inheritance.read_ahead((each.digest for each in batch), history)
        for each in batch:
            self._inheritance.hand_down(each.digest, history)
            yield each

    @cached_property
    def _inheritance(self) -> Inheritance:
        return Inheritance(self.before, self.objects, self.rules.paths)


def window_key(rules: MiningRules, before: Line) -> HistoryKey:
    return rules.key._replace(mining=f"{rules.key.mining}-{before.end.commit[:16]}")
