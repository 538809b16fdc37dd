"""The one value that ranking, the gate, `explain` and the backtest all read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from qa_gate.cache.databases import Cache
from qa_gate.change.account import Account, read_group
from qa_gate.change.account.records import Reading
from qa_gate.change.analysed_file import AnalysedFile
from qa_gate.change.groups import Grouped
from qa_gate.change.provenance import Provenance
from qa_gate.change.unit import Unit
from qa_gate.history.store.records import Change
from qa_gate.source.kinds import Kind, path_matcher

if TYPE_CHECKING:
    from qa_gate.change.pairing import Pairing

__all__ = ["AnalysedChange", "AnalysedFile"]


@dataclass(frozen=True)
class AnalysedChange:
    """Its files go on reading history, so it lasts only while that is open."""

    record: Change
    """What history holds of it, or would once it is merged. For a tree, its last change."""
    files: list[AnalysedFile]
    authors: frozenset[str] = frozenset()
    """In lower case."""
    whole_tree: bool = False
    provenance: Provenance | None = None
    """Only a release has one."""
    cache: Cache | None = None
    """For the answers of its groups. A past change, which is read once, has none."""

    @cached_property
    def units(self) -> list[tuple[AnalysedFile, Unit]]:
        return [(file, unit) for file in self.files for unit in file.units]

    @cached_property
    def product(self) -> Grouped:
        """The files of product code whose text it changes."""
        code = [file for file in self.files if file.kind is Kind.CODE and file.edit]
        return Grouped(code, self.cache)

    @cached_property
    def tests(self) -> Grouped:
        """Apart, since code that moves into a test has left the product."""
        tests = [file for file in self.files if file.kind is Kind.TEST and file.language.grammar]
        return Grouped(tests, self.cache)

    @property
    def pairing(self) -> "Pairing":
        """What became of each statement of its product code."""
        return self.product.pairing

    @cached_property
    def account(self) -> Account:
        """What is the same in its product code, and what differs."""
        return Account([Reading.from_data(data) for _, data in self.product.ask(read_group)])

    def matching(self, patterns: Sequence[str]) -> list[AnalysedFile]:
        """The files that these patterns match, on either side of a rename."""
        matches = path_matcher(patterns)
        return [file for file in self.files if matches(file.path) or matches(file.file.old_path)]
