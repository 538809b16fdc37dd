"""The files of a change that flags read, each with the pairing of its statements."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from qa_gate.change.analysed import AnalysedChange, AnalysedFile
from qa_gate.change.comparison import Comparison
from qa_gate.change.groups import Group
from qa_gate.change.pairing import FilePairing, Pair, Pairing
from qa_gate.config.flags import FlagKind
from qa_gate.flags.flag import Flag, Strength, excerpt
from qa_gate.source.kinds import Kind
from qa_gate.source.lexing import strip_fragments
from qa_gate.source.lexing.words import squeezed
from qa_gate.source.statements import Statement


class PairedFile(Comparison):
    def __init__(self, file: AnalysedFile, pairing: Pairing) -> None:
        super().__init__(file)
        self.pairing = pairing

    @property
    def pairs(self) -> FilePairing:
        return self.pairing.file(self.path)

    @property
    def is_parsed(self) -> bool:
        """Without both trees, the statements of one side would all seem to be gone."""
        return self.old.tree is not None and self.new.tree is not None

    def is_deleted(self, old: Statement) -> bool:
        """Whether it is in no file at head."""
        return self.pairing.partner(old) is None

    def written_in(self, lines: range) -> list[Pair]:
        """What is new or edited in these lines of the head."""
        written = self.pairs.written
        start, stop = (
            bisect_left(written, line, key=lambda pair: pair.statement.lines.start)
            for line in (lines.start, lines.stop)
        )
        return written[start:stop]

    def gone_in(self, lines: range) -> list[Statement]:
        """What the file loses in these lines of the base."""
        gone = self.pairs.gone
        start, stop = (
            bisect_left(gone, line, key=lambda old: old.lines.start)
            for line in (lines.start, lines.stop)
        )
        return gone[start:stop]

    def flag(
        self,
        kind: FlagKind,
        line: int,
        sentence: str,
        *code: bytes,
        strength: Strength = Strength.CLEAR,
        lost: Iterable[int] = (),
    ) -> Flag:
        """`line` is at head, and `lost` are the lines of the base that it tells of."""
        quoted = tuple(map(excerpt, code))
        return Flag(
            kind, self.path, line, sentence, quoted, None, strength, base_lines=frozenset(lost)
        )


class Changed:
    cleared: Collection[str] = ()
    """The paths that are known to raise no flag of the kind that is being looked for."""

    def __init__(self, change: AnalysedChange) -> None:
        self.change, self.title = change, change.record.title
        self.product, self.tests = (
            [PairedFile(file, part.pairing) for file in part.files]
            for part in (change.product, change.tests)
        )

    def edited(self, is_suspect: Callable[[Comparison], bool]) -> list[PairedFile]:
        """The suspect files of product code that have statements both before and after."""
        both = (each for each in self.product if len(each.file.file.blobs) == 2)
        return [
            each
            for each in both
            if each.path not in self.cleared and is_suspect(each) and each.is_parsed
        ]

    @cached_property
    def written(self) -> "Written":
        """What the change writes in product code."""
        return Written(self.product)

    @cached_property
    def written_lines(self) -> bytes:
        """The code that the hunks of the product write, without its layout."""
        hunks = (([hunk.new_text for hunk in each.hunks], each.language) for each in self.product)
        return b"\n".join(squeezed(code) for own in hunks for code in strip_fragments(*own))


class ChangedGroup(Changed):
    """One group as if it were the whole change. It has no `change`, and so no history."""

    def __init__(self, group: Group) -> None:
        files = [PairedFile(file, group.pairing) for file in group.files]
        self.product = [each for each in files if each.file.kind is Kind.CODE]
        self.tests = [each for each in files if each.file.kind is Kind.TEST]


class Written:
    """Statements that are new or edited, to find what takes up the work of deleted ones."""

    def __init__(self, files: Sequence[PairedFile]) -> None:
        self.pairs = [pair for file in files for pair in file.pairs.written]
        self._by_token: dict[bytes, list[Statement]] = defaultdict(list)
        for pair in self.pairs:
            for token in set(pair.statement.tokens):
                self._by_token[token].append(pair.statement)

    def using(self, token: bytes) -> list[Statement]:
        return self._by_token.get(token, [])

    def holds(self, tokens: Sequence[bytes]) -> bool:
        """Whether one of them has this run of tokens."""
        run, rarest = _joined(tokens), min(map(self.using, tokens), key=len, default=[])
        return any(run in _joined(statement.tokens) for statement in rarest)


def _joined(tokens: Sequence[bytes]) -> bytes:
    return b"\0".join([b"", *tokens, b""])
